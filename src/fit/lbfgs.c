/* L-BFGS, which learns the curvature from its own steps. What it has not learnt it takes from the
 * Hessian of a sample of the rows, once the passes spent would have paid for one. With an L1
 * penalty it keeps to one orthant for each step (Andrew and Gao). */
#include "fit/separation.h"

enum {
    MEMORY = 16,
    MOST_EPOCHS = 5000,
    PATIENCE = 60 /* epochs after the first Hessian, and then the fit is left to Newton's method */
};

typedef struct {
    Fit *fit;
    double *moves[MEMORY], *turns[MEMORY]; /* changes in θ and in the gradient, newest first */
    double products[MEMORY];
    size_t pairs;
    double *slope;    /* the gradient, with the L1 penalty's part */
    double *diagonal; /* stands in for the Hessian until there is one */
    double scale;

    Objective sample;
    Point anchor; /* where the Hessian was taken */
    bool has_hessian;
    size_t epochs_per_hessian, hessian_epoch, first_hessian_epoch;
    Arena arena;
} Lbfgs;

static void guess_diagonal(const Lbfgs *lbfgs) {
    const Objective *objective = &lbfgs->fit->objective;
    const Design *design = objective->design;
    for (size_t j = 0; j < theta_size(design); j += design->parameters) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            const double share = typical_size(term) * typical_size(term);
            const double curvature =
                objective->loss->curvature_bound / (double)design->response->outputs;
            lbfgs->diagonal[j + term->parameter] =
                1 / (curvature * share + ridge_of(objective, term->parameter));
        }
    }
}

/* The sample has about as many rows as make its Hessian cost a pass, but enough for its size. */
static void plan_sample(Lbfgs *lbfgs, size_t most_stride) {
    const Design *design = lbfgs->fit->objective.design;
    const double size = (double)theta_size(design), rows = (double)design->rows;
    const double pass_cost =
        rows * (double)plain_row_cost(design->schema, design->response->outputs);
    const double row_cost = (double)gram_row_cost(design) + pass_cost / rows;
    const double sample_rows = fmax(0.5 * pass_cost / row_cost, fmax(4 * size, 4096));
    lbfgs->sample = lbfgs->fit->objective;
    lbfgs->sample.rows.stride = smaller(larger((size_t)(rows / sample_rows), 1), most_stride);
    lbfgs->epochs_per_hessian =
        (size_t)((rows / (double)lbfgs->sample.rows.stride * row_cost + size * size * size / 24) /
                 pass_cost);
}

static bool open_lbfgs(Lbfgs *lbfgs, Fit *fit) {
    const size_t size = theta_size(fit->objective.design);
    *lbfgs = (Lbfgs){.fit = fit, .scale = 1};
    for (size_t i = 0; i < MEMORY; i++) {
        lbfgs->moves[i] = NEW(&lbfgs->arena, double, size);
        lbfgs->turns[i] = NEW(&lbfgs->arena, double, size);
    }
    lbfgs->slope = NEW(&lbfgs->arena, double, size);
    lbfgs->diagonal = NEW(&lbfgs->arena, double, size);
    lbfgs->anchor = (Point){.theta = NEW(&lbfgs->arena, double, size),
                            .gradient = NEW(&lbfgs->arena, double, size)};
    if (!arena_ok(&lbfgs->arena, error_of(&fit->objective)))
        return false;
    guess_diagonal(lbfgs);
    plan_sample(lbfgs, SIZE_MAX);
    return true;
}

static bool can_use_hessian(const Objective *objective) {
    return hessian_fits(objective->design) && objective->l1 == 0;
}

