/* Wald's statistic, θᵀV⁻¹θ, for the hypothesis that some terms are all 0. */
#ifndef MODEL_WALD_H
#define MODEL_WALD_H

#include "model/variance.h"

/* For these rows of the Hessian. NaN where they are too many, where V has no inverse, as with few
 * clusters, or if the arena has failed. `terms` is laid out as θ is, and has its errors. */
double lr_wald_statistic(const Variance *variance, const double *theta, const lrtrain_term *terms,
                         const size_t *rows, size_t count, Arena *arena);

#endif
