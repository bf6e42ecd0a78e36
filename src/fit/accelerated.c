/* Descent that needs no rate: SVRG (Johnson and Zhang), with the Hessian as its preconditioner.
 *
 * An epoch sets out from θ₀, where it has ∇J and H. Each of its n steps is on one batch's rows:
 *
 *   θ ← θ - 1/n H⁻¹ [g(θ) - g(θ₀) + (1 + t) ∇J(θ₀)]
 *
 * g is the batch's gradient, whose noise cancels as θ₀ nears the optimum. t is the share of the
 * epoch that is done, and pushes θ all the way to the minimum of a quadratic cost. With all the
 * rows as one batch this is Newton's step. An epoch that raises the cost is undone, and the next is
 * shorter. */
#include "design/feeder.h"
#include "fit/exact.h"
#include "fit/margins.h"

constexpr int MOST_EPOCHS = 300;
/* The last epoch promises a fall below this share of the cost. One that is not convex has no known
 * minimum to confirm it, so it must be flatter, and change no margin by more than the third. */
constexpr double SETTLED_FALL = 1e-7;
constexpr double SETTLED_NONCONVEX_FALL = 1e-12;
constexpr double SETTLED_CHANGE = 0.25;
/* An epoch that gains less than this share of its promise was too long. */
constexpr double POOR_SHARE = 0.25;
/* Rows that are surely classed change next to nothing, and a solve is dear. So changes wait, and
 * add up, until they are this share of a usual step's. */
constexpr double LEAST_SHARE_SOLVED = 0.5;

typedef struct {
    const Problem *problem;
    const Objective *objective;
    Solution *solution; /* its point is θ₀ */
    Hessian hessian;
    Feeder feeder;
    double *step;     /* d = -H⁻¹ ∇J(θ₀), or its like under an L1 penalty */
    double *foreseen; /* H⁻¹ [∇J(θ₀ + d) - ∇J(θ₀)] if the cost is quadratic */
    double *moves;    /* 0 for a parameter that d takes to 0, which noise must not disturb */
    double fall;      /* that the slope along d promises */
    double length;    /* the share of d to take */

    /* Within an epoch, θ = θ₀ + t × length × d + correction. */
    Point trial;
    double *correction, *change; /* the second is the batch's Σ g(θ) - g(θ₀) */
    double *first_slopes;        /* a block's, at θ₀ */
    size_t rows_done, in_batch;
    double pending, all; /* Σ |change in slope|, since the last solve and in the epoch */
    double pending_share, pending_foreseen; /* of the epoch, and of `foreseen`, likewise */
    Arena arena;
} Accelerator;

/* Under an L1 penalty, the rows correct only the parameters that stay in use. */
static void factor_on_support(Accelerator *self) {
    const Objective *objective = self->objective;
    Hessian *hessian = &self->hessian;
    const size_t *index = hessian->index, count = hessian->matrix.count;
    for (size_t j = 0; j < theta_size(objective->design); j++)
        self->moves[j] =
            objective->penalised[j] == 0 || self->solution->at.theta[j] + self->step[j] != 0;
    for (size_t a = 0; a < count; a++) {
        double *row = row_of(&hessian->matrix, a), product = 0;
        for (size_t b = 0; b < count; b++) {
            product += row[b] * self->step[index[b]];
            row[b] *= a == b ? 1 : self->moves[index[a]] * self->moves[index[b]];
        }
        self->foreseen[index[a]] = product * self->moves[index[a]];
    }
    lr_hessian_factor(hessian, objective, RAISE_NOISE_PIVOTS);
    lr_hessian_solve(hessian, objective, self->foreseen, self->foreseen);
}

static Ending plan_epoch(Accelerator *self) {
    Point *at = &self->solution->at;
    const Ending ending =
        lr_hessian_at(&self->hessian, self->objective, at)
            ? lr_newton_step(self->problem, &self->hessian, at, self->step, &self->fall)
            : ENDED_IN_ERROR;
    copy_vector(self->objective, self->moves, self->objective->free);
    copy_vector(self->objective, self->foreseen, self->step);
    if (ending == ENDED && self->objective->l1 > 0)
        factor_on_support(self);
    return ending;
}