static Ending take_hessian(Lbfgs *lbfgs) {
    Fit *fit = lbfgs->fit;
    Curvature *curvature = &fit->curvature;
    copy_theta(fit, lbfgs->anchor.theta, fit->at.theta);
    if ((!curvature->index && !lr_curvature_open(curvature, &fit->objective)) ||
        !lr_evaluate(&lbfgs->sample, &lbfgs->anchor, WANT_CURVATURE, curvature->grams))
        return ENDED_IN_ERROR;
    lr_curvature_assemble(curvature, &lbfgs->sample, &lbfgs->anchor);
    lr_curvature_factor(curvature, &lbfgs->sample, RAISE_NOISE_PIVOTS);
    if (!(curvature->least_pivot >= WEAK_PIVOT)) {
        if (!fit->is_rank_checked)
            return ENDED_ON_WEAK_PIVOT;
        if (lbfgs->sample.rows.stride == 1)
            return ENDED_IN_DOUBT;
        plan_sample(lbfgs, 1); /* the sample missed something rare */
        return take_hessian(lbfgs);
    }
    lbfgs->hessian_epoch = epochs_done(fit);
    if (!lbfgs->has_hessian)
        lbfgs->first_hessian_epoch = epochs_done(fit);
    lbfgs->has_hessian = true;
    lbfgs->pairs = 0;
    lbfgs->scale = 1;
    return ENDED;
}

static void precondition(const Lbfgs *lbfgs, const double *vector, double *result) {
    const Fit *fit = lbfgs->fit;
    if (lbfgs->has_hessian)
        lr_curvature_solve(&fit->curvature, &fit->objective, vector, result);
    for (size_t j = 0; !lbfgs->has_hessian && j < theta_size(fit->objective.design); j++)
        result[j] = vector[j] * lbfgs->diagonal[j];
}

/* The two-loop recursion. Sets the fit's step, and returns the fall in the cost that it promises.
 */
static double find_step(const Lbfgs *lbfgs) {
    const Fit *fit = lbfgs->fit;
    const Objective *objective = &fit->objective;
    const size_t size = theta_size(objective->design);
    double *step = fit->step, shares[MEMORY];
    for (size_t j = 0; j < size; j++) {
        lbfgs->slope[j] = slope_at(objective, &fit->at, j);
        step[j] = -lbfgs->slope[j];
    }
    for (size_t i = 0; i < lbfgs->pairs; i++) {
        shares[i] = theta_dot(fit, lbfgs->moves[i], step) / lbfgs->products[i];
        theta_add(fit, step, -shares[i], lbfgs->turns[i]);
    }
    precondition(lbfgs, step, step);
    theta_add(fit, step, lbfgs->scale - 1, step);
    for (size_t i = lbfgs->pairs; i-- > 0;)
        theta_add(fit, step, shares[i] - theta_dot(fit, lbfgs->turns[i], step) / lbfgs->products[i],
                  lbfgs->moves[i]);
    for (size_t j = 0; objective->l1 > 0 && j < size; j++)
        if (fit->at.theta[j] == 0 && objective->penalised[j] > 0 && step[j] * lbfgs->slope[j] >= 0)
            step[j] = 0;
    return -theta_dot(fit, lbfgs->slope, step);
}

/* After a search, `trial` is the point that was left. */
static void learn_from_step(Lbfgs *lbfgs) {
    const Fit *fit = lbfgs->fit;
    const Objective *objective = &fit->objective;
    double *move = lbfgs->moves[MEMORY - 1], *turn = lbfgs->turns[MEMORY - 1];
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        move[j] = fit->at.theta[j] - fit->trial.theta[j];
        const bool is_held = objective->l1 > 0 && move[j] == 0;
        turn[j] = is_held ? 0 : fit->at.gradient[j] - fit->trial.gradient[j];
    }
    const double product = theta_dot(fit, move, turn);
    lbfgs->pairs = smaller(lbfgs->pairs, MEMORY - 1);
    if (!(product > 0))
        return;
    for (size_t i = MEMORY - 1; i > 0; i--) {
        lbfgs->moves[i] = lbfgs->moves[i - 1];
        lbfgs->turns[i] = lbfgs->turns[i - 1];
        lbfgs->products[i] = lbfgs->products[i - 1];
    }
    lbfgs->moves[0] = move;
    lbfgs->turns[0] = turn;
    lbfgs->products[0] = product;
    lbfgs->pairs++;
    precondition(lbfgs, turn, fit->step);
    lbfgs->scale = product / theta_dot(fit, turn, fit->step);
}

/* The proof of overlap in separation.h, with only the sample's rows given new weights. Their share
 * of the Hessian was taken at the anchor, and a row's has since fallen by at most e^drift. */
