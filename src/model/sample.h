/* Rows with what a θ makes of them, for figures. */
#ifndef MODEL_SAMPLE_H
#define MODEL_SAMPLE_H

#include "fit/objective.h"

/* Keeps all the score's rows if they are no more than `most`, or else about that many, spread
 * evenly. Does nothing if `most` is 0. */
bool lr_sample_rows(const Objective *objective, const double *theta, size_t most,
                    lrtrain_score *score, Arena *arena);

#endif
