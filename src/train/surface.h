/* The cost over a plane in θ, with the paths that some runs took. θ is on the scale of training. */
#ifndef TRAIN_SURFACE_H
#define TRAIN_SURFACE_H

#include "base/memory.h"

constexpr int SURFACE_SIDE = 65;

typedef struct {
    double *x, *y;
    size_t count;
} Trail;

typedef struct {
    double left, bottom, width; /* of a square */
    /* Row by row from the bottom. The first two have any penalty, and MSE is halved. */
    double *cross_entropy, *mse, *error_rate;
    Trail *trails;            /* one for each run */
    double optimum[2], least; /* where the exact fit is, and its cost */
    bool has_optimum, is_penalised;
    size_t rows; /* that were measured, about */

    /* With two coefficients, the axes are those. With more they are nullptr: x runs from the first
     * start to the optimum, and y is the direction at right angles in which the paths stray most.
     */
    const char *terms[2];
    double share_shown; /* of the paths' squared distances from the optimum */
} Surface;

/* The runs are of one model with two or more coefficients, and have kept their paths. */
bool lr_surface(lrtrain_context *context, const lrtrain_table *table,
                const lrtrain_result *const *runs, size_t count, Surface *surface, Arena *arena);

#endif
