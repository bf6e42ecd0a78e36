/* The line search and the stopping rule that Newton's method and L-BFGS share. */
#include "fit/separation.h"

Search lr_line_search(Fit *fit, double slope, Want want, bool keep_signs) {
    enum { MOST_TRIES = 40 };
    const Objective *objective = &fit->objective;
    /* Scores are rounded in proportion to θ, and the cost by that times the loss's slope. */
    const double rounding =
        1e-14 * fit->at.cost +
        1e-15 * sqrt(theta_dot(fit, fit->at.theta, fit->at.theta) * fit->at.cost);
    /* Where the cost is not convex, a long step can land on a plateau that leads nowhere. */
    const double most_reach = 4 + sqrt(theta_dot(fit, fit->at.theta, fit->at.theta)) / 4;
    double reach = 0;
    if (objective->loss->kind == LOSS_SIGMOID_MSE &&
        !lr_reach(objective, fit->step, most_reach, &reach))
        return SEARCH_FAILED;
    double length = reach > most_reach ? most_reach / reach : 1;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        copy_theta(fit, fit->trial.theta, fit->at.theta);
        theta_add(fit, fit->trial.theta, length, fit->step);
        for (size_t j = 0; keep_signs && j < theta_size(objective->design); j++)
            if (objective->penalised[j] > 0 && fit->trial.theta[j] * fit->at.theta[j] < 0)
                fit->trial.theta[j] = 0;
        if (!lr_evaluate(objective, &fit->trial, want, fit->curvature.grams))
            return SEARCH_FAILED;
        const double rise = fit->trial.cost - fit->at.cost;
        if (rise <= 1e-4 * length * slope + rounding) { /* Armijo's condition */
            swap_points(fit);
            return SEARCH_MOVED;
        }
        /* To the least of the parabola through what is known, within reason. */
        length *= fmin(0.5, fmax(0.1, -slope * length / (2 * (rise - slope * length))));
    }
    return SEARCH_STUCK;
}

bool lr_is_last_step(const Fit *fit, double fall) {
    const Design *design = fit->objective.design;
    /* The fall is a sum over coefficients, and this holds each to about seven digits. */
    const double tolerance =
        fit->settings.tol >= 0
            ? fit->settings.tol
            : 2.5e-15 * (double)smaller(theta_size(design), MAX_DENSE_COEFFICIENTS);
    /* An exact fit has no cost to be relative to, only the rounding of y. */
    const double rounding =
        1e-28 * (design->response->kind == RESPONSE_NUMBER
                     ? design->target_variance + design->target_mean * design->target_mean
                     : 1);
    return fall <= tolerance * fit->at.cost + rounding && !is_on_plateau(&fit->objective, &fit->at);
}
