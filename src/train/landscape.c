/* The costs along the line from the start through the optimum. */
#include "train/study.h"

static bool measure_line(Trial *trial, const double *t, size_t count, lrtrain_measures *measures) {
    Fit *fit = &trial->fit;
    fit->is_quiet = true;
    if (!lr_fit_run(fit))
        return false;
    copy_theta(fit, fit->step, fit->at.theta);
    theta_add(fit, fit->step, -1, fit->start);
    for (size_t i = 0; i < count; i++) {
        copy_theta(fit, fit->trial.theta, fit->start);
        theta_add(fit, fit->trial.theta, t[i], fit->step);
        if (!lr_evaluate(&fit->objective, &fit->trial, WANT_COST, NULL))
            return false;
        measures[i] = lr_measures(&fit->objective, &fit->trial.sums);
    }
    return true;
}

bool lrtrain_landscape(lrtrain_context *context, const lrtrain_table *table,
                       const lrtrain_settings *settings, const double *t, size_t count,
                       lrtrain_measures *measures) {
    lrtrain_settings exact = *settings;
    exact.model = exact.model == LRTRAIN_PERCEPTRON ? LRTRAIN_LOGISTIC : exact.model;
    exact.loss = LRTRAIN_LOSS_AUTO;
    exact.mode = LRTRAIN_MODE_AUTO;
    exact.l2 = exact.l1 = exact.lr = exact.tol = LRTRAIN_UNSET;
    exact.epochs = LRTRAIN_UNSET;
    Study study;
    Trial trial = {0};
    const bool done = lr_study_open(&study, context, table, &exact) &&
                      lr_trial_open(&trial, &study, study.split.training, NULL) &&
                      measure_line(&trial, t, count, measures);
    lr_trial_close(&trial);
    lr_study_close(&study);
    return done;
}
