/* What a model keeps so that its predictions can have intervals. */
#ifndef MODEL_INTERVALS_H
#define MODEL_INTERVALS_H

#include "model/model.h"
#include "model/variance.h"

/* Zero for a model of too many terms or outputs. Check the arena afterwards. */
Covariance lr_keep_covariance(const Variance *variance, Arena *arena);
/* xᵀVx for each row. `scratch` is as long as the block's z. */
void lr_variances_of_scores(const Covariance *covariance, const Block *block, double *variances,
                            double *scratch);

#endif
