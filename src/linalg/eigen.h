#ifndef LINALG_EIGEN_H
#define LINALG_EIGEN_H

#include "kernel/kernel.h"

/* For a small symmetric matrix, of which both triangles are set. Leaves its eigenvalues on its
 * diagonal, and the eigenvector of each in the same row of `vectors`. */
void lr_diagonalise(const Matrix *matrix, const Matrix *vectors);

/* Roughly, in cycles. */
static inline double diagonalising_cost(size_t size) {
    return 30 * (double)size * (double)size * (double)size;
}

#endif
