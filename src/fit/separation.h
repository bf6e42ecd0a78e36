/* Whether the classes are separated, in which case an unpenalised logistic optimum does not exist.
 *
 * A row's margins are its own class's score less each other class's. The classes are separated if
 * some direction in θ raises a margin and lowers none. They overlap if a full Newton step changes
 * no margin by as much as 1: the step then gives every row a positive weight under which the
 * margins' gradients cancel, and by Stiemke's lemma that rules out such a direction. */
#ifndef FIT_SEPARATION_H
#define FIT_SEPARATION_H

#include "fit/fit.h"

typedef struct {
    double least, greatest;
} Margins;

bool lr_margins(const Objective *objective, const double *direction, Margins *margins);
/* No less than the most that the direction changes any margin. It takes no pass if a bound from the
 * columns' ranges is within `enough`. */
bool lr_reach(const Objective *objective, const double *direction, double enough, double *reach);

/* How far the direction is from separating: the worst margin lowered, over the best one raised. */
static inline double shortfall(Margins margins) {
    return margins.greatest > 0 ? -margins.least / margins.greatest : (double)INFINITY;
}

/* Whether θ itself puts every row on its own side. */
bool lr_separates_wholly(const Fit *fit, bool *is_separated);
/* Marks as culprits the features that separate the classes alone. Looks only once for a fit. */
bool lr_find_separating_columns(Fit *fit, bool *found);

#endif
