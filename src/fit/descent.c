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

static void take_rows(void *state, const Block *block) {
    Descender *descender = state;
    lr_update_by_rows(&descender->updater, block);
}

/* The same, a step at a time. */
static void trace_rows(void *state, const Block *block) {
    Descender *descender = state;
    Updater *updater = &descender->updater;
    const Objective *objective = updater->objective;
    for (size_t first = 0; first < block->count;) {
        const Block rows = lr_rows_for_step(updater, block, first);
        lr_block_apply(&rows, updater->descent.theta, objective->loss, objective->threshold, NULL);
        lr_update_by_rows(updater, &rows);
        if (!updater->in_batch)
            lr_trace_step(descender->problem, descender->solution, updater->descent.theta,
                          updater->batch_size == 1 ? &rows : NULL);
        first += rows.count;
    }
}

static double rate_in(const lrtrain_settings *settings, size_t epoch, size_t epochs) {
    switch (settings->schedule) {
    case LRTRAIN_DECAY:
        return settings->lr / (double)epoch;
    case LRTRAIN_LINEAR_DECAY:
        return settings->lr * (double)(epochs + 1 - epoch) / (double)epochs;
    default:
        return settings->lr;
    }
}

static bool run_epoch(Descender *descender, size_t epoch, size_t epochs) {
    const lrtrain_settings *settings = &descender->problem->settings;
    Updater *updater = &descender->updater;
    updater->descent.rate = rate_in(settings, epoch, epochs);
    if (!updater->batch_size) {
        lr_update(updater, descender->solution->at.gradient);
        return true;
    }
    if (!lr_feed_epoch(&descender->feeder,
                       settings->trace == LRTRAIN_TRACE_STEPS ? trace_rows : take_rows, descender))
        return false;
    if (updater->in_batch) {
        lr_updater_flush(updater);
        lr_trace_step(descender->problem, descender->solution, updater->descent.theta, NULL);
    }
    return true;
}

static bool run_epochs(Descender *descender) {
    const Problem *problem = descender->problem;
    const Objective *objective = &problem->objective;
    Solution *solution = descender->solution;
    Point *at = &solution->at;
    const bool settles = is_smooth(objective->loss);
    const bool may_stop = !settles || !runs_every_epoch(problem);
    const size_t most = lr_most_descent_epochs(problem);
    for (size_t epoch = 0;; epoch++) {
        const bool needs_gradient =
            !descender->updater.batch_size ||
            (settles && !objective->loss->is_convex && (may_stop || epoch == most));
        if (!lr_evaluate(objective, at, needs_gradient ? WANT_GRADIENT : WANT_COST) ||
            !lr_record_epoch(problem, solution, most))
            return false;
        if (!settles && (!epoch || at->cost < descender->best.cost)) {
            copy_point(objective, &descender->best, at);
            descender->best_epoch = epoch;
        }
        if (lr_stops_early(problem, solution))
            return true;
        const Verdict verdict =
            may_stop || epoch == most ? lr_judge_descent(problem, solution) : VERDICT_GO_ON;
        if (verdict == VERDICT_ERROR)
            return false;
        if (verdict == VERDICT_DONE)
            solution->status = LRTRAIN_CONVERGED;
        if (verdict == VERDICT_DONE || epoch == most || !isfinite(at->cost))
            break;
        if (!run_epoch(descender, epoch + 1, most))
            return false;
    }
    if (!settles && isfinite(at->cost)) {
        copy_point(objective, at, &descender->best);
        solution->best_epoch = descender->best_epoch;
    }
    return true;
}

Ending lr_descend(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Descender descender = {.problem = problem, .solution = solution};
    descender.best = new_point(objective, &descender.arena);
    lr_updater_open(&descender.updater, objective, &problem->settings, solution->at.theta,
                    &descender.arena);
    const bool done = arena_ok(&descender.arena, error_of(objective)) &&
                      (!descender.updater.batch_size ||
                       lr_feeder_open(&descender.feeder, objective->executor->context,
                                      &objective->rows, objective->design, &problem->settings)) &&
                      run_epochs(&descender);
    lr_feeder_close(&descender.feeder);
    lr_arena_free(&descender.arena);
    return ended_if(done);
}
