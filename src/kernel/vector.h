/* The vector type that the kernels are written in: four lanes with AVX2, two with SSE2 or NEON,
 * and one where the compiler has no vectors. Arithmetic uses the ordinary operators. */
#ifndef KERNEL_VECTOR_H
#define KERNEL_VECTOR_H

#include "kernel/kernel.h"

#include <string.h>

#ifdef __GNUC__
#ifdef USE_AVX2
#define LANES ((size_t)4)
#else
#define LANES ((size_t)2)
#endif
typedef double Vec __attribute__((vector_size(8 * LANES)));
typedef uint64_t Bits __attribute__((vector_size(8 * LANES)));
#define WHERE(comparison) ((Bits)(comparison))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define LANES ((size_t)1)
typedef double Vec;
typedef uint64_t Bits;
#define WHERE(comparison) (0 - (Bits)(comparison))
#define INLINE static inline
#define UNROLLED
#endif

#if defined(__GNUC__) && defined(__aarch64__)
#define USE_NEON
#include <arm_neon.h>
#endif

INLINE Vec load(const double *from) {
    Vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(double *to, Vec v) {
    memcpy(to, &v, sizeof v);
}

INLINE Vec splat(double value) {
    return value - (Vec){0};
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

INLINE Vec choose(Bits where, Vec then, Vec otherwise) {
#ifdef USE_AVX2
    return _mm256_blendv_pd(otherwise, then, (Vec)where);
#else
    return from_bits((where & bits_of(then)) | (~where & bits_of(otherwise)));
#endif
}

INLINE Vec only(Bits where, Vec v) {
    return from_bits(where & bits_of(v));
}

INLINE Bits is_present(Vec v) {
    return WHERE(v == v); /* NOLINT(misc-redundant-expression): false for NaN */
}

INLINE Vec magnitude(Vec v) {
    return from_bits(bits_of(v) & ~bits_of(splat(-0.0)));
}

/* `b` where either is NaN. */
INLINE Vec greater_of(Vec a, Vec b) {
#ifdef USE_AVX2
    return _mm256_max_pd(a, b);
#else
    return choose(WHERE(a > b), a, b);
#endif
}

INLINE Vec lesser_of(Vec a, Vec b) {
#ifdef USE_AVX2
    return _mm256_min_pd(a, b);
#else
    return choose(WHERE(a < b), a, b);
#endif
}

/* a × b + c, fused where the processor can. */
INLINE Vec mul_add(Vec a, Vec b, Vec c) {
#if defined(USE_AVX2)
    return _mm256_fmadd_pd(a, b, c);
#elif defined(USE_NEON)
    return (Vec)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
#else
    return a * b + c;
#endif
}

/* Exactly a × b - product, where `product` is a × b rounded. */
INLINE Vec product_error(Vec a, Vec b, Vec product) {
#if defined(USE_AVX2) || defined(USE_NEON)
    return mul_add(a, b, -product);
#else
    /* Dekker: halves of 26 bits multiply without rounding. */
    const Vec a_scaled = a * 134217729.0, b_scaled = b * 134217729.0;
    const Vec a_high = a_scaled - (a_scaled - a), a_low = a - a_high;
    const Vec b_high = b_scaled - (b_scaled - b), b_low = b - b_high;
    return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
#endif
}

INLINE double lane(Vec v, size_t index) {
    double lanes[LANES];
    store(lanes, v);
    return lanes[index];
}

/* The sum of the lanes, in every lane. */
INLINE Vec spread_total(Vec v) {
#ifdef USE_AVX2
    const Vec pairs = v + _mm256_permute_pd(v, 5);
    return pairs + _mm256_permute2f128_pd(pairs, pairs, 1);
#else
    return LANES == 1 ? v : splat(lane(v, 0) + lane(v, LANES - 1));
#endif
}

INLINE double total(Vec v) {
    return lane(spread_total(v), 0);
}

/* The totals of four vectors. */
INLINE void store_totals(double *to, const Vec v[4]) {
#ifdef USE_AVX2
    const Vec first = _mm256_hadd_pd(v[0], v[1]), second = _mm256_hadd_pd(v[2], v[3]);
    store(to, _mm256_permute2f128_pd(first, second, 0x21) + _mm256_blend_pd(first, second, 12));
#else
    UNROLLED for (size_t i = 0; i < 4; i++) to[i] = total(v[i]);
#endif
}

/* The lanes below `count`. */
INLINE Bits first_lanes(size_t count) {
    static const double index[] = {0, 1, 2, 3};
    return WHERE(load(index) < (double)(int64_t)count);
}

#endif
