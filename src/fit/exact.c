/* Exact fits: picks the method, and deals with collinear columns and separated classes. */
#include "fit/culprits.h"

#include "base/decimal.h"

static lrtrain_mode fastest_mode(const Objective *objective) {
    const Design *design = objective->design;
    const double size = (double)theta_size(design);
    const double hessian_cost =
        (double)design->rows * (double)gram_row_cost(design) + size * size * size / 24;
    if (!hessian_fits(design))
        return LRTRAIN_LBFGS;
    if (objective->l1 > 0)
        return hessian_cost < 2e8 || size <= 256 ? LRTRAIN_NEWTON : LRTRAIN_LBFGS;
    if (objective->loss->kind == LOSS_SQUARES)
        return LRTRAIN_DIRECT;
    return hessian_cost < 2e6 ? LRTRAIN_NEWTON : LRTRAIN_LBFGS;
}

/* Frees every term but the aliased ones. Softmax is the same if one vector is added to every class,
 * so the first is held at 0 wherever no penalty settles it. */
static void start_afresh(Fit *fit) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    const bool holds_first = design->response->outputs > 1 && hessian_fits(design);
    copy_theta(fit, fit->at.theta, fit->start);
    for (size_t t = 0; t < design->term_count; t++) {
        const size_t first = design->terms[t].parameter;
        const bool is_held = holds_first && (!is_penalised(objective) || !design->terms[t].feature);
        for (size_t j = first; j < theta_size(design); j += design->parameters) {
            objective->free[j] = !fit->aliases[t] && !(is_held && j == first);
            fit->at.theta[j] =
                objective->free[j] * (fit->start[j] - (is_held ? fit->start[first] : 0));
        }
    }
    fit->curve.size = 0;
    lr_curvature_close(&fit->curvature);
}

/* Newton's method on a sample, with a slight ridge in case the sample is separated, lands near the
 * optimum for a fraction of a pass. */
static bool fit_sample(const Fit *fit, double *theta, bool *has_fit) {
    const Design *design = fit->objective.design;
    const size_t rows = larger(64 * theta_size(design), 16384);
    const double cost = 6.0 * (double)rows * (double)gram_row_cost(design);
    *has_fit = hessian_fits(design) && design->rows >= 8 * rows &&
               cost < 2.0 * (double)design->rows *
                          (double)plain_row_cost(design->schema, design->response->outputs);
    if (!*has_fit)
        return true;
    Fit sample = {.objective = fit->objective,
                  .settings = fit->settings,
                  .is_quiet = true,
                  .is_rank_checked = true};
    sample.objective.rows.stride = design->rows / rows;
    sample.objective.l2 += 0.1 / (double)rows;
    sample.settings.tol = 1e-3;
    sample.settings.epochs = 12;
    bool done = lr_fit_open(&sample);
    sample.objective.free = fit->objective.free;
    done = done && lr_curvature_open(&sample.curvature, &sample.objective) &&
           lr_newton(&sample) == ENDED;
    if (done)
        copy_theta(fit, theta, sample.at.theta);
    lr_fit_close(&sample);
    return done;
}

/* A convex cost has one minimum, so the first epoch may jump to a better start: a sample's fit, or
 * 0 in place of a start so wrong that the cost has no curvature there. */
static bool leave_start(Fit *fit, lrtrain_mode mode) {
    const Objective *objective = &fit->objective;
    const bool is_lbfgs = mode == LRTRAIN_LBFGS;
    const bool may_jump = objective->loss->cost == COST_CROSS_ENTROPY && fit->settings.epochs != 0;
    bool has_fit = false;
    memset(fit->trial.theta, 0, theta_size(objective->design) * sizeof(double));
    if (may_jump && is_lbfgs && !fit_sample(fit, fit->trial.theta, &has_fit))
        return false;
    const bool jumps = has_fit || (may_jump && fit->settings.init_count);
    if (!is_lbfgs && !jumps)
        return true;
    if (!lr_evaluate(objective, &fit->at, WANT_GRADIENT, NULL) || !lr_fit_record(fit, 1) ||
        (jumps && !lr_evaluate(objective, &fit->trial, WANT_GRADIENT, NULL)))
        return false;
    if (!jumps || !(fit->trial.cost < fit->at.cost))
        return true;
    swap_points(fit);
    return lr_fit_record(fit, MAX_EPOCHS);
}