static Ending prove_overlap(Lbfgs *lbfgs) {
    const Fit *fit = lbfgs->fit;
    double reach, drift;
    precondition(lbfgs, fit->at.gradient, fit->trial.gradient);
    copy_theta(fit, fit->trial.theta, fit->at.theta);
    theta_add(fit, fit->trial.theta, -1, lbfgs->anchor.theta);
    if (!lr_reach(&lbfgs->sample, fit->trial.gradient, 1e-5, &reach) ||
        !lr_reach(&lbfgs->sample, fit->trial.theta, 2, &drift))
        return ENDED_IN_ERROR;
    if (reach * fit->at.sums.weight / lbfgs->anchor.sums.weight * exp(drift) < 0.5)
        return ENDED;
    if (drift < 1)
        return ENDED_IN_DOUBT;
    const Ending ending = take_hessian(lbfgs);
    return ending == ENDED ? prove_overlap(lbfgs) : ending;
}

static Ending watch_for_separation(Lbfgs *lbfgs, bool is_last) {
    Fit *fit = lbfgs->fit;
    bool is_separated;
    if (!lr_separates_wholly(fit, &is_separated))
        return ENDED_IN_ERROR;
    if (is_separated)
        return ENDED_SEPARATED;
    return is_last && lbfgs->has_hessian ? prove_overlap(lbfgs) : ENDED;
}

/* Without a penalty the Hessian is needed anyway, to vouch for the columns and the optimum. */
static bool is_hessian_due(const Lbfgs *lbfgs, bool is_last) {
    const Objective *objective = &lbfgs->fit->objective;
    const size_t epochs = epochs_done(lbfgs->fit) - lbfgs->hessian_epoch;
    if (!can_use_hessian(objective))
        return false;
    if (lbfgs->has_hessian)
        return !is_last && objective->loss->kind != LOSS_SQUARES &&
               epochs >= 6 + 3 * lbfgs->epochs_per_hessian;
    if (is_penalised(objective))
        return epochs >= lbfgs->epochs_per_hessian;
    return is_last || epochs >= smaller(lbfgs->epochs_per_hessian / 2, 2);
}

static Ending iterate(Lbfgs *lbfgs) {
    Fit *fit = lbfgs->fit;
    const Objective *objective = &fit->objective;
    const size_t most = fit->settings.epochs >= 0 ? (size_t)fit->settings.epochs : MOST_EPOCHS;
    fit->status = LRTRAIN_MAX_EPOCHS;
    while (fit->status == LRTRAIN_MAX_EPOCHS && epochs_done(fit) < most) {
        double fall = find_step(lbfgs);
        Ending ending = ENDED;
        if (is_hessian_due(lbfgs, lr_is_last_step(fit, fall)) &&
            (ending = take_hessian(lbfgs)) == ENDED)
            fall = find_step(lbfgs);
        /* Without a Hessian, the promise of a step may be far too low. */
        const bool is_last =
            lr_is_last_step(fit, lbfgs->has_hessian || fit->settings.tol >= 0 ? fall : 100 * fall);
        if (ending == ENDED && may_be_separated(objective))
            ending = watch_for_separation(lbfgs, is_last);
        if (ending != ENDED)
            return ending;
        const Search search =
            lr_line_search(fit, -fall, is_last ? WANT_COST : WANT_GRADIENT, objective->l1 > 0);
        if (search == SEARCH_FAILED || !lr_fit_record(fit, most))
            return ENDED_IN_ERROR;
        const bool is_overdue =
            lbfgs->has_hessian && epochs_done(fit) > lbfgs->first_hessian_epoch + PATIENCE +
                                                         4 * lbfgs->epochs_per_hessian;
        if (is_last)
            fit->status = LRTRAIN_CONVERGED;
        else if (search == SEARCH_STUCK || is_overdue)
            return can_use_hessian(objective) ? ENDED_IN_DOUBT : ENDED;
        else
            learn_from_step(lbfgs);
    }
    return ENDED;
}

Ending lr_lbfgs(Fit *fit) {
    bool is_separated = false;
    if (may_be_separated(&fit->objective) && !lr_find_separating_columns(fit, &is_separated))
        return ENDED_IN_ERROR;
    if (is_separated)
        return ENDED_SEPARATED;
    Lbfgs lbfgs;
    const Ending ending = open_lbfgs(&lbfgs, fit) ? iterate(&lbfgs) : ENDED_IN_ERROR;
    lr_arena_free(&lbfgs.arena);
    return ending;
}
