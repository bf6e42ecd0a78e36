/* The update that every mode of gradient descent makes: θ ← θ - α g, and then the L1 penalty's
 * shrinking, since that has no gradient at 0. The modes differ only in the rows that g is the mean
 * gradient of. kernel/descent.h has the arithmetic. */
#ifndef FIT_UPDATER_H
#define FIT_UPDATER_H

#include "fit/objective.h"

typedef struct {
    const Objective *objective;
    Descent descent; /* the caller sets its rate */
    size_t batch_size, in_batch;
    double *sum; /* of the batch's gradients */
    double l1_due, *l1_paid;
} Updater;

/* `batch_size` is 0 where each step has the gradient of all the rows. */
void lr_updater_open(Updater *updater, const Objective *objective, double *theta, size_t batch_size,
                     Arena *arena);
/* A step on the gradient of J. */
void lr_update(Updater *updater, const double *gradient);
/* Takes in the rows, with a step each time that the batch is full. */
void lr_update_by_rows(Updater *updater, const Block *block);
/* A step on what is left, at the end of an epoch. */
void lr_updater_flush(Updater *updater);

#endif
