/* Gradient descent. An epoch of batch descent is one step, θ ← θ - α ∇J(θ). One of stochastic or
 * minibatch descent takes that step for each row, or each few, with their gradient in place of ∇J.
 */
#include "design/feeder.h"
#include "fit/stopping.h"
#include "fit/updater.h"

typedef struct {
    const Problem *problem;
    Solution *solution;
    Updater updater;
    Feeder feeder;
    Point best; /* of a cost that need not settle */
    size_t best_epoch;
    Arena arena;
} Descender;

static void take_rows(void *updater, const Block *block) {
    lr_update_by_rows(updater, block);
}

static bool run_epoch(Descender *descender, size_t epoch) {
    const lrtrain_settings *settings = &descender->problem->settings;
    Updater *updater = &descender->updater;
    updater->descent.rate =
        settings->schedule == LRTRAIN_DECAY ? settings->lr / (double)epoch : settings->lr;
    if (!updater->batch_size) {
        lr_update(updater, descender->solution->at.gradient);
        return true;
    }
    if (!lr_feed_epoch(&descender->feeder, take_rows, updater))
        return false;
    lr_updater_flush(updater);
    return true;
}

static bool run_epochs(Descender *descender) {
    const Problem *problem = descender->problem;
    const Objective *objective = &problem->objective;
    Solution *solution = descender->solution;
    Point *at = &solution->at;
    const bool settles = is_smooth(objective->loss);
    const bool may_stop = !settles || problem->settings.epochs < 0 || problem->settings.tol >= 0;
    const size_t most = lr_most_descent_epochs(problem);
    for (size_t epoch = 0;; epoch++) {
        const bool needs_gradient =
            !descender->updater.batch_size || (settles && (may_stop || epoch == most));
        if (!lr_evaluate(objective, at, needs_gradient ? WANT_GRADIENT : WANT_COST) ||
            !lr_record_epoch(problem, solution, most))
            return false;
        if (!settles && (!epoch || at->cost < descender->best.cost)) {
            copy_point(objective, &descender->best, at);
            descender->best_epoch = epoch;
        }
        if (epoch == most || !isfinite(at->cost) ||
            (may_stop && lr_descent_has_converged(problem, solution)))
            break;
        if (!run_epoch(descender, epoch + 1))
            return false;
    }
    solution->status =
        lr_descent_has_converged(problem, solution) ? LRTRAIN_CONVERGED : LRTRAIN_MAX_EPOCHS;
    if (!settles && isfinite(at->cost)) {
        copy_point(objective, at, &descender->best);
        solution->best_epoch = descender->best_epoch;
    }
    return true;
}

Ending lr_descend(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    const size_t batch_size =
        problem->settings.batch_size > 0 ? (size_t)problem->settings.batch_size : 0;
    Descender descender = {.problem = problem, .solution = solution};
    descender.best = new_point(objective, &descender.arena);
    lr_updater_open(&descender.updater, objective, solution->at.theta, batch_size,
                    &descender.arena);
    const bool done =
        arena_ok(&descender.arena, error_of(objective)) &&
        (!batch_size || lr_feeder_open(&descender.feeder, objective->executor->context,
                                       &objective->rows, objective->design, &problem->settings)) &&
        run_epochs(&descender);
    lr_feeder_close(&descender.feeder);
    lr_arena_free(&descender.arena);
    return ended_if(done);
}
