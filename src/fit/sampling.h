/* How many rows a Hessian needs if it is only to guide L-BFGS's steps. */
#ifndef FIT_SAMPLING_H
#define FIT_SAMPLING_H

#include "fit/objective.h"

typedef struct {
    size_t stride; /* as in Rows */
    size_t passes; /* that its Hessian costs */
} Sampling;

/* For a Hessian at a point that has been measured. */
Sampling lr_plan_sample(const Objective *objective, const Point *at, bool wants_every_row);

#endif
