/* Kernels on rows as the table keeps them. */
#ifndef KERNEL_RECORDS_H
#define KERNEL_RECORDS_H

#include "base/bounds.h"
#include "kernel/vector.h"

constexpr size_t STRIP_VECTORS = 4;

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

typedef struct {
    Vec values;
    Mask has_value;
} Numbers;

/* A slot has no values if its `origin` is NaN. */
INLINE Numbers load_numbers(bool is_packed, Unit unit, Vec origin, const void *from) {
    if (!is_packed)
        return (Numbers){load(from), is_present(load(from) - origin)};
    const Vec whole = load_ints(from);
    return (Numbers){unscale(whole, unit), above(whole, origin * 0.0 + INT32_MIN)};
}

/* Rows are worked on in strips, but what is upcoming is asked for in the order that it lies in. */
INLINE void prefetch_share(Records records, size_t row, size_t strip_start, size_t strip_size) {
    UNROLLED_FOR (size_t at = 0; at < strip_size; at += 64)
        if (records.upcoming)
            PREFETCH(records.upcoming + strip_start * records.count + row * strip_size + at);
}

/* With factors, `out` is one row that takes the sum of their multiples. */
INLINE void standardise_strip(Records records, const Packing *packing, Scaling s,
                              const double *factors, Matrix out, size_t first, size_t vectors) {
    const size_t item_size = packing ? sizeof(int32_t) : sizeof(double);
    Vec center[STRIP_VECTORS], factor[STRIP_VECTORS], blank[STRIP_VECTORS], sums[STRIP_VECTORS];
    Unit units[STRIP_VECTORS];
    UNROLLED_FOR (size_t v = 0; v < vectors; v++) {
        center[v] = load(s.center + first + v * LANES);
        factor[v] = load(s.factor + first + v * LANES);
        blank[v] = load(s.blank + first + v * LANES);
        units[v] = unit_at(packing, first + v * LANES);
        sums[v] = splat(0);
    }
    for (size_t i = 0; i < records.count; i++) {
        const char *from = (const char *)records.rows[i] + first * item_size;
        prefetch_share(records, i, first * item_size, vectors * LANES * item_size);
        UNROLLED_FOR (size_t v = 0; v < vectors; v++) {
            const Numbers x =
                load_numbers(packing, units[v], center[v], from + v * LANES * item_size);
            const Vec scaled = choose(x.has_value, (x.values - center[v]) * factor[v], blank[v]);
            if (factors)
                sums[v] = mul_add(splat(factors[i]), scaled, sums[v]);
            else
                store(out.x + i * out.stride + first + v * LANES, scaled);
        }
    }
    UNROLLED_FOR (size_t v = 0; v < vectors; v++)
        if (factors)
            store(out.x + first + v * LANES, load(out.x + first + v * LANES) + sums[v]);
}

INLINE void standardise_or_add(const Records *records, const Scaling *scaling,
                               const double *factors, const Matrix *out) {
    if (records->packing) {
        const Packing packing = *records->packing;
        IN_STRIPS(out->width, STRIP_VECTORS, standardise_strip, *records, &packing, *scaling,
                  factors, *out);
    } else {
        IN_STRIPS(out->width, STRIP_VECTORS, standardise_strip, *records, nullptr, *scaling,
                  factors, *out);
    }
}

static void standardise(const Records *records, const Scaling *scaling, const Matrix *out) {
    standardise_or_add(records, scaling, nullptr, out);
}

static void add_records(const Records *records, const Scaling *scaling, const double *factors,
                        const Matrix *sum) {
    if (factors) /* which lets the compiler drop the other case */
        standardise_or_add(records, scaling, factors, sum);
}

/* Eight rows at a time, each from end to end. Any past the last are the last again. */
INLINE void multiply_records_of(Records records, const Packing *packing, Scaling s, size_t width,
                                const double *theta, double *z) {
    const size_t item_size = packing ? sizeof(int32_t) : sizeof(double);
    for (size_t i = 0; i < records.count; i += VECTOR_WIDTH) {
        const char *from[VECTOR_WIDTH];
        Vec sums[VECTOR_WIDTH];
        UNROLLED_FOR (size_t r = 0; r < VECTOR_WIDTH; r++) {
            from[r] = records.rows[smaller(i + r, records.count - 1)];
            sums[r] = splat(0);
        }
        for (size_t j = 0; j < width; j += LANES) {
            const Vec center = load(s.center + j), factor = load(s.factor + j),
                      blank = load(s.blank + j), coefficient = load(theta + j);
            const Unit unit = unit_at(packing, j);
            UNROLLED_FOR (size_t r = 0; r < VECTOR_WIDTH; r++) {
                const Numbers x = load_numbers(packing, unit, center, from[r] + j * item_size);
                sums[r] = mul_add(choose(x.has_value, (x.values - center) * factor, blank),
                                  coefficient, sums[r]);
            }
        }
        store_totals(z + i, sums);
        store_totals(z + i + 4, sums + 4);
    }
}

static void multiply_records(const Records *records, const Scaling *scaling, size_t width,
                             const double *theta, double *z) {
    if (records->packing) {
        const Packing packing = *records->packing;
        multiply_records_of(*records, &packing, *scaling, width, theta, z);
    } else {
        multiply_records_of(*records, nullptr, *scaling, width, theta, z);
    }
}

static void read_slot(const Records *records, size_t slot, double fill, double *values) {
    const Records r = *records;
    for (size_t i = 0; !r.packing && i < r.count; i++) {
        const double value = ((const double *)r.rows[i])[slot];
        values[i] = isnan(value) ? fill : value;
    }
    if (!r.packing)
        return;
    const Unit unit = {splat(r.packing->multiplier[slot]), splat(r.packing->inverse[slot]),
                       splat(r.packing->inverse_low[slot])};
    int32_t wholes[GRAM_MAX_ROWS] = {};
    for (size_t first = 0; first < r.count; first += GRAM_MAX_ROWS) {
        const size_t count = smaller(r.count - first, GRAM_MAX_ROWS);
        for (size_t i = 0; i < count; i++)
            wholes[i] = ((const int32_t *)r.rows[first + i])[slot];
        for (size_t i = 0; i < count; i += LANES) {
            const Numbers x = load_numbers(true, unit, splat(0), wholes + i);
            const Vec v = choose(x.has_value, x.values, splat(fill));
            if (i + LANES <= count)
                store(values + first + i, v);
            for (size_t k = 0; i + LANES > count && i + k < count; k++)
                values[first + i + k] = lane(v, k);
        }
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
            const char *from = (const char *)records.rows[i] + j * item_size;
            prefetch_share(records, i, j * item_size, LANES * item_size);
            const Numbers x = load_numbers(packing, unit, shift, from);
            const Vec w = only(x.has_value, splat(weight[i])),
                      deviation = only(x.has_value, x.values - shift);
            present += w;
            sum += w * deviation;
            squares = mul_add(w * deviation, deviation, squares);
            missing += unless(x.has_value, splat(1));
            least = choose(x.has_value, lesser_of(x.values, least), least);
            greatest = choose(x.has_value, greater_of(x.values, greatest), greatest);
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
        add_moments_of(*records, nullptr, weight, width, *moments);
    }
}

#endif
