#include "train/track.h"

/* L-BFGS takes about so many passes from one penalty to the next. */
constexpr int MOST_STEP_PASSES = 10;

bool lr_track_open(Track *track, Study *study, Rows rows, const Design *whole) {
    Problem *problem = &track->trial.problem;
    if (!lr_trial_open(&track->trial, study, rows, whole))
        return false;
    *problem = (Problem){problem->objective, lrtrain_default_settings(), .start = nullptr};
    track->siblings = study->settings.folds + 1;
    problem->settings.scale = study->settings.scale;
    track->latest = new_vector(&problem->objective, &track->trial.arena);
    return arena_ok(&track->trial.arena, &study->context->error);
}

void lr_track_close(Track *track) {
    lr_working_set_close(&track->working_set);
    lr_row_space_close(&track->row_space);
    lr_quadratic_close(&track->training_sums);
    lr_quadratic_close(&track->held_out_sums);
    lr_trial_close(&track->trial);
}

static bool suits_row_space(const Track *track) {
    const Objective *objective = &track->trial.driver.fit.problem.objective;
    const Design *design = objective->design;
    return isfinite(lr_row_space_cost(objective)) &&
           row_space_step_cost(design) < MOST_STEP_PASSES * pass_cost(design) &&
           design->rows * design->rows * track->siblings <= design->matrix_room;
}

static Ending solve_in_row_space(Track *track) {
    Fit *fit = &track->trial.driver.fit;
    RowSpace *space = &track->row_space;
    const bool done = (space->objective || lr_row_space_open(space, &fit->problem.objective)) &&
                      lr_row_space_solve(space, fit->solution.at.theta);
    fit->solution.at.sums = space->sums;
    return ended_if(done);
}

static Ending solve_on_working_set(Track *track) {
    Fit *fit = &track->trial.driver.fit;
    Objective *objective = &fit->problem.objective;
    WorkingSet *set = &track->working_set;
    if (!set->problem && lr_suits_quadratic(objective, 2 * track->siblings)) {
        if (!lr_quadratic_open(&track->training_sums, objective, track->latest))
            return ENDED_IN_ERROR;
        objective->quadratic = &track->training_sums;
    }
    if (!set->problem && !lr_working_set_open(set, &fit->problem, track->latest))
        return ENDED_IN_ERROR;
    const Ending ending = lr_working_set_solve(set, nullptr);
    if (ending == ENDED) {
        copy_point(objective, &fit->solution.at, &set->at);
        add_multiple(objective, fit->solution.at.theta, 1, set->step);
    }
    return ending;
}

/* The driver poses the problem at the first penalty, and solves those that nothing quicker can. */
bool lr_track_fit(Track *track, Executor *executor, Penalties penalties, double tolerance) {
    Problem *problem = &track->trial.problem;
    Driver *driver = &track->trial.driver;
    Objective *posed = &driver->fit.problem.objective;
    problem->objective.l1 = posed->l1 = penalties.l1;
    problem->objective.l2 = posed->l2 = penalties.l2;
    problem->settings.tol = driver->fit.problem.settings.tol = tolerance;
    problem->objective.executor = posed->executor = executor;
    driver->fit.solution.has_raw = false;
    Ending ending = !problem->start          ? ENDED_TOO_WIDE
                    : suits_row_space(track) ? solve_in_row_space(track)
                    : track->needs_driver    ? ENDED_TOO_WIDE
                                             : solve_on_working_set(track);
    if (ending == ENDED_TOO_WIDE) {
        track->needs_driver = problem->start || !problem->objective.loss->is_convex ||
                              lr_is_worth_absorbing(&problem->objective);
        lr_working_set_close(&track->working_set);
        lr_driver_close(driver);
        ending = ended_if(lr_drive(driver, problem));
    }
    if (ending == ENDED)
        copy_vector(posed, track->latest, driver->fit.solution.at.theta);
    problem->start = track->latest;
    return ending == ENDED;
}

bool lr_track_measure(Track *track) {
    Rows rows = track->trial.problem.objective.rows;
    rows.only = true;
    rows.class_weight = nullptr;
    Objective held_out = lr_trial_measure(&track->trial, rows);
    Quadratic *sums = &track->held_out_sums;
    if (track->training_sums.anchor && !sums->anchor &&
        !lr_quadratic_open(sums, &held_out, track->latest))
        return false;
    held_out.quadratic = sums->anchor ? sums : nullptr;
    const Subset *members =
        track->working_set.problem ? lr_working_subset(&track->working_set) : nullptr;
    const Subset unread = {members ? members->terms : nullptr, members ? members->count : 0,
                           nullptr};
    held_out.subset = members ? &unread : nullptr;
    track->held_out.theta = track->latest;
    return lr_evaluate(&held_out, &track->held_out, WANT_COST);
}