static void correct(Accelerator *self) {
    const Objective *objective = self->objective;
    const Point *first = &self->solution->at;
    const size_t size = theta_size(objective->design);
    double *change = self->change;
    for (size_t j = 0; j < size; j++)
        change[j] = self->moves[j] * (change[j] * (1 / first->sums.weight) +
                                      self->pending_share * ridge_of(objective, j) *
                                          (self->trial.theta[j] - first->theta[j]));
    lr_hessian_solve(&self->hessian, objective, change, change);
    for (size_t j = 0; j < size; j++) {
        self->correction[j] -=
            self->length * (change[j] - self->pending_foreseen * self->foreseen[j]);
        change[j] = 0;
    }
    self->pending = self->pending_share = self->pending_foreseen = 0;
}

static void take_step(Accelerator *self) {
    const Design *design = self->objective->design;
    const double rows = (double)design->rows, share = (double)self->in_batch / rows,
                 before = (double)self->rows_done / rows,
                 after = (double)(self->rows_done += self->in_batch) / rows;
    self->pending_share += share;
    self->pending_foreseen += share * before * self->length;
    if (self->pending * after >= LEAST_SHARE_SOLVED * self->all * share ||
        self->rows_done == design->rows)
        correct(self);
    const double *first = self->solution->at.theta, along = after * self->length;
    for (size_t j = 0, size = theta_size(design); j < size; j++)
        self->trial.theta[j] = first[j] + along * self->step[j] + self->correction[j];
    self->in_batch = 0;
    lr_trace_step(self->problem, self->solution, self->trial.theta, nullptr);
}

static void take_rows(void *state, const Block *block) {
    Accelerator *self = state;
    const Objective *objective = self->objective;
    const size_t outputs = objective->design->response->outputs,
                 batch_size = (size_t)self->problem->settings.batch_size;
    lr_block_apply(block, self->solution->at.theta, objective->loss, objective->threshold, nullptr);
    memcpy(self->first_slopes, block->slope, outputs * block->stride * sizeof(double));
    for (size_t first = 0; first < block->count;) {
        const Block rows = lr_block_slice(
            block, first, smaller(block->count - first, batch_size - self->in_batch));
        lr_block_apply(&rows, self->trial.theta, objective->loss, objective->threshold, nullptr);
        double size = 0;
        for (size_t k = 0; k < outputs; k++)
            for (size_t i = k * rows.stride; i < k * rows.stride + rows.count; i++)
                size += fabs(rows.slope[i] -= self->first_slopes[first + i]);
        self->pending += size;
        self->all += size;
        lr_block_add_gradient(&rows, self->change);
        first += rows.count;
        self->in_batch += rows.count;
        if (self->in_batch == batch_size)
            take_step(self);
    }
}

/* Takes θ from θ₀ to the trial point, and measures that. */
static bool try_epoch(Accelerator *self) {
    const Objective *objective = self->objective;
    copy_vector(objective, self->trial.theta, self->solution->at.theta);
    if (self->problem->settings.batch_size < 0) {
        add_multiple(objective, self->trial.theta, self->length, self->step);
    } else {
        memset(self->correction, 0, theta_size(objective->design) * sizeof(double));
        self->rows_done = 0;
        self->all = 0;
        if (!lr_feed_epoch(&self->feeder, take_rows, self))
            return false;
        if (self->in_batch)
            take_step(self);
    }
    return lr_evaluate(objective, &self->trial, WANT_COST);
}

static bool run_epoch(Accelerator *self, bool *has_moved) {
    Point *at = &self->solution->at;
    if (!lr_limit_length(self->objective, at, self->step, &self->length) || !try_epoch(self))
        return false;
    const double gain = at->cost - self->trial.cost,
                 promise = self->fall * self->length * (1 - self->length / 2);
    *has_moved = gain > 0;
    self->length = gain > POOR_SHARE * promise ? fmin(2 * self->length, 1)
                                               : self->length / (*has_moved ? 2 : 4);
    if (*has_moved)
        copy_point(self->objective, at, &self->trial);
    return true;
}

