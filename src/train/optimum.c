/* The minimum of a convex cost, from an exact fit. It is what lets descent say "converged". */
#include "train/driver.h"

/* A descent has converged within this share of the minimum. */
constexpr double CONVERGED_GAP = 1e-4;
/* An exact fit takes about this many passes and a Hessian. It is cheap at a few milliseconds, in
 * cycles, or at this share of the descent's work. */
constexpr int USUAL_PASSES = 12;
constexpr double CHEAP_FIT = 1e7;
constexpr double CHEAP_SHARE = 0.1;

static bool find_optimum(const Problem *descent, Optimum *optimum) {
    if (optimum->was_sought)
        return true;
    Problem exact = {descent->objective, lrtrain_default_settings(), .start = nullptr};
    exact.settings.scale = descent->settings.scale;
    optimum->was_sought = true;
    return lr_drive_to_optimum(&exact, optimum);
}

static Verdict judge(const Monitor *monitor, const Iterate *iterate) {
    const OptimumMonitor *self = (const OptimumMonitor *)monitor;
    if (!find_optimum(self->problem, self->optimum))
        return VERDICT_ERROR;
    const double cost = self->optimum->cost,
                 gap = CONVERGED_GAP * cost + descent_floor(&self->problem->objective);
    return self->optimum->is_separated                              ? VERDICT_SEPARATED
           : iterate->seems_done && iterate->at->cost - cost <= gap ? VERDICT_DONE
                                                                    : VERDICT_GO_ON;
}

OptimumMonitor lr_optimum_monitor(const Problem *problem, Optimum *optimum) {
    return (OptimumMonitor){{judge}, problem, optimum};
}

bool lr_find_optimum_if_cheap(Driver *driver) {
    const Problem *problem = &driver->fit.problem;
    const Design *design = problem->objective.design;
    const double pass = pass_cost(design), cost = USUAL_PASSES * pass + hessian_cost(design);
    const bool is_cheap =
        cost <= fmax(CHEAP_FIT, CHEAP_SHARE * pass * (double)epochs_done(&driver->fit.solution));
    return !is_cheap || design->is_remote || !problem->objective.loss->is_convex ||
           find_optimum(problem, &driver->optimum);
}
