#include "fit/hessian.h"

/* A penalised fit has no standard errors, and its steps correct a factor that is this rough. */
#define WEAK_PENALISED_PIVOT (100 * NOISE_PIVOT)

/* Wider rows are worth gathering in tall blocks, which the Gram kernel goes over many times. */
enum { NARROW_ROW = 32, COLUMN_ROOM = GRAM_MAX_ROWS + VECTOR_WIDTH };

bool lr_hessian_open(Hessian *hessian, const Objective *objective) {
    const Design *design = objective->design;
    Arena *arena = &hessian->arena;
    size_t count = 0;
    hessian->index = NEW(arena, size_t, theta_size(design));
    hessian->terms = NEW(arena, const Term *, theta_size(design));
    for (size_t first = 0; !arena->failed && first < theta_size(design);
         first += design->parameters) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            hessian->index[count] = first + term->parameter;
            hessian->terms[count] = term;
            count += objective->free[first + term->parameter] != 0;
        }
    }
    hessian->matrix = lr_new_square(count, arena);
    hessian->work = NEW(arena, double, count);
    hessian->scratch = NEW(arena, double, cholesky_scratch_size(count));
    return arena_ok(arena, error_of(objective));
}

void lr_hessian_close(Hessian *hessian) {
    lr_arena_free(&hessian->arena);
    *hessian = (Hessian){0};
}

static size_t gram_size(const Design *design) {
    return design->parameters * design->parameters;
}

/* Softmax's block (k, l) is -Σ hₖ hₗ x xᵀ. */
static void add_curvature(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply);
    if (outputs == 1)
        lr_block_add_gram(block, block->curvature, 1, gram, scratch);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *h_k = block->h + k * block->stride, *h_l = block->h + l * block->stride;
            for (size_t i = 0; i < block->count; i++)
                block->curvature[i] = block->weight[i] * h_k[i] * h_l[i];
            lr_block_add_gram(block, block->curvature, 1, gram, scratch);
        }
    }
}

/* gram += sign × Σ a b x xᵀ, over the rows where a b has the sign `part`. */
static void add_products(const Block *block, const double *a, const double *b, double part,
                         double sign, double *gram, double *scratch) {
    for (size_t i = 0; i < block->count; i++)
        block->curvature[i] = fmax(part * a[i] * b[i], 0);
    lr_block_add_gram(block, block->curvature, part * sign, gram, scratch);
}

/* For MSE through the softmax, Gauss and Newton's curvature is the square of the matrix above. Its
 * block (k, l) is -Σ hₖ hₗ (hₖ + hₗ - Σ hⱼ²) x xᵀ. */
static void add_squared_curvature(const Request *request, const Block *block, const Reply *reply,
                                  double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply), *squares = block->z,
           *factor = block->slope;
    for (size_t i = 0; i < block->count; i++) {
        squares[i] = 0;
        for (size_t k = 0; k < outputs; k++)
            squares[i] += block->h[k * block->stride + i] * block->h[k * block->stride + i];
    }
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *h_k = block->h + k * block->stride, *h_l = block->h + l * block->stride;
            for (size_t i = 0; i < block->count; i++)
                factor[i] = h_k[i] * h_l[i] * (h_k[i] + h_l[i] - squares[i]);
            add_products(block, block->weight, factor, 1, 1, gram, scratch);
            add_products(block, block->weight, factor, -1, 1, gram, scratch);
        }
    }
}

/* A row's slopes add up to 0 over the classes, so their products have the layout of H. */
static void add_scatter(const Request *request, const Block *block, const Reply *reply,
                        double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply);
    /* A count of w is w rows, each with 1/w of the slope. */
    for (size_t k = 0; *(const lrtrain_weighting *)request->other == LRTRAIN_COUNTS && k < outputs;
         k++)
        for (size_t i = 0; i < block->count; i++)
            block->slope[k * block->stride + i] /= sqrt(block->weight[i]);
    if (outputs == 1)
        add_products(block, block->slope, block->slope, 1, 1, gram, scratch);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *a = block->slope + k * block->stride,
                         *b = block->slope + l * block->stride;
            add_products(block, a, b, 1, -1, gram, scratch);
            add_products(block, a, b, -1, -1, gram, scratch);
        }
    }
}

static size_t pair_offset(const Design *design, size_t k, size_t l) {
    const size_t low = smaller(k, l), high = larger(k, l), outputs = design->response->outputs;
    return (low * (2 * outputs - low - 1) / 2 + high - low - 1) * gram_size(design);
}

/* Softmax's block (k, k), Σ hₖ (1 - hₖ) x xᵀ, is minus the sum of the others in its row, which
 * keeps its digits as hₖ nears 1. */
