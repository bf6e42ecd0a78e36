/* L-BFGS: θ ← θ - B⁻¹ ∇J, where B is learnt from the last few steps s and the changes y that they
 * made in the gradient. What it has not learnt it takes from the Hessian of a sample of the rows,
 * once the passes spent would have paid for one. With an L1 penalty it keeps to one orthant for
 * each step (Andrew and Gao). */
#include "fit/exact.h"
#include "fit/guess.h"
#include "fit/row_space.h"
#include "fit/sampling.h"

constexpr int MEMORY = 16;
constexpr int MOST_EPOCHS = 5000;
/* A Hessian is renewed after this many epochs and this many times its own cost. */
constexpr int RENEWAL_EPOCHS = 6;
constexpr int RENEWAL_COSTS = 3;
/* Likewise, from the first Hessian until the fit is left to Newton's method. */
constexpr int PATIENCE_EPOCHS = 60;
constexpr int PATIENCE_COSTS = 4;
/* An unpenalised fit needs a Hessian anyway, to vouch for the columns and the optimum. */
constexpr int LATEST_FIRST_HESSIAN = 2;
constexpr int DEAR_HESSIAN = 50; /* in passes */
/* With fewer rows than this for each term, classes are usually separated (Cover), and so many
 * epochs show that with no Hessian. */
constexpr int SEPARABLE_ROWS = 2;
constexpr int SEPARATING_EPOCHS = 200;
/* What even an easy problem takes from θ = 0; a quadratic one takes half. */
constexpr int USUAL_EPOCHS = 50;
constexpr int TELLING_EPOCHS = 8; /* show how fast this one goes */

/* Without a Hessian, the fall that a step promises may be this many times too low. */
constexpr double UNDERESTIMATE = 100;
/* Such a fit is nearly done once that has only this much further to shrink. It goes on by as much
 * again for each closer look that its monitor asks for. */
constexpr double CLOSER = 1e4;
constexpr int MOST_CLOSER_LOOKS = 3;
/* Columns that agree to a share δ promise only δ² of their fall. So where no Gram matrix can show
 * them, a fit takes this many closer looks unasked. */
constexpr int BLIND_LOOKS = 2;
/* Each term's rounding adds to a score's variance, by this share of ‖θ‖². A step that promises no
 * more than that variance only follows the rounding. */
constexpr double NOISE_PER_TERM = 1e-34;

/* Near a perfect fit that promise is noise. But no cost is below 0, so one that is this share of
 * the variance of y is at least that near the minimum. */
constexpr double PERFECT_SHARE = 1e-20;

/* Passes over wide rows wait on memory, and so take this many times their arithmetic. */
constexpr double WIDE_PASS_DELAY = 2;

/* A step whose sᵀy is below this share of the cost sees a quadratic, for up to so many lengths. */
constexpr double QUADRATIC_SHARE = 1e-7;
constexpr double LONGEST_SLIDE = 20;

typedef struct {
    double *s, *y;
    double product; /* sᵀy */
} Pair;

typedef struct {
    const Problem *problem;
    const Objective *objective;
    Solution *solution;
    LineSearch search;
    Pair pairs[MEMORY]; /* newest first */
    size_t pair_count;
    double *step, *work;
    Guess guess;
    bool has_last_guess; /* taken since the anchor, when the fit seemed done */
    double scale;        /* of the guess, or of the Hessian */

    bool has_slid; /* so that the gradient has not been measured */
    Point before_slide;
    bool has_slipped; /* on a slide that led nowhere, so that there are no more */
    Objective sample;
    bool takes_every_row;
    Hessian hessian; /* open once there is one */
    Point anchor;    /* where it was taken; with none to be had, where the fit was nearly done */
    size_t hessian_epoch, first_hessian_epoch;
    int closer_looks;
    double greatest_fall;
    double epochs_per_jump; /* by way of the space of the rows; infinite once it has been made */
    Arena arena;
} Lbfgs;

static bool has_hessian(const Lbfgs *lbfgs) {
    return lbfgs->hessian.index != nullptr;
}

static bool can_use_hessian(const Objective *objective) {
    return (hessian_fits(objective->design) ||
            (objective->l2 > 0 && lr_can_absorb(objective->design))) &&
           objective->l1 == 0;
}

