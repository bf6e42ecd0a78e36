#include "fit/curvature.h"

bool lr_curvature_open(Curvature *curvature, const Objective *objective) {
    const Design *design = objective->design;
    lr_curvature_close(curvature);
    Arena *arena = &curvature->arena;
    size_t count = 0;
    curvature->index = NEW(arena, size_t, theta_size(design));
    for (size_t k = 0; curvature->index && k < design->response->outputs; k++) {
        for (size_t t = 0; t < design->term_count; t++) {
            const size_t j = k * design->parameters + design->terms[t].parameter;
            if (objective->free[j] != 0)
                curvature->index[count++] = j;
        }
    }
    curvature->matrix = lr_new_square(count, arena);
    curvature->grams = NEW(arena, double, grams_size(design));
    curvature->work = NEW(arena, double, count);
    curvature->scratch = NEW(arena, double, cholesky_scratch_size(count));
    return arena_ok(arena, error_of(objective));
}

void lr_curvature_close(Curvature *curvature) {
    lr_arena_free(&curvature->arena);
    *curvature = (Curvature){0};
}

/* Follows the layout that objective.c gives a Gram matrix. */
static size_t gram_cell(const Design *design, size_t a, size_t b) {
    const size_t low = smaller(a, b), high = larger(a, b);
    return low < design->width && high >= design->width ? high * design->parameters + low
                                                        : low * design->parameters + high;
}

static size_t pair_offset(const Design *design, size_t k, size_t l) {
    const size_t low = smaller(k, l), high = larger(k, l), outputs = design->response->outputs;
    return (low * (2 * outputs - low - 1) / 2 + high - low - 1) * design->parameters *
           design->parameters;
}

/* Softmax's block (k, l) is -Σ hₖ hₗ xxᵀ. Its block (k, k), Σ hₖ (1 - hₖ) xxᵀ, is minus the sum of
 * the others in its row, which keeps its digits as hₖ nears 1. */
static double hessian_cell(const Design *design, const double *grams, size_t k, size_t l,
                           size_t cell) {
    if (design->response->outputs == 1)
        return grams[cell];
    if (k != l)
        return -grams[pair_offset(design, k, l) + cell];
    double sum = 0;
    for (l = 0; l < design->response->outputs; l++)
        sum += l == k ? 0 : grams[pair_offset(design, k, l) + cell];
    return sum;
}

void lr_curvature_assemble(Curvature *curvature, const Objective *objective, const Point *point) {
    const Design *design = objective->design;
    const size_t *index = curvature->index, size = design->parameters;
    const double share = 1 / point->sums.weight;
    for (size_t i = 0; i < curvature->matrix.count; i++) {
        double *row = row_of(&curvature->matrix, i);
        const size_t k = index[i] / size;
        for (size_t j = i, l = k; j < curvature->matrix.count; j++) {
            while (index[j] >= (l + 1) * size)
                l++;
            row[j] =
                share * hessian_cell(design, curvature->grams, k, l,
                                     gram_cell(design, index[i] - k * size, index[j] - l * size));
        }
        row[i] += ridge_of(objective, index[i]);
    }
}

void lr_curvature_factor(Curvature *curvature, const Objective *objective, PivotRule rule) {
    curvature->least_pivot =
        lr_cholesky(&curvature->matrix, rule, curvature->scratch, objective->sweeper->kernels);
}

typedef struct {
    Curvature *curvature;
    const Objective *objective;
    const double *theta;
    bool has_rows;
} Factoring;

