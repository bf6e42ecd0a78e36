/* The costs along the line from the start through the optimum. */
#include "train/study.h"

static bool measure_line(Trial *trial, const double *t, size_t count, lrtrain_measures *measures) {
    const Objective *objective = &trial->problem.objective;
    const Objective unpenalised = lr_trial_measure(trial, objective->rows);
    const double *start = trial->problem.start;
    Point point = new_point(objective, &trial->arena);
    if (!arena_ok(&trial->arena, error_of(objective)) || !lr_drive(&trial->driver, &trial->problem))
        return false;
    for (size_t i = 0; i < count; i++) {
        copy_vector(objective, point.theta, trial->driver.fit.solution.at.theta);
        scale_vector(objective, point.theta, t[i]);
        if (start)
            add_multiple(objective, point.theta, 1 - t[i], start);
        if (!lr_evaluate(&unpenalised, &point, WANT_COST))
            return false;
        measures[i] = lr_measures(objective, &point.sums);
    }
    return true;
}

bool lrtrain_landscape(lrtrain_context *context, const lrtrain_table *table,
                       const lrtrain_settings *settings, const double *t, size_t count,
                       lrtrain_measures *measures) {
    const lrtrain_settings exact = lr_exact_settings(settings);
    Study study;
    Trial trial = {};
    const bool done = lr_study_open(&study, context, table, &exact) &&
                      lr_trial_open(&trial, &study, study.split.training, nullptr) &&
                      measure_line(&trial, t, count, measures);
    lr_trial_close(&trial);
    lr_study_close(&study);
    return done;
}
