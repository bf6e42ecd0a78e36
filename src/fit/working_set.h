/* Newton's method for a penalised fit, on only the terms that are in use or nearly so. The gradient
 * of all the terms then proves that the rest belong at 0. A Hessian is kept for as long as it
 * serves, from one penalty to the next along a path. */
#ifndef FIT_WORKING_SET_H
#define FIT_WORKING_SET_H

#include "design/ranked.h"
#include "fit/exact.h"

/* Zero is a closed one. */
typedef struct {
    const Problem *problem; /* whose penalties may change between solves */
    Point at;
    double *step;    /* from there to the optimum, after a solve */
    bool is_optimal; /* likewise */
    bool is_partial; /* the gradient is only that of the members */
    double l2;       /* that the gradient has */
    double *members; /* as an objective's `free` */
    Hessian hessian;
    Buffer columns;    /* of the members, if they are few */
    Buffer unfactored; /* a ridge's Hessian, which then serves for every λ₂ */
    double unfactored_l2, factored_l2;
    LineSearch search;
    Ranked *candidates;
    Arena arena;
} WorkingSet;

/* Evaluates θ, to start from. Close it even after a failure. */
bool lr_working_set_open(WorkingSet *self, const Problem *problem, const double *theta);
void lr_working_set_close(WorkingSet *self);
/* Leaves the last step untaken. Records the others in the solution, unless that is nullptr. */
Ending lr_working_set_solve(WorkingSet *self, Solution *solution);
/* The members, if reading only them is quicker than reading whole rows; else nullptr. */
const Subset *lr_working_subset(const WorkingSet *self);

#endif
