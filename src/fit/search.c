/* A backtracking line search. It takes θ + t × step for the first t, from 1 down, that meets
 * Armijo's condition: J falls by a share of what the slope promises. */
#include "fit/exact.h"
#include "fit/margins.h"

constexpr int MOST_TRIES = 40;
constexpr double ARMIJO_SHARE = 1e-4;
/* Each try is between these shares of the last. */
constexpr double LEAST_SHARE = 0.1;
constexpr double GREATEST_SHARE = 0.5;
/* The rounding of the cost's own sum; and that of the scores, in proportion to θ, times the slope.
 */
constexpr double SUM_ROUNDING = 1e-14;
constexpr double SCORE_ROUNDING = 1e-15;
/* Where the cost is not convex, a long step can land on a plateau that leads nowhere. So a margin
 * may change by this much, and by this share of ‖θ‖. */
constexpr double TRUSTED_CHANGE = 4;
constexpr double TRUSTED_SHARE = 0.25;

LineSearch lr_new_line_search(const Objective *objective, Arena *arena) {
    return (LineSearch){objective, new_point(objective, arena), new_point(objective, arena),
                        nullptr, false};
}

bool lr_limit_length(const Objective *objective, const Point *at, const double *step,
                     double *length) {
    const double trusted = TRUSTED_CHANGE + TRUSTED_SHARE * norm_of(objective, at->theta);
    double change = 0;
    if (!objective->loss->is_convex && !lr_margin_change(objective, step, trusted, &change))
        return false;
    *length = change * *length > trusted ? trusted / change : *length;
    return true;
}

static void move_trial(const LineSearch *search, const Point *at, const double *step,
                       double length) {
    const Objective *objective = search->objective;
    double *theta = search->trial.theta;
    copy_vector(objective, theta, at->theta);
    add_multiple(objective, theta, length, step);
    for (size_t j = 0; search->keeps_signs && j < theta_size(objective->design); j++)
        if (objective->penalised[j] > 0 && theta[j] * at->theta[j] < 0)
            theta[j] = 0;
}

static bool measure_trial(LineSearch *search, bool cost_only) {
    return search->hessian && !cost_only
               ? lr_hessian_at(search->hessian, search->objective, &search->trial)
               : lr_evaluate(search->objective, &search->trial,
                             cost_only ? WANT_COST : WANT_GRADIENT);
}

Search lr_line_search(LineSearch *search, Point *at, const double *step, double fall,
                      bool is_last) {
    const Objective *objective = search->objective;
    const double size = norm_of(objective, at->theta);
    const double rounding = SUM_ROUNDING * at->cost + SCORE_ROUNDING * size * sqrt(at->cost);
    double length = 1;
    if (!lr_limit_length(objective, at, step, &length))
        return SEARCH_FAILED;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        /* Once one try has failed more may, and a Hessian is too dear to waste on them. */
        const bool defers = search->hessian && tries > 0 && !is_last;
        move_trial(search, at, step, length);
        if (!measure_trial(search, is_last || defers))
            return SEARCH_FAILED;
        const double rise = search->trial.cost - at->cost;
        if (rise <= rounding - ARMIJO_SHARE * length * fall) {
            if (defers && !measure_trial(search, false))
                return SEARCH_FAILED;
            copy_point(objective, &search->previous, at);
            copy_point(objective, at, &search->trial);
            return SEARCH_MOVED;
        }
        /* To the least of the parabola through what is known, within reason. */
        length *=
            fmin(GREATEST_SHARE, fmax(LEAST_SHARE, fall * length / (2 * (rise + fall * length))));
    }
    return SEARCH_STUCK;
}
