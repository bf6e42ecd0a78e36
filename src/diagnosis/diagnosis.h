/* What may be wrong with a fit, other than separation. */
#ifndef DIAGNOSIS_DIAGNOSIS_H
#define DIAGNOSIS_DIAGNOSIS_H

#include "fit/solver.h"

/* A score this large gives a probability that rounds to 0 or 1. */
constexpr double SURE_SCORE = 50;

/* aliases.c: for each term that is a combination of earlier ones, says of which. */
bool lr_find_aliases(const Objective *objective, const char **aliases, Arena *arena);
/* levels.c: likewise, for the terms beside categories that can be absorbed. */
bool lr_find_absorbed_aliases(const Objective *objective, const char **aliases, Arena *arena);
/* For each level of those categories that has only one of two classes, sets a score that stands for
 * its infinite optimum, and counts it. */
bool lr_find_sure_levels(const Objective *objective, double *scores, size_t *count);

/* magnitudes.c: fails if a few values so dwarf the rest of a column that, once it is centred, the
 * rest are all the same to a double. That can pass for separation. */
bool lr_check_magnitudes(const Problem *problem);
/* Whether most of some column, zeros aside, is below this share of its largest value. */
bool lr_has_dwarfed_column(const Objective *objective, double share, bool *has_one);

/* divergence.c: whether a descent has ended far worse than it began, or is on its way there. */
bool lr_has_diverged(const Problem *problem, const Solution *solution, bool *has_diverged);

#endif