static Sampling next_sample(const Lbfgs *lbfgs) {
    return lr_plan_sample(lbfgs->objective, &lbfgs->solution->at, lbfgs->takes_every_row);
}

static Ending take_hessian(Lbfgs *lbfgs) {
    Hessian *hessian = &lbfgs->hessian;
    lbfgs->sample.rows.stride = next_sample(lbfgs).stride;
    lbfgs->hessian_epoch = epochs_done(lbfgs->solution);
    if (!has_hessian(lbfgs))
        lbfgs->first_hessian_epoch = lbfgs->hessian_epoch;
    lbfgs->pair_count = 0;
    lbfgs->scale = 1;
    copy_vector(lbfgs->objective, lbfgs->anchor.theta, lbfgs->solution->at.theta);
    if ((!has_hessian(lbfgs) && !lr_hessian_open_lean(hessian, lbfgs->objective)) ||
        !lr_hessian_at(hessian, &lbfgs->sample, &lbfgs->anchor))
        return ENDED_IN_ERROR;
    lr_hessian_factor(hessian, &lbfgs->sample, RAISE_NOISE_PIVOTS);
    if (hessian->least_pivot >= WEAK_PIVOT)
        return ENDED;
    if (!lbfgs->problem->has_full_rank)
        return ENDED_ON_WEAK_PIVOT;
    if (lbfgs->sample.rows.stride == 1)
        return ENDED_IN_DOUBT;
    lbfgs->takes_every_row = true; /* the sample missed something rare */
    return take_hessian(lbfgs);
}

/* If the promised fall goes on shrinking as it has so far. */
static double epochs_to_come(const Lbfgs *lbfgs, double fall) {
    const Problem *problem = lbfgs->problem;
    const double epochs = (double)epochs_done(lbfgs->solution);
    if (epochs < TELLING_EPOCHS)
        return problem->start                          ? 0
               : problem->objective.loss->is_quadratic ? USUAL_EPOCHS / 2.0
                                                       : USUAL_EPOCHS;
    const double goal = lr_last_fall(problem, &lbfgs->solution->at) / UNDERESTIMATE;
    return epochs * log(fall / goal) / log(fmax(lbfgs->greatest_fall / fall, 1));
}

static bool is_guess_due(const Lbfgs *lbfgs, double fall) {
    const size_t epochs = epochs_done(lbfgs->solution);
    return !has_hessian(lbfgs) &&
           lr_is_guess_due(&lbfgs->guess, epochs,
                           epochs < TELLING_EPOCHS ? 0 : epochs_to_come(lbfgs, fall));
}

static bool renew_guess(Lbfgs *lbfgs) {
    lbfgs->pair_count = is_first_guess(&lbfgs->guess) ? 0 : lbfgs->pair_count;
    lbfgs->scale = 1;
    return lr_renew_guess(&lbfgs->guess, &lbfgs->solution->at);
}

static void precondition(const Lbfgs *lbfgs, const double *vector, double *result) {
    if (has_hessian(lbfgs))
        lr_hessian_solve(&lbfgs->hessian, lbfgs->objective, vector, result);
    else
        lr_apply_guess(
            &lbfgs->guess,
            memmove(result, vector, theta_size(lbfgs->objective->design) * sizeof *result));
}

/* The two-loop recursion. Sets the step, and returns the fall in the cost that it promises. */
static double find_step(const Lbfgs *lbfgs) {
    const Objective *objective = lbfgs->objective;
    const Point *at = &lbfgs->solution->at;
    const Pair *pairs = lbfgs->pairs;
    const size_t size = theta_size(objective->design);
    double *step = lbfgs->step, *slope = lbfgs->work, alpha[MEMORY];
    for (size_t j = 0; j < size; j++) {
        slope[j] = subgradient(objective, at, j);
        step[j] = -slope[j];
    }
    for (size_t i = 0; i < lbfgs->pair_count; i++) {
        alpha[i] = dot_product(objective, pairs[i].s, step) / pairs[i].product;
        add_multiple(objective, step, -alpha[i], pairs[i].y);
    }
    precondition(lbfgs, step, step);
    scale_vector(objective, step, lbfgs->scale);
    for (size_t i = lbfgs->pair_count; i-- > 0;)
        add_multiple(objective, step,
                     alpha[i] - dot_product(objective, pairs[i].y, step) / pairs[i].product,
                     pairs[i].s);
    for (size_t j = 0; objective->l1 > 0 && j < size; j++)
        if (at->theta[j] == 0 && objective->penalised[j] > 0 && step[j] * slope[j] >= 0)
            step[j] = 0;
    return -dot_product(objective, slope, step);
}

