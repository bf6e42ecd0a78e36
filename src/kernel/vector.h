/* The vector type that the kernels are written in: eight lanes with AVX-512, four with AVX2, two
 * with SSE2 or NEON, and one where the compiler has no vectors. Arithmetic uses the ordinary
 * operators, and a Mask says in which lanes a comparison holds. */
#ifndef KERNEL_VECTOR_H
#define KERNEL_VECTOR_H

#include "kernel/kernel.h"

#include <string.h>

#if defined(USE_AVX512)
#define LANES ((size_t)8)
#elif defined(USE_AVX2)
#define LANES ((size_t)4)
#elif defined(__GNUC__) && !defined(LRTRAIN_SCALAR)
#define LANES ((size_t)2)
#else
#define LANES ((size_t)1)
#define USE_SCALARS
#endif

#ifdef USE_SCALARS
typedef double Vec;
typedef uint64_t Bits;
typedef int32_t Ints;
#define CONVERT(value, type) ((type)(value))
#define UNROLLED_FOR for
#else
typedef double Vec __attribute__((vector_size(8 * LANES)));
typedef uint64_t Bits __attribute__((vector_size(8 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES)));
#define CONVERT(value, type) __builtin_convertvector(value, type)
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif

#if defined(__aarch64__) && !defined(USE_SCALARS)
#define USE_NEON
#include <arm_neon.h>
#endif

#if defined(USE_AVX512) || defined(USE_NEON)
#define REGISTERS ((size_t)32)
#else
#define REGISTERS ((size_t)16)
#endif

#if defined(USE_AVX512)
typedef __mmask8 Mask;
#define COMPARE(a, operator, b, predicate) _mm512_cmp_pd_mask(a, b, predicate)
#elif defined(USE_SCALARS)
typedef Bits Mask;
#define COMPARE(a, operator, b, predicate) (0 - (Bits)((a) operator(b)))
#else
typedef Bits Mask;
#define COMPARE(a, operator, b, predicate) ((Bits)((a) operator(b)))
#endif

