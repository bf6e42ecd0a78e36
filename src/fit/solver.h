/* What every method is given and gives back. A solver changes only its solution, and keeps all else
 * in a workspace of its own. It finds no causes and tries no remedies. */
#ifndef FIT_SOLVER_H
#define FIT_SOLVER_H

#include "fit/hessian.h"

/* Why a solver returned. */
typedef enum {
    ENDED_IN_ERROR,
    ENDED,
    ENDED_ON_WEAK_PIVOT, /* a column may be a combination of others */
    ENDED_IN_DOUBT,      /* it takes Newton's method to tell whether an optimum exists */
    ENDED_TOO_WIDE,      /* for a Hessian of even the terms in use */
    ENDED_SEPARATED
} Ending;

/* Where an exact solver stands, before it takes a step. */
typedef struct {
    const Point *at;
    size_t epochs;
    bool seems_done; /* the step promises next to nothing */
    /* H⁻¹ ∇J or minus that; or nullptr. Unless `sample` is nullptr, H is of those rows, at
     * `anchor`. Where there can be no H, the anchor is where the fit was nearly done. */
    const double *newton_step;
    const Objective *sample;
    const Point *anchor;
    bool is_rough; /* the step has lost digits, and may be far too short */
} Iterate;

typedef enum {
    VERDICT_ERROR,
    VERDICT_GO_ON,
    VERDICT_DONE,
    VERDICT_RENEW_HESSIAN,
    VERDICT_LOOK_CLOSER, /* as θ has not settled since the anchor */
    VERDICT_UNDECIDED,
    VERDICT_SEPARATED
} Verdict;

/* A flat cost need not be an optimum. Where there is a monitor, it says when to stop. */
typedef struct Monitor {
    Verdict (*judge)(const struct Monitor *self, const Iterate *iterate);
} Monitor;

typedef struct {
    Objective objective;
    lrtrain_settings settings;
    const double *start; /* or nullptr for 0 */
    bool has_full_rank;  /* by a penalty or a check, so that a weak pivot is no reason to stop */
    const Objective *holdout; /* or nullptr */
    const Monitor *monitor;   /* or nullptr */
} Problem;

typedef struct {
    Point at;
    lrtrain_status status;
    Buffer curve; /* of lrtrain_epoch */
    size_t best_epoch;
    double holdout_loss; /* at θ */
    struct {
        Point at;
        double holdout_loss;
        size_t epoch;
    } lowest;             /* for --patience */
    Buffer steps, thetas; /* the trace: lrtrain_step, and θ in the file's units for each */
    double *raw;          /* θ in the file's units */
    bool has_raw;
    Hessian hessian; /* factored, if the solver has it at θ; else closed */
    Arena arena;
} Solution;

typedef Ending Solver(const Problem *problem, Solution *solution);
Solver lr_descend, lr_accelerate, lr_hebb, lr_newton, lr_newton_on_working_set, lr_firth, lr_lbfgs,
    lr_solve_directly;

/* Batch descents on the same rows and terms, in step, so that each pass serves them all. Returns
 * the index of one that failed, or `count`. */
size_t lr_descend_together(const Problem *const *problems, Solution *const *solutions,
                           size_t count);

/* Puts θ at the start. Close it even after a failure. */
bool lr_solution_open(Solution *solution, const Problem *problem);
void lr_solution_close(Solution *solution);
/* Adds `at` to the curve as the next epoch, of at most `most_epochs`. */
bool lr_record_epoch(const Problem *problem, Solution *solution, size_t most_epochs);

/* trace.c: each keeps what the settings ask for. `row` is the step's one row, with its z and h, or
 * nullptr. A failure shows at the end of the epoch. */
void lr_trace_step(const Problem *problem, Solution *solution, const double *theta,
                   const Block *row);
bool lr_trace_epoch(const Problem *problem, Solution *solution, bool is_last);

constexpr int MOST_TRACE_MIB = 128;

static inline bool trace_is_full(const Solution *solution) {
    return solution->steps.size + solution->thetas.size > MOST_TRACE_MIB * MIB;
}

static inline size_t epochs_done(const Solution *solution) {
    return solution->curve.size / sizeof(lrtrain_epoch) - 1;
}

static inline const lrtrain_epoch *curve_of(const Solution *solution) {
    return (const lrtrain_epoch *)(const void *)solution->curve.data;
}

static inline size_t epoch_limit(const Problem *problem, size_t otherwise) {
    return problem->settings.epochs >= 0 ? (size_t)problem->settings.epochs : otherwise;
}

static inline Ending ended_if(bool ok) {
    return ok ? ENDED : ENDED_IN_ERROR;
}

#endif
