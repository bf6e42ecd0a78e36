/* Standard errors, tests, intervals and likelihood, as R's lm and glm define them. */
#ifndef MODEL_INFERENCE_H
#define MODEL_INFERENCE_H

#include "fit/fit.h"

/* `terms` is laid out as θ is. Either fills in the statistics or says why they would not be valid.
 */
bool lr_infer(const Fit *fit, lrtrain_term *terms, lrtrain_metrics *metrics,
              const char **objection);

#endif
