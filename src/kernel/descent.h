/* The step of gradient descent. */
#ifndef KERNEL_DESCENT_H
#define KERNEL_DESCENT_H

#include "kernel/losses.h"

/* θ ← θ - α g. Every gradient here is a multiple of some x, and so is -α g. */
INLINE void descend(double *theta, Vec multiple, Vec x) {
    store(theta, mul_add(multiple, x, load(theta)));
}

/* The L2 penalty's part of g is λ₂ θ. */
INLINE void descend_penalty(Descent d) {
    for (size_t j = 0; d.ridge && j < d.size; j += LANES)
        descend(d.theta + j, -d.rate * load(d.ridge + j), load(d.theta + j));
}

static void take_step(const Descent *descent, double share, double *sum) {
    const Descent d = *descent;
    descend_penalty(d);
    for (size_t j = 0; j < d.size; j += LANES) {
        descend(d.theta + j, -d.rate * share * load(d.free + j), load(sum + j));
        store(sum + j, splat(0));
    }
}

/* z = θᵀx, in two sums so that neither waits for the other. */
INLINE double score_row(const double *x, const double *theta, size_t width) {
    Vec even = splat(0), odd = splat(0);
    size_t j = 0;
    for (; j + 2 * LANES <= width; j += 2 * LANES) {
        even = mul_add(load(x + j), load(theta + j), even);
        odd = mul_add(load(x + j + LANES), load(theta + j + LANES), odd);
    }
    if (j < width)
        even = mul_add(load(x + j), load(theta + j), even);
    return total(even + odd);
}

/* Stochastic descent: for each row, θ ← θ - α (d loss / dz) x. For cross-entropy and least squares
 * that is θ ← θ - α (h - y) x. */
static void step_by_rows(const Descent *descent, double share, LossFormula formula,
                         const DesignRows *rows, const Scores *scores) {
    const Descent d = *descent;
    const DesignRows r = *rows;
    const double *y = scores->y, *weight = scores->weight, rate = d.rate * share;
    for (size_t i = 0; i < r.dense.count; i++) {
        const double *x = r.dense.x + i * r.dense.stride;
        const uint32_t *ones = r.sparse + i * r.sparse_count;
        double z = score_row(x, d.theta, r.dense.width);
        for (size_t c = 0; c < r.sparse_count; c++)
            z += d.theta[ones[c]];
        const Vec step = outcome_of(formula, splat(z), splat(y[i]), sigmoid_of(splat(z))).slope *
                         (-rate * weight[i]);
        descend_penalty(d);
        if (formula == LOSS_PERCEPTRON && lane(step, 0) == 0) /* the next row need not wait */
            continue;
        for (size_t j = 0; j < r.dense.width; j += LANES)
            descend(d.theta + j, step, load(x + j));
        for (size_t c = 0; c < r.sparse_count; c++)
            d.theta[ones[c]] += lane(step, 0) * d.free[ones[c]];
    }
}

/* The cumulative L1 penalty of Tsuruoka, Tsujii and Ananiadou. */
static void shrink(const Descent *descent, const Shrinking *shrinking, double amount) {
    const Descent d = *descent;
    const Shrinking s = *shrinking;
    for (size_t j = 0; j < d.size; j += LANES) {
        const Vec theta = load(d.theta + j), paid = load(s.paid + j),
                  due = load(s.due + j) + amount * load(s.gain + j);
        const Vec unpaid =
            due * load(s.penalised + j) + choose(above(theta, splat(0)), paid, -paid);
        const Vec shrunk = choose(above(theta, unpaid), theta - unpaid,
                                  only(above(-unpaid, theta), theta + unpaid));
        store(s.due + j, due);
        store(s.paid + j, paid + (shrunk - theta));
        store(d.theta + j, shrunk);
    }
}

#endif
