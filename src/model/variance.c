#include "model/variance.h"

/* A robust variance below this share of the usual one is the rounding of 0. */
#define LEAST_ROBUST_SHARE 1e-10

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
    return (may_absorb(self) ? lr_hessian_open_lean : lr_hessian_open)(&self->own, objective) &&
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
    return true;
}

void lr_variance_close(Variance *variance) {
    lr_hessian_close(&variance->own);
    lr_arena_free(&variance->arena);
}

/* The covariance of cᵀθ and dᵀθ is c's left half times d's right half, times the factor. Both
 * halves are R⁻ᵀc or, for the sandwich, H⁻¹c and S H⁻¹c. `left` starts as c. Returns cᵀH⁻¹c. */
static double find_halves(const Variance *self, double *left, double *right) {
    const Kernels *kernels = self->objective.executor->kernels;
    const Matrix *factor = &self->hessian->matrix, *scatter = &self->scatter.matrix;
    const size_t size = factor->count;
    lr_solve_transposed(factor, left, kernels);
    memcpy(right, left, size * sizeof *right);
    const double usual = kernels->dot(left, left, size);
    if (!self->is_robust)
        return usual;
    lr_solve_upper(factor, left, kernels);
    memset(right, 0, size * sizeof *right);
    for (size_t i = 0; i < size; i++) {
        const double *from_diagonal = row_of(scatter, i) + i;
        right[i] += kernels->dot(from_diagonal, left + i, size - i);
        kernels->add_scaled(right + i + 1, left[i], from_diagonal + 1, size - i - 1);
    }
    return usual;
}

double lr_standard_error(const Variance *variance, size_t row) {
    const Hessian *hessian = variance->hessian;
    const Term *const *terms = hessian->terms;
    const size_t size = hessian->matrix.count;
    double *c = memset(hessian->work, 0, size * sizeof *c), *right = hessian->scratch;
    c[row] = 1;
    /* In the file's units, the bias also undoes the centring. */
    for (size_t i = row + 1;
         terms[row]->kind == TERM_BIAS && i < size && terms[i]->kind != TERM_BIAS; i++)
        c[i] = -terms[i]->center / terms[i]->scale;
    const double usual = find_halves(variance, c, right) * variance->noise /
                         variance->objective.design->weight,
                 own =
                     variance->objective.executor->kernels->dot(c, right, size) * variance->factor;
    return variance->is_robust && own < LEAST_ROBUST_SHARE * usual ? (double)NAN
                                                                   : sqrt(own) / terms[row]->scale;
}

/* A level's part of H⁻¹ is 1 / L + αᵀS⁻¹α. */
double lr_level_standard_error(const Variance *variance, size_t parameter) {
    const Hessian *hessian = variance->hessian;
    const size_t level = parameter - variance->objective.design->small_parameters;
    for (size_t i = 0; i < hessian->matrix.count; i++)
        hessian->work[i] = row_of(&hessian->absorption->alpha, level)[hessian->index[i]];
    return sqrt(variance->factor * (1 / hessian->absorption->levels.diagonal[level] +
                                    find_halves(variance, hessian->work, hessian->scratch)));
}

Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Arena *arena) {
    const size_t size = variance->hessian->matrix.count;
    const Matrix covariance = lr_new_square(count, arena),
                 left = {NEW(arena, double, count *size), count, size, size};
    double *right = variance->hessian->scratch;
    if (arena->failed)
        return (Matrix){0};
    for (size_t j = 0; j < count; j++) {
        row_of(&left, j)[rows[j]] = 1;
        find_halves(variance, row_of(&left, j), right);
        for (size_t i = 0; i <= j; i++)
            row_of(&covariance, i)[j] =
                variance->factor *
                variance->objective.executor->kernels->dot(row_of(&left, i), right, size);
    }
    return covariance;
}