static Ending run_method(Fit *fit, lrtrain_mode mode) {
    fit->settings.mode = mode;
    start_afresh(fit);
    if (!leave_start(fit, mode) ||
        (mode != LRTRAIN_LBFGS && !lr_curvature_open(&fit->curvature, &fit->objective)))
        return ENDED_IN_ERROR;
    const Ending ending = mode == LRTRAIN_LBFGS    ? lr_lbfgs(fit)
                          : mode == LRTRAIN_DIRECT ? lr_solve_directly(fit)
                                                   : lr_newton(fit);
    /* From the start, because Newton's evidence of separation is lost once the cost is flat. */
    if (ending == ENDED_IN_DOUBT)
        return run_method(fit, LRTRAIN_NEWTON);
    if (ending != ENDED_ON_WEAK_PIVOT)
        return ending;
    fit->is_rank_checked = true;
    return lr_drop_aliases(fit) ? run_method(fit, mode) : ENDED_IN_ERROR;
}

/* Fits again with λ₂ = 1/m, unless a penalty of 0 was asked for. */
static bool fall_back(Fit *fit, lrtrain_mode mode) {
    Objective *objective = &fit->objective;
    const Design *design = objective->design;
    Phrase cause = {0};
    if ((!fit->is_quiet || fit->settings.l2 == 0) && !lr_explain_separation(fit, &cause))
        return false;
    if (fit->settings.l2 == 0)
        return NO_FIT(
            error_of(objective),
            "%s, so no finite optimum exists; give --l2 a positive value, or leave it out for 1/m",
            cause.text);
    objective->l2 = fit->settings.l2 = 1 / design->observations;
    if (!fit->is_quiet)
        lr_note(objective->sweeper->context,
                "%s, so no finite optimum exists; fitted with --l2 1/m = %s", cause.text,
                lr_rounded_numeral(objective->l2, 3).text);
    fit->is_rank_checked = true;
    memset((void *)fit->aliases, 0, design->term_count * sizeof *fit->aliases);
    if (run_method(fit, mode) != ENDED)
        return false;
    fit->status = LRTRAIN_SEPARATED;
    return true;
}

bool lr_fit_exactly(Fit *fit) {
    const Objective *objective = &fit->objective;
    lrtrain_settings *settings = &fit->settings;
    if (settings->mode == LRTRAIN_MODE_AUTO)
        settings->mode = fastest_mode(objective);
    if (!hessian_fits(objective->design) && settings->mode != LRTRAIN_LBFGS)
        return BAD_USAGE(error_of(objective),
                         "--mode %s is limited to about %d coefficients, and this model has %zu; "
                         "use --mode lbfgs",
                         lrtrain_mode_names[settings->mode], MAX_DENSE_COEFFICIENTS,
                         objective->design->term_count * objective->design->response->outputs);
    fit->is_rank_checked = is_penalised(objective);
    const lrtrain_mode mode = settings->mode;
    const Ending ending = run_method(fit, mode);
    const bool has_failed =
        ending == ENDED_SEPARATED || (fit->status == LRTRAIN_MAX_EPOCHS && settings->epochs < 0);
    if (ending == ENDED_IN_ERROR || (has_failed && !lr_check_magnitudes(fit)) ||
        (ending == ENDED_SEPARATED && !fall_back(fit, mode)))
        return false;
    /* From the optimum, any further epochs that were asked for stay where they are. */
    while (settings->tol < 0 && fit->status != LRTRAIN_MAX_EPOCHS &&
           (int64_t)epochs_done(fit) < settings->epochs)
        if (!lr_fit_record(fit, (size_t)settings->epochs))
            return false;
    return true;
}
