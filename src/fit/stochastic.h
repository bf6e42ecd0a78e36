/* Epochs of stochastic and minibatch descent. */
#ifndef FIT_STOCHASTIC_H
#define FIT_STOCHASTIC_H

#include "design/shuffle.h"
#include "fit/fit.h"

/* The steps are serial, so more threads than this cannot help by preparing rows. */
enum { STOCHASTIC_WORKERS = 2 };

typedef struct {
    Fit *fit;
    Shuffler shuffler;
    Block blocks[STOCHASTIC_WORKERS];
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
