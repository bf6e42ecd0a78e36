/* What L-BFGS takes for H⁻¹ until it has a Hessian: a diagonal from the terms' sizes or, among many
 * classes, a block for each. That is one Gram matrix a class, where H takes one for each pair. */
#ifndef FIT_GUESS_H
#define FIT_GUESS_H

#include "fit/objective.h"

typedef struct {
    const Objective *objective;
    double *diagonal;
    Matrix *factors; /* of the blocks, once there are some */
    double *scratch;
    Arena *arena;
} Guess;

Guess lr_first_guess(const Objective *objective, Arena *arena);
bool lr_is_guess_due(const Guess *guess, size_t epoch);
/* Finds the blocks at the point, which it first moves to one of the same probabilities. */
bool lr_renew_guess(Guess *guess, Point *point);
/* x ← H⁻¹ x, as guessed. */
void lr_apply_guess(const Guess *guess, double *x);

#endif