INLINE Vec load(const double *from) {
    Vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(double *to, Vec v) {
    memcpy(to, &v, sizeof v);
}

INLINE Vec load_ints(const int32_t *from) {
    Ints ints;
    memcpy(&ints, from, sizeof ints);
#if defined(USE_AVX512)
    return _mm512_cvtepi32_pd((__m256i)ints);
#elif defined(USE_AVX2)
    return _mm256_cvtepi32_pd((__m128i)ints);
#else
    return CONVERT(ints, Vec);
#endif
}

/* `v` holds whole numbers that fit. */
INLINE void store_ints(int32_t *to, Vec v) {
    const Ints ints = CONVERT(v, Ints);
    memcpy(to, &ints, sizeof ints);
}

INLINE Vec splat(double value) {
    return value - (Vec){};
}

INLINE Bits bits_of(Vec v) {
    Bits bits;
    memcpy(&bits, &v, sizeof bits);
    return bits;
}

INLINE Vec from_bits(Bits bits) {
    Vec v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

INLINE Mask equal(Vec a, Vec b) {
    return COMPARE(a, ==, b, _CMP_EQ_OQ);
}

INLINE Mask above(Vec a, Vec b) {
    return COMPARE(a, >, b, _CMP_GT_OQ);
}

INLINE Mask at_least(Vec a, Vec b) {
    return COMPARE(a, >=, b, _CMP_GE_OQ);
}

INLINE Mask is_present(Vec v) {
    return equal(v, v);
}

INLINE Vec choose(Mask where, Vec then, Vec otherwise) {
#if defined(USE_AVX512)
    return _mm512_mask_blend_pd(where, otherwise, then);
#elif defined(USE_AVX2)
    return _mm256_blendv_pd(otherwise, then, (Vec)where);
#else
    return from_bits((where & bits_of(then)) | (~where & bits_of(otherwise)));
#endif
}

INLINE Vec only(Mask where, Vec v) {
#ifdef USE_AVX512
    return _mm512_maskz_mov_pd(where, v);
#else
    return from_bits(where & bits_of(v));
#endif
}

INLINE Vec unless(Mask where, Vec v) {
    return only((Mask)~where, v); /* NOLINT(readability-redundant-casting): ~ widens a __mmask8 */
}

INLINE Vec magnitude(Vec v) {
    return from_bits(bits_of(v) & ~bits_of(splat(-0.0)));
}

/* `b` where either is NaN. */
INLINE Vec greater_of(Vec a, Vec b) {
#if defined(USE_AVX512)
    return _mm512_max_pd(a, b);
#elif defined(USE_AVX2)
    return _mm256_max_pd(a, b);
#else
    return choose(above(a, b), a, b);
#endif
}

INLINE Vec lesser_of(Vec a, Vec b) {
#if defined(USE_AVX512)
    return _mm512_min_pd(a, b);
#elif defined(USE_AVX2)
    return _mm256_min_pd(a, b);
#else
    return choose(above(b, a), a, b);
#endif
}

#if defined(USE_AVX512) || defined(USE_AVX2) || defined(USE_NEON)
constexpr bool IS_FUSED = true;
#else
constexpr bool IS_FUSED = false;
#endif

/* a × b + c, with one rounding if IS_FUSED. */
INLINE Vec mul_add(Vec a, Vec b, Vec c) {
#if defined(USE_AVX512)
    return _mm512_fmadd_pd(a, b, c);
#elif defined(USE_AVX2)
    return _mm256_fmadd_pd(a, b, c);
#elif defined(USE_NEON)
    return (Vec)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
#else
    return a * b + c;
#endif
}

/* Exactly a × b - product, where `product` is a × b rounded. */
INLINE Vec product_error(Vec a, Vec b, Vec product) {
    if (IS_FUSED)
        return mul_add(a, b, -product);
    /* Dekker: halves of 26 bits multiply without rounding. */
    const Vec a_scaled = a * 134217729.0, b_scaled = b * 134217729.0;
    const Vec a_high = a_scaled - (a_scaled - a), a_low = a - a_high;
    const Vec b_high = b_scaled - (b_scaled - b), b_low = b - b_high;
    return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
}

INLINE double lane(Vec v, size_t index) {
    double lanes[LANES];
    store(lanes, v);
    return lanes[index];
}

#if defined(USE_AVX512) || defined(USE_AVX2)

INLINE __m256d fold_to_four(Vec v) {
#ifdef USE_AVX512
    return _mm512_castpd512_pd256(v) + _mm512_extractf64x4_pd(v, 1);
#else
    return v;
#endif
}

INLINE double total(Vec v) {
    const __m256d four = fold_to_four(v);
    const __m128d two = _mm256_castpd256_pd128(four) + _mm256_extractf128_pd(four, 1);
    return two[0] + two[1];
}

/* The totals of four vectors. */
INLINE void store_totals(double *to, const Vec v[4]) {
    const __m256d a = fold_to_four(v[0]), b = fold_to_four(v[1]), c = fold_to_four(v[2]),
                  d = fold_to_four(v[3]);
    const __m256d first = _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b);
    const __m256d second = _mm256_unpacklo_pd(c, d) + _mm256_unpackhi_pd(c, d);
    _mm256_storeu_pd(to, _mm256_permute2f128_pd(first, second, 0x21) +
                             _mm256_blend_pd(first, second, 12));
}

#else

INLINE double total(Vec v) {
    return LANES == 1 ? lane(v, 0) : lane(v, 0) + lane(v, LANES - 1);
}

INLINE void store_totals(double *to, const Vec v[4]) {
    UNROLLED_FOR (size_t i = 0; i < 4; i++)
        to[i] = total(v[i]);
}

#endif

/* The lanes below `count`. */
INLINE Mask first_lanes(size_t count) {
    static const double index[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return above(splat((double)(int64_t)count), load(index));
}

/* Calls `strip(..., first, vectors)` to cover `width` columns, with as many vectors at a time as
 * `most` allows. Each call has a constant count, so its vectors can live in registers. */
#define IN_STRIPS(width, most, strip, ...)                                                         \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        UNROLLED_FOR (size_t halvings = 0; halvings < 4; halvings++) {                             \
            const size_t vectors = (size_t)(most) >> halvings;                                     \
            for (; vectors && first + vectors * LANES <= (width); first += vectors * LANES)        \
                strip(__VA_ARGS__, first, vectors);                                                \
        }                                                                                          \
    } while (0)

#endif
