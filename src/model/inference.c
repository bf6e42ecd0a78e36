#include "model/inference.h"

#include "model/distributions.h"

static const char *find_objection(const Fit *fit) {
    const Objective *objective = &fit->objective;
    if (objective->loss->cost == COST_ERROR_RATE)
        return "a perceptron has no likelihood";
    if (objective->loss->kind == LOSS_SIGMOID_MSE || fit->settings.mode == LRTRAIN_HEBB)
        return "this is not the maximum-likelihood fit";
    if (fit->status == LRTRAIN_SEPARATED)
        return "the classes are separated, so the fit has a penalty";
    if (is_penalised(objective))
        return "a penalty biases the coefficients";
    if (fit->status != LRTRAIN_CONVERGED)
        return "the fit has not converged";
    if (lr_filled_cells(objective->design))
        return "filled cells would pass for evidence; --missing drop leaves their rows out";
    if (fit->settings.balance)
        return "--balance changes the weight of evidence";
    return hessian_fits(objective->design)
               ? NULL
               : "there are too many coefficients to hold their covariance";
}

/* Descent looks for neither collinear columns nor the very optimum, so both are checked here. */
static const char *doubt_descent(const Fit *fit, double variance) {
    if (fit->curvature.least_pivot < 1e-11)
        return "some columns are collinear, which only an exact mode resolves";
    lr_curvature_solve(&fit->curvature, &fit->objective, fit->trial.gradient, fit->step);
    const double squared_errors_away = fit->objective.design->observations *
                                       theta_dot(fit, fit->trial.gradient, fit->step) / variance;
    return squared_errors_away > 0.01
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

/* A term in the file's units is cᵀθ. With H = RᵀR, its variance is cᵀH⁻¹c = ‖R⁻ᵀc‖² or, given the
 * scatter S of the rows' gradients, the sandwich cᵀH⁻¹SH⁻¹c; each times `scale`. */
static double standard_error(const Fit *fit, const Matrix *scatter, size_t row, double scale) {
    const Curvature *curvature = &fit->curvature;
    const Design *design = fit->objective.design;
    const Kernels *kernels = fit->objective.sweeper->kernels;
    const size_t size = curvature->matrix.count, own = curvature->index[row],
                 slot = own % design->parameters;
    double *c = curvature->work;
    memset(c, 0, size * sizeof *c);
    c[row] = 1;
    for (size_t i = row + 1; slot == 0 && i < size; i++) {
        const size_t j = curvature->index[i] - own;
        c[i] = j < design->width ? -design->scaling.center[j] * design->scaling.factor[j] : 0;
    }
    lr_solve_transposed(&curvature->matrix, c, kernels);
    if (scatter)
        lr_solve_upper(&curvature->matrix, c, kernels);
    const double unit = slot && slot < design->width ? design->scaling.factor[slot] : 1;
    return unit * sqrt(scale * (scatter ? fmax(quadratic_form(scatter, c, kernels), 0)
                                        : kernels->dot(c, c, size)));
}

static bool test_terms(Fit *fit, lrtrain_term *terms, double degrees, double variance) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    const bool is_robust = objective->rows.table->info.weighting == LRTRAIN_SAMPLING_WEIGHTS;
    const double m = design->observations, count = (double)fit->curvature.matrix.count;
    Curvature scatter = {0};
    const bool done =
        !is_robust || (lr_curvature_open(&scatter, objective) &&
                       lr_evaluate(objective, &fit->trial, WANT_SCATTER, scatter.grams));
    if (done && is_robust)
        lr_curvature_assemble(&scatter, objective, &fit->trial);
    const double scale = (is_robust ? m / (m - count) : variance) / design->weight;
    const double critical = lr_critical_value(0.05, degrees);
    for (size_t row = 0; done && row < fit->curvature.matrix.count; row++) {
        lrtrain_term *term = &terms[fit->curvature.index[row]];
        term->std_error = standard_error(fit, is_robust ? &scatter.matrix : NULL, row, scale);
        term->statistic = term->value / term->std_error;
        term->p_value = lr_two_sided_p(term->statistic, degrees);
        term->ci_low = term->value - critical * term->std_error;
        term->ci_high = term->value + critical * term->std_error;
    }
    lr_curvature_close(&scatter);
    return done;
}

bool lr_infer(Fit *fit, lrtrain_term *terms, lrtrain_metrics *metrics, const char **objection) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    *objection = find_objection(fit);
    if (*objection)
        return true;
    if (design->response->outputs > 1) /* the first class is the reference */
        memset(objective->free, 0, design->parameters * sizeof(double));
    const bool has_factor = fit->settings.mode == LRTRAIN_DIRECT;
    copy_theta(fit, fit->trial.theta, fit->at.theta);
    if (!has_factor &&
        !(lr_curvature_open(&fit->curvature, objective) &&
          lr_evaluate(objective, &fit->trial, WANT_CURVATURE, fit->curvature.grams) &&
          lr_curvature_prepare(&fit->curvature, objective, &fit->trial)))
        return false;
    const bool is_linear = objective->loss->kind == LOSS_SQUARES;
    const double m = design->observations, count = (double)fit->curvature.matrix.count;
    const double degrees = is_linear ? m - count : (double)INFINITY;
    const double variance =
        is_linear ? fit->at.sums.squared_error * (m / design->weight) / degrees : 1;
    *objection = m <= count                             ? "there are no more rows than terms"
                 : is_gradient_mode(fit->settings.mode) ? doubt_descent(fit, variance)
                                                        : NULL;
    if (*objection)
        return true;
    if (!test_terms(fit, terms, degrees, variance))
        return false;
    metrics->sigma = is_linear ? sqrt(variance) : (double)NAN;
    if (objective->rows.table->info.weighting == LRTRAIN_SAMPLING_WEIGHTS)
        return true; /* such weights give no likelihood */
    const double two_pi = 6.283185307179586;
    metrics->log_likelihood = is_linear
                                  ? -m / 2 * (log(two_pi * fit->at.sums.squared_error / m) + 1)
                                  : -fit->at.sums.cross_entropy;
    metrics->aic = 2 * (count + is_linear) - 2 * metrics->log_likelihood;
    return true;
}
