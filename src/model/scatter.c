#include "model/scatter.h"

#include "linalg/outer.h"
#include "model/clusters.h"

typedef struct {
    Scatter *scatter;
    const Objective *objective;
    const Hessian *hessian;
    const Elimination *elimination;
    OuterSum outer;
    double *moves; /* T⁻¹ũ */
} Gatherer;

/* (a - b)² = a (a - 2b) + b², and S gives the last. */
static void add_level_part(const Gatherer *self, size_t level, double u) {
    const Elimination *elimination = self->elimination;
    const double own = u / elimination->alpha.diagonal[level];
    self->scatter->level_parts[level] +=
        own * (own - 2 * lr_dot_means(elimination, &elimination->alpha, level, self->moves));
}

static void eliminate_levels(const Gatherer *self, const ClusterSum *sum, double *u) {
    const Elimination *elimination = self->elimination;
    const size_t first = self->objective->design->small_parameters;
    const uint32_t *end = sum->levels + sum->level_count;
    for (const uint32_t *j = sum->levels; j < end; j++)
        if (is_eliminated(elimination, *j - first))
            lr_add_means(elimination, &elimination->alpha, *j - first, -sum->u[*j], u);
    if (!elimination->inverse.x)
        return;
    lr_apply_inverse(elimination, u, self->moves);
    for (const uint32_t *j = sum->levels; j < end; j++)
        if (is_eliminated(elimination, *j - first))
            add_level_part(self, *j - first, sum->u[*j]);
}

static void add_cluster(void *state, const ClusterSum *sum) {
    Gatherer *self = state;
    double *u = lr_outer_next(&self->outer);
    for (size_t j = 0; j < self->hessian->matrix.count; j++)
        u[j] = sum->u[self->hessian->index[j]];
    if (self->elimination->count)
        eliminate_levels(self, sum, u);
    if (self->scatter->is_whitened)
        lr_hessian_whiten(self->hessian, self->objective, u);
    lr_outer_add(&self->outer);
    self->scatter->groups += self->objective->rows.table->group_count > 0;
}

static bool gather_clusters(Gatherer *self, const double *theta) {
    const Absorption *absorption = self->hessian->absorption;
    const Matrix *matrix = &self->scatter->matrix;
    const double weight = self->objective->design->weight;
    if (!lr_sum_clusters(&(ClusterTask){
            self->objective, theta, absorption ? absorption->alpha.x : nullptr, add_cluster, self}))
        return false;
    lr_outer_finish(&self->outer);
    for (size_t i = 0; i < matrix->count; i++)
        for (size_t j = i; j < matrix->count; j++)
            row_of(matrix, i)[j] /= weight;
    for (size_t l = 0; l < self->elimination->count; l++)
        self->scatter->level_parts[l] /= weight;
    return true;
}

/* For rows on their own. Weighed by their squared slopes, a level's rows have the weight q and the
 * mean β. Their scatter about β leaves the level's own entry at 0, and so goes straight into S. The
 * rest is as that of one cluster, with √q for the level and √q β for the other terms. */
static bool gather_levels(Gatherer *self, Point *at, Arena *arena) {
    const Elimination *elimination = self->elimination;
    LevelMeans beta;
    if (!lr_eliminate_from_scatter(elimination, self->hessian, self->objective, at, &beta,
                                   &self->scatter->matrix, arena))
        return false;
    for (size_t l = 0; l < elimination->count; l++) {
        if (!is_eliminated(elimination, l))
            continue;
        const double root = sqrt(beta.diagonal[l]);
        double *u = lr_outer_next(&self->outer);
        lr_add_means(elimination, &beta, l, root, u);
        lr_add_means(elimination, &elimination->alpha, l, -root, u);
        if (elimination->inverse.x) {
            lr_apply_inverse(elimination, u, self->moves);
            add_level_part(self, l, root);
        }
        lr_outer_add(&self->outer);
    }
    lr_outer_finish(&self->outer);
    return true;
}

/* Rows on their own need no order, and keep their categories sparse. */
static bool find_from_grams(const Scatter *scatter, const Objective *objective, Point *at,
                            const Hessian *hessian) {
    Hessian in_its_place = *hessian;
    in_its_place.matrix = scatter->matrix;
    if (!hessian->absorption)
        return lr_scatter_at(&in_its_place, objective, at);
    const bool done =
        lr_gram_of_absorbed_rows(hessian->absorption, objective, at->theta, BY_SQUARED_SLOPE);
    lr_hessian_from_absorption(&in_its_place);
    return done;
}

bool lr_find_scatter(Scatter *scatter, const Objective *objective, Point *at,
                     const Hessian *hessian, const Elimination *elimination, Arena *arena) {
    const size_t size = hessian->matrix.count;
    *scatter = (Scatter){lr_new_square(size, arena),
                         .is_whitened = hessian->is_reflected && !objective->design->is_remote,
                         .level_parts = NEW(arena, double, elimination->count)};
    const bool goes_by_cluster = objective->rows.table->group_count || scatter->is_whitened;
    if (!goes_by_cluster && !elimination->count)
        return arena_ok(arena, error_of(objective)) &&
               find_from_grams(scatter, objective, at, hessian);
    Gatherer gatherer = {scatter,
                         objective,
                         hessian,
                         elimination,
                         lr_outer_open(&scatter->matrix, 1, objective->executor->kernels, arena),
                         NEW(arena, double, size)};
    return arena_ok(arena, error_of(objective)) &&
           (goes_by_cluster ? gather_clusters(&gatherer, at->theta)
                            : gather_levels(&gatherer, at, arena));
}
