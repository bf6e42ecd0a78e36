/* When a solver has gone far enough. */
#ifndef FIT_STOPPING_H
#define FIT_STOPPING_H

#include "fit/solver.h"

size_t lr_most_descent_epochs(const Problem *problem);
/* By the last epochs of the curve, and the gradient at θ. */
bool lr_descent_has_converged(const Problem *problem, const Solution *solution);

/* Whether an exact solver's step, which promises this fall in the cost, can be the last. */
bool lr_is_last_step(const Problem *problem, const Point *at, double fall);
/* The monitor's verdict; or with none, the solver's own. */
Verdict lr_judge(const Problem *problem, const Iterate *iterate);

#endif
