/* The Hessian of a model with large categories, for its other terms alone.
 *
 * By Frisch, Waugh and Lovell, that block of H⁻¹ is the inverse of the Hessian of x̃ = x - Dα, where
 * D is the levels of those categories, and α each term's weighted regression on them. */
#ifndef FIT_ABSORPTION_H
#define FIT_ABSORPTION_H

#include "fit/hessian.h"

/* Whether the model is too large for a Hessian, but not once its large categories are absorbed. */
bool lr_can_absorb(const Design *design);

static inline bool is_absorbed(const Feature *feature) {
    enum { MOST_KEPT_LEVELS = 100 };
    return feature->level_count > MOST_KEPT_LEVELS;
}

/* Zero is a closed one. */
typedef struct {
    Hessian hessian; /* of the terms that are kept; not yet factored */
    size_t rank;     /* of D, with the bias, if its categories share no more than that */
    bool is_settled;
    size_t *places; /* for each parameter: its row of the Hessian, or a mark */
    double *alpha;  /* for each parameter, a value for each of those rows */
    Arena arena;
} Absorption;

/* With the curvature at θ as weights. Close it even after a failure. */
bool lr_absorb(Absorption *absorption, const Objective *objective, const double *theta);
void lr_absorption_close(Absorption *absorption);
/* x̃, in the order of the Hessian. */
void lr_absorbed_row(const Absorption *absorption, const Block *block, size_t row, double *x);

#endif
