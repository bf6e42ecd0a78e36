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

/* A narrow strip may have sums for the odd rows too, so that one row need not wait for the last. */
INLINE void add_strip(Matrix m, const double *factors, double *sum, size_t most_ways, size_t first,
                      size_t vectors) {
    const size_t ways = vectors > 4 ? 1 : most_ways;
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
    if (rows->width < WIDE_ROW)
        IN_STRIPS(rows->width, 8, add_strip, *rows, factors, sum, 2);
    else
        IN_STRIPS(rows->width, 8, add_strip, *rows, factors, sum, 1);
}

INLINE void add_band_strip(Matrix m, const double *factors, size_t stride, double *sums,
                           size_t first, size_t vectors) {
    Vec own[BAND_ROWS][REGISTERS / 8];
    UNROLLED_FOR (size_t r = 0; r < BAND_ROWS; r++)
        UNROLLED_FOR (size_t v = 0; v < vectors; v++)
            own[r][v] = load(sums + r * m.width + first + v * LANES);
    for (size_t i = 0; i < m.count; i++)
        UNROLLED_FOR (size_t r = 0; r < BAND_ROWS; r++)
            UNROLLED_FOR (size_t v = 0; v < vectors; v++)
                own[r][v] = mul_add(splat(factors[r * stride + i]),
                                    load(row_of(&m, i) + first + v * LANES), own[r][v]);
    UNROLLED_FOR (size_t r = 0; r < BAND_ROWS; r++)
        UNROLLED_FOR (size_t v = 0; v < vectors; v++)
            store(sums + r * m.width + first + v * LANES, own[r][v]);
}

static void add_rows_by_band(const Matrix *rows, const double *factors, size_t stride,
                             double *sums) {
    IN_STRIPS(rows->width, REGISTERS / 8, add_band_strip, *rows, factors, stride, sums);
}

/* The Gram matrix is made in tiles that stay in registers: eight vectors for each panel of columns.
 */
constexpr size_t PANEL = VECTOR_WIDTH;
constexpr size_t PANEL_VECTORS = PANEL / LANES;
constexpr size_t TILE_ROWS = LANES;
constexpr size_t TILE_PANELS = REGISTERS / 8 - 1;

/* Copies √weight × X into panels of columns, each of which the products then read as one run. */
static void prepare_gram(const Matrix *rows, const double *weight, double *panels) {
    const Matrix m = *rows;
    for (size_t i = 0; i < m.count; i++) {
        const double root = weight ? sqrt(weight[i]) : 1;
        for (size_t j = 0; j < m.width; j += PANEL)
            UNROLLED_FOR (size_t c = 0; c < PANEL; c += LANES)
                store(panels + j * m.count + i * PANEL + c,
                      load(m.x + i * m.stride + j + c) * root);
    }
}

INLINE void add_tile(const double *left, const double *right, size_t count, double sign,
                     double *tile, size_t stride, size_t panels) {
    const size_t vectors = panels * PANEL_VECTORS;
    Vec sums[TILE_ROWS][TILE_PANELS * PANEL_VECTORS];
    UNROLLED_FOR (size_t v = 0; v < vectors; v++)
        UNROLLED_FOR (size_t r = 0; r < TILE_ROWS; r++)
            sums[r][v] = splat(0);
    for (size_t at = 0; at < count * PANEL; at += PANEL)
        UNROLLED_FOR (size_t r = 0; r < TILE_ROWS; r++)
            UNROLLED_FOR (size_t v = 0; v < vectors; v++)
                sums[r][v] = mul_add(splat(left[at + r]),
                                     load(right + v / PANEL_VECTORS * count * PANEL + at +
                                          v % PANEL_VECTORS * LANES),
                                     sums[r][v]);
    UNROLLED_FOR (size_t r = 0; r < TILE_ROWS; r++) {
        UNROLLED_FOR (size_t v = 0; v < vectors; v++) {
            double *to = tile + r * stride + v * LANES;
            store(to, mul_add(splat(sign), sums[r][v], load(to)));
        }
    }
}

static void add_gram_rows(const Matrix *rows, Span part, double sign, const Matrix *gram,
                          const double *scratch) {
    const Matrix m = *rows, out = *gram;
    for (size_t row = part.start; row < part.end; row += TILE_ROWS) {
        size_t column = row - row % PANEL;
        const double *left = scratch + column * m.count + row % PANEL;
        UNROLLED_FOR (size_t panels = TILE_PANELS; panels > 0; panels--)
            for (; column + panels * PANEL <= m.width; column += panels * PANEL)
                add_tile(left, scratch + column * m.count, m.count, sign,
                         row_of(&out, row) + column, out.stride, panels);
    }
}

static void add_gram(const Matrix *rows, const double *weight, double sign, const Matrix *gram,
                     double *scratch) {
    prepare_gram(rows, weight, scratch);
    add_gram_rows(rows, (Span){0, (uint32_t)rows->width}, sign, gram, scratch);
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