/* Where the cost is as good as quadratic, the two ends of the last step tell where its least is
 * along that line, and the gradient there. Going on from that point makes the steps those of
 * conjugate gradients, for no more passes. The cost is left as it was measured, for the next step
 * to beat. */
static void slide_to_least(Lbfgs *lbfgs) {
    const Objective *objective = lbfgs->objective;
    const Pair *last = lbfgs->pairs;
    Point *at = &lbfgs->solution->at;
    if (has_hessian(lbfgs) || lbfgs->has_slipped || objective->l1 > 0 ||
        !objective->loss->is_convex ||
        !(objective->loss->is_quadratic || last->product < QUADRATIC_SHARE * at->cost))
        return;
    const double slope = dot_product(objective, at->gradient, last->s), t = -slope / last->product;
    if (!(fabs(t) < LONGEST_SLIDE))
        return;
    lbfgs->has_slid = true;
    copy_point(objective, &lbfgs->before_slide, at);
    add_multiple(objective, at->theta, t, last->s);
    add_multiple(objective, at->gradient, t, last->y);
}

static void undo_slide(Lbfgs *lbfgs) {
    copy_point(lbfgs->objective, &lbfgs->solution->at, &lbfgs->before_slide);
    lbfgs->has_slid = false;
    lbfgs->has_slipped = true;
    lbfgs->pair_count = 0;
}

/* The jump may be declined, so it starts from a point that has been measured. */
static bool jump(Lbfgs *lbfgs) {
    if (lbfgs->has_slid)
        undo_slide(lbfgs);
    lbfgs->epochs_per_jump = INFINITY;
    lbfgs->pair_count = 0;
    return lr_jump_by_row_space(lbfgs->problem, lbfgs->solution);
}

static void learn_from_step(Lbfgs *lbfgs, bool may_slide) {
    const Objective *objective = lbfgs->objective;
    const Point *at = &lbfgs->solution->at, *previous = &lbfgs->search.previous;
    Pair pair = lbfgs->pairs[MEMORY - 1];
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        pair.s[j] = at->theta[j] - previous->theta[j];
        const bool is_held = objective->l1 > 0 && pair.s[j] == 0;
        pair.y[j] = is_held ? 0 : at->gradient[j] - previous->gradient[j];
    }
    pair.product = dot_product(objective, pair.s, pair.y);
    lbfgs->pair_count = smaller(lbfgs->pair_count, MEMORY - 1);
    if (!(pair.product > 0)) /* B must stay positive definite */
        return;
    memmove(lbfgs->pairs + 1, lbfgs->pairs, (MEMORY - 1) * sizeof pair);
    lbfgs->pairs[0] = pair;
    lbfgs->pair_count++;
    precondition(lbfgs, pair.y, lbfgs->work);
    lbfgs->scale = pair.product / dot_product(objective, pair.y, lbfgs->work);
    if (may_slide)
        slide_to_least(lbfgs);
}

static bool is_hessian_due(const Lbfgs *lbfgs, bool seems_done) {
    const Objective *objective = lbfgs->objective;
    if (!can_use_hessian(objective))
        return false;
    const size_t epochs = epochs_done(lbfgs->solution) - lbfgs->hessian_epoch,
                 cost = next_sample(lbfgs).passes;
    if (has_hessian(lbfgs))
        return !seems_done && !objective->loss->is_quadratic &&
               epochs >= RENEWAL_EPOCHS + RENEWAL_COSTS * cost;
    /* The monitor can vouch for many classes without it. */
    if (is_penalised(objective) ||
        (objective->design->response->outputs > 1 && cost > DEAR_HESSIAN &&
         objective->loss->is_convex && lbfgs->problem->monitor))
        return epochs >= cost;
    const bool may_separate =
        objective->design->rows < SEPARABLE_ROWS * objective->design->term_count;
    return seems_done ||
           epochs >= smaller(cost / 2, may_separate ? SEPARATING_EPOCHS : LATEST_FIRST_HESSIAN);
}

