/* The steps of stochastic and minibatch descent. */
#ifndef KERNEL_DESCENT_H
#define KERNEL_DESCENT_H

#include "kernel/losses.h"

static void take_step(double *theta, const double *keep, double rate, const double *free,
                      double *sum, size_t width) {
    for (size_t j = 0; j < width; j += LANES) {
        store(theta + j, load(theta + j) * load(keep + j) - rate * load(free + j) * load(sum + j));
        store(sum + j, splat(0));
    }
}

static void descend_rows(const RowDescent *descent, double *theta) {
    const RowDescent d = *descent;
    const size_t width = d.rows.width;
    for (size_t i = 0; i < d.rows.count; i++) {
        const double *x = d.rows.x + i * d.rows.stride;
        const uint32_t *levels = d.levels + i * d.categories;
        Vec even = splat(0), odd = splat(0);
        size_t j = 0;
        for (; j + 2 * LANES <= width; j += 2 * LANES) {
            even = mul_add(load(x + j), load(theta + j), even);
            odd = mul_add(load(x + j + LANES), load(theta + j + LANES), odd);
        }
        if (j < width)
            even = mul_add(load(x + j), load(theta + j), even);
        double z = total(even + odd);
        for (size_t c = 0; c < d.categories; c++)
            z += theta[levels[c]];
        const Vec step =
            outcome_of(d.loss, splat(z), splat(d.y[i])).slope * (-d.rate * d.weight[i]);
        for (j = 0; d.keep && j < d.size; j += LANES)
            store(theta + j, load(theta + j) * load(d.keep + j));
        for (j = 0; j < width; j += LANES)
            store(theta + j, mul_add(step, load(x + j), load(theta + j)));
        for (size_t c = 0; c < d.categories; c++)
            theta[levels[c]] += lane(step, 0) * d.free[levels[c]];
    }
}

#endif
