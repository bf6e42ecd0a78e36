#include "model/elimination.h"

#include "linalg/outer.h"

/* Of the whole Hessian's size, to find every error from it. */
constexpr double CYCLES_PER_CUBE = 1.0 / 6;

void lr_add_means(const Elimination *elimination, const LevelMeans *means, size_t level,
                  double factor, double *x) {
    const Pairs *pairs = &elimination->pairs;
    for (size_t p = pairs->starts[level]; p < pairs->starts[level + 1]; p++)
        if (elimination->rows[pairs->partners[p]] != NO_ROW)
            x[elimination->rows[pairs->partners[p]]] += factor * means->by_pair[p];
    elimination->kernels->add_scaled(x + elimination->first_small, factor,
                                     row_of(&means->small, level), means->small.width);
}

double lr_dot_means(const Elimination *elimination, const LevelMeans *means, size_t level,
                    const double *x) {
    const Pairs *pairs = &elimination->pairs;
    double sum = elimination->kernels->dot(x + elimination->first_small,
                                           row_of(&means->small, level), means->small.width);
    for (size_t p = pairs->starts[level]; p < pairs->starts[level + 1]; p++)
        if (elimination->rows[pairs->partners[p]] != NO_ROW)
            sum += x[elimination->rows[pairs->partners[p]]] * means->by_pair[p];
    return sum;
}

void lr_apply_inverse(const Elimination *elimination, const double *x, double *solution) {
    const Matrix *inverse = &elimination->inverse;
    memset(solution, 0, inverse->count * sizeof *solution);
    for (size_t j = 0; j < inverse->count; j++)
        if (x[j] != 0)
            elimination->kernels->add_scaled(solution, x[j], row_of(inverse, j), inverse->count);
}

/* ---- From the sums of a pass ---- */

/* F, in the order of T. */
static void read_others(const Elimination *self, const Hessian *hessian, const Design *design,
                        const BlockSums *sums, const Matrix *f) {
    const size_t small = design->small_parameters, *index = hessian->index;
    const Pairs *pairs = &self->pairs;
    const double share = 1 / design->weight;
    for (size_t i = 0; i < f->count; i++) {
        const bool is_level = i < self->first_small;
        for (size_t j = larger(i, self->first_small); j < f->count; j++)
            row_of(f, i)[j] =
                share * sums->columns[is_level ? index[i] * small + index[j]
                                               : gram_cell(design, small, index[i], index[j])];
    }
    for (size_t i = 0; i < self->first_small; i++) {
        const size_t level = index[i] - small;
        row_of(f, i)[i] = share * sums->levels[level];
        for (size_t p = pairs->starts[level]; p < pairs->starts[level + 1]; p++) {
            const size_t j = self->rows[pairs->partners[p]];
            if (j != NO_ROW)
                row_of(f, smaller(i, j))[larger(i, j)] = share * sums->pairs[p];
        }
    }
}

static LevelMeans read_means(const Elimination *self, const Hessian *hessian,
                             const Objective *objective, const BlockSums *sums, Arena *arena) {
    const size_t small = objective->design->small_parameters, *index = hessian->index,
                 width = hessian->matrix.count - self->first_small;
    const uint32_t *starts = self->pairs.starts;
    const LevelMeans means = {NEW(arena, double, self->count),
                              NEW(arena, double, starts[self->count]),
                              {NEW(arena, double, self->count *width), self->count, width, width}};
    for (size_t l = 0; !arena->failed && l < self->count; l++) {
        if (objective->free[small + l] == 0 || !(sums->levels[l] > 0))
            continue;
        means.diagonal[l] = sums->levels[l] / objective->design->weight;
        for (size_t p = starts[l]; p < starts[l + 1]; p++)
            means.by_pair[p] = sums->pairs[p] / sums->levels[l];
        for (size_t j = 0; j < width; j++)
            row_of(&means.small, l)[j] =
                sums->columns[(small + l) * small + index[self->first_small + j]] / sums->levels[l];
    }
    return means;
}

/* T = F - Σ d α αᵀ, over the levels. */
static void subtract_levels(const Elimination *self, const LevelMeans *means, const Matrix *f,
                            Arena *arena) {
    Arena scratch = {};
    OuterSum outer = lr_outer_open(f, -1, self->kernels, &scratch);
    arena->failed |= scratch.failed;
    for (size_t l = 0; !arena->failed && l < self->count; l++) {
        lr_add_means(self, means, l, sqrt(means->diagonal[l]), lr_outer_next(&outer));
        lr_outer_add(&outer);
    }
    lr_outer_finish(&outer);
    lr_arena_free(&scratch);
}

