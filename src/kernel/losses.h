/* The formula of every loss, as a function of the score z = θᵀx. The cost J(θ) is the mean of the
 * loss, and its gradient the mean of slope × x. docs/maths.md derives them. */
#ifndef KERNEL_LOSSES_H
#define KERNEL_LOSSES_H

#include "kernel/elementary.h"

typedef struct {
    Vec h;
    Vec error; /* h - y */
    Vec loss;
    Vec slope;         /* d loss / dz */
    Vec curvature;     /* d² loss / dz² */
    Vec cross_entropy; /* of a probability h, whatever the loss */
} Outcome;

/* What a sigmoid's losses are made from: e^-|z|, and ln(1 + e^-|z|). */
typedef struct {
    Vec odds, log;
} Sigmoid;

INLINE Vec odds_of(Vec z) {
    return exp_of_negative(-magnitude(z));
}

INLINE Sigmoid sigmoid_of(Vec z) {
    return (Sigmoid){odds_of(z), log_one_plus(odds_of(z))};
}

/* h = 1 / (1 + e⁻ᶻ)
 * loss = -y ln h - (1 - y) ln(1 - h)
 * slope = h - y
 * Both h and 1 - h come from e^-|z|, so neither loses digits near 0 or 1. */
INLINE Outcome cross_entropy(Vec z, Vec y, Sigmoid parts) {
    const Vec p_max = 1.0 / (1.0 + parts.odds), p_min = parts.odds * p_max;
    const Mask predicts_one = at_least(z, splat(0)), is_one = above(y, splat(0.5));
    const Vec h = choose(predicts_one, p_max, p_min),
              one_minus_h = choose(predicts_one, p_min, p_max);
    const Vec error = choose(is_one, -one_minus_h, h), margin = choose(is_one, z, -z);
    const Vec loss = greater_of(splat(0), -margin) + parts.log;
    return (Outcome){h, error, loss, error, p_max * p_min, loss};
}

/* Far on the wrong side a row has slope but next to no curvature. Where a level has only such rows,
 * Newton's step would be too long for any line search to bring back. */
constexpr double LEAST_CURVATURE_SHARE = 1e-10;

INLINE Outcome with_least_curvature(Outcome outcome) {
    outcome.curvature =
        greater_of(outcome.curvature, LEAST_CURVATURE_SHARE * magnitude(outcome.slope));
    return outcome;
}

/* h = 1 / (1 + e⁻ᶻ)
 * loss = ½ (h - y)²
 * slope = (h - y) h (1 - h)
 * The curvature is Gauss and Newton's, which is never negative. */
INLINE Outcome sigmoid_mse(Vec z, Vec y, Sigmoid parts) {
    const Outcome sigmoid = cross_entropy(z, y, parts);
    const Vec error = sigmoid.error, dh_dz = sigmoid.curvature;
    return (Outcome){sigmoid.h,     error,         0.5 * error * error,
                     error * dh_dz, dh_dz * dh_dz, sigmoid.loss};
}

/* h = z
 * loss = ½ (h - y)²
 * slope = h - y */
INLINE Outcome squared_error(Vec z, Vec y) {
    const Vec error = z - y;
    return (Outcome){z, error, 0.5 * error * error, error, splat(1), splat(0)};
}

/* h = 1 if z ≥ 0, else 0
 * loss = 1 if h ≠ y, else 0
 * slope = h - y, by Rosenblatt's rule */
INLINE Outcome perceptron(Vec z, Vec y) {
    const Vec h = only(at_least(z, splat(0)), splat(1)), error = h - y;
    return (Outcome){h, error, magnitude(error), error, splat(0), splat(0)};
}

INLINE Outcome outcome_of(LossFormula formula, Vec z, Vec y, Sigmoid parts) {
    switch (formula) {
    case LOSS_CROSS_ENTROPY:
        return with_least_curvature(cross_entropy(z, y, parts));
    case LOSS_SIGMOID_MSE:
        return sigmoid_mse(z, y, parts);
    case LOSS_SQUARED_ERROR:
        return squared_error(z, y);
    case LOSS_PERCEPTRON:
        break;
    }
    return perceptron(z, y);
}

typedef struct {
    Vec weight, loss, cross_entropy, squared_error, absolute_error, residual, wrong;
} LaneSums;

