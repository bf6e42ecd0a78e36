/* A sum of outer products, A ± Σ u uᵀ, in A's upper triangle. Sparse u are taken entry by entry,
 * and dense ones wait to be taken together. */
#ifndef LINALG_OUTER_H
#define LINALG_OUTER_H

#include "linalg/triangle.h"

typedef struct {
    Matrix sum, waiting;
    double sign;
    const Kernels *kernels;
    size_t *entries;
    double *scratch;
} OuterSum;

/* For a matrix from lr_new_square. Check the arena afterwards. */
OuterSum lr_outer_open(const Matrix *sum, double sign, const Kernels *kernels, Arena *arena);
/* Room for the next u, which is 0. */
double *lr_outer_next(const OuterSum *outer);
/* Takes that u. */
void lr_outer_add(OuterSum *outer);
/* Takes any that are waiting. */
void lr_outer_finish(OuterSum *outer);

#endif
