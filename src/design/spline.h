/* Natural cubic splines, in the basis of R's ns(): cubic between the knots, and straight beyond. */
#ifndef DESIGN_SPLINE_H
#define DESIGN_SPLINE_H

#include "base/memory.h"

typedef struct {
    size_t degrees;  /* of freedom: its number of terms */
    double *knots;   /* degrees + 1 of them, with three more copies of each end beside it */
    double *weights; /* for each B-spline, its part in each term */
} Spline;

/* Takes degrees + 1 knots, ends included. False unless they ascend, strictly so at the ends; a
 * failure to find memory is left in the arena. */
bool lr_spline_from_knots(Spline *spline, const double *knots, size_t degrees, Arena *arena);
/* Writes each term's value, `stride` apart. */
void lr_spline_at(const Spline *spline, double x, double *terms, size_t stride);

#endif
