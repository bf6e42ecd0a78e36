/* Under a ridge, the best θ is a combination of the rows: θ = Xᵀα. With K = XXᵀ and μ = m λ₂,
 *
 *       z = Kα + θ₀
 *   m J(α) = Σ loss(z, y) + ½ μ αᵀKα
 *
 * At the optimum s + μα = 0, where s and c are each row's weighted first and second derivative.
 * Newton's step towards that solves
 *
 *   (K + μ / c) Δα + Δθ₀ = -(s + μα) / c,   with Σ Δα = 0 if there is a θ₀. */
#include "fit/row_space.h"

constexpr int MOST_STEPS = 50;
constexpr int MOST_HALVINGS = 30;
/* Newton's method doubles the digits, so after a step that promises this share, none are left. */
constexpr double LAST_FALL = 1e-12;
/* Keeps μ / c finite for a row that is predicted with certainty. */
constexpr double LEAST_CURVATURE = 1e-100;
/* K has the square of X's condition. Below this pivot, a step from X itself wins back the digits.
 */
constexpr double SMALL_ROW_PIVOT = 1e-2;

double lr_row_space_cost(const Objective *objective) {
    const Design *design = objective->design;
    const double rows = (double)design->rows;
    if (objective->l2 == 0 || objective->l1 > 0 || !objective->loss->is_convex ||
        !is_smooth(objective->loss) || design->response->outputs > 1 || design->expansion ||
        !is_in_memory(objective->rows.table) || design->rows >= design->term_count ||
        design->rows > MAX_DENSE_COEFFICIENTS || design->rows * design->rows > design->matrix_room)
        return INFINITY;
    return (double)design->term_count * (rows * rows / 24 + gathering_cost(design->rows));
}

static double mu(const RowSpace *self) {
    return self->objective->l2 * self->objective->design->weight;
}

static double dot(const RowSpace *self, const double *a, const double *b) {
    return self->whole.kernels->dot(a, b, self->whole.count);
}

static double sum_of(const RowSpace *self, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < self->whole.count; i++)
        sum += x[i];
    return sum;
}

/* m J(α), from the scores. Also finds s and c. */
static double measure(RowSpace *self) {
    const Scores scores = scores_of(&self->whole, self->objective->threshold);
    self->sums = (LossSums){};
    self->whole.kernels->apply_loss(self->objective->loss, &scores, &self->sums);
    double squares = 0;
    for (size_t i = 0; i < self->whole.count; i++) {
        self->whole.curvature[i] = fmax(self->whole.curvature[i], LEAST_CURVATURE);
        squares += self->alpha[i] * (self->whole.z[i] - self->bias);
    }
    return self->sums.loss + mu(self) / 2 * squares;
}

static void solve(const RowSpace *self, double *x) {
    lr_solve_transposed(&self->factor, x, self->whole.kernels);
    lr_solve_upper(&self->factor, x, self->whole.kernels);
}

/* Replaces the right side, in `step`, by a Δα that has this sum; and finds Δθ₀. */
static void solve_for_step(RowSpace *self, double sum) {
    solve(self, self->step);
    if (!self->objective->design->has_bias)
        return;
    for (size_t i = 0; i < self->whole.count; i++)
        self->ones[i] = 1;
    solve(self, self->ones);
    self->bias_step = (sum_of(self, self->step) - sum) / sum_of(self, self->ones);
    self->whole.kernels->add_scaled(self->step, -self->bias_step, self->ones, self->whole.count);
}

/* Returns the fall in m J that the step's slope promises. */
static double find_step(RowSpace *self) {
    const Block *whole = &self->whole;
    for (size_t i = 0; i < whole->count; i++)
        self->step[i] = -(whole->slope[i] + mu(self) * self->alpha[i]) / whole->curvature[i];
    solve_for_step(self, -sum_of(self, self->alpha));
    Matrix k = self->k;
    k.width = whole->stride;
    whole->kernels->multiply(&k, self->step, self->change);
    return -(dot(self, whole->slope, self->change) +
             mu(self) * dot(self, self->alpha, self->change) +
             self->bias_step * sum_of(self, whole->slope));
}