bool lr_eliminate_from_scatter(const Elimination *elimination, const Hessian *hessian,
                               const Objective *objective, Point *at, LevelMeans *means,
                               const Matrix *reduced, Arena *arena) {
    BlockSums sums;
    if (!lr_sum_blocks(&sums, objective, at, &elimination->pairs, BY_SQUARED_SLOPE))
        return false;
    read_others(elimination, hessian, objective->design, &sums, reduced);
    *means = read_means(elimination, hessian, objective, &sums, arena);
    subtract_levels(elimination, means, reduced, arena);
    return arena_ok(arena, error_of(objective));
}

/* ---- The Hessian ---- */

static bool open_without_levels(Elimination *self, Hessian *hessian, const Objective *objective) {
    const Design *design = objective->design;
    const size_t small = design->small_parameters, levels = design->parameters - small;
    double *free = new_vector(objective, &hessian->arena);
    self->rows = NEW(&hessian->arena, size_t, levels);
    if (!arena_ok(&hessian->arena, error_of(objective)))
        return false;
    copy_vector(objective, free, objective->free);
    memset(free + small, 0, self->count * sizeof *free);
    Objective others = *objective;
    others.free = free;
    if (!lr_hessian_open_sparse(hessian, &others))
        return false;
    for (size_t l = 0; l < levels; l++)
        self->rows[l] = NO_ROW;
    for (size_t i = 0; i < hessian->matrix.count && hessian->index[i] >= small; i++)
        self->rows[hessian->index[i] - small] = self->first_small++;
    return true;
}

/* Its least pivot is a share of F's diagonal, as the levels count among the earlier columns. */
static bool factor(Elimination *self, Hessian *hessian, const Objective *objective, Point *at) {
    const Matrix *matrix = &hessian->matrix;
    BlockSums sums;
    if (!lr_sum_blocks(&sums, objective, at, &self->pairs, BY_CURVATURE))
        return false;
    read_others(self, hessian, objective->design, &sums, matrix);
    for (size_t i = 0; i < matrix->count; i++)
        hessian->squares[i] = row_of(matrix, i)[i];
    self->alpha = read_means(self, hessian, objective, &sums, &hessian->arena);
    subtract_levels(self, &self->alpha, matrix, &hessian->arena);
    const double in_order = lr_cholesky(matrix, RAISE_NOISE_PIVOTS, hessian->scratch,
                                        lr_workers_of(objective->executor));
    hessian->least_pivot =
        fmin(in_order, lr_least_pivot(matrix, hessian->squares, hessian->work, self->kernels));
    return arena_ok(&hessian->arena, error_of(objective));
}

/* A cluster's ũ has an entry for each partner of its levels, and each entry takes a row of T⁻¹.
 * With many small clusters and levels that mix freely, the whole Hessian is quicker. */
static bool is_worth_it(const Elimination *self, const Objective *objective) {
    const Design *design = objective->design;
    const double size = (double)design->parameters, others = size - (double)self->count,
                 partners = (double)self->pairs.starts[self->count] / (double)self->count,
                 entries = fmin((double)objective->rows.table->group_count * others,
                                (double)design->rows * partners);
    return entries * others < CYCLES_PER_CUBE * size * size * size;
}

bool lr_eliminate(Elimination *elimination, Hessian *hessian, const Objective *objective,
                  Point *at) {
    Elimination made = {largest_category(objective->design)->level_count,
                        objective->executor->kernels, .first_small = 0};
    if (!lr_list_pairs(&made.pairs, objective, &hessian->arena) ||
        (made.pairs.starts && is_worth_it(&made, objective) &&
         !(open_without_levels(&made, hessian, objective) &&
           factor(&made, hessian, objective, at))))
        return false;
    if (hessian->least_pivot < WEAK_PIVOT)
        lr_hessian_close(hessian);
    else
        *elimination = made;
    return true;
}

bool lr_invert_for_levels(Elimination *elimination, Hessian *hessian, const Objective *objective) {
    elimination->inverse = lr_new_square(hessian->matrix.count, &hessian->arena);
    return arena_ok(&hessian->arena, error_of(objective)) &&
           lr_hessian_invert(hessian, objective, nullptr, WHOLE_INVERSE, &elimination->inverse);
}
