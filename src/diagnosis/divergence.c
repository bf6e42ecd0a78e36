#include "diagnosis/diagnosis.h"

/* A cost may end this many times higher than its start, or than that of θ = 0, by noise alone. */
constexpr double MOST_GROWTH = 2;
/* The rounding of a score, as a share of the size of y, with room to spare. */
constexpr double ROUNDING = 1e-12;

bool lr_has_diverged(const Problem *problem, const Solution *solution, bool *has_diverged) {
    const Objective *objective = &problem->objective;
    const lrtrain_epoch *curve = curve_of(solution);
    const size_t epochs = epochs_done(solution);
    const double cost = curve[epochs].cost,
                 slip = ROUNDING * sqrt(target_mean_square(objective->design));
    const double rounding = ROUNDING * cost + slip * (sqrt(cost) + slip);
    /* On a quadratic cost, a plain batch step raises it only if the rate is past the stable limit.
     */
    *has_diverged = objective->loss->is_quadratic && problem->settings.batch_size < 0 &&
                    problem->settings.optimizer == LRTRAIN_PLAIN && epochs &&
                    cost > curve[epochs - 1].cost + rounding;
    if (!is_smooth(objective->loss) || !(cost > MOST_GROWTH * curve->cost + rounding))
        return true;
    Arena arena = {};
    Point origin = new_point(objective, &arena);
    const bool done =
        arena_ok(&arena, error_of(objective)) && lr_evaluate(objective, &origin, WANT_COST);
    *has_diverged |= cost > MOST_GROWTH * origin.cost + rounding;
    lr_arena_free(&arena);
    return done;
}
