/* What the solvers that use curvature share. */
#ifndef FIT_EXACT_H
#define FIT_EXACT_H

#include "fit/stopping.h"

/* search.c */
typedef struct {
    const Objective *objective;
    Point trial;
    Point previous;   /* where the last search set out from */
    Hessian *hessian; /* to be found at the new point, or nullptr */
    bool keeps_signs; /* a penalised parameter stops at 0 */
} LineSearch;

typedef enum { SEARCH_FAILED, SEARCH_MOVED, SEARCH_STUCK } Search;

LineSearch lr_new_line_search(const Objective *objective, Arena *arena);
/* Moves `at` along the step, which promises this fall in the cost, as far as is good. After the
 * last step only the cost is measured. */
Search lr_line_search(LineSearch *search, Point *at, const double *step, double fall, bool is_last);

/* Shortens a step that could land on a plateau, where the cost is not convex. */
bool lr_limit_length(const Objective *objective, const Point *at, const double *step,
                     double *length);

/* start.c: records the start, which has been evaluated. A convex cost has one minimum, so the first
 * epoch may then jump to a better one: the fit of a sample, or 0 in place of a start so wrong that
 * it has no curvature. */
bool lr_leave_start(const Problem *problem, Solution *solution, bool may_sample);
/* Any later epoch may likewise jump to the optimum as found in the space of the rows. */
bool lr_jump_by_row_space(const Problem *problem, Solution *solution);

/* newton.c: factors H, unless a weak pivot calls for a check of the columns first. */
Ending lr_factor_or_stop(const Problem *problem, Hessian *hessian, const Point *at);

/* Sets the step from H, and the fall in the cost that its slope promises. */
Ending lr_newton_step(const Problem *problem, Hessian *hessian, const Point *at, double *step,
                      double *fall);

/* lasso.c: the step that minimises the quadratic model plus the L1 penalty. H is not factored. */
bool lr_lasso_step(const Problem *problem, Hessian *hessian, const Point *at, double *step);

#endif
