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
    size_t most_epochs;
    bool is_done;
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
        lr_block_apply(&rows, updater->descent.theta, objective->loss, objective->threshold,
                       nullptr);
        lr_update_by_rows(updater, &rows);
        if (!updater->in_batch)
            lr_trace_step(descender->problem, descender->solution, updater->descent.theta,
                          updater->batch_size == 1 ? &rows : nullptr);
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
    if (lr_updater_flush(updater))
        lr_trace_step(descender->problem, descender->solution, updater->descent.theta, nullptr);
    return true;
}

static bool may_stop(const Problem *problem) {
    return !is_smooth(problem->objective.loss) || !runs_every_epoch(problem);
}

/* Measures θ for a descent by rows. Only a cost that is not convex is judged by its gradient. */
static bool measure(const Descender *descender, size_t epoch) {
    const Problem *problem = descender->problem;
    const Loss *loss = problem->objective.loss;
    const bool needs_gradient = is_smooth(loss) && !loss->is_convex &&
                                (may_stop(problem) || epoch == descender->most_epochs);
    return lr_evaluate(&problem->objective, &descender->solution->at,
                       needs_gradient ? WANT_GRADIENT : WANT_COST);
}

/* Records the θ that has just been measured, and either stops there or runs the next epoch. */
static bool go_on(Descender *descender, size_t epoch) {
    const Problem *problem = descender->problem;
    const Objective *objective = &problem->objective;
    Solution *solution = descender->solution;
    Point *at = &solution->at;
    const bool settles = is_smooth(objective->loss);
    const size_t most = descender->most_epochs;
    if (!lr_record_epoch(problem, solution, most))
        return false;
    if (!settles && (!epoch || at->cost < descender->best.cost)) {
        copy_point(objective, &descender->best, at);
        descender->best_epoch = epoch;
    }
    descender->is_done = lr_stops_early(problem, solution);
    if (descender->is_done)
        return true;
    const Verdict verdict =
        may_stop(problem) || epoch == most ? lr_judge_descent(problem, solution) : VERDICT_GO_ON;
    if (verdict == VERDICT_ERROR)
        return false;
    if (verdict == VERDICT_DONE)
        solution->status = LRTRAIN_CONVERGED;
    descender->is_done = verdict == VERDICT_DONE || epoch == most || !isfinite(at->cost);
    if (descender->is_done && !settles && isfinite(at->cost)) {
        copy_point(objective, at, &descender->best);
        solution->best_epoch = descender->best_epoch;
    }
    return descender->is_done || run_epoch(descender, epoch + 1, most);
}

/* Returns the index of the descent that failed, or `count`. */
static size_t run_epochs(Descender *descenders, size_t count) {
    for (size_t epoch = 0;; epoch++) {
        const Objective *objectives[MOST_TOGETHER];
        Point *points[MOST_TOGETHER];
        size_t running = 0, first = 0;
        for (size_t i = 0; i < count; i++) {
            first = running ? first : i;
            objectives[running] = &descenders[i].problem->objective;
            points[running] = &descenders[i].solution->at;
            running += !descenders[i].is_done;
        }
        if (!running)
            return count;
        if (descenders->updater.batch_size ? !measure(descenders, epoch)
                                           : !lr_evaluate_together(objectives, points, running))
            return first;
        for (size_t i = 0; i < count; i++)
            if (!descenders[i].is_done && !go_on(&descenders[i], epoch))
                return i;
    }
}

static bool open_descender(Descender *descender, const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    *descender = (Descender){problem, solution, .most_epochs = lr_most_descent_epochs(problem)};
    descender->best = new_point(objective, &descender->arena);
    lr_updater_open(&descender->updater, objective, &problem->settings, solution->at.theta,
                    &descender->arena);
    return arena_ok(&descender->arena, error_of(objective)) &&
           (!descender->updater.batch_size ||
            lr_feeder_open(&descender->feeder, objective->executor->context, &objective->rows,
                           objective->design, &problem->settings));
}

size_t lr_descend_together(const Problem *const *problems, Solution *const *solutions,
                           size_t count) {
    Descender descenders[MOST_TOGETHER];
    size_t opened = 0;
    while (opened < count &&
           open_descender(&descenders[opened], problems[opened], solutions[opened]))
        opened++;
    const size_t failed = opened < count ? opened : run_epochs(descenders, count);
    for (size_t i = 0; i < smaller(opened + 1, count); i++) {
        lr_feeder_close(&descenders[i].feeder);
        lr_arena_free(&descenders[i].arena);
    }
    return failed;
}

Ending lr_descend(const Problem *problem, Solution *solution) {
    return ended_if(lr_descend_together(&problem, &solution, 1) == 1);
}
