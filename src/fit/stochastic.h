/* Epochs of stochastic and minibatch descent. */
#ifndef FIT_STOCHASTIC_H
#define FIT_STOCHASTIC_H

#include "base/team.h"
#include "design/shuffle.h"
#include "fit/fit.h"

/* The steps are serial. While one thread takes them, a second is enough to prepare rows. */
enum { STOCHASTIC_DESKS = 2 * DESKS_PER_THREAD };

typedef struct {
    Fit *fit;
    Shuffler shuffler;
    Block blocks[STOCHASTIC_DESKS];
    const Heap *heap;
    double rate;
    size_t batch_size, in_batch;
    double *sum;  /* of the batch's gradients */
    double *keep; /* what the L2 penalty leaves of each parameter in a step */
    double l1_due, *l1_paid;
    Arena arena;
} Stochastic;

/* Close it even after a failure. */
bool lr_stochastic_open(Stochastic *stochastic, Fit *fit);
bool lr_stochastic_epoch(Stochastic *stochastic, double rate);
void lr_stochastic_close(Stochastic *stochastic);

#endif
