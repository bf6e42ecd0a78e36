/* The methods, a table row each. The rest of lrtrain asks what a method is like, and never which
 * one it is. */
#ifndef FIT_METHOD_H
#define FIT_METHOD_H

#include "fit/solver.h"

typedef struct {
    const char *title;
    Solver *solve;
    /* A rate that suits the problem; nullptr if the method has none. */
    bool (*choose_rate)(const Problem *problem, double *rate);
    int64_t batch_size; /* rows in a step unless it is told, or 0 for all */
    bool takes_batch_size;
    bool descends; /* at a rate, so that it may diverge */
    bool is_exact;
    bool iterates;        /* so that --epochs and --tol apply */
    bool holds_hessian;   /* of all the coefficients, which limits their number */
    bool needs_quadratic; /* as its cost */
    bool takes_l2, takes_l1;
} Method;

/* LRTRAIN_MODE_AUTO has a row too, which stands for whichever exact method is the fastest. */
const Method *lr_method(lrtrain_mode mode);
/* The mode's, unless the optimizer or `firth` is a method of its own. */
const Method *lr_method_of(const lrtrain_settings *settings);
/* Likewise, in the form that suits the problem's shape. */
const Method *lr_method_for(const Problem *problem);
/* For the Hessian, if that method holds one. */
bool lr_has_room_for(const Problem *problem);
/* Whether accelerated descent, which solves with H at every step, would be quick enough. */
bool lr_can_accelerate(const Problem *problem);
lrtrain_mode lr_fastest_exact_mode(const Objective *objective);

/* rate.c */
bool lr_descent_rate(const Problem *problem, double *rate);
/* hebb.c */
bool lr_hebb_rate(const Problem *problem, double *rate);

#endif
