#include "fit/stopping.h"

/* Without --epochs, descent gets about a second's work, in cycles, within bounds that suit each
 * mode. */
constexpr double DESCENT_BUDGET = 4e9;
constexpr int FEWEST_BATCH_EPOCHS = 1000;
constexpr int MOST_BATCH_EPOCHS = 100'000;
constexpr int FEWEST_EPOCHS = 100;
constexpr int MOST_EPOCHS = 1000;

/* Changes in the cost, as shares of it, that count as none. The noise of single rows needs more
 * room. */
constexpr double BATCH_TOLERANCE = 1e-10;
constexpr double NOISY_TOLERANCE = 1e-5;
/* As DESCENT_FLOOR, for an exact solver. */
constexpr double EXACT_FLOOR = 1e-28;
/* The share of the cost that a step along any one standardised feature may still be able to gain.
 */
constexpr double MOST_LEFT = 1e-4;
/* An exact step's fall is a sum over coefficients. This much for each holds it to about seven
 * digits. */
constexpr double FALL_PER_COEFFICIENT = 2.5e-15;
/* The square of eleven digits. */
constexpr double AGREEING_FALL = 1e-22;

static bool is_noisy(const Problem *problem) {
    return problem->settings.batch_size > 0;
}

size_t lr_most_descent_epochs(const Problem *problem) {
    const size_t affordable = (size_t)(DESCENT_BUDGET / pass_cost(problem->objective.design));
    return epoch_limit(problem,
                       is_noisy(problem) || !is_smooth(problem->objective.loss)
                           ? smaller(larger(affordable, FEWEST_EPOCHS), MOST_EPOCHS)
                           : smaller(larger(affordable, FEWEST_BATCH_EPOCHS), MOST_BATCH_EPOCHS));
}

/* A small rate or unscaled columns can make the cost creep while much is left to gain. Along a
 * standardised feature, about slope² / curvature is. */
static bool has_little_left(const Objective *objective, const Point *at) {
    const Design *design = objective->design;
    const double steepness = mean_steepness(at), curvature = 4 * steepness * steepness;
    for (size_t first = 0; first < theta_size(design); first += design->parameters) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            double slope = subgradient(objective, at, first + term->parameter);
            if (term->spread.deviation > 0 && slope != 0)
                slope = (slope * term->scale -
                         (term->spread.mean - term->center) * at->gradient[first]) /
                        term->spread.deviation;
            if (slope * slope > curvature * MOST_LEFT * at->cost)
                return false;
        }
    }
    return !is_on_plateau(objective, at);
}

static Verdict done_if(bool is_done) {
    return is_done ? VERDICT_DONE : VERDICT_GO_ON;
}

Verdict lr_judge_descent(const Problem *problem, const Solution *solution) {
    const Objective *objective = &problem->objective;
    const Point *at = &solution->at;
    const size_t epochs = epochs_done(solution);
    const lrtrain_epoch *last = curve_of(solution) + epochs;
    if (!is_smooth(objective->loss))
        return done_if(at->sums.wrong == 0);
    const double change = epochs ? fabs(last[0].cost - last[-1].cost) : (double)INFINITY;
    if (problem->settings.tol >= 0)
        return done_if(change <= problem->settings.tol * last->cost);
    const double tolerance = is_noisy(problem) ? NOISY_TOLERANCE : BATCH_TOLERANCE;
    if (epochs < 2 || !(change <= tolerance * last->cost + descent_floor(objective)))
        return VERDICT_GO_ON;
    return objective->loss->is_convex ? lr_judge(problem, &(Iterate){at, .seems_done = true})
                                      : done_if(has_little_left(objective, at));
}

bool lr_stops_early(const Problem *problem, Solution *solution) {
    const size_t epoch = epochs_done(solution), patience = problem->settings.patience;
    if (patience && (!epoch || solution->holdout_loss < solution->lowest.holdout_loss)) {
        copy_point(&problem->objective, &solution->lowest.at, &solution->at);
        solution->lowest.holdout_loss = solution->holdout_loss;
        solution->lowest.epoch = epoch;
    }
    if (!patience || epoch - solution->lowest.epoch < patience)
        return false;
    copy_point(&problem->objective, &solution->at, &solution->lowest.at);
    solution->best_epoch = solution->lowest.epoch;
    solution->status = LRTRAIN_STOPPED_EARLY;
    return true;
}

double lr_last_fall(const Problem *problem, const Point *at) {
    const Design *design = problem->objective.design;
    /* Beside large categories, the few terms that are tested must each have those digits. */
    const size_t coefficients = hessian_fits(design)      ? theta_size(design)
                                : problem->settings.stats ? 1
                                                          : MAX_DENSE_COEFFICIENTS;
    const double tolerance = problem->settings.tol >= 0
                                 ? problem->settings.tol
                                 : FALL_PER_COEFFICIENT * (double)coefficients;
    return tolerance * at->cost + EXACT_FLOOR * target_mean_square(design);
}

bool lr_is_last_step(const Problem *problem, const Point *at, double fall) {
    return fall <= lr_last_fall(problem, at) && !is_on_plateau(&problem->objective, at);
}

bool lr_is_close_enough(const Problem *problem, const Point *at, double fall) {
    return problem->settings.tol >= 0 || !must_agree(&problem->objective) ||
           fall <= AGREEING_FALL * at->cost +
                       EXACT_FLOOR * target_mean_square(problem->objective.design);
}

Verdict lr_judge(const Problem *problem, const Iterate *iterate) {
    if (problem->monitor)
        return problem->monitor->judge(problem->monitor, iterate);
    return done_if(iterate->seems_done);
}
