/* exp and log1p on vectors, to about one unit in the last place. */
#ifndef KERNEL_ELEMENTARY_H
#define KERNEL_ELEMENTARY_H

#include "kernel/vector.h"

constexpr double LN2_HIGH = 0x1.62e42fee00000p-1; /* so short that a whole multiple is exact */
constexpr double LN2_LOW = 0x1.a39ef35793c76p-33;

/* Σ cₖ xᵏ for twelve terms, as a tree (Estrin) so that the steps do not wait for each other. */
INLINE Vec polynomial(Vec x, const double c[12]) {
    const Vec x2 = x * x, x4 = x2 * x2;
    Vec fours[3];
    UNROLLED_FOR (size_t i = 0; i < 3; i++) {
        const Vec low = mul_add(splat(c[4 * i + 1]), x, splat(c[4 * i]));
        const Vec high = mul_add(splat(c[4 * i + 3]), x, splat(c[4 * i + 2]));
        fours[i] = mul_add(high, x2, low);
    }
    return mul_add(mul_add(fours[2], x4, fours[1]), x4, fours[0]);
}

/* eˣ for x ≤ 0, as 2ᵏ eʳ with |r| ≤ ½ ln 2. What would be subnormal is 0. */
INLINE Vec exp_of_negative(Vec x) {
    static const double inverse_factorials[] = {1.0 / 2,        1.0 / 6,         1.0 / 24,
                                                1.0 / 120,      1.0 / 720,       1.0 / 5040,
                                                1.0 / 40320,    1.0 / 362880,    1.0 / 3628800,
                                                1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    const double rounder = 0x1.8p52 + 1023; /* leaves k, as a biased exponent, in the low bits */
    const Vec shifted = mul_add(x, splat(1.4426950408889634), splat(rounder));
    const Vec k = shifted - rounder;
    const Vec r = mul_add(k, splat(-LN2_LOW), mul_add(k, splat(-LN2_HIGH), x));
    const Vec power = from_bits(bits_of(shifted) << 52);
    const Vec growth = mul_add(r * r, polynomial(r, inverse_factorials), r);
    return unless(above(splat(-708), x), mul_add(growth, power, power));
}

/* ln(1 + x) for x ≥ 0, as k ln 2 + 2 atanh s, where 2ᵏ is the power of two nearest to 1 + x. */
INLINE Vec log_one_plus(Vec x) {
    static const double inverse_odds[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                          2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17,
                                          2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};
    const Bits exponent = bits_of((x + 1.0) * 1.4142135623730951) >> 52;
    const Vec power = from_bits(exponent << 52);
    const Vec k = from_bits(exponent | bits_of(splat(0x1p52))) - (0x1p52 + 1023);
    const Vec s = (x + (1.0 - power)) / (x + (1.0 + power));
    const Vec s2 = s * s;
    return mul_add(k, splat(LN2_HIGH + LN2_LOW),
                   mul_add(s * s2, polynomial(s2, inverse_odds), s + s));
}

#endif
