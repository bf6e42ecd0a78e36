/* Products of vectors and matrices. */
#ifndef KERNEL_PRODUCTS_H
#define KERNEL_PRODUCTS_H

#include "kernel/vector.h"

static void multiply(const Matrix *rows, const double *theta, double *z) {
    const Matrix m = *rows;
    for (size_t i = 0; i < m.count; i += 4) {
        const double *x = m.x + i * m.stride;
        Vec sums[4] = {splat(0), splat(0), splat(0), splat(0)};
        for (size_t j = 0; j < m.width; j += LANES) {
            const Vec factor = load(theta + j);
            UNROLLED_FOR (size_t r = 0; r < 4; r++)
                sums[r] = mul_add(load(x + r * m.stride + j), factor, sums[r]);
        }
        store_totals(z + i, sums);
    }
}

/* A narrow strip has sums for the odd rows too, so that one row need not wait for the last. */
INLINE void add_strip(Matrix m, const double *factors, double *sum, size_t first, size_t vectors) {
    const size_t ways = vectors > 4 ? 1 : 2;
    Vec sums[8];
    UNROLLED_FOR (size_t s = 0; s < 8; s++)
        sums[s] = splat(0);
    size_t i = 0;
    for (; i + ways <= m.count; i += ways)
        UNROLLED_FOR (size_t s = 0; s < ways * vectors; s++)
            sums[s] =
                mul_add(splat(factors[i + s / vectors]),
                        load(row_of(&m, i + s / vectors) + first + s % vectors * LANES), sums[s]);
    UNROLLED_FOR (size_t v = 0; v < vectors; v++) {
        if (i < m.count)
            sums[v] = mul_add(splat(factors[i]), load(row_of(&m, i) + first + v * LANES), sums[v]);
        store(sum + first + v * LANES,
              load(sum + first + v * LANES) + (ways > 1 ? sums[v] + sums[vectors + v] : sums[v]));
    }
}

static void add_rows(const Matrix *rows, const double *factors, double *sum) {
    IN_STRIPS(rows->width, 8, add_strip, *rows, factors, sum);
}

/* The Gram matrix is made in tiles of eight vectors, which stay in registers. */
#define PANEL ((size_t)VECTOR_WIDTH)
#define TILE_VECTORS (PANEL / LANES)
#define TILE_ROWS LANES

/* Copies √weight × X into panels of columns, each of which the products then read as one run. */
INLINE void fill_panels(Matrix m, const double *weight, double *panels) {
    for (size_t i = 0; i < m.count; i++) {
        const double root = weight ? sqrt(weight[i]) : 1;
        for (size_t j = 0; j < m.width; j += PANEL)
            UNROLLED_FOR (size_t c = 0; c < PANEL; c += LANES)
                store(panels + j * m.count + i * PANEL + c,
                      load(m.x + i * m.stride + j + c) * root);
    }
}

INLINE void add_tile(const double *left, const double *right, size_t count, double sign,
                     double *tile, size_t stride) {
    Vec sums[TILE_ROWS * TILE_VECTORS];
    UNROLLED_FOR (size_t t = 0; t < TILE_ROWS * TILE_VECTORS; t++)
        sums[t] = splat(0);
    for (size_t at = 0; at < count * PANEL; at += PANEL)
        UNROLLED_FOR (size_t t = 0; t < TILE_ROWS * TILE_VECTORS; t++)
            sums[t] = mul_add(splat(left[at + t / TILE_VECTORS]),
                              load(right + at + t % TILE_VECTORS * LANES), sums[t]);
    UNROLLED_FOR (size_t t = 0; t < TILE_ROWS * TILE_VECTORS; t++) {
        double *to = tile + t / TILE_VECTORS * stride + t % TILE_VECTORS * LANES;
        store(to, mul_add(splat(sign), sums[t], load(to)));
    }
}

static void add_gram(const Matrix *rows, const double *weight, double sign, const Matrix *gram,
                     double *scratch) {
    const Matrix m = *rows, out = *gram;
    fill_panels(m, weight, scratch);
    for (size_t band = 0; band < m.width; band += PANEL)
        for (size_t column = band; column < m.width; column += PANEL)
            for (size_t r = 0; r < PANEL; r += TILE_ROWS)
                add_tile(scratch + band * m.count + r, scratch + column * m.count, m.count, sign,
                         out.x + (band + r) * out.stride + column, out.stride);
}

static double dot(const double *a, const double *b, size_t size) {
    Vec sums[4] = {splat(0), splat(0), splat(0), splat(0)};
    size_t j = 0;
    for (; j + 4 * LANES <= size; j += 4 * LANES)
        UNROLLED_FOR (size_t v = 0; v < 4; v++)
            sums[v] = mul_add(load(a + j + v * LANES), load(b + j + v * LANES), sums[v]);
    double sum = total((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; j < size; j++)
        sum += a[j] * b[j];
    return sum;
}

static void add_scaled(double *sum, double factor, const double *x, size_t size) {
    size_t j = 0;
    for (; j + LANES <= size; j += LANES)
        store(sum + j, mul_add(splat(factor), load(x + j), load(sum + j)));
    for (; j < size; j++)
        sum[j] += factor * x[j];
}

/* (high, low) += a × b, keeping what each rounding takes. */
INLINE void add_exact_product(Vec *high, Vec *low, Vec a, Vec b) {
    const Vec product = a * b, sum = *high + product, taken = sum - *high;
    *low += ((*high - (sum - taken)) + (product - taken)) + product_error(a, b, product);
    *high = sum;
}

static Twofold exact_dot(const double *a, const double *b, size_t width) {
    Vec high = splat(0), low = splat(0);
    for (size_t j = 0; j < width; j += LANES)
        add_exact_product(&high, &low, load(a + j), load(b + j));
    Twofold sum = {0, total(low)};
    UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        sum = twofold_add(sum, lane(high, i));
    return sum;
}

static void exact_add_scaled(double *high, double *low, Twofold factor, const double *x,
                             size_t width) {
    for (size_t j = 0; j < width; j += LANES) {
        Vec sum = load(high + j), rest = mul_add(splat(factor.low), load(x + j), load(low + j));
        add_exact_product(&sum, &rest, splat(factor.high), load(x + j));
        store(high + j, sum);
        store(low + j, rest);
    }
}

#endif
