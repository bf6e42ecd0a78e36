#include "fit/updater.h"

void lr_updater_open(Updater *updater, const Objective *objective, double *theta, size_t batch_size,
                     Arena *arena) {
    const size_t size = theta_size(objective->design);
    /* The gradient of J has the L2 penalty's in it already, and that of some rows has not. */
    double *ridge = batch_size && objective->l2 > 0 ? new_vector(objective, arena) : NULL;
    for (size_t j = 0; ridge && j < size; j++)
        ridge[j] = ridge_of(objective, j);
    *updater = (Updater){objective,
                         {theta, size, 0, objective->free, ridge},
                         batch_size,
                         .sum = new_vector(objective, arena),
                         .l1_paid = new_vector(objective, arena)};
}

/* θⱼ ← soft_threshold(θⱼ, α λ₁). With a few rows a step, their noise would undo that and leave few
 * zeros, so each parameter pays what it can of all that has come due (Tsuruoka, Tsujii and
 * Ananiadou). */
static void shrink(Updater *updater) {
    const Objective *objective = updater->objective;
    double *theta = updater->descent.theta, *paid = updater->l1_paid;
    const bool keeps_debts = updater->batch_size > 0;
    updater->l1_due = (keeps_debts ? updater->l1_due : 0) + updater->descent.rate * objective->l1;
    for (size_t j = 0; j < updater->descent.size; j++) {
        const double due = updater->l1_due * objective->penalised[j];
        const double shrunk =
            soft_threshold(theta[j], theta[j] > 0 ? due + paid[j] : due - paid[j]);
        paid[j] += keeps_debts ? shrunk - theta[j] : 0;
        theta[j] = shrunk;
    }
}

/* g = share × sum */
static void take_step(Updater *updater, double share) {
    updater->objective->executor->kernels->take_step(&updater->descent, share, updater->sum);
    if (updater->objective->l1 > 0)
        shrink(updater);
    updater->in_batch = 0;
}

void lr_update(Updater *updater, const double *gradient) {
    copy_vector(updater->objective, updater->sum, gradient);
    take_step(updater, 1);
}

/* So that a row of the mean weight gets the rate itself. */
static double per_mean_weight(const Updater *updater) {
    return (double)updater->objective->design->rows / updater->objective->design->weight;
}

void lr_updater_flush(Updater *updater) {
    if (updater->in_batch)
        take_step(updater, per_mean_weight(updater) / (double)updater->in_batch);
}

void lr_update_by_rows(Updater *updater, const Block *block) {
    const Objective *objective = updater->objective;
    const Scores scores = scores_of(block, objective->threshold);
    if (updater->batch_size == 1 && scores.outputs == 1 && objective->l1 == 0) {
        /* The same steps, with no sum to gather and clear for each. */
        block->kernels->step_by_rows(&updater->descent, per_mean_weight(updater),
                                     objective->loss->formula, &block->x, &scores);
        return;
    }
    for (size_t first = 0; first < block->count;) {
        const Block rows = lr_block_slice(
            block, first, smaller(block->count - first, updater->batch_size - updater->in_batch));
        lr_block_apply(&rows, updater->descent.theta, objective->loss, objective->threshold, NULL);
        lr_block_add_gradient(&rows, updater->sum);
        first += rows.count;
        updater->in_batch += rows.count;
        if (updater->in_batch == updater->batch_size)
            lr_updater_flush(updater);
    }
}
