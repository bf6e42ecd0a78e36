/* Standard errors, tests, intervals and likelihood, as R's lm, glm and sandwich define them. */
#ifndef MODEL_INFERENCE_H
#define MODEL_INFERENCE_H

#include "model/model.h"

typedef struct {
    lrtrain_term *terms;      /* laid out as θ is, with their values set */
    lrtrain_metrics *metrics; /* with R² set */
    lrtrain_test *tests;
    size_t test_count;
    Covariance covariance;
    const char *objection; /* why the statistics would not be valid, or nullptr */
} Statistics;

/* Start with `terms` and `metrics` set. */
bool lr_infer(const Fit *fit, Statistics *statistics, Arena *arena);

#endif
