/* One minimisation of an objective: its state, and the methods that advance it. */
#ifndef FIT_FIT_H
#define FIT_FIT_H

#include "fit/curvature.h"

/* Why a method returned. The last three are for exact.c to act on. */
typedef enum {
    ENDED_IN_ERROR,
    ENDED,
    ENDED_ON_WEAK_PIVOT, /* a column may be a combination of others */
    ENDED_IN_DOUBT,      /* it takes Newton's method to tell whether an optimum exists */
    ENDED_SEPARATED
} Ending;

typedef struct {
    /* The caller sets these, and leaves the rest zero. */
    Objective objective;
    lrtrain_settings settings; /* choices are written back as they are made */
    const Objective *holdout;  /* or NULL */
    bool is_quiet;

    double *start;
    Point at;
    Point trial; /* this and `step` are scratch space for any method */
    double *step;
    double *raw; /* the result in the file's units */
    bool has_raw;
    Curvature curvature;

    lrtrain_status status;
    Buffer curve; /* of lrtrain_epoch */
    size_t best_epoch;

    bool is_rank_checked;
    const char **aliases; /* for each term, why it was left out, or NULL */
    bool are_columns_checked;
    const char *
        *culprits; /* for each feature that separates the classes, its name or its level's */
    Arena arena;
} Fit;

/* Makes room, with θ at 0 and every term free. Close it even after a failure. */
bool lr_fit_open(Fit *fit);
void lr_fit_close(Fit *fit);

/* Adds `at` to the curve as the next epoch, of at most `most_epochs`. */
bool lr_fit_record(Fit *fit, size_t most_epochs);

/* Factors the Hessian that the last evaluation, of `at`, gathered. */
Ending lr_factor_curvature(Fit *fit);

static inline size_t epochs_done(const Fit *fit) {
    return fit->curve.size / sizeof(lrtrain_epoch) - 1;
}

static inline const lrtrain_epoch *curve_of(const Fit *fit) {
    return (const lrtrain_epoch *)(const void *)fit->curve.data;
}

static inline void copy_theta(const Fit *fit, double *to, const double *from) {
    memcpy(to, from, theta_size(fit->objective.design) * sizeof *to);
}

static inline void swap_points(Fit *fit) {
    const Point previous = fit->at;
    fit->at = fit->trial;
    fit->trial = previous;
}

static inline double theta_dot(const Fit *fit, const double *a, const double *b) {
    return fit->objective.sweeper->kernels->dot(a, b, theta_size(fit->objective.design));
}

static inline void theta_add(const Fit *fit, double *sum, double factor, const double *x) {
    fit->objective.sweeper->kernels->add_scaled(sum, factor, x, theta_size(fit->objective.design));
}

static inline bool is_gradient_mode(lrtrain_mode mode) {
    return mode == LRTRAIN_BATCH || mode == LRTRAIN_STOCHASTIC || mode == LRTRAIN_MINIBATCH;
}

/* Whether it is possible that no optimum exists. */
static inline bool may_be_separated(const Objective *objective) {
    return objective->loss->gives_probabilities && !is_penalised(objective);
}

/* run.c: trains from `start` in the settings' mode. */
bool lr_fit_run(Fit *fit);
/* descent.c */
bool lr_descend(Fit *fit);
/* rate.c: a rate at which the settings' gradient mode converges. */
bool lr_choose_rate(Fit *fit, double *rate);
/* hebb.c */
bool lr_hebb(Fit *fit);
/* exact.c: chooses among the methods below, and deals with what they find. */
bool lr_fit_exactly(Fit *fit);
Ending lr_newton(Fit *fit);
Ending lr_lbfgs(Fit *fit);
Ending lr_solve_directly(Fit *fit);
/* lasso.c: the step that minimises the quadratic model plus the L1 penalty. */
bool lr_lasso_step(Fit *fit);
/* aliases.c: fixes at 0 each term that is a combination of earlier ones. */
bool lr_drop_aliases(Fit *fit);

/* search.c: moves `at` along `step`, where the cost falls at `slope`, as far as is good. With
 * `keep_signs`, a penalised parameter stops at 0. */
typedef enum { SEARCH_FAILED, SEARCH_MOVED, SEARCH_STUCK } Search;
Search lr_line_search(Fit *fit, double slope, Want want, bool keep_signs);
/* Whether a step that promises this fall in the cost is small enough to be the last. */
bool lr_is_last_step(const Fit *fit, double fall);

#endif
