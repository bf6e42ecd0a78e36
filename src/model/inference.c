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
    const double squared_errors_away =
        fit->objective.design->weight * theta_dot(fit, fit->trial.gradient, fit->step) / variance;
    return squared_errors_away > 0.01
               ? "descent has stopped short of the optimum; an exact mode reaches it"
               : NULL;
}

/* A term in the file's units is cᵀθ, whose variance is ‖R⁻ᵀc‖² σ² / m. */
static double standard_error(const Fit *fit, size_t row, double variance) {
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
    const double unit = slot && slot < design->width ? design->scaling.factor[slot] : 1;
    return unit * sqrt(kernels->dot(c, c, size) * variance / design->weight);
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
    const double m = design->weight, count = (double)fit->curvature.matrix.count;
    const double degrees = is_linear ? m - count : (double)INFINITY;
    const double variance = is_linear ? fit->at.sums.squared_error / degrees : 1;
    *objection = degrees <= 0                           ? "there are no more rows than terms"
                 : is_gradient_mode(fit->settings.mode) ? doubt_descent(fit, variance)
                                                        : NULL;
    if (*objection)
        return true;

    const double critical = lr_critical_value(0.05, degrees);
    for (size_t row = 0; row < fit->curvature.matrix.count; row++) {
        lrtrain_term *term = &terms[fit->curvature.index[row]];
        term->std_error = standard_error(fit, row, variance);
        term->statistic = term->value / term->std_error;
        term->p_value = lr_two_sided_p(term->statistic, degrees);
        term->ci_low = term->value - critical * term->std_error;
        term->ci_high = term->value + critical * term->std_error;
    }
    const double two_pi = 6.283185307179586;
    metrics->log_likelihood = is_linear
                                  ? -m / 2 * (log(two_pi * fit->at.sums.squared_error / m) + 1)
                                  : -fit->at.sums.cross_entropy;
    metrics->aic = 2 * (count + is_linear) - 2 * metrics->log_likelihood;
    metrics->sigma = is_linear ? sqrt(variance) : (double)NAN;
    return true;
}