static void reflect_block(const void *state, const Block *block, double *partial, double *scratch) {
    const Factoring *factoring = state;
    const Objective *objective = factoring->objective;
    const Curvature *curvature = factoring->curvature;
    const size_t size = curvature->matrix.count;
    const Matrix columns = {scratch + objective->design->parameters, size, block->count,
                            GRAM_MAX_ROWS + 8};
    double *x = scratch; /* one row, with its categories spelled out */
    lr_score_block(objective, block, factoring->theta, &(LossSums){0});
    for (size_t i = 0; i < block->count; i++) {
        memset(x, 0, objective->design->parameters * sizeof *x);
        memcpy(x, row_of(&block->x, i), block->x.width * sizeof *x);
        for (size_t c = 0; c < block->categories; c++)
            x[block->levels[i * block->categories + c]] = 1;
        const double root = sqrt(block->curvature[i] / objective->design->weight);
        for (size_t j = 0; j < size; j++)
            row_of(&columns, j)[i] = root * x[curvature->index[j]];
    }
    lr_reflect_rows(&(Matrix){partial, size, size, size}, &columns, objective->sweeper->kernels);
}

/* A task's factor stands for its rows, so it is reflected in like any others. */
static void merge_factor(void *state, double *partial) {
    Factoring *factoring = state;
    const Matrix *factor = &factoring->curvature->matrix;
    const size_t size = factor->count;
    for (size_t i = 0; i < size; i++) {
        if (!factoring->has_rows)
            memcpy(row_of(factor, i), partial + i * size, size * sizeof *partial);
        for (size_t j = 0; j < i; j++) {
            partial[i * size + j] = partial[j * size + i];
            partial[j * size + i] = 0;
        }
    }
    if (factoring->has_rows)
        lr_reflect_rows(factor, &(Matrix){partial, size, size, size},
                        factoring->objective->sweeper->kernels);
    factoring->has_rows = true;
}

/* A ridge is one more row for each term. */
static bool reflect_ridge(Factoring *factoring) {
    const Curvature *curvature = factoring->curvature;
    const size_t size = curvature->matrix.count;
    Arena arena = {0};
    double *rows = NEW(&arena, double, size *size);
    if (!rows)
        return out_of_memory(error_of(factoring->objective));
    for (size_t j = 0; j < size; j++)
        rows[j * size + j] = sqrt(ridge_of(factoring->objective, curvature->index[j]));
    merge_factor(factoring, rows);
    lr_arena_free(&arena);
    return true;
}

bool lr_curvature_factor_rows(Curvature *curvature, const Objective *objective,
                              const double *theta) {
    const size_t size = curvature->matrix.count;
    Factoring factoring = {.curvature = curvature, .objective = objective, .theta = theta};
    const Sweep sweep = {.state = &factoring,
                         .design = objective->design,
                         .partial_size = size * size,
                         .scratch_size = objective->design->parameters + size * (GRAM_MAX_ROWS + 8),
                         .row_cost = size * size / 2,
                         .merge_cost = size * size * size / 4,
                         .wants_tall_blocks = true,
                         .visit = reflect_block,
                         .merge = merge_factor};
    return lr_sweep(objective->sweeper, &objective->rows, &sweep) &&
           (objective->l2 == 0 || reflect_ridge(&factoring));
}

bool lr_curvature_prepare(Curvature *curvature, const Objective *objective, const Point *point) {
    lr_curvature_assemble(curvature, objective, point);
    lr_curvature_factor(curvature, objective, RAISE_NOISE_PIVOTS);
    /* A penalised fit has no standard errors, and its steps correct a rougher factor. */
    return curvature->least_pivot >= (objective->l2 > 0 ? 100 * NOISE_PIVOT : WEAK_PIVOT) ||
           objective->design->response->outputs > 1 ||
           lr_curvature_factor_rows(curvature, objective, point->theta);
}

void lr_curvature_solve(const Curvature *curvature, const Objective *objective,
                        const double *vector, double *solution) {
    const Kernels *kernels = objective->sweeper->kernels;
    for (size_t i = 0; i < curvature->matrix.count; i++)
        curvature->work[i] = vector[curvature->index[i]];
    lr_solve_transposed(&curvature->matrix, curvature->work, kernels);
    lr_solve_upper(&curvature->matrix, curvature->work, kernels);
    memset(solution, 0, theta_size(objective->design) * sizeof *solution);
    for (size_t i = 0; i < curvature->matrix.count; i++)
        solution[curvature->index[i]] = curvature->work[i];
}
