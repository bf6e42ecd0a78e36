/* The supervised Hebb rule: θ = α Σ y x. */
#include "fit/fit.h"

bool lr_hebb(Fit *fit) {
    const double m = fit->objective.design->observations;
    if (fit->settings.lr < 0)
        fit->settings.lr = 1 / m;
    /* At θ = 0, the gradient of least squares is -1/m Σ y x. */
    if (!lr_evaluate(&fit->objective, &fit->at, WANT_COST, NULL) || !lr_fit_record(fit, 1) ||
        !lr_evaluate(&fit->objective, &fit->trial, WANT_GRADIENT, NULL))
        return false;
    theta_add(fit, fit->at.theta, -fit->settings.lr * m, fit->trial.gradient);
    return lr_evaluate(&fit->objective, &fit->at, WANT_COST, NULL) && lr_fit_record(fit, 1);
}
