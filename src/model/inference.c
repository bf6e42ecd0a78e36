#include "model/inference.h"

#include "model/distributions.h"

/* Descent looks for neither collinear columns nor the very optimum. Its Hessian must have no
 * smaller pivot than this, and it must end within this square of a standard error from the optimum.
 */
#define LEAST_PIVOT (100 * NOISE_PIVOT)
#define MOST_SQUARED_ERRORS 0.01
#define SIGNIFICANCE 0.05
#define TWO_PI 6.283185307179586

typedef struct {
    const Fit *fit;
    Objective objective; /* with the first class held, as the reference */
    Point at;
    const Hessian *hessian; /* the solution's, or `own` */
    Hessian own, scatter;
    bool is_robust;
    double degrees, variance;
    Arena arena;
} Inference;

static const char *find_objection(const Fit *fit) {
    const Objective *objective = &fit->problem.objective;
    const Method *method = lr_method(fit->problem.settings.mode);
    if (!is_smooth(objective->loss))
        return "a perceptron has no likelihood";
    if (!objective->loss->is_likelihood || !(method->is_exact || method->descends))
        return "this is not the maximum-likelihood fit";
    if (fit->solution.status == LRTRAIN_SEPARATED)
        return "the classes are separated, so the fit has a penalty";
    if (is_penalised(objective))
        return "a penalty biases the coefficients";
    if (fit->solution.status != LRTRAIN_CONVERGED)
        return "the fit has not converged";
    if (lr_filled_cells(objective->design))
        return "filled cells would pass for evidence; --missing drop leaves their rows out";
    if (fit->problem.settings.balance)
        return "--balance changes the weight of evidence";
    return hessian_fits(objective->design)
               ? NULL
               : "there are too many coefficients to hold their covariance";
}

static bool find_hessians(Inference *inference) {
    Objective *objective = &inference->objective;
    const Design *design = objective->design;
    const Solution *solution = &inference->fit->solution;
    double *free = new_vector(objective, &inference->arena);
    inference->at = new_point(objective, &inference->arena);
    if (!arena_ok(&inference->arena, error_of(objective)))
        return false;
    copy_point(objective, &inference->at, &solution->at);
    copy_vector(objective, free, objective->free);
    if (design->response->outputs > 1)
        memset(free, 0, design->parameters * sizeof *free);
    objective->free = free;
    inference->hessian = solution->hessian.index ? &solution->hessian : &inference->own;
    return (solution->hessian.index ||
            (lr_hessian_open(&inference->own, objective) &&
             lr_hessian_at(&inference->own, objective, &inference->at) &&
             lr_hessian_factor_well(&inference->own, objective, inference->at.theta))) &&
           (!inference->is_robust ||
            (lr_hessian_open(&inference->scatter, objective) &&
             lr_scatter_at(&inference->scatter, objective, &inference->at)));
}

static const char *doubt_descent(const Inference *inference) {
    const Objective *objective = &inference->objective;
    double *step = inference->at.theta; /* no longer needed */
    if (inference->hessian->least_pivot < LEAST_PIVOT)
        return "some columns are collinear, which only an exact mode resolves";
    lr_hessian_solve(inference->hessian, objective, inference->at.gradient, step);
    return objective->design->observations * dot_product(objective, inference->at.gradient, step) /
                       inference->variance >
                   MOST_SQUARED_ERRORS
               ? "descent has stopped short of the optimum; an exact mode reaches it"
               : NULL;
}

/* uᵀAu, from A's upper triangle. */
static double quadratic_form(const Matrix *a, const double *u, const Kernels *kernels) {
    double sum = 0;
    for (size_t i = 0; i < a->count; i++)
        sum += u[i] * (row_of(a, i)[i] * u[i] +
                       2 * kernels->dot(row_of(a, i) + i + 1, u + i + 1, a->count - i - 1));
    return sum;
}

/* A term in the file's units is cᵀθ. With H = RᵀR, its variance is σ² cᵀH⁻¹c / m = σ² ‖R⁻ᵀc‖² / m
 * or, with the scatter S of the rows' gradients, the sandwich cᵀH⁻¹SH⁻¹c / m × n / (n - k). */
static double standard_error(const Inference *inference, size_t row) {
    const Hessian *hessian = inference->hessian;
    const Design *design = inference->objective.design;
    const Kernels *kernels = inference->objective.executor->kernels;
    const Term *const *terms = hessian->terms;
    const size_t size = hessian->matrix.count;
    double *c = hessian->work;
    memset(c, 0, size * sizeof *c);
    c[row] = 1;
    for (size_t i = row + 1;
         terms[row]->kind == TERM_BIAS && i < size && terms[i]->kind != TERM_BIAS; i++)
        c[i] = -terms[i]->center / terms[i]->scale;
    lr_solve_transposed(&hessian->matrix, c, kernels);
    double variance = inference->variance * kernels->dot(c, c, size);
    if (inference->is_robust) {
        lr_solve_upper(&hessian->matrix, c, kernels);
        variance = fmax(quadratic_form(&inference->scatter.matrix, c, kernels), 0) *
                   design->observations / (design->observations - (double)size);
    }
    return sqrt(variance / design->weight) / terms[row]->scale;
}

static const char *test_terms(Inference *inference, lrtrain_term *terms, lrtrain_metrics *metrics) {
    const Design *design = inference->objective.design;
    const LossSums *sums = &inference->fit->solution.at.sums;
    const bool has_sigma = inference->objective.loss->link == LINK_IDENTITY;
    const double m = design->observations, count = (double)inference->hessian->matrix.count;
    inference->degrees = has_sigma ? m - count : (double)INFINITY;
    inference->variance =
        has_sigma ? sums->squared_error * (m / design->weight) / inference->degrees : 1;
    const char *objection = m <= count ? "there are no more rows than terms"
                            : lr_method(inference->fit->problem.settings.mode)->descends
                                ? doubt_descent(inference)
                                : NULL;
    if (objection)
        return objection;
    const double critical = lr_critical_value(SIGNIFICANCE, inference->degrees);
    for (size_t row = 0; row < inference->hessian->matrix.count; row++) {
        lrtrain_term *term = &terms[inference->hessian->index[row]];
        term->std_error = standard_error(inference, row);
        term->statistic = term->value / term->std_error;
        term->p_value = lr_two_sided_p(term->statistic, inference->degrees);
        term->ci_low = term->value - critical * term->std_error;
        term->ci_high = term->value + critical * term->std_error;
    }
    metrics->sigma = has_sigma ? sqrt(inference->variance) : (double)NAN;
    if (inference->is_robust)
        return NULL; /* sampling weights give no likelihood */
    metrics->log_likelihood =
        has_sigma ? -m / 2 * (log(TWO_PI * sums->squared_error / m) + 1) : -sums->loss;
    metrics->aic = 2 * (count + has_sigma) - 2 * metrics->log_likelihood;
    return NULL;
}

bool lr_infer(const Fit *fit, lrtrain_term *terms, lrtrain_metrics *metrics,
              const char **objection) {
    *objection = find_objection(fit);
    if (*objection)
        return true;
    Inference inference = {fit, fit->problem.objective,
                           .is_robust = fit->problem.objective.rows.table->info.weighting ==
                                        LRTRAIN_SAMPLING_WEIGHTS};
    const bool done = find_hessians(&inference);
    if (done)
        *objection = test_terms(&inference, terms, metrics);
    lr_hessian_close(&inference.own);
    lr_hessian_close(&inference.scatter);
    lr_arena_free(&inference.arena);
    return done;
}