static Verdict judge(const Accelerator *self) {
    const Objective *objective = self->objective;
    const Point *at = &self->solution->at;
    const bool is_convex = objective->loss->is_convex;
    const bool seems_done =
        self->fall <=
        (is_convex ? SETTLED_FALL : SETTLED_NONCONVEX_FALL) * at->cost + descent_floor(objective);
    /* With no mistakes left, θ may be on its way to infinity. */
    const bool may_run_away = objective->loss->link == LINK_LOGISTIC && at->sums.wrong == 0;
    if (is_convex)
        return seems_done || may_run_away
                   ? lr_judge(self->problem, &(Iterate){at, .seems_done = seems_done})
                   : VERDICT_GO_ON;
    double change = 0;
    if (may_run_away && !is_penalised(objective))
        return VERDICT_SEPARATED;
    if (seems_done && !lr_margin_change(objective, self->step, SETTLED_CHANGE, &change))
        return VERDICT_ERROR;
    return !seems_done                                                 ? VERDICT_GO_ON
           : change <= SETTLED_CHANGE && !is_on_plateau(objective, at) ? VERDICT_DONE
                                                                       : VERDICT_UNDECIDED;
}

static Ending iterate(Accelerator *self) {
    const Problem *problem = self->problem;
    Solution *solution = self->solution;
    const size_t most = epoch_limit(problem, MOST_EPOCHS);
    const double tolerance = problem->settings.tol;
    Verdict verdict = VERDICT_GO_ON;
    bool has_moved = true;
    if (!lr_evaluate(self->objective, &solution->at, WANT_COST) ||
        !lr_leave_start(problem, solution, false))
        return ENDED_IN_ERROR;
    while (!lr_stops_early(problem, solution) && epochs_done(solution) < most &&
           (verdict == VERDICT_GO_ON || runs_every_epoch(problem))) {
        const Ending ending = has_moved ? plan_epoch(self) : ENDED;
        if (ending != ENDED)
            return ending;
        const double cost = solution->at.cost;
        verdict = judge(self);
        /* Only a whole step reaches the L1 penalty's zeros. */
        self->length = verdict == VERDICT_DONE ? 1 : self->length;
        if (verdict == VERDICT_ERROR || !run_epoch(self, &has_moved) ||
            !lr_record_epoch(problem, solution, most))
            return ENDED_IN_ERROR;
        if (has_moved && cost - solution->at.cost <= tolerance * cost)
            verdict = VERDICT_DONE;
        solution->status = verdict == VERDICT_DONE ? LRTRAIN_CONVERGED : LRTRAIN_MAX_EPOCHS;
    }
    return ENDED;
}

Ending lr_accelerate(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Accelerator self = {problem, objective, solution, .length = 1};
    Arena *arena = &self.arena;
    const bool is_open = problem->settings.batch_size < 0 ||
                         lr_feeder_open(&self.feeder, objective->executor->context,
                                        &objective->rows, objective->design, &problem->settings);
    self.step = new_vector(objective, arena);
    self.foreseen = new_vector(objective, arena);
    self.moves = new_vector(objective, arena);
    self.trial = new_point(objective, arena);
    self.correction = new_vector(objective, arena);
    self.change = new_vector(objective, arena);
    self.first_slopes =
        NEW(arena, double, objective->design->response->outputs *self.feeder.blocks->stride);
    const Ending ending =
        is_open && arena_ok(arena, error_of(objective)) &&
                (problem->settings.batch_size < 0 ? lr_hessian_open_lean
                                                  : lr_hessian_open)(&self.hessian, objective)
            ? iterate(&self)
            : ENDED_IN_ERROR;
    lr_hessian_close(&self.hessian);
    lr_feeder_close(&self.feeder);
    lr_arena_free(arena);
    return ending;
}
