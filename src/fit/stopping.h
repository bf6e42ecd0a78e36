/* When a solver has gone far enough. */
#ifndef FIT_STOPPING_H
#define FIT_STOPPING_H

#include "fit/solver.h"

size_t lr_most_descent_epochs(const Problem *problem);
/* By the last epochs of the curve, and then by the monitor or the gradient at θ. */
Verdict lr_judge_descent(const Problem *problem, const Solution *solution);
/* Call it after each epoch. Once --patience has run out, it puts θ back at its best. */
bool lr_stops_early(const Problem *problem, Solution *solution);

static inline bool runs_every_epoch(const Problem *problem) {
    return problem->settings.epochs >= 0 && problem->settings.tol < 0;
}

/* A perfect fit has no cost to be relative to. This share of the mean of y² is the square of a
 * descent's rounding. */
constexpr double DESCENT_FLOOR = 1e-24;

static inline double descent_floor(const Objective *objective) {
    return DESCENT_FLOOR * target_mean_square(objective->design);
}

/* Whether an exact solver's step, which promises this fall in the cost, can be the last. */
bool lr_is_last_step(const Problem *problem, const Point *at, double fall);
/* The most that such a step promises. */
double lr_last_fall(const Problem *problem, const Point *at);
/* Where `must_agree`, a solver that nears the optimum only linearly goes on until this holds too.
 */
bool lr_is_close_enough(const Problem *problem, const Point *at, double fall);
/* The monitor's verdict; or with none, the solver's own. */
Verdict lr_judge(const Problem *problem, const Iterate *iterate);

#endif
