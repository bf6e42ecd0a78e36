#include "fit/exact.h"
#include "fit/row_space.h"

/* A sample must pin its coefficients down, be a small part of the rows, and cost under two passes.
 */
constexpr int ROWS_PER_COEFFICIENT = 64;
constexpr int FEWEST_ROWS = 16384;
constexpr int LEAST_STRIDE = 8;
constexpr int USUAL_EPOCHS = 6;
constexpr int MOST_EPOCHS = 12;
constexpr int MOST_PASSES = 2;
/* Its fit need be no closer than its own noise. */
constexpr double SAMPLE_TOLERANCE = 1e-3;

static size_t sample_rows(const Design *design) {
    return larger(ROWS_PER_COEFFICIENT * theta_size(design), FEWEST_ROWS);
}

static bool is_worth_sampling(const Design *design) {
    const size_t rows = sample_rows(design);
    return hessian_fits(design) && !design->is_remote && design->rows >= LEAST_STRIDE * rows &&
           USUAL_EPOCHS * (double)rows * hessian_row_cost(design) < MOST_PASSES * pass_cost(design);
}

static bool fit_sample(const Problem *problem, double *theta) {
    const size_t rows = sample_rows(problem->objective.design);
    Problem sample = {problem->objective, problem->settings, .has_full_rank = true};
    sample.objective.rows.stride = problem->objective.design->rows / rows;

    sample.settings.tol = SAMPLE_TOLERANCE;
    sample.settings.epochs = MOST_EPOCHS;
    Solution fit;
    const bool done = lr_solution_open(&fit, &sample) && lr_newton(&sample, &fit) == ENDED;
    if (done)
        copy_vector(&sample.objective, theta, fit.at.theta);
    lr_solution_close(&fit);
    return done;
}

static bool may_jump(const Problem *problem) {
    return problem->objective.loss->is_convex && problem->settings.epochs != 0 &&
           !problem->settings.patience;
}

/* As an epoch, if the cost is lower at what `find` gives; or at 0, if that is nullptr. */
static bool jump(const Problem *problem, Solution *solution,
                 bool (*find)(const Problem *, double *theta)) {
    const Objective *objective = &problem->objective;
    Point other = new_point(objective, &solution->arena);
    if (!arena_ok(&solution->arena, error_of(objective)) || (find && !find(problem, other.theta)) ||
        !lr_evaluate(objective, &other, WANT_GRADIENT))
        return false;
    if (!(other.cost < solution->at.cost))
        return true;
    copy_point(objective, &solution->at, &other);
    return lr_record_epoch(problem, solution, MAX_EPOCHS);
}

bool lr_leave_start(const Problem *problem, Solution *solution, bool may_sample) {
    const bool samples = may_sample && is_worth_sampling(problem->objective.design);
    return lr_record_epoch(problem, solution, 1) &&
           (!may_jump(problem) || problem->objective.loss->is_quadratic ||
            !(samples || problem->start) ||
            jump(problem, solution, samples ? fit_sample : nullptr));
}

static bool fit_in_row_space(const Problem *problem, double *theta) {
    RowSpace space;
    const bool done =
        lr_row_space_open(&space, &problem->objective) && lr_row_space_solve(&space, theta);
    lr_row_space_close(&space);
    return done;
}

bool lr_jump_by_row_space(const Problem *problem, Solution *solution) {
    return !may_jump(problem) || jump(problem, solution, fit_in_row_space);
}
