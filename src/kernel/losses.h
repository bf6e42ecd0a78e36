/* Every loss, as a function of the score z. docs/maths.md derives them. */
#ifndef KERNEL_LOSSES_H
#define KERNEL_LOSSES_H

#include "kernel/elementary.h"

typedef struct {
    Vec h;
    Vec error;     /* h - y */
    Vec slope;     /* d loss / dz */
    Vec curvature; /* d² loss / dz² */
    Vec cross_entropy;
} Outcome;

/* h = sigmoid(z). Both h and 1 - h come from e^-|z|, so neither loses digits near 0 or 1. */
INLINE Outcome cross_entropy_outcome(Vec z, Vec y) {
    const Vec odds = exp_of_negative(-magnitude(z));
    const Vec likelier = 1.0 / (1.0 + odds), rarer = odds * likelier;
    const Mask leans_positive = at_least(z, splat(0)), is_positive = above(y, splat(0.5));
    const Vec h = choose(leans_positive, likelier, rarer);
    const Vec error = choose(is_positive, -choose(leans_positive, rarer, likelier), h);
    const Vec wrong_way = greater_of(splat(0), choose(is_positive, -z, z));
    return (Outcome){h, error, error, likelier * rarer, wrong_way + log_one_plus(odds)};
}

/* ½(h - y)² through the sigmoid. The curvature is Gauss and Newton's, which is never negative. */
INLINE Outcome sigmoid_mse_outcome(Vec z, Vec y) {
    Outcome outcome = cross_entropy_outcome(z, y);
    const Vec dh_dz = outcome.curvature;
    outcome.slope = outcome.error * dh_dz;
    outcome.curvature = dh_dz * dh_dz;
    return outcome;
}

INLINE Outcome squares_outcome(Vec z, Vec y) {
    return (Outcome){z, z - y, z - y, splat(1), splat(0)};
}

INLINE Outcome perceptron_outcome(Vec z, Vec y) {
    const Vec h = only(at_least(z, splat(0)), splat(1));
    return (Outcome){h, h - y, h - y, splat(0), splat(0)};
}

INLINE Outcome outcome_of(LossKind loss, Vec z, Vec y) {
    switch (loss) {
    case LOSS_CROSS_ENTROPY:
        return cross_entropy_outcome(z, y);
    case LOSS_SIGMOID_MSE:
        return sigmoid_mse_outcome(z, y);
    case LOSS_SQUARES:
        return squares_outcome(z, y);
    default:
        return perceptron_outcome(z, y);
    }
}

typedef struct {
    Vec weight, cross_entropy, squared_error, absolute_error, residual, wrong;
} LaneSums;

INLINE void add_totals(LossSums *sums, LaneSums lanes) {
    if (!sums)
        return;
    sums->cross_entropy += total(lanes.cross_entropy);
    sums->squared_error += total(lanes.squared_error);
    sums->weight += total(lanes.weight);
    sums->absolute_error += total(lanes.absolute_error);
    sums->residual += total(lanes.residual);
    sums->wrong += total(lanes.wrong);
}

INLINE void apply_to_one_output(LossKind loss, Scores scores, LossSums *sums) {
    LaneSums lanes = {.weight = splat(0)};
    for (size_t i = 0; i < scores.count; i += LANES) {
        const Mask live = first_lanes(scores.count - i);
        const Vec y = only(live, load(scores.y + i)), weight = only(live, load(scores.weight + i));
        const Outcome outcome = outcome_of(loss, only(live, load(scores.z + i)), y);
        store(scores.h + i, outcome.h);
        store(scores.slope + i, weight * outcome.slope);
        store(scores.curvature + i, weight * outcome.curvature);
        lanes.cross_entropy = mul_add(weight, outcome.cross_entropy, lanes.cross_entropy);
        lanes.squared_error = mul_add(weight * outcome.error, outcome.error, lanes.squared_error);
        lanes.absolute_error += magnitude(weight * outcome.error);
        lanes.residual -= weight * outcome.error;
        lanes.weight += weight;
        lanes.wrong +=
            only(at_least(outcome.h, splat(scores.threshold)) ^ above(y, splat(0.5)), weight);
    }
    add_totals(sums, lanes);
}

/* Softmax, or with `hard` its limit: h is 1 for the first class with the top score. */
INLINE void apply_to_classes(bool hard, Scores scores, LossSums *sums) {
    LaneSums lanes = {.weight = splat(0)};
    for (size_t i = 0; i < scores.count; i += LANES) {
        const Mask live = first_lanes(scores.count - i);
        const Vec y = load(scores.y + i), weight = only(live, load(scores.weight + i));
        Vec top = load(scores.z + i), winner = splat(0), own = top, label = splat(1);
        for (size_t k = 1; k < scores.outputs; k++, label += 1.0) {
            const Vec z = load(scores.z + k * scores.stride + i);
            winner = choose(above(z, top), label, winner);
            top = greater_of(z, top);
            own = choose(equal(y, label), z, own);
        }
        /* Sums that leave out the winner and the true class keep the digits of 1 - h. */
        Vec losers = splat(0), others = splat(0);
        label = splat(0);
        for (size_t k = 0; k < scores.outputs; k++, label += 1.0) {
            const size_t at = k * scores.stride + i;
            const Vec odds = hard ? only(equal(winner, label), splat(1))
                                  : exp_of_negative(only(live, load(scores.z + at) - top));
            store(scores.h + at, odds);
            losers += unless(equal(winner, label), odds);
            others += unless(equal(y, label), odds);
        }
        const Vec share = 1.0 / (1.0 + losers);
        label = splat(0);
        for (size_t k = 0; k < scores.outputs; k++, label += 1.0) {
            const size_t at = k * scores.stride + i;
            const Vec h = load(scores.h + at) * share;
            const Vec error = choose(equal(y, label), -others * share, h);
            store(scores.h + at, h);
            store(scores.slope + at, weight * error);
            lanes.squared_error = mul_add(weight * error, error, lanes.squared_error);
        }
        if (!hard && sums)
            lanes.cross_entropy += weight * (only(live, top - own) + log_one_plus(losers));
        lanes.weight += weight;
        lanes.wrong += unless(equal(winner, y), weight);
    }
    add_totals(sums, lanes);
}

/* Each call has a constant first argument, so that each loss gets a loop of its own. */
static void apply_loss(LossKind loss, const Scores *scores, LossSums *sums) {
    if (loss == LOSS_CROSS_ENTROPY)
        apply_to_one_output(LOSS_CROSS_ENTROPY, *scores, sums);
    else if (loss == LOSS_SIGMOID_MSE)
        apply_to_one_output(LOSS_SIGMOID_MSE, *scores, sums);
    else if (loss == LOSS_SQUARES)
        apply_to_one_output(LOSS_SQUARES, *scores, sums);
    else if (loss == LOSS_PERCEPTRON)
        apply_to_one_output(LOSS_PERCEPTRON, *scores, sums);
    else
        apply_to_classes(loss == LOSS_MULTICLASS_PERCEPTRON, *scores, sums);
}

#endif
