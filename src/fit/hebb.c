/* The supervised Hebb rule: θ = α Σ y x. */
#include "fit/method.h"

bool lr_hebb_rate(const Problem *problem, double *rate) {
    *rate = 1 / problem->objective.design->observations;
    return true;
}

Ending lr_hebb(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Point *at = &solution->at, origin = new_point(objective, &solution->arena);
    if (!arena_ok(&solution->arena, error_of(objective)) ||
        !lr_evaluate(objective, at, WANT_COST) || !lr_record_epoch(problem, solution, 1) ||
        !lr_evaluate(objective, &origin, WANT_GRADIENT))
        return ENDED_IN_ERROR;
    /* At θ = 0, the gradient of least squares is -1/m Σ y x. */
    add_multiple(objective, at->theta, -problem->settings.lr * objective->design->observations,
                 origin.gradient);
    solution->status = LRTRAIN_CONVERGED;
    return ended_if(lr_evaluate(objective, at, WANT_COST) && lr_record_epoch(problem, solution, 1));
}
