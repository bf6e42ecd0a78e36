#include "fit/solver.h"

bool lr_solution_open(Solution *solution, const Problem *problem) {
    const Objective *objective = &problem->objective;
    *solution = (Solution){.status = LRTRAIN_MAX_EPOCHS};
    solution->at = new_point(objective, &solution->arena);
    solution->lowest.at = new_point(objective, &solution->arena);
    solution->raw = new_vector(objective, &solution->arena);
    if (!arena_ok(&solution->arena, error_of(objective)))
        return false;
    if (problem->start)
        copy_vector(objective, solution->at.theta, problem->start);
    return true;
}

void lr_solution_close(Solution *solution) {
    lr_hessian_close(&solution->hessian);
    lr_buffer_free(&solution->curve);
    lr_buffer_free(&solution->steps);
    lr_buffer_free(&solution->thetas);
    lr_arena_free(&solution->arena);
}

bool lr_record_epoch(const Problem *problem, Solution *solution, size_t most_epochs) {
    const Objective *objective = &problem->objective;
    lrtrain_epoch epoch = {
        solution->at.cost, lr_measures(objective, &solution->at.sums), {NAN, NAN, NAN}};
    if (problem->holdout) {
        Point point = {.theta = solution->at.theta};
        if (!lr_evaluate(problem->holdout, &point, WANT_COST))
            return false;
        solution->holdout_loss = point.cost;
        epoch.holdout = lr_measures(problem->holdout, &point.sums);
    }
    lr_buffer_add(&solution->curve, &epoch, sizeof epoch);
    if (!buffer_ok(&solution->curve, error_of(objective)))
        return false;
    solution->best_epoch = epochs_done(solution);
    lr_progress(objective->executor->context, "training",
                (double)epochs_done(solution) / (double)larger(most_epochs, 1));
    return lr_trace_epoch(problem, solution, false);
}
