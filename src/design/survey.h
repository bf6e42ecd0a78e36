/* Learns a design from training rows: means, scales, levels and what is constant. */
#ifndef DESIGN_SURVEY_H
#define DESIGN_SURVEY_H

#include "design/pass.h"

/* Start with the design's schema, response and `has_bias` set. */
bool lr_survey(Design *design, Executor *executor, const Rows *rows, bool standardise,
               Arena *arena);

/* The weight of each class, until the executor's next pass; or nullptr. */
const double *lr_class_totals(Executor *executor, const Rows *rows);
/* Weights that give every class the same total and leave the sum of all unchanged; or nullptr. */
const double *lr_balancing_weights(Executor *executor, const Rows *rows, Arena *arena);

#endif
