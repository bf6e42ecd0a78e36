#include "fit/method.h"

/* In cycles. Below the first, Newton's method is done before L-BFGS has gained on it. An L1 penalty
 * slows L-BFGS far more, so it is left to Newton's method up to the second, or that many terms. */
constexpr double CHEAP_HESSIAN = 2e6;
constexpr double AFFORDABLE_HESSIAN = 2e8;
/* Below this many passes, a Hessian of only some terms saves less than its further steps cost. */
constexpr double CHEAP_HESSIAN_PASSES = 4;
/* L-BFGS seldom takes more passes than this. */
constexpr double DEAR_HESSIAN_PASSES = 200;
constexpr int FEW_LASSO_TERMS = 256;
constexpr int FEW_REMOTE_TERMS = 2048;

/* An accelerated epoch may take about a second, in cycles, or as long as this many passes. */
constexpr double CHEAP_EPOCH = 4e9;
constexpr double CHEAP_EPOCH_PASSES = 200;

#define PENALTIES .takes_l2 = true, .takes_l1 = true
#define DESCENT lr_descend, lr_descent_rate, .descends = true, .iterates = true, PENALTIES

/* clang-format off */
static const Method methods[] = {
    [LRTRAIN_MODE_AUTO]  = {"an exact method", .is_exact = true, .iterates = true, PENALTIES},
    [LRTRAIN_BATCH]      = {"batch gradient descent", DESCENT},
    [LRTRAIN_STOCHASTIC] = {"stochastic gradient descent", DESCENT, .batch_size = 1},
    [LRTRAIN_MINIBATCH]  = {"minibatch gradient descent", DESCENT, .batch_size = 32,
                            .takes_batch_size = true},
    [LRTRAIN_NEWTON]     = {"Newton's method", lr_newton, .is_exact = true, .iterates = true,
                            .holds_hessian = true, PENALTIES},
    [LRTRAIN_LBFGS]      = {"L-BFGS", lr_lbfgs, .is_exact = true, .iterates = true, PENALTIES},
    [LRTRAIN_DIRECT]     = {"direct least squares", lr_solve_directly, .is_exact = true,
                            .holds_hessian = true, .needs_quadratic = true, .takes_l2 = true},
    [LRTRAIN_HEBB]       = {"the Hebb rule", lr_hebb, lr_hebb_rate, .needs_quadratic = true},
};
static const Method accelerated = {"accelerated descent", lr_accelerate, .descends = true,
                                   .iterates = true, .holds_hessian = true, PENALTIES};
static const Method firth = {"Firth's bias-reduced fit", lr_firth, .is_exact = true,
                             .iterates = true, .holds_hessian = true};
static const Method on_working_set = {"Newton's method", lr_newton_on_working_set, .is_exact = true,
                                      .iterates = true, PENALTIES};
/* clang-format on */

const Method *lr_method(lrtrain_mode mode) {
    return (size_t)mode < COUNT_OF(methods) ? &methods[mode] : nullptr;
}

const Method *lr_method_of(const lrtrain_settings *settings) {
    return settings->firth == LRTRAIN_FIRTH_ALWAYS      ? &firth
           : settings->optimizer == LRTRAIN_ACCELERATED ? &accelerated
                                                        : lr_method(settings->mode);
}

/* An engine's pass is dearer than a Hessian, unless that makes its replies very long. */
static bool wants_few_passes(const Design *design) {
    return design->is_remote && theta_size(design) <= FEW_REMOTE_TERMS;
}

static bool suits_working_set(const Objective *objective) {
    return objective->l1 > 0 && objective->design->response->outputs == 1 &&
           !wants_few_passes(objective->design) && objective->loss->is_convex &&
           hessian_cost(objective->design) >
               fmax(CHEAP_HESSIAN, CHEAP_HESSIAN_PASSES * pass_cost(objective->design));
}

const Method *lr_method_for(const Problem *problem) {
    return problem->settings.mode == LRTRAIN_NEWTON && suits_working_set(&problem->objective)
               ? &on_working_set
               : lr_method_of(&problem->settings);
}

bool lr_has_room_for(const Problem *problem) {
    const lrtrain_settings *settings = &problem->settings;
    return !lr_method_for(problem)->holds_hessian || hessian_fits(problem->objective.design) ||
           (lr_is_worth_absorbing(&problem->objective) && settings->batch_size < 0 &&
            settings->firth != LRTRAIN_FIRTH_ALWAYS);
}

bool lr_can_accelerate(const Problem *problem) {
    const Design *design = problem->objective.design;
    const double size = (double)theta_size(design),
                 batch_size = (double)problem->settings.batch_size;
    if (batch_size < 0 && lr_is_worth_absorbing(&problem->objective))
        return true;
    const double solves = batch_size > 0 ? (double)design->rows / batch_size * size * size / 4 : 0;
    return hessian_fits(design) && hessian_cost(design) + solves <=
                                       fmax(CHEAP_EPOCH, CHEAP_EPOCH_PASSES * pass_cost(design));
}

lrtrain_mode lr_fastest_exact_mode(const Objective *objective) {
    const Design *design = objective->design;
    const double cost = hessian_cost(design);
    if (suits_working_set(objective))
        return LRTRAIN_NEWTON;
    if (wants_few_passes(design) && hessian_fits(design))
        return objective->loss->is_quadratic && objective->l1 == 0 ? LRTRAIN_DIRECT
                                                                   : LRTRAIN_NEWTON;
    /* Categories that are well mixed need no Hessian, and L-BFGS takes one if they are not. */
    if (lr_is_worth_absorbing(objective) && objective->l2 > 0 && crosses_large_categories(design))
        return LRTRAIN_LBFGS;
    if (lr_is_worth_absorbing(objective))
        return objective->loss->is_quadratic ? LRTRAIN_DIRECT
               : lr_absorbing_cost(design) <
                       fmax(DEAR_HESSIAN_PASSES * pass_cost(design), AFFORDABLE_HESSIAN)
                   ? LRTRAIN_NEWTON
                   : LRTRAIN_LBFGS;
    if (!hessian_fits(design))
        return LRTRAIN_LBFGS;
    if (objective->l1 > 0)
        return cost < AFFORDABLE_HESSIAN || theta_size(design) <= FEW_LASSO_TERMS ? LRTRAIN_NEWTON
                                                                                  : LRTRAIN_LBFGS;
    if (objective->loss->is_quadratic)
        return objective->l2 > 0 &&
                       cost > fmax(DEAR_HESSIAN_PASSES * pass_cost(design), AFFORDABLE_HESSIAN)
                   ? LRTRAIN_LBFGS
                   : LRTRAIN_DIRECT;
    return cost < CHEAP_HESSIAN ? LRTRAIN_NEWTON : LRTRAIN_LBFGS;
}
