/* What L-BFGS takes for H⁻¹ until it has a Hessian. It starts with a diagonal from the terms'
 * sizes. Many classes of narrow rows then get a block each, which is one Gram matrix a class where
 * H takes one for each pair. Other softmax fits that are slow get the one of contrasts.h. */
#ifndef FIT_GUESS_H
#define FIT_GUESS_H

#include "fit/contrasts.h"

typedef struct {
    const Objective *objective;
    double *diagonal;
    Matrix *factors; /* of the blocks, once there are some */
    Contrasts contrasts;
    double *scratch;
    Arena *arena;
} Guess;

Guess lr_first_guess(const Objective *objective, Arena *arena);
bool lr_can_renew_guess(const Objective *objective);
bool lr_is_guess_due(const Guess *guess, size_t epoch, double epochs_to_come);
/* Finds a better one at the point, which it may first move to one of the same probabilities. */
bool lr_renew_guess(Guess *guess, Point *point);
/* x ← H⁻¹ x, as guessed. */
void lr_apply_guess(const Guess *guess, double *x);

static inline bool is_first_guess(const Guess *guess) {
    return !guess->factors && !guess->contrasts.along;
}

#endif
