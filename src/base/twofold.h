/* Numbers held as the sum of two doubles, for about twice the digits. */
#ifndef BASE_TWOFOLD_H
#define BASE_TWOFOLD_H

#include <math.h>

typedef struct {
    double high, low;
} Twofold;

/* Knuth's two-sum finds what rounding took from high + term. */
static inline Twofold twofold_add(Twofold sum, double term) {
    const double high = sum.high + term;
    const double taken = high - sum.high;
    return (Twofold){high, sum.low + ((sum.high - (high - taken)) + (term - taken))};
}

static inline Twofold twofold_add_product(Twofold sum, double a, double b) {
    const double product = a * b;
    sum.low += fma(a, b, -product);
    return twofold_add(sum, product);
}

/* For a sum whose halves lie in two arrays. */
static inline void twofold_add_at(double *high, double *low, Twofold term) {
    const Twofold sum = twofold_add((Twofold){*high, *low + term.low}, term.high);
    *high = sum.high;
    *low = sum.low;
}

/* The same number, with all that a double can hold in `high`. */
static inline Twofold twofold_normal(Twofold sum) {
    return twofold_add((Twofold){sum.high, 0}, sum.low);
}

#endif
