/* A quadratic loss is its own Taylor series, so one pass tells its sum at every θ:
 *
 *   L(θ) = L(a) + ∇L(a)ᵀd + ½ dᵀGd,   where d = θ - a and G = Σ weight × x xᵀ */
#ifndef FIT_QUADRATIC_H
#define FIT_QUADRATIC_H

#include "fit/objective.h"

/* Zero is a closed one. */
typedef struct Quadratic {
    double *anchor;    /* a */
    double *at_anchor; /* as a pass replies: the LossSums, and then ∇L */
    Matrix gram;       /* both of its triangles */
    double *change, *sums;
    Arena arena;
} Quadratic;

/* Whether many measurements would be much quicker with one, and there is room for so many. */
bool lr_suits_quadratic(const Objective *objective, size_t copies);
/* Close it even after a failure. */
bool lr_quadratic_open(Quadratic *self, const Objective *objective, const double *anchor);
void lr_quadratic_close(Quadratic *self);

/* What a pass for the gradient would reply, though only the weight and the loss are filled in among
 * the LossSums. nullptr where the series would cancel too many digits. */
const double *lr_quadratic_sums(const Quadratic *self, const Kernels *kernels, const double *theta);

#endif
