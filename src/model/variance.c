#include "model/variance.h"

#include "fit/method.h"

/* Whether it has too many free levels for a joint test, which needs their covariances. */
static bool is_untested(const Objective *objective, const Feature *category) {
    size_t count = 0;
    for (size_t level = 0; level < category->level_count; level++)
        count += objective->free[category->parameter + level] != 0;
    return count > MOST_TESTED;
}

static bool may_absorb(const Variance *self, const lrtrain_settings *settings) {
    const Design *design = self->objective.design;
    bool may = settings->skip_level_errors || has_errors_for_absorbed_levels(self);
    for (size_t c = design->small_categories; c < design->category_count; c++)
        may &= is_untested(&self->objective, design->categories[c]);
    return may || self->absorbs;
}

/* A descent is checked by a solve with the whole Hessian. */
static bool may_eliminate(const Variance *self, const lrtrain_settings *settings) {
    const Design *design = self->objective.design;
    return design->response->outputs == 1 && largest_category(design) &&
           is_untested(&self->objective, largest_category(design)) &&
           lr_method(settings->mode)->is_exact;
}

static bool find_own_hessian(Variance *self, bool (*open)(Hessian *, const Objective *)) {
    const Objective *objective = &self->objective;
    return open(&self->own, objective) && lr_hessian_at(&self->own, objective, &self->at) &&
           lr_hessian_factor_well(&self->own, objective, self->at.theta);
}

/* The least that gives all that is wanted: the fit's own, an absorption, an elimination, or the
 * whole. */
static bool find_hessian(Variance *self, const Fit *fit) {
    const lrtrain_settings *settings = &fit->problem.settings;
    const bool absorbs = may_absorb(self, settings);
    self->hessian = &fit->solution.hessian;
    if (self->hessian->index && (!self->hessian->absorption || absorbs))
        return true;
    self->hessian = &self->own;
    if (absorbs && lr_is_worth_absorbing(&self->objective))
        return find_own_hessian(self, lr_hessian_open_lean);
    if (may_eliminate(self, settings) &&
        !lr_eliminate(&self->elimination, &self->own, &self->objective, &self->at))
        return false;
    if (!self->elimination.count)
        return find_own_hessian(self, lr_hessian_open_sparse);
    return settings->skip_level_errors ||
           lr_invert_for_levels(&self->elimination, &self->own, &self->objective);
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
    for (size_t level = 0; level < self->elimination.count; level++)
        self->rank += self->objective.free[design->small_parameters + level] != 0;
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
    if (!find_hessian(variance, fit) ||
        (variance->is_robust &&
         !lr_find_scatter(&variance->scatter, objective, &variance->at, variance->hessian,
                          &variance->elimination, &variance->arena)))
        return false;
    find_factor(variance, &fit->solution.at.sums);
    const Kernels *kernels = objective->executor->kernels;
    variance->meat = lr_pattern_of(&variance->scatter.matrix, kernels, &variance->arena);
    variance->bread = lr_pattern_of(&variance->hessian->matrix, kernels, &variance->arena);
    Matrix levels = variance->hessian->matrix;
    levels.count = variance->hessian->sound_levels;
    variance->unwhitened = variance->scatter.is_whitened
                               ? lr_pattern_of(&levels, kernels, &variance->arena)
                               : variance->bread;
    return arena_ok(&variance->arena, error_of(objective));
}

void lr_variance_close(Variance *variance) {
    lr_hessian_close(&variance->own);
    lr_arena_free(&variance->arena);
}
