/* Newton's method: θ ← θ - H⁻¹ ∇J, with a line search. */
#include "fit/separation.h"

enum {
    MOST_EPOCHS = 200,
    MOST_FLAT_EPOCHS = 40,
    USUAL_EPOCHS = 7 /* a fit that takes longer is watched for separation */
};

/* A step that changes no margin by more than the first proves overlap. Rounding permitting, the
 * method goes on to the second. */
#define OVERLAP_REACH 0.25
#define SETTLED_REACH 1e-3

/* Sets `step`, and the fall in the cost that it promises. */
static Ending find_step(Fit *fit, double *fall) {
    const Objective *objective = &fit->objective;
    if (objective->l1 > 0) {
        if (!lr_lasso_step(fit))
            return ENDED_IN_ERROR;
        copy_theta(fit, fit->trial.theta, fit->at.theta);
        theta_add(fit, fit->trial.theta, 1, fit->step);
        *fall = lr_l1_penalty(objective, fit->at.theta) -
                lr_l1_penalty(objective, fit->trial.theta) -
                theta_dot(fit, fit->at.gradient, fit->step);
        return ENDED;
    }
    const Ending ending = lr_factor_curvature(fit);
    if (ending != ENDED)
        return ending;
    lr_curvature_solve(&fit->curvature, objective, fit->at.gradient, fit->step);
    *fall = theta_dot(fit, fit->at.gradient, fit->step);
    for (size_t j = 0; j < theta_size(objective->design); j++)
        fit->step[j] = -fit->step[j];
    return ENDED;
}

/* On separated classes the cost flattens but the steps never shrink, and they come to point along a
 * separating direction. So this clears `is_last` unless the step is short too. */
static Ending watch_for_separation(Fit *fit, int *flat_epochs, bool *is_last) {
    bool is_separated = false;
    double reach = INFINITY;
    if (*is_last && !lr_reach(&fit->objective, fit->step, SETTLED_REACH, &reach))
        return ENDED_IN_ERROR;
    const bool is_patient = fit->settings.tol < 0 && *flat_epochs < 4;
    if (reach <= (is_patient ? SETTLED_REACH : OVERLAP_REACH))
        return ENDED;
    *flat_epochs += *is_last;
    *is_last = *flat_epochs > MOST_FLAT_EPOCHS;
    if (!lr_separates_wholly(fit, &is_separated))
        return ENDED_IN_ERROR;
    if (is_separated || epochs_done(fit) < USUAL_EPOCHS)
        return is_separated ? ENDED_SEPARATED : ENDED;
    Margins margins;
    if (!lr_find_separating_columns(fit, &is_separated) ||
        !lr_margins(&fit->objective, fit->step, &margins))
        return ENDED_IN_ERROR;
    /* An overlap that small is within the rounding of the data. */
    return is_separated || shortfall(margins) <= 1e-13 ? ENDED_SEPARATED : ENDED;
}

Ending lr_newton(Fit *fit) {
    const Objective *objective = &fit->objective;
    const size_t most = fit->settings.epochs >= 0 ? (size_t)fit->settings.epochs : MOST_EPOCHS;
    int flat_epochs = 0;
    if (!lr_evaluate(objective, &fit->at, WANT_CURVATURE, fit->curvature.grams) ||
        (!fit->curve.size && !lr_fit_record(fit, most)))
        return ENDED_IN_ERROR;
    fit->status = LRTRAIN_MAX_EPOCHS;
    for (bool is_last = false; !is_last && epochs_done(fit) < most;) {
        double fall;
        Ending ending = find_step(fit, &fall);
        is_last = ending == ENDED && lr_is_last_step(fit, fall);
        if (ending == ENDED && may_be_separated(objective))
            ending = watch_for_separation(fit, &flat_epochs, &is_last);
        if (ending != ENDED)
            return ending;
        const Search search =
            lr_line_search(fit, -fall, is_last ? WANT_COST : WANT_CURVATURE, false);
        if (search == SEARCH_FAILED || !lr_fit_record(fit, most))
            return ENDED_IN_ERROR;
        /* A θ that still moves when the cost is flat is never reported as converged. */
        if (is_last && flat_epochs <= MOST_FLAT_EPOCHS)
            fit->status = LRTRAIN_CONVERGED;
        is_last |= search == SEARCH_STUCK;
    }
    return ENDED;
}
