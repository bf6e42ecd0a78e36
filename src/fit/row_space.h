/* A ridge with more terms than rows, solved for one unknown a row. */
#ifndef FIT_ROW_SPACE_H
#define FIT_ROW_SPACE_H

#include "fit/row_products.h"

/* Zero is a closed one. */
typedef struct {
    const Objective *objective;
    Block whole;
    Matrix k, factor;
    double least_pivot;
    double *alpha, bias;
    double *step, bias_step;
    double *change; /* K Δα */
    double *ones;   /* solved for, as Δα is */
    double *scratch;
    LossSums sums;
    Arena arena;
} RowSpace;

/* Roughly the cycles of opening one, which are infinite where it cannot be done; and of each of
 * Newton's steps in it. */
double lr_row_space_cost(const Objective *objective);

static inline double row_space_step_cost(const Design *design) {
    const double rows = (double)design->rows;
    return rows * rows * rows / 24;
}

/* Those of opening it and solving once. */
static inline double row_space_solving_cost(const Objective *objective) {
    constexpr int USUAL_STEPS = 10;
    return lr_row_space_cost(objective) + (objective->loss->is_quadratic ? 1 : USUAL_STEPS) *
                                              row_space_step_cost(objective->design);
}

/* The objective's λ₂ may change between solves, and each starts where the last ended. Close it even
 * after a failure. */
bool lr_row_space_open(RowSpace *self, const Objective *objective);
/* Sets θ, which is the optimum unless rounding got in the way, and the sums there. */
bool lr_row_space_solve(RowSpace *self, double *theta);
/* step ← H⁻¹ gradient, at that θ. No solve can follow. */
bool lr_row_space_divide(RowSpace *self, const double *gradient, double *step);
void lr_row_space_close(RowSpace *self);

#endif
