#include "train/track.h"

bool lr_track_open(Track *track, Study *study, Rows rows, const Design *whole) {
    Problem *problem = &track->trial.problem;
    if (!lr_trial_open(&track->trial, study, rows, whole))
        return false;
    *problem = (Problem){problem->objective, lrtrain_default_settings(), .start = NULL};
    problem->settings.scale = study->settings.scale;
    track->latest = new_vector(&problem->objective, &track->trial.arena);
    return arena_ok(&track->trial.arena, &study->context->error);
}

void lr_track_close(Track *track) {
    lr_working_set_close(&track->working_set);
    lr_trial_close(&track->trial);
}

/* The driver poses the problem at the first penalty, and solves those that a working set cannot. */
bool lr_track_fit(Track *track, Executor *executor, Penalties penalties, double tolerance) {
    Problem *problem = &track->trial.problem;
    Driver *driver = &track->trial.driver;
    WorkingSet *set = &track->working_set;
    Objective *posed = &driver->fit.problem.objective;
    Point *at = &driver->fit.solution.at;
    problem->objective.l1 = posed->l1 = penalties.l1;
    problem->objective.l2 = posed->l2 = penalties.l2;
    problem->settings.tol = driver->fit.problem.settings.tol = tolerance;
    problem->objective.executor = posed->executor = executor;
    Ending ending = ENDED_TOO_WIDE;
    if (problem->start && !track->needs_driver)
        ending = set->problem || lr_working_set_open(set, &driver->fit.problem, track->latest)
                     ? lr_working_set_solve(set, NULL)
                     : ENDED_IN_ERROR;
    if (ending == ENDED) {
        copy_point(posed, at, &set->at);
        add_multiple(posed, at->theta, 1, set->step);
        driver->fit.solution.has_raw = false;
    } else if (ending == ENDED_TOO_WIDE) {
        track->needs_driver = problem->start || !problem->objective.loss->is_convex ||
                              lr_is_worth_absorbing(&problem->objective);
        lr_working_set_close(set);
        lr_driver_close(driver);
        ending = ended_if(lr_drive(driver, problem));
    }
    if (ending == ENDED)
        copy_vector(posed, track->latest, at->theta);
    problem->start = track->latest;
    return ending == ENDED;
}

bool lr_track_measure(Track *track) {
    Rows rows = track->trial.problem.objective.rows;
    rows.only = true;
    rows.class_weight = NULL;
    Objective held_out = lr_trial_measure(&track->trial, rows);
    const Subset *members =
        track->working_set.problem ? lr_working_subset(&track->working_set) : NULL;
    const Subset unread = {members ? members->terms : NULL, members ? members->count : 0, NULL};
    held_out.subset = members ? &unread : NULL;
    track->held_out.theta = track->latest;
    return lr_evaluate(&held_out, &track->held_out, WANT_COST);
}