/* One vast y makes any cost look small, so it must also have stopped falling. */
static bool is_perfect(const Lbfgs *lbfgs) {
    const Solution *solution = lbfgs->solution;
    const size_t epochs = epochs_done(solution);
    return lbfgs->objective->loss->is_quadratic && epochs >= TELLING_EPOCHS &&
           solution->at.cost < PERFECT_SHARE * lbfgs->objective->design->target_variance &&
           solution->at.cost >= curve_of(solution)[epochs - TELLING_EPOCHS].cost;
}

static bool is_last_step(const Lbfgs *lbfgs, double fall) {
    const Problem *problem = lbfgs->problem;
    const Point *at = &lbfgs->solution->at;
    if (has_hessian(lbfgs))
        return lr_is_last_step(problem, at, fall) && lr_is_close_enough(problem, at, fall);
    const double doubt =
        problem->settings.tol >= 0 ? 1 : UNDERESTIMATE * pow(CLOSER, lbfgs->closer_looks);
    const double noise = NOISE_PER_TERM * (double)lbfgs->objective->design->term_count *
                         dot_product(lbfgs->objective, at->theta, at->theta);
    return lr_is_last_step(problem, at, doubt * (fall - noise)) || is_perfect(lbfgs);
}

static void drop_anchor(Lbfgs *lbfgs) {
    copy_vector(lbfgs->objective, lbfgs->anchor.theta, lbfgs->solution->at.theta);
    lbfgs->has_last_guess = false;
}

/* Neither a penalty nor the Hessian can then vouch for the last step. */
static bool may_hide_fall(const Lbfgs *lbfgs) {
    const Objective *objective = lbfgs->objective;
    return !is_penalised(objective) && !hessian_fits(objective->design) &&
           lbfgs->problem->settings.tol < 0;
}

static bool ends_blindly(const Lbfgs *lbfgs) {
    return may_hide_fall(lbfgs) && !has_hessian(lbfgs) && !lbfgs->has_last_guess &&
           lbfgs->closer_looks < BLIND_LOOKS;
}

/* With no Hessian, the anchor follows θ until the fit is nearly done. Nearly collinear or dwarfed
 * columns can hide much of the fall from an old guess, so the last step needs a new one. */
static bool watch_the_end(Lbfgs *lbfgs, double *fall) {
    const Problem *problem = lbfgs->problem;
    const Objective *objective = lbfgs->objective;
    if (!lbfgs->has_last_guess && may_hide_fall(lbfgs) && lr_can_renew_guess(objective) &&
        is_last_step(lbfgs, *fall)) {
        if (!renew_guess(lbfgs))
            return false;
        lbfgs->has_last_guess = true;
        *fall = find_step(lbfgs);
    }
    if (!lr_is_last_step(problem, &lbfgs->solution->at, *fall * UNDERESTIMATE / CLOSER))
        drop_anchor(lbfgs);
    return true;
}

/* Has the monitor confirm or overrule `is_last`. */
static Ending ask_monitor(Lbfgs *lbfgs, bool *is_last) {
    Iterate iterate = {&lbfgs->solution->at, epochs_done(lbfgs->solution), *is_last,
                       .sample = &lbfgs->sample, .anchor = &lbfgs->anchor};
    if (*is_last && has_hessian(lbfgs)) {
        precondition(lbfgs, iterate.at->gradient, lbfgs->work);
        iterate.newton_step = lbfgs->work;
    }
    Verdict verdict = lr_judge(lbfgs->problem, &iterate);
    if (verdict == VERDICT_DONE && ends_blindly(lbfgs))
        verdict = VERDICT_LOOK_CLOSER;
    switch (verdict) {
    case VERDICT_ERROR:
        return ENDED_IN_ERROR;
    case VERDICT_SEPARATED:
        return ENDED_SEPARATED;
    case VERDICT_UNDECIDED:
        return ENDED_IN_DOUBT;
    case VERDICT_LOOK_CLOSER:
        drop_anchor(lbfgs);
        lbfgs->closer_looks++;
        *is_last = false;
        return ENDED;
    case VERDICT_GO_ON:
    case VERDICT_DONE:
        *is_last = verdict == VERDICT_DONE;
        return ENDED;
    case VERDICT_RENEW_HESSIAN:
        break;
    }
    const Ending ending = take_hessian(lbfgs);
    return ending == ENDED ? ask_monitor(lbfgs, is_last) : ending;
}

