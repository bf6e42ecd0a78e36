/* Kernels on rows as the table keeps them. */
#ifndef KERNEL_RECORDS_H
#define KERNEL_RECORDS_H

#include "kernel/vector.h"

enum { ROWS_AHEAD = 12 };

static void standardise(const double *const *records, const Scaling *scaling, const Matrix *out) {
    const Scaling s = *scaling;
    const Matrix to = *out;
    for (size_t i = 0; i < to.count; i++) {
        /* Shuffled or sampled rows lie far apart, where the processor cannot foresee them. */
        const double *ahead = records[i + ROWS_AHEAD < to.count ? i + ROWS_AHEAD : i];
        const double *record = records[i];
        double *x = to.x + i * to.stride;
        for (size_t j = 0; j < to.width; j += LANES) {
            PREFETCH(ahead + j);
            const Vec value = (load(record + j) - load(s.center + j)) * load(s.factor + j);
            store(x + j, choose(is_present(value), value, load(s.blank + j)));
        }
    }
}

static void add_moments(const double *const *records, const double *weight, size_t count,
                        size_t width, const Moments *moments) {
    const Moments m = *moments;
    for (size_t j = 0; j < width; j += LANES) {
        const Vec shift = load(m.shift + j);
        Vec present = splat(0), sum = splat(0), squares = splat(0), missing = splat(0);
        Vec least = load(m.least + j), greatest = load(m.greatest + j);
        for (size_t i = 0; i < count; i++) {
            const Vec x = load(records[i] + j);
            const Vec d = x - shift;
            const Bits has_value = is_present(d);
            const Vec w = only(has_value, splat(weight[i])), deviation = only(has_value, d);
            present += w;
            sum += w * deviation;
            squares = mul_add(w * deviation, deviation, squares);
            missing += only(~has_value, splat(1));
            least = lesser_of(x, least);
            greatest = greater_of(x, greatest);
        }
        store(m.weight + j, load(m.weight + j) + present);
        store(m.sum + j, load(m.sum + j) + sum);
        store(m.squares + j, load(m.squares + j) + squares);
        store(m.missing + j, load(m.missing + j) + missing);
        store(m.least + j, least);
        store(m.greatest + j, greatest);
    }
}

#endif
