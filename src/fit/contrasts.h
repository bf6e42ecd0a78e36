/* A guess at softmax's Hessian from one Gram matrix, where H takes one for each pair of classes:
 *
 *   H = mean of Cᵢ ⊗ x xᵀ + λ₂ I  ≈  C ⊗ G + λ₂ I,   where Cᵢ = diag(h) - h hᵀ
 *
 * C is the mean of Cᵢ, and G that of x xᵀ weighted by Cᵢ's trace. C's eigenvectors are contrasts
 * among the classes, and along one with the eigenvalue c the guess is c G + λ₂ I. */
#ifndef FIT_CONTRASTS_H
#define FIT_CONTRASTS_H

#include "fit/objective.h"

/* Contrasts whose c is within a factor of two of the same power of four share a factor. */
constexpr int CONTRAST_BANDS = 14;

/* Start with zeros. */
typedef struct {
    Matrix mean, vectors;           /* C, with each c on its diagonal; and its eigenvectors */
    Matrix factors[CONTRAST_BANDS]; /* of G + λ₂ / c, made as they are wanted */
    double *along, *scratch;
} Contrasts;

/* Roughly in cycles; infinite for one output, or where there is no room for them. */
double lr_cost_of_contrasts(const Design *design);
/* Evaluates the point too. */
bool lr_find_contrasts(Contrasts *contrasts, const Objective *objective, Point *point,
                       Arena *arena);
/* x ← H⁻¹ x, as guessed. */
void lr_solve_by_contrasts(const Contrasts *contrasts, const Objective *objective, double *x);

#endif
