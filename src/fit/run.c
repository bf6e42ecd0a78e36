/* Picks the method for a mode, and judges and converts the θ that it ends on. */
#include "fit/fit.h"

/* Adding one vector to every class's θ changes no probability, so a convention fixes it. */
static void normalise_softmax(const Fit *fit) {
    const Design *design = fit->objective.design;
    const size_t size = design->parameters, outputs = design->response->outputs;
    double mean_bias = 0;
    for (size_t k = 0; k < outputs; k++)
        mean_bias += fit->raw[k * size] / (double)outputs;
    for (size_t k = outputs; k-- > 0;) {
        if (is_penalised(&fit->objective)) {
            fit->raw[k * size] -= mean_bias;
            fit->at.theta[k * size] -= mean_bias;
            continue;
        }
        for (size_t j = 0; j < size; j++) {
            fit->raw[k * size + j] -= fit->raw[j];
            fit->at.theta[k * size + j] -= fit->at.theta[j];
        }
    }
}

static bool judge_descent(Fit *fit) {
    const Design *design = fit->objective.design;
    const lrtrain_epoch *curve = curve_of(fit);
    const size_t epochs = epochs_done(fit);
    const bool is_squares = fit->objective.loss->kind == LOSS_SQUARES;
    const double y_squared =
        is_squares ? design->target_variance + design->target_mean * design->target_mean : 0;
    const double cost = fit->at.cost,
                 rounding = 1e-12 * (cost + sqrt(cost * y_squared)) + 1e-24 * y_squared;
    Point origin = {.theta = fit->step, .cost = 0};
    memset(origin.theta, 0, theta_size(design) * sizeof(double));
    if (cost > 2 * curve->cost && !lr_evaluate(&fit->objective, &origin, WANT_COST, NULL))
        return false;
    /* On a quadratic cost, a batch step raises it only if the rate is past the stable limit. */
    const bool is_unstable = is_squares && fit->settings.mode == LRTRAIN_BATCH && epochs &&
                             cost > curve[epochs - 1].cost + rounding;
    if (is_unstable || cost > 2 * fmax(curve->cost, origin.cost) + rounding)
        fit->status = LRTRAIN_DIVERGED;
    return true;
}

bool lr_fit_run(Fit *fit) {
    const Design *design = fit->objective.design;
    const lrtrain_mode mode = fit->settings.mode;
    copy_theta(fit, fit->at.theta, fit->start);
    if (!(is_gradient_mode(mode) ? lr_descend(fit)
          : mode == LRTRAIN_HEBB ? lr_hebb(fit)
                                 : lr_fit_exactly(fit)))
        return false;
    if (is_gradient_mode(mode) && fit->objective.loss->cost != COST_ERROR_RATE &&
        !judge_descent(fit))
        return false;
    if (!isfinite(fit->at.cost))
        fit->status = LRTRAIN_DIVERGED;
    for (size_t j = 0; !fit->has_raw && j < theta_size(design); j += design->parameters)
        lr_theta_to_file_units(design, fit->at.theta + j, fit->raw + j);
    if (fit->objective.loss->kind == LOSS_SOFTMAX)
        normalise_softmax(fit);
    return true;
}
