#include "model/variance.h"

/* Levels get errors wherever the whole Hessian fits. Those of one large category can do without it,
 * if they are too many for a joint test. */
static bool may_absorb(const Variance *self) {
    const Design *design = self->objective.design;
    return !hessian_fits(design) ||
           (!self->is_robust && design->category_count == design->small_categories + 1 &&
            design->categories[design->small_categories]->level_count > MOST_TESTED + 1);
}

static bool find_hessian(Variance *self, const Solution *solution) {
    const Objective *objective = &self->objective;
    self->hessian = &solution->hessian;
    if (self->hessian->index && (!self->hessian->absorption || may_absorb(self)))
        return true;
    self->hessian = &self->own;
    return (may_absorb(self) ? lr_hessian_open_lean : lr_hessian_open_sparse)(&self->own,
                                                                              objective) &&
           lr_hessian_at(&self->own, objective, &self->at) &&
           lr_hessian_factor_well(&self->own, objective, self->at.theta);
}

static void find_factor(Variance *self, const LossSums *sums) {
    const Design *design = self->objective.design;
    const lrtrain_table *table = self->objective.rows.table;
    const bool is_linear = self->objective.loss->link == LINK_IDENTITY;
    const double groups = (double)self->scatter.groups,
                 /* A proportion is one observation, though it is held as two rows. */
        n = self->is_robust && groups > 0 && !table->info.cluster ? groups : design->observations;
    self->rank = (double)(self->hessian->matrix.count +
                          (self->hessian->absorption ? self->hessian->absorption->rank : 0));
    self->degrees = !is_linear ? (double)INFINITY : groups > 0 ? groups - 1 : n - self->rank;
    self->noise = is_linear ? sums->squared_error * (n / design->weight) / (n - self->rank) : 1;
    self->factor =
        (!self->is_robust ? self->noise
                          : (groups > 0 ? groups / (groups - 1) * (n - 1) : n) / (n - self->rank)) /
        design->weight;
}

bool lr_variance_open(Variance *variance, const Fit *fit) {
    const Design *design = fit->problem.objective.design;
    const lrtrain_table_info *info = &fit->problem.objective.rows.table->info;
    *variance = (Variance){fit->problem.objective, .absorbs = !hessian_fits(design),
                           .is_robust = fit->problem.settings.robust || info->cluster ||
                                        info->weighting == LRTRAIN_SAMPLING_WEIGHTS};
    Objective *objective = &variance->objective;
    double *free = new_vector(objective, &variance->arena);
    variance->at = new_point(objective, &variance->arena);
    if (!arena_ok(&variance->arena, error_of(objective)))
        return false;
    copy_point(objective, &variance->at, &fit->solution.at);
    copy_vector(objective, free, objective->free);
    if (design->response->outputs > 1)
        memset(free, 0, design->parameters * sizeof *free);
    objective->free = free;
    if (!find_hessian(variance, &fit->solution) ||
        (variance->is_robust && !lr_find_scatter(&variance->scatter, objective, &variance->at,
                                                 variance->hessian, &variance->arena)))
        return false;
    find_factor(variance, &fit->solution.at.sums);
    const Kernels *kernels = objective->executor->kernels;
    variance->bread = lr_pattern_of(&variance->hessian->matrix, kernels, &variance->arena);
    Matrix levels = variance->hessian->matrix;
    levels.count = variance->hessian->sound_levels;
    variance->unwhitened = variance->scatter.is_whitened
                               ? lr_pattern_of(&levels, kernels, &variance->arena)
                               : variance->bread;
    variance->meat = lr_pattern_of(&variance->scatter.matrix, kernels, &variance->arena);
    return arena_ok(&variance->arena, error_of(objective));
}

void lr_variance_close(Variance *variance) {
    lr_hessian_close(&variance->own);
    lr_arena_free(&variance->arena);
}