static void factor(RowSpace *self) {
    memcpy(self->factor.x, self->k.x, self->k.count * self->k.stride * sizeof(double));
    for (size_t i = 0; i < self->whole.count; i++)
        row_of(&self->factor, i)[i] += mu(self) / self->whole.curvature[i];
    self->least_pivot = lr_cholesky(&self->factor, RAISE_NOISE_PIVOTS, self->scratch,
                                    lr_workers_of(self->objective->executor));
}

/* Returns the new cost. */
static double move(RowSpace *self, double length) {
    self->bias += length * self->bias_step;
    for (size_t i = 0; i < self->whole.count; i++) {
        self->alpha[i] += length * self->step[i];
        self->whole.z[i] += length * (self->change[i] + self->bias_step);
    }
    return measure(self);
}

static void minimise(RowSpace *self) {
    double cost = measure(self);
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        factor(self);
        const double last_cost = cost, fall = find_step(self);
        cost = move(self, 1);
        if (self->objective->loss->is_quadratic || !(fall > LAST_FALL * cost))
            return;
        for (int halvings = 1; halvings <= MOST_HALVINGS && cost > last_cost; halvings++)
            cost = move(self, -ldexp(1, -halvings));
        if (!(cost < last_cost))
            return;
    }
}

static bool add_to_theta(const RowSpace *self, const double *alpha, double bias, double *theta) {
    theta[0] += bias;
    return lr_combine_rows(self->objective, &self->whole, alpha, theta);
}

static bool refine(RowSpace *self, double *theta) {
    if (!lr_score_rows(self->objective, &self->whole, theta))
        return false;
    measure(self);
    find_step(self);
    move(self, 1);
    return add_to_theta(self, self->step, self->bias_step, theta);
}

bool lr_row_space_open(RowSpace *self, const Objective *objective) {
    const size_t rows = objective->design->rows, padded = round_up(rows, VECTOR_WIDTH);
    Arena *arena = &self->arena;
    *self = (RowSpace){objective, .bias = 0};
    self->whole = lr_whole_block(objective, arena);
    self->k = lr_new_square(rows, arena);
    self->factor = lr_new_square(rows, arena);
    self->alpha = NEW(arena, double, padded);
    self->step = NEW(arena, double, padded);
    self->change = NEW(arena, double, padded);
    self->ones = NEW(arena, double, padded);
    self->scratch = NEW(arena, double, cholesky_scratch_size(rows));
    return arena_ok(arena, error_of(objective)) &&
           lr_multiply_rows(objective, &self->whole, &self->k);
}

bool lr_row_space_solve(RowSpace *self, double *theta) {
    minimise(self);
    memset(theta, 0, theta_size(self->objective->design) * sizeof *theta);
    return add_to_theta(self, self->alpha, self->bias, theta) &&
           (self->least_pivot >= SMALL_ROW_PIVOT || refine(self, theta));
}

/* By Woodbury's identity: H⁻¹g = u + XᵀΔα, where u = g / λ₂ and (K + μ / c) Δα + Δθ₀ = -Xu. */
bool lr_row_space_divide(RowSpace *self, const double *gradient, double *step) {
    const Objective *objective = self->objective;
    for (size_t j = 0; j < objective->design->parameters; j++)
        step[j] = objective->penalised[j] > 0 ? gradient[j] / ridge_of(objective, j) : 0;
    if (!lr_score_rows(objective, &self->whole, step))
        return false;
    for (size_t i = 0; i < self->whole.count; i++)
        self->step[i] = -self->whole.z[i];
    solve_for_step(self, -gradient[0] / objective->l2);
    return add_to_theta(self, self->step, self->bias_step, step);
}

void lr_row_space_close(RowSpace *self) {
    lr_arena_free(&self->arena);
    self->objective = nullptr;
}
