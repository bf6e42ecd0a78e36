/* Gradient descent: the epochs of all three modes, and when to stop. */
#include "fit/separation.h"
#include "fit/stochastic.h"

/* θ ← θ - α ∇J. The L1 penalty has no gradient at 0, and shrinks θ instead. */
static void batch_epoch(Fit *fit, double rate) {
    const Objective *objective = &fit->objective;
    theta_add(fit, fit->at.theta, -rate, fit->at.gradient);
    for (size_t j = 0; objective->l1 > 0 && j < theta_size(objective->design); j++)
        fit->at.theta[j] = shrink(fit->at.theta[j], rate * objective->l1 * objective->penalised[j]);
}

/* Without --epochs: about a second's work, within bounds that suit each mode. */
static size_t most_epochs(const Fit *fit) {
    const Design *design = fit->objective.design;
    if (fit->settings.epochs >= 0)
        return (size_t)fit->settings.epochs;
    const size_t affordable =
        (size_t)(4e9 / ((double)design->rows *
                        (double)plain_row_cost(design->schema, design->response->outputs)));
    if (fit->settings.mode == LRTRAIN_BATCH && fit->objective.loss->cost != COST_ERROR_RATE)
        return smaller(larger(affordable, 1000), 100000);
    return smaller(larger(affordable, 100), 1000);
}

/* A small rate or unscaled columns can make the cost creep while much is left to gain. The slope
 * along each standardised feature shows that. */
static bool has_little_left(const Fit *fit) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    const double steepness = mean_steepness(&fit->at);
    const double bound =
        objective->loss->kind == LOSS_SIGMOID_MSE
            ? 4e-4 * steepness * steepness * fit->at.cost
            : 1e-4 * objective->loss->curvature_bound * fit->at.cost + 1e-20 * curve_of(fit)->cost;
    for (size_t first = 0; first < theta_size(design); first += design->parameters) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            double slope = slope_at(objective, &fit->at, first + term->parameter);
            if (term->spread.deviation > 0 && slope != 0)
                slope = (slope * term->scale -
                         (term->spread.mean - term->center) * fit->at.gradient[first]) /
                        term->spread.deviation;
            if (slope * slope > bound)
                return false;
        }
    }
    return !is_on_plateau(objective, &fit->at);
}

static bool has_converged(const Fit *fit) {
    const lrtrain_epoch *last = curve_of(fit) + epochs_done(fit);
    if (fit->objective.loss->cost == COST_ERROR_RATE)
        return fit->at.sums.wrong == 0;
    if (epochs_done(fit) < 1)
        return false;
    const double change = fabs(last[0].cost - last[-1].cost);
    if (fit->settings.tol >= 0)
        return change <= fit->settings.tol * last->cost;
    if (epochs_done(fit) < 2)
        return false;
    const double earlier = fabs(last[-1].cost - last[-2].cost), floor = 1e-24 * curve_of(fit)->cost;
    if (fit->settings.mode != LRTRAIN_BATCH) /* noise makes one quiet epoch a matter of luck */
        return fmax(change, earlier) <= 1e-5 * last->cost + floor && has_little_left(fit);
    /* On a plateau the change is tiny too, but growing. */
    const bool is_slowing = change < earlier || (change == 0 && last->cost < curve_of(fit)->cost) ||
                            last->cost <= floor;
    return change <= 1e-10 * last->cost + floor &&
           (is_slowing || theta_dot(fit, fit->at.gradient, fit->at.gradient) == 0) &&
           has_little_left(fit);
}

/* A perceptron need not settle, so `trial` keeps its best epoch. */
static void remember_best(Fit *fit, size_t *best_epoch) {
    if (epochs_done(fit) > 0 && fit->at.cost >= fit->trial.cost)
        return;
    copy_theta(fit, fit->trial.theta, fit->at.theta);
    fit->trial.cost = fit->at.cost;
    fit->trial.sums = fit->at.sums;
    *best_epoch = epochs_done(fit);
}

static bool run_epochs(Fit *fit, Stochastic *stochastic) {
    const lrtrain_settings *settings = &fit->settings;
    const bool is_perceptron = fit->objective.loss->cost == COST_ERROR_RATE;
    const bool may_stop = is_perceptron || settings->epochs < 0 || settings->tol >= 0;
    const size_t most = most_epochs(fit);
    size_t best_epoch = 0;
    for (size_t epoch = 0;; epoch++) {
        const bool needs_gradient = !stochastic || (!is_perceptron && (may_stop || epoch == most));
        if (!lr_evaluate(&fit->objective, &fit->at, needs_gradient ? WANT_GRADIENT : WANT_COST,
                         NULL) ||
            !lr_fit_record(fit, most))
            return false;
        if (is_perceptron)
            remember_best(fit, &best_epoch);
        if (epoch == most || !isfinite(fit->at.cost) || (may_stop && has_converged(fit)))
            break;
        const double rate =
            settings->schedule == LRTRAIN_DECAY ? settings->lr / (double)(epoch + 1) : settings->lr;
        if (!stochastic)
            batch_epoch(fit, rate);
        else if (!lr_stochastic_epoch(stochastic, rate))
            return false;
    }
    fit->status = has_converged(fit) ? LRTRAIN_CONVERGED : LRTRAIN_MAX_EPOCHS;
    if (is_perceptron && isfinite(fit->at.cost)) {
        swap_points(fit);
        fit->best_epoch = best_epoch;
    }
    return true;
}

/* θ grows for ever on separated classes, however flat the cost has become. */
static bool doubt_convergence(Fit *fit) {
    bool is_separated;
    if (!may_be_separated(&fit->objective) || !isfinite(fit->at.cost))
        return true;
    if (!lr_separates_wholly(fit, &is_separated) ||
        (!is_separated && fit->status == LRTRAIN_CONVERGED &&
         !lr_find_separating_columns(fit, &is_separated)))
        return false;
    if (is_separated)
        fit->status = LRTRAIN_MAX_EPOCHS;
    if (is_separated && !fit->is_quiet)
        lr_note(fit->objective.sweeper->context,
                "the classes are separated, so theta grows with every epoch and never converges; "
                "--l2 gives it an optimum");
    return true;
}

bool lr_descend(Fit *fit) {
    lrtrain_settings *settings = &fit->settings;
    if (settings->lr < 0 && !lr_choose_rate(fit, &settings->lr))
        return false;
    if (settings->mode == LRTRAIN_BATCH)
        return run_epochs(fit, NULL) && doubt_convergence(fit);
    Stochastic stochastic;
    const bool done = lr_stochastic_open(&stochastic, fit) && run_epochs(fit, &stochastic);
    lr_stochastic_close(&stochastic);
    return done && doubt_convergence(fit);
}
