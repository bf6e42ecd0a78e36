/* The middle of the sandwich: S = 1/m Σ u uᵀ, where u is the gradient of a row, or a cluster's sum.
 */
#ifndef MODEL_SCATTER_H
#define MODEL_SCATTER_H

#include "model/elimination.h"

typedef struct {
    Matrix matrix; /* its upper triangle, in the order of the Hessian */
    size_t groups; /* that have rows, if the table has groups */
    /* Nearly collinear columns would leave S no digits, so each u has been through
     * lr_hessian_whiten. */
    bool is_whitened;
    /* Where levels are eliminated, each u is ũ = u - Σ uₗ αₗ, and moves level l's θ by
     * uₗ/dₗ - αₗᵀT⁻¹ũ. This is the mean square of that, but for the part that S gives. */
    double *level_parts;
} Scatter;

bool lr_find_scatter(Scatter *scatter, const Objective *objective, Point *at,
                     const Hessian *hessian, const Elimination *elimination, Arena *arena);

#endif
