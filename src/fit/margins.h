/* A row's margins are its own class's score less each other class's: for two classes, z or -z. */
#ifndef FIT_MARGINS_H
#define FIT_MARGINS_H

#include "fit/objective.h"

typedef struct {
    double least, greatest;
} Margins;

/* Over all the rows, with the direction as θ. */
bool lr_margins(const Objective *objective, const double *direction, Margins *margins);
/* No less than the most that the direction changes any margin. It takes no pass if the bound is
 * within `enough`. */
bool lr_margin_change(const Objective *objective, const double *direction, double enough,
                      double *change);

#endif
