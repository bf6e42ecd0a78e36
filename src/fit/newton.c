/* Newton's method: θ ← θ - H⁻¹ ∇J, with a line search. */
#include "fit/exact.h"

constexpr int MOST_EPOCHS = 200;

typedef struct {
    const Problem *problem;
    Solution *solution;
    Hessian hessian;
    LineSearch search;
    double *step;
    Arena arena;
} Newton;

Ending lr_factor_or_stop(const Problem *problem, Hessian *hessian, const Point *at) {
    if (problem->has_full_rank)
        return ended_if(lr_hessian_factor_well(hessian, &problem->objective, at->theta));
    lr_hessian_factor(hessian, &problem->objective, RAISE_NOISE_PIVOTS);
    return hessian->least_pivot >= WEAK_PIVOT ? ENDED : ENDED_ON_WEAK_PIVOT;
}

Ending lr_newton_step(const Problem *problem, Hessian *hessian, const Point *at, double *step,
                      double *fall) {
    const Objective *objective = &problem->objective;
    const Ending ending = objective->l1 > 0 ? ended_if(lr_lasso_step(problem, hessian, at, step))
                                            : lr_factor_or_stop(problem, hessian, at);
    if (ending != ENDED)
        return ending;
    if (objective->l1 == 0) {
        lr_hessian_solve(hessian, objective, at->gradient, step);
        scale_vector(objective, step, -1);
    }
    *fall = -dot_product(objective, at->gradient, step);
    for (size_t j = 0; objective->l1 > 0 && j < theta_size(objective->design); j++)
        *fall += objective->l1 * objective->penalised[j] *
                 (fabs(at->theta[j]) - fabs(at->theta[j] + step[j]));
    return ENDED;
}

/* A Hessian that must absorb its levels has no QR to fall back on as classes separate. Its steps
 * then shrink for want of digits, which is no proof of overlap. A baseline that is held drags on
 * them sooner. */
static bool has_lost_digits(const Hessian *hessian) {
    const Absorption *absorption = hessian->absorption;
    return absorption && absorption->may_be_singular &&
           (!absorption->has_solved ||
            hessian->least_pivot <= (absorption->has_held_baseline ? WEAK_PIVOT : NOISE_PIVOT));
}

static Ending iterate(Newton *newton) {
    const Problem *problem = newton->problem;
    Solution *solution = newton->solution;
    Point *at = &solution->at;
    const size_t most = epoch_limit(problem, MOST_EPOCHS);
    if (!lr_hessian_at(&newton->hessian, &problem->objective, at) ||
        !lr_leave_start(problem, solution, false) ||
        (epochs_done(solution) && !lr_hessian_at(&newton->hessian, &problem->objective, at)))
        return ENDED_IN_ERROR;
    while (epochs_done(solution) < most) {
        double fall;
        const Ending ending = lr_newton_step(problem, &newton->hessian, at, newton->step, &fall);
        if (ending != ENDED)
            return ending;
        const Verdict verdict = lr_judge(
            problem,
            &(Iterate){at, epochs_done(solution), lr_is_last_step(problem, at, fall),
                       .newton_step = newton->step, .is_rough = has_lost_digits(&newton->hessian)});
        if (verdict == VERDICT_ERROR || verdict == VERDICT_SEPARATED)
            return verdict == VERDICT_ERROR ? ENDED_IN_ERROR : ENDED_SEPARATED;
        const Search search =
            lr_line_search(&newton->search, at, newton->step, fall, verdict != VERDICT_GO_ON);
        if (search == SEARCH_FAILED || !lr_record_epoch(problem, solution, most))
            return ENDED_IN_ERROR;
        if (verdict == VERDICT_DONE)
            solution->status = LRTRAIN_CONVERGED;
        if (verdict != VERDICT_GO_ON || search == SEARCH_STUCK)
            break;
    }
    return ENDED;
}

Ending lr_newton(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Newton newton = {.problem = problem, .solution = solution};
    newton.step = new_vector(objective, &newton.arena);
    newton.search = lr_new_line_search(objective, &newton.arena);
    newton.search.hessian = &newton.hessian;
    const Ending ending = arena_ok(&newton.arena, error_of(objective)) &&
                                  lr_hessian_open_lean(&newton.hessian, objective)
                              ? iterate(&newton)
                              : ENDED_IN_ERROR;
    lr_hessian_close(&newton.hessian);
    lr_arena_free(&newton.arena);
    return ending;
}