INLINE void add_totals(LossSums *sums, LaneSums lanes) {
    if (!sums)
        return;
    sums->loss += total(lanes.loss);
    sums->cross_entropy += total(lanes.cross_entropy);
    sums->squared_error += total(lanes.squared_error);
    sums->weight += total(lanes.weight);
    sums->absolute_error += total(lanes.absolute_error);
    sums->residual += total(lanes.residual);
    sums->wrong += total(lanes.wrong);
}

/* Each part is a long chain of steps, and the processor overlaps more rows in a loop of only one.
 * They wait in the places of h and the curvature. */
INLINE void find_sigmoids(Scores scores) {
    for (size_t i = 0; i < scores.count; i += LANES)
        store(scores.h + i, odds_of(only(first_lanes(scores.count - i), load(scores.z + i))));
    for (size_t i = 0; i < scores.count; i += LANES)
        store(scores.curvature + i, log_one_plus(load(scores.h + i)));
}

INLINE void apply_to_one_output(LossFormula formula, Scores scores, LossSums *sums) {
    LaneSums lanes = {.weight = splat(0)};
    for (size_t i = 0; i < scores.count; i += LANES) {
        const Mask live = first_lanes(scores.count - i);
        const Vec y = only(live, load(scores.y + i)), weight = only(live, load(scores.weight + i));
        const Outcome outcome =
            outcome_of(formula, only(live, load(scores.z + i)), y,
                       (Sigmoid){load(scores.h + i), load(scores.curvature + i)});
        store(scores.h + i, outcome.h);
        store(scores.slope + i, weight * outcome.slope);
        store(scores.curvature + i, weight * outcome.curvature);
        lanes.loss = mul_add(weight, outcome.loss, lanes.loss);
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

/* loss = ½ Σ (hₖ - yₖ)²
 * slopeₖ = hₖ [(hₖ - yₖ) - Σ hⱼ (hⱼ - yⱼ)]
 * Makes those slopes from cross-entropy's, for the rows from `first`. */
INLINE void chain_through_softmax(Scores scores, size_t first) {
    const size_t end = scores.outputs * scores.stride;
    Vec mean = splat(0);
    for (size_t at = first; at < end; at += scores.stride)
        mean = mul_add(load(scores.h + at), load(scores.slope + at), mean);
    for (size_t at = first; at < end; at += scores.stride)
        store(scores.slope + at, load(scores.h + at) * (load(scores.slope + at) - mean));
}

/* hₖ = exp(zₖ) / Σ exp(zⱼ)
 * loss = -ln h of the true class
 * slopeₖ = hₖ - yₖ
 * The perceptron is the hard limit of that: h is 1 for the first class with the top score,
 * and the loss is 1 if that is the wrong one. */
INLINE void apply_to_classes(ClassFormula formula, Scores scores, LossSums *sums) {
    const bool hard = formula == MULTICLASS_PERCEPTRON;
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
            if (formula == SOFTMAX_MSE)
                lanes.absolute_error += magnitude(weight * error);
        }
        if (formula == SOFTMAX_MSE)
            chain_through_softmax(scores, i);
        if (!hard && sums)
            lanes.cross_entropy += weight * (only(live, top - own) + log_one_plus(losers));
        lanes.weight += weight;
        lanes.wrong += unless(equal(winner, y), weight);
    }
    lanes.loss = hard                     ? lanes.wrong
                 : formula == SOFTMAX_MSE ? 0.5 * lanes.squared_error
                                          : lanes.cross_entropy;
    add_totals(sums, lanes);
}

static void apply_loss(const Loss *loss, const Scores *scores, LossSums *sums) {
    const ClassFormula class_formula = scores->outputs > 1 ? loss->class_formula : NO_CLASS_FORMULA;
    switch (class_formula) {
    case NO_CLASS_FORMULA:
        if (loss->link == LINK_LOGISTIC)
            find_sigmoids(*scores);
        apply_to_one_output(loss->formula, *scores, sums);
        break;
    case SOFTMAX_CROSS_ENTROPY:
        apply_to_classes(SOFTMAX_CROSS_ENTROPY, *scores, sums);
        break;
    case SOFTMAX_MSE:
        apply_to_classes(SOFTMAX_MSE, *scores, sums);
        break;
    case MULTICLASS_PERCEPTRON:
        apply_to_classes(MULTICLASS_PERCEPTRON, *scores, sums);
        break;
    }
}

#endif