static Ending iterate(Lbfgs *lbfgs) {
    const Problem *problem = lbfgs->problem;
    Solution *solution = lbfgs->solution;
    Point *at = &solution->at;
    const size_t most = epoch_limit(problem, MOST_EPOCHS);
    double fall = 0;
    while (solution->status == LRTRAIN_MAX_EPOCHS && epochs_done(solution) < most &&
           lbfgs->closer_looks <= MOST_CLOSER_LOOKS) {
        if (is_guess_due(lbfgs, fall) && !renew_guess(lbfgs))
            return ENDED_IN_ERROR;
        fall = find_step(lbfgs);
        lbfgs->greatest_fall = fmax(lbfgs->greatest_fall, fall);
        if (epochs_to_come(lbfgs, fall) > lbfgs->epochs_per_jump) {
            if (!jump(lbfgs))
                return ENDED_IN_ERROR;
            continue;
        }
        Ending ending = ENDED;
        if (is_hessian_due(lbfgs, lr_is_last_step(problem, at, fall)) &&
            (ending = take_hessian(lbfgs)) == ENDED)
            fall = find_step(lbfgs);
        if (!has_hessian(lbfgs) && !watch_the_end(lbfgs, &fall))
            return ENDED_IN_ERROR;
        bool is_last = is_last_step(lbfgs, fall);
        const bool awaits_proof = is_last && lbfgs->has_slid;
        is_last &= !awaits_proof;
        if (ending != ENDED || (ending = ask_monitor(lbfgs, &is_last)) != ENDED)
            return ending;
        const Search search = lr_line_search(&lbfgs->search, at, lbfgs->step, fall, is_last);
        if (search == SEARCH_STUCK && lbfgs->has_slid) {
            undo_slide(lbfgs);
            continue;
        }
        lbfgs->has_slid = false;
        if (search == SEARCH_FAILED || !lr_record_epoch(problem, solution, most))
            return ENDED_IN_ERROR;
        const bool is_overdue =
            has_hessian(lbfgs) &&
            epochs_done(solution) > lbfgs->first_hessian_epoch + PATIENCE_EPOCHS +
                                        PATIENCE_COSTS * next_sample(lbfgs).passes;
        if (is_last)
            solution->status = LRTRAIN_CONVERGED;
        else if (search == SEARCH_STUCK || is_overdue)
            return can_use_hessian(lbfgs->objective) ? ENDED_IN_DOUBT : ENDED;
        else
            learn_from_step(lbfgs, !awaits_proof && epochs_done(solution) < most);
    }
    return ENDED;
}

Ending lr_lbfgs(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Lbfgs lbfgs = {problem,
                   objective,
                   solution,
                   .scale = 1,
                   .sample = *objective,
                   .epochs_per_jump = row_space_solving_cost(objective) /
                                      (WIDE_PASS_DELAY * pass_cost(objective->design))};
    Arena *arena = &lbfgs.arena;
    for (size_t i = 0; i < MEMORY; i++)
        lbfgs.pairs[i] = (Pair){new_vector(objective, arena), new_vector(objective, arena), 0};
    lbfgs.search = lr_new_line_search(objective, arena);
    lbfgs.search.keeps_signs = objective->l1 > 0;
    lbfgs.step = new_vector(objective, arena);
    lbfgs.work = new_vector(objective, arena);
    lbfgs.guess = lr_first_guess(objective, arena);
    lbfgs.before_slide = new_point(objective, arena);
    lbfgs.anchor = new_point(objective, arena);
    Ending ending = ENDED_IN_ERROR;
    if (arena_ok(arena, error_of(objective)) &&
        lr_evaluate(objective, &solution->at, WANT_GRADIENT) &&
        lr_leave_start(problem, solution, true))
        ending = iterate(&lbfgs);
    lr_hessian_close(&lbfgs.hessian);
    lr_arena_free(arena);
    return ending;
}
