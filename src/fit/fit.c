#include "fit/fit.h"

bool lr_fit_open(Fit *fit) {
    Objective *objective = &fit->objective;
    const Design *design = objective->design;
    double **vectors[] = {&objective->penalised, &objective->free,  &fit->start,
                          &fit->at.theta,        &fit->at.gradient, &fit->trial.theta,
                          &fit->trial.gradient,  &fit->step,        &fit->raw};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = NEW(&fit->arena, double, theta_size(design));
    fit->aliases = NEW(&fit->arena, const char *, design->term_count);
    fit->culprits = NEW(&fit->arena, const char *, design->schema->feature_count);
    if (!arena_ok(&fit->arena, error_of(objective)))
        return false;
    for (size_t k = 0; k < design->response->outputs; k++) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            const size_t j = k * design->parameters + term->parameter;
            objective->free[j] = 1;
            /* Exact methods standardise even when asked not to, and the penalty undoes that. */
            objective->penalised[j] = !term->feature ? 0
                                      : is_numeric_term(term) && !fit->settings.scale
                                          ? 1 / term->feature->scale
                                          : 1;
        }
    }
    return true;
}

void lr_fit_close(Fit *fit) {
    lr_curvature_close(&fit->curvature);
    lr_buffer_free(&fit->curve);
    lr_arena_free(&fit->arena);
}

bool lr_fit_record(Fit *fit, size_t most_epochs) {
    lrtrain_epoch epoch = {
        fit->at.cost, lr_measures(&fit->objective, &fit->at.sums), {NAN, NAN, NAN}};
    if (fit->holdout) {
        Point point = {.theta = fit->at.theta};
        if (!lr_evaluate(fit->holdout, &point, WANT_COST, NULL))
            return false;
        epoch.holdout = lr_measures(fit->holdout, &point.sums);
    }
    lr_buffer_add(&fit->curve, &epoch, sizeof epoch);
    if (!buffer_ok(&fit->curve, error_of(&fit->objective)))
        return false;
    fit->best_epoch = epochs_done(fit);
    lr_progress(fit->objective.sweeper->context, "training",
                (double)epochs_done(fit) / (double)larger(most_epochs, 1));
    return true;
}

Ending lr_factor_curvature(Fit *fit) {
    if (fit->is_rank_checked)
        return lr_curvature_prepare(&fit->curvature, &fit->objective, &fit->at) ? ENDED
                                                                                : ENDED_IN_ERROR;
    lr_curvature_assemble(&fit->curvature, &fit->objective, &fit->at);
    lr_curvature_factor(&fit->curvature, &fit->objective, RAISE_NOISE_PIVOTS);
    return fit->curvature.least_pivot >= WEAK_PIVOT ? ENDED : ENDED_ON_WEAK_PIVOT;
}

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

bool lr_fit_run(Fit *fit) {
    const Design *design = fit->objective.design;
    const lrtrain_mode mode = fit->settings.mode;
    copy_theta(fit, fit->at.theta, fit->start);
    if (!(is_gradient_mode(mode) ? lr_descend(fit)
          : mode == LRTRAIN_HEBB ? lr_hebb(fit)
                                 : lr_fit_exactly(fit)))
        return false;
    /* A start that was already perfect may be left by rounding alone. */
    const double allowance =
        fit->objective.loss->kind == LOSS_SQUARES
            ? 1e-24 * (design->target_variance + design->target_mean * design->target_mean)
            : 0;
    const bool rose = fit->objective.loss->cost != COST_ERROR_RATE &&
                      fit->at.cost > 2 * curve_of(fit)->cost + allowance;
    if (!isfinite(fit->at.cost) || rose)
        fit->status = LRTRAIN_DIVERGED;
    for (size_t j = 0; !fit->has_raw && j < theta_size(design); j += design->parameters)
        lr_theta_to_file_units(design, fit->at.theta + j, fit->raw + j);
    if (fit->objective.loss->kind == LOSS_SOFTMAX)
        normalise_softmax(fit);
    return true;
}
