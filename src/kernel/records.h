/* Kernels on rows as the table keeps them. */
#ifndef KERNEL_RECORDS_H
#define KERNEL_RECORDS_H

#include "kernel/vector.h"

#define STRIP_VECTORS ((size_t)4)

typedef struct {
    Vec multiplier, inverse, inverse_low;
} Unit;

INLINE Unit unit_at(const Packing *packing, size_t j) {
    if (!packing)
        return (Unit){.multiplier = splat(1)};
    return (Unit){load(packing->multiplier + j), load(packing->inverse + j),
                  load(packing->inverse_low + j)};
}

/* whole / multiplier, correctly rounded. Fused arithmetic gets there without dividing. */
INLINE Vec unscale(Vec whole, Unit unit) {
    return IS_FUSED ? mul_add(whole, unit.inverse, whole * unit.inverse_low)
                    : whole / unit.multiplier;
}

static bool pack(const Matrix *rows, const Packing *packing, char *packed, size_t packed_size) {
    const Matrix m = *rows;
    const Packing p = *packing;
    const double rounder = 0x1.8p52;
    Vec misfits = splat(0);
    for (size_t i = 0; i < m.count; i++) {
        for (size_t j = 0; j < m.width; j += LANES) {
            const Vec x = load(m.x + i * m.stride + j);
            const Vec scaled = x * load(p.multiplier + j), whole = (scaled + rounder) - rounder;
            const Mask fits =
                equal(unscale(whole, unit_at(&p, j)), x) & above(splat(0x1p31), magnitude(whole));
            misfits += unless(fits, only(is_present(scaled), splat(1)));
            store_ints((int32_t *)(void *)(packed + i * packed_size) + j,
                       choose(fits, whole, splat(INT32_MIN)));
        }
    }
    return total(misfits) == 0;
}

INLINE Vec load_numbers(bool is_packed, Unit unit, const void *numbers) {
    if (!is_packed)
        return load(numbers);
    const Vec whole = load_ints(numbers);
    return choose(equal(whole, splat(INT32_MIN)), splat(NAN), unscale(whole, unit));
}

INLINE void standardise_strip(Records records, const Packing *packing, Scaling s, Matrix out,
                              size_t first, size_t vectors) {
    const size_t item_size = packing ? sizeof(int32_t) : sizeof(double);
    Vec center[STRIP_VECTORS], factor[STRIP_VECTORS], blank[STRIP_VECTORS];
    Unit units[STRIP_VECTORS];
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        center[v] = load(s.center + first + v * LANES);
        factor[v] = load(s.factor + first + v * LANES);
        blank[v] = load(s.blank + first + v * LANES);
        units[v] = unit_at(packing, first + v * LANES);
    }
    for (size_t i = 0; i < records.count; i++) {
        const char *numbers = (const char *)records.rows[i] + first * item_size;
        UNROLLED for (size_t at = 0; at < vectors * LANES * item_size; at += 64)
            PREFETCH(numbers + records.ahead + at);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const Vec value =
                (load_numbers(packing, units[v], numbers + v * LANES * item_size) - center[v]) *
                factor[v];
            store(out.x + i * out.stride + first + v * LANES,
                  choose(is_present(value), value, blank[v]));
        }
    }
}

static void standardise(const Records *records, const Scaling *scaling, const Matrix *out) {
    if (records->packing) {
        const Packing packing = *records->packing;
        IN_STRIPS(out->width, STRIP_VECTORS, standardise_strip, *records, &packing, *scaling, *out);
    } else {
        IN_STRIPS(out->width, STRIP_VECTORS, standardise_strip, *records, NULL, *scaling, *out);
    }
}

INLINE void add_moments_of(Records records, const Packing *packing, const double *weight,
                           size_t width, Moments m) {
    const size_t item_size = packing ? sizeof(int32_t) : sizeof(double);
    for (size_t j = 0; j < width; j += LANES) {
        const Vec shift = load(m.shift + j);
        const Unit unit = unit_at(packing, j);
        Vec present = splat(0), sum = splat(0), squares = splat(0), missing = splat(0);
        Vec least = load(m.least + j), greatest = load(m.greatest + j);
        for (size_t i = 0; i < records.count; i++) {
            const char *numbers = (const char *)records.rows[i] + j * item_size;
            PREFETCH(numbers + records.ahead);
            const Vec x = load_numbers(packing, unit, numbers), d = x - shift;
            const Mask has_value = is_present(d);
            const Vec w = only(has_value, splat(weight[i])), deviation = only(has_value, d);
            present += w;
            sum += w * deviation;
            squares = mul_add(w * deviation, deviation, squares);
            missing += unless(has_value, splat(1));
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

static void add_moments(const Records *records, const double *weight, size_t width,
                        const Moments *moments) {
    if (records->packing) {
        const Packing packing = *records->packing;
        add_moments_of(*records, &packing, weight, width, *moments);
    } else {
        add_moments_of(*records, NULL, weight, width, *moments);
    }
}

#endif