static double block_cell(const Design *design, const double *grams, size_t k, size_t l,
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

bool lr_hessian_by(Hessian *hessian, const Objective *objective, Point *point, Visit *visit,
                   const void *other) {
    const Design *design = objective->design;
    const double *grams = lr_evaluate_more(
        objective, point,
        (Request){visit, .other = other, .shape.sums = gram_count(design) * gram_size(design),
                  .scratch_size = gram_scratch_size(design),
                  .row_cost = (size_t)hessian_row_cost(design),
                  .wants_tall_blocks = design->width > NARROW_ROW});
    const size_t *index = hessian->index, size = design->parameters;
    for (size_t i = 0; grams && i < hessian->matrix.count; i++) {
        double *row = row_of(&hessian->matrix, i);
        const double share = 1 / point->sums.weight;
        const size_t k = index[i] / size;
        for (size_t j = i, l = k; j < hessian->matrix.count; j++) {
            while (index[j] >= (l + 1) * size)
                l++;
            row[j] =
                share * block_cell(design, grams, k, l,
                                   gram_cell(design, index[i] - k * size, index[j] - l * size));
        }
        row[i] += ridge_of(objective, index[i]);
    }
    return grams != NULL;
}

bool lr_hessian_at(Hessian *hessian, const Objective *objective, Point *point) {
    const bool is_squared = objective->design->response->outputs > 1 && !objective->loss->is_convex;
    return lr_hessian_by(hessian, objective, point,
                         is_squared ? add_squared_curvature : add_curvature, NULL);
}

bool lr_scatter_at(Hessian *hessian, const Objective *objective, Point *point) {
    return lr_hessian_by(hessian, objective, point, add_scatter,
                         &objective->rows.table->info.weighting);
}

static void add_few(const Request *request, const Block *block, const Reply *reply,
                    double *scratch) {
    const Hessian *hessian = request->other;
    const size_t width = hessian->matrix.stride;
    const Matrix rows = {scratch, block->count, width, width};
    double *x = scratch + 2 * (size_t)GRAM_MAX_ROWS * width;
    lr_block_apply(block, request->vector, request->loss, request->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        const double *whole = row_of(&block->x.dense, i);
        if (block->x.sparse_count) {
            lr_row_copy(block, i, x);
            whole = x;
        }
        for (size_t j = 0; j < width; j++)
            row_of(&rows, i)[j] = j < hessian->matrix.count ? whole[hessian->index[j]] : 0;
    }
    block->kernels->add_gram(&rows, block->curvature, 1,
                             &(Matrix){reply->sums, width, width, width},
                             scratch + GRAM_MAX_ROWS * width);
}

bool lr_hessian_of_few(Hessian *hessian, const Objective *objective, const double *theta) {
    const Design *design = objective->design;
    const size_t width = hessian->matrix.stride;
    const Request request = {add_few,
                             {.sums = width * width},
                             .design = design,
                             .loss = objective->loss,
                             .vector = theta,
                             .other = hessian,
                             .scratch_size = 2 * (size_t)GRAM_MAX_ROWS * width + design->parameters,
                             .row_cost = width * width / 16,
                             .wants_tall_blocks = width * width > 16 * design->width};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (size_t i = 0; reply && i < hessian->matrix.count; i++) {
        double *row = row_of(&hessian->matrix, i);
        for (size_t j = i; j < hessian->matrix.count; j++)
            row[j] = reply->sums[i * width + j] / design->weight;
        row[i] += ridge_of(objective, hessian->index[i]);
    }
    return reply != NULL;
}

void lr_hessian_factor(Hessian *hessian, const Objective *objective, PivotRule rule) {
    hessian->least_pivot =
        lr_cholesky(&hessian->matrix, rule, hessian->scratch, objective->executor->kernels);
}

/* R is that of the QR factors of the rows √(curvature / m) x. */
static void reflect_block(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const size_t size = reply->shape.factor;
    const Matrix columns = {scratch + request->design->parameters, size, block->count, COLUMN_ROOM};
    double *x = scratch;
    lr_block_apply(block, request->vector, request->loss, request->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        const double root = sqrt(block->curvature[i] / request->design->weight);
        lr_row_copy(block, i, x);
        for (size_t j = 0; j < size; j++)
            row_of(&columns, j)[i] = root * x[request->indices[j]];
    }
    lr_reflect_rows(&reply->factor, &columns, block->kernels);
}

bool lr_hessian_factor_rows(Hessian *hessian, const Objective *objective, const double *theta) {
    const size_t size = hessian->matrix.count;
    const Request request = {reflect_block,
                             .shape.factor = size,
                             .design = objective->design,
                             .loss = objective->loss,
                             .vector = theta,
                             .indices = hessian->index,
                             .scratch_size = objective->design->parameters + size * COLUMN_ROOM,
                             .row_cost = size * size / 2,
                             .wants_tall_blocks = true};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    /* A ridge is one more row for each term. The reply's room serves for those. */
    for (size_t i = 0; reply && i < size; i++) {
        double *row = row_of(&reply->factor, i);
        memcpy(row_of(&hessian->matrix, i), row, size * sizeof *row);
        memset(row, 0, size * sizeof *row);
        row[i] = sqrt(ridge_of(objective, hessian->index[i]));
    }
    if (reply && objective->l2 > 0)
        lr_reflect_rows(&hessian->matrix, &reply->factor, objective->executor->kernels);
    return reply != NULL;
}

bool lr_hessian_factor_well(Hessian *hessian, const Objective *objective, const double *theta) {
    lr_hessian_factor(hessian, objective, RAISE_NOISE_PIVOTS);
    return hessian->least_pivot >= (objective->l2 > 0 ? WEAK_PENALISED_PIVOT : WEAK_PIVOT) ||
           objective->design->response->outputs > 1 ||
           lr_hessian_factor_rows(hessian, objective, theta);
}

void lr_hessian_solve(const Hessian *hessian, const Objective *objective, const double *vector,
                      double *solution) {
    const Kernels *kernels = objective->executor->kernels;
    for (size_t i = 0; i < hessian->matrix.count; i++)
        hessian->work[i] = vector[hessian->index[i]];
    lr_solve_transposed(&hessian->matrix, hessian->work, kernels);
    lr_solve_upper(&hessian->matrix, hessian->work, kernels);
    memset(solution, 0, theta_size(objective->design) * sizeof *solution);
    for (size_t i = 0; i < hessian->matrix.count; i++)
        solution[hessian->index[i]] = hessian->work[i];
}
