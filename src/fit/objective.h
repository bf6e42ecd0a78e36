/* The cost J(θ) and its gradient: all that a method knows of the data.
 *
 *    J(θ) = 1/m Σ loss(θᵀx, y) + ½ λ₂ Σ θⱼ² + λ₁ Σ |θⱼ|
 *   ∇J(θ) = 1/m Σ (d loss / dz) x + λ₂ θ
 *
 * kernel/losses.h has each loss and its derivative. Weights make the means weighted ones. */
#ifndef FIT_OBJECTIVE_H
#define FIT_OBJECTIVE_H

#include "design/pass.h"

/* Some of the terms of a design with one output, as their indices. */
typedef struct {
    size_t *terms;
    size_t count;
    /* Optional room for their columns, with a padded row for each of a table's in memory. A pass
     * for their Gram matrix fills it, and the others then read it. */
    double *columns;
} Subset;

typedef struct {
    Executor *executor;
    const Design *design;
    Rows rows;
    const Loss *loss;
    double threshold;
    double l2, l1;
    /* One for each of θ's parameters, or nullptr where there is only measuring to do. */
    const double *penalised; /* the penalties apply to θ times this */
    const double *free;      /* 1 where θ may move, else 0 */
    const Subset *subset; /* or nullptr. θ is 0 outside it, so the scores need only its columns. */
    bool is_confined;     /* to the subset, so that the rest of the gradient is not found */
    const struct Quadratic *quadratic; /* of these rows, to save passes; or nullptr */
    struct KeptPairs *pairs;           /* of levels in these rows, likewise */
} Objective;

/* θ, and what has been measured there. */
typedef struct {
    double *theta;
    double *gradient; /* without the L1 penalty's part */
    double cost;
    LossSums sums;
} Point;

typedef enum { WANT_COST, WANT_GRADIENT } Want;

bool lr_evaluate(const Objective *objective, Point *point, Want want);

/* With their gradients, in one pass. The objectives differ only in their losses and penalties. */
bool lr_evaluate_together(const Objective *const *objectives, Point *const *points, size_t count);
/* subset.c: with a subset. The second also returns Σ (d² loss / dz²) x xᵀ of its terms, in rows
 * padded to whole vectors; or nullptr. */
bool lr_evaluate_subset(const Objective *objective, Point *point, Want want);
const double *lr_evaluate_subset_gram(const Objective *objective, Point *point);
/* Brings a point up to date with penalties that have changed since, from this λ₂. */
void lr_reprice(const Objective *objective, Point *point, double old_l2);

/* A reply's sums are the LossSums, padded to a whole vector, and then the gradient. */
constexpr int SUMS_SIZE = VECTOR_WIDTH;
static_assert(sizeof(LossSums) <= SUMS_SIZE * sizeof(double), "the sums fit");

/* For a pass that finds more than the gradient. Its visit calls lr_add_gradient, and puts its own
 * sums where that returns. lr_evaluate_more returns their totals, or nullptr. */
double *lr_add_gradient(const Request *request, const Block *block, const Reply *reply);
/* With no more sums, and with so many Gram matrices. */
Needs lr_gradient_needs(const Design *design);
Needs lr_gram_needs(const Design *design, size_t count);
const double *lr_evaluate_more(const Objective *objective, Point *point, Request more);

/* Likewise, for a reply with no gradient. */
const double *lr_evaluate_cost(const Objective *objective, Point *point, Request more);

lrtrain_measures lr_measures(const Objective *objective, const LossSums *sums);
double lr_l1_penalty(const Objective *objective, const double *theta);

/* ---- Vectors that are laid out as θ is ---- */

static inline double *new_vector(const Objective *objective, Arena *arena) {
    return NEW(arena, double, theta_size(objective->design));
}

static inline Point new_point(const Objective *objective, Arena *arena) {
    return (Point){.theta = new_vector(objective, arena), .gradient = new_vector(objective, arena)};
}

static inline void copy_vector(const Objective *objective, double *to, const double *from) {
    memcpy(to, from, theta_size(objective->design) * sizeof *to);
}

static inline void copy_point(const Objective *objective, Point *to, const Point *from) {
    copy_vector(objective, to->theta, from->theta);
    copy_vector(objective, to->gradient, from->gradient);
    to->cost = from->cost;
    to->sums = from->sums;
}

static inline double dot_product(const Objective *objective, const double *a, const double *b) {
    return objective->executor->kernels->dot(a, b, theta_size(objective->design));
}

static inline double norm_of(const Objective *objective, const double *x) {
    return sqrt(dot_product(objective, x, x));
}

static inline void scale_vector(const Objective *objective, double *x, double factor) {
    for (size_t j = 0; j < theta_size(objective->design); j++)
        x[j] *= factor;
}

/* sum += factor × x */
static inline void add_multiple(const Objective *objective, double *sum, double factor,
                                const double *x) {
    objective->executor->kernels->add_scaled(sum, factor, x, theta_size(objective->design));
}

/* ---- Penalties ---- */

static inline bool is_penalised(const Objective *objective) {
    return objective->l2 > 0 || objective->l1 > 0;
}

/* The L2 penalty's second derivative in one parameter. */
static inline double ridge_of(const Objective *objective, size_t j) {
    return objective->l2 * objective->penalised[j] * objective->penalised[j];
}

/* From the rows' sum for one parameter. */
static inline double gradient_from(const Objective *objective, const Point *point, size_t j,
                                   double sum) {
    return objective->free[j] == 0
               ? 0
               : sum / point->sums.weight + ridge_of(objective, j) * point->theta[j];
}

/* Moves a value towards 0, and stops there. */
static inline double soft_threshold(double value, double amount) {
    const double capped = value < amount ? value : amount;
    return value - (capped > -amount ? capped : -amount);
}

/* The gradient with the L1 penalty's part, which at 0 cancels as much of it as it can. */
static inline double subgradient(const Objective *objective, const Point *point, size_t j) {
    const double penalty = objective->l1 * objective->penalised[j];
    return point->theta[j] == 0 ? soft_threshold(point->gradient[j], penalty)
                                : point->gradient[j] + copysign(penalty, point->theta[j]);
}

/* ---- The shape of the cost ---- */

/* A bound on the loss's second derivative. Softmax's, along any direction, is twice the sigmoid's.
 */
static inline double curvature_bound(const Objective *objective) {
    return objective->loss->curvature_bound * (objective->design->response->outputs > 1 ? 2 : 1);
}

/* The mean of h (1 - h), summed over the classes, which is what a cost that is not convex descends
 * by. */
static inline double mean_steepness(const Point *point) {
    return (point->sums.absolute_error - point->sums.squared_error) / point->sums.weight;
}

/* Below this steepness, the gradient has vanished only because every h is 0 or 1. */
constexpr double PLATEAU_STEEPNESS = 1e-9;

static inline bool is_on_plateau(const Objective *objective, const Point *point) {
    return !objective->loss->is_convex && mean_steepness(point) < PLATEAU_STEEPNESS;
}

/* Roughly the cycles of one pass. */
static inline double pass_cost(const Design *design) {
    return (double)design->rows * (double)plain_row_cost(design->schema, design->response->outputs);
}

/* Roughly the cycles that it takes to pick so many terms from a row. */
static inline double gathering_cost(size_t count) {
    return 6 * (double)count;
}

/* Several files must give one answer here and on an engine, to ten digits. */
static inline bool must_agree(const Objective *objective) {
    return objective->rows.table->remote || objective->rows.table->info.files > 1;
}

static inline lrtrain_error *error_of(const Objective *objective) {
    return &objective->executor->context->error;
}

#endif
