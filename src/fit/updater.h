/* The update that every mode of gradient descent makes: θ ← θ - α g, with momentum's or Adam's
 * stand-in for g, and then the L1 penalty's shrinking, since that has no gradient at 0. The modes
 * differ only in the rows that g is the mean gradient of. kernel/descent.h has the arithmetic. */
#ifndef FIT_UPDATER_H
#define FIT_UPDATER_H

#include "fit/objective.h"

typedef struct {
    const Objective *objective;
    Descent descent;             /* the caller sets its rate */
    size_t batch_size, in_batch; /* the first is 0 where a step has all the rows */
    double *sum;                 /* of the batch's gradients */
    bool is_traced;              /* so that θ is whole after every step */
    lrtrain_optimizer optimizer;
    double beta;
    double *ridge; /* the L2 penalty's second derivative where the sum lacks its gradient, else 0 */
    double *velocity, *squares;            /* momentum's v; or Adam's m and v */
    double beta_power, squares_beta_power; /* β₁ᵗ and β₂ᵗ */
    double *gain; /* how far each parameter moves for a steady gradient of 1, over α */
    Shrinking shrinking;
    /* The epoch's steps that have left penalties waiting, and how many each level has had. */
    size_t lazy_steps, *penalised_to;
} Updater;

void lr_updater_open(Updater *updater, const Objective *objective, const lrtrain_settings *settings,
                     double *theta, Arena *arena);
/* A step on the gradient of J. */
void lr_update(Updater *updater, const double *gradient);
/* Takes in the rows, with a step each time that the batch is full. */
void lr_update_by_rows(Updater *updater, const Block *block);
/* The block's rows from `first` that the next step can still take. */
Block lr_rows_for_step(const Updater *updater, const Block *block, size_t first);
/* At the end of an epoch: any penalties that wait, and a step on any rows that are left. Returns
 * whether there were such rows. */
bool lr_updater_flush(Updater *updater);

#endif
