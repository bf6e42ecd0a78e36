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
            objective->penalised[j] = term->kind == TERM_BIAS ? 0
                                      : fit->settings.scale   ? 1
                                                              : 1 / term->scale;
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
