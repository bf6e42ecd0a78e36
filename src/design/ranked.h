/* Weighted values in order. */
#ifndef DESIGN_RANKED_H
#define DESIGN_RANKED_H

#include "base/bounds.h"

typedef struct {
    double z, weight;
} Ranked;

/* Into rising order of z, using as much room again. */
void lr_sort_ranked(Ranked *rows, Ranked *room, size_t count);
/* The chance that a row of positive weight outranks one of negative weight, ties counting half.
 * Sorts the rows. */
double lr_area_under_curve(Ranked *rows, Ranked *room, size_t count);

#endif
