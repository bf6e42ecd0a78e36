/* The cost J(θ) and its derivatives: all that a method knows of the data. */
#ifndef FIT_OBJECTIVE_H
#define FIT_OBJECTIVE_H

#include "design/sweep.h"

typedef enum { COST_CROSS_ENTROPY, COST_HALF_MSE, COST_ERROR_RATE } CostKind;

typedef struct {
    LossKind kind; /* picks its formulas in kernel/losses.h */
    CostKind cost;
    bool gives_probabilities;
    double curvature_bound; /* for choosing a rate */
} Loss;

const Loss *lr_loss(lrtrain_model_kind model, lrtrain_loss loss, size_t outputs);

typedef struct {
    Sweeper *sweeper;
    const Design *design;
    Rows rows;
    const Loss *loss;
    double threshold;
    double l2, l1;
    /* One for each of θ's parameters, or NULL where there is only measuring to do. */
    double *penalised; /* the penalties apply to θ times this */
    double *free;      /* 1 where θ may move, else 0 */
} Objective;

/* θ, and what has been measured there. */
typedef struct {
    double *theta;
    double *gradient; /* without the L1 penalty's part */
    double cost;
    LossSums sums;
} Point;

/* WANT_SCATTER puts Σ ggᵀ, of each row's weighted gradient g, in place of the curvature. */
typedef enum { WANT_COST, WANT_GRADIENT, WANT_CURVATURE, WANT_SCATTER } Want;

/* With WANT_CURVATURE, the weighted Gram matrices that curvature.h assembles go to `grams`. */
bool lr_evaluate(const Objective *objective, Point *point, Want want, double *grams);
/* Scores an encoded block and applies the loss to it. */
void lr_score_block(const Objective *objective, const Block *block, const double *theta,
                    LossSums *sums);
lrtrain_measures lr_measures(const Objective *objective, const LossSums *sums);
double lr_l1_penalty(const Objective *objective, const double *theta);

static inline void add_loss_sums(LossSums *total, const LossSums *more) {
    total->weight += more->weight;
    total->cross_entropy += more->cross_entropy;
    total->squared_error += more->squared_error;
    total->absolute_error += more->absolute_error;
    total->residual += more->residual;
    total->wrong += more->wrong;
}

/* Softmax has a Gram matrix for each pair of classes; other losses have one. */
static inline size_t grams_size(const Design *design) {
    const size_t outputs = design->response->outputs;
    return larger(outputs * (outputs - 1) / 2, 1) * design->parameters * design->parameters;
}

/* Roughly the cycles that one row adds to them. */
static inline size_t gram_row_cost(const Design *design) {
    const size_t outputs = design->response->outputs, categories = design->category_count;
    return larger(outputs * (outputs - 1) / 2, 1) *
           (design->width * (design->width + 16) / 16 + categories * (categories + design->width));
}

static inline bool is_penalised(const Objective *objective) {
    return objective->l2 > 0 || objective->l1 > 0;
}

/* The L2 penalty's second derivative in one parameter. */
static inline double ridge_of(const Objective *objective, size_t j) {
    return objective->l2 * objective->penalised[j] * objective->penalised[j];
}

static inline lrtrain_error *error_of(const Objective *objective) {
    return &objective->sweeper->context->error;
}

/* Moves a value towards 0, and stops there. */
static inline double shrink(double value, double amount) {
    return value > amount ? value - amount : value < -amount ? value + amount : 0;
}

/* The gradient with the L1 penalty's part, which at 0 cancels as much of it as it can. */
static inline double slope_at(const Objective *objective, const Point *point, size_t j) {
    const double penalty = objective->l1 * objective->penalised[j];
    return point->theta[j] == 0 ? shrink(point->gradient[j], penalty)
                                : point->gradient[j] + copysign(penalty, point->theta[j]);
}

/* The mean of h (1 - h) for two classes, which is what MSE through a sigmoid has to descend by. */
static inline double mean_steepness(const Point *point) {
    return (point->sums.absolute_error - point->sums.squared_error) / point->sums.weight;
}

/* There the gradient has vanished, but only because every h is 0 or 1. */
static inline bool is_on_plateau(const Objective *objective, const Point *point) {
    return objective->loss->kind == LOSS_SIGMOID_MSE && mean_steepness(point) < 1e-9;
}

#endif
