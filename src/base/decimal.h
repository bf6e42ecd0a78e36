/* Exact conversion between doubles and decimal digits, whatever the locale. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include "base/bits.h"
#include "base/text.h"

#include <math.h>

constexpr int EXACT_POWERS = 22;
constexpr int TABLED_POWERS = 100;

/* 10^q for q from 0 to EXACT_POWERS. */
extern const double lr_exact_power_of_ten[];
/* The leading 64 bits of 10^q, rounded down, at index q + TABLED_POWERS. */
extern const uint64_t lr_leading_bits_of_power[];

/* floor(log2(10^q)), for q within the table. */
static inline int binary_exponent(int q) {
    return (q * 217706 + (400 << 16)) / 65536 - 400;
}

/* digits × 10^q from one 64-bit product (Eisel and Lemire). The table's rounding leaves the product
 * up to one unit short, so the result is NaN in the few cases where that could decide it. */
static inline double rounded_product(uint64_t digits, int q) {
    if (!digits || q < -TABLED_POWERS || q > TABLED_POWERS)
        return digits ? (double)NAN : 0;
    const int shift = leading_zeros(digits);
    const uint64_t product =
        multiply_high(digits << shift, lr_leading_bits_of_power[q + TABLED_POWERS]);
    const int dropped = 10 + (int)(product >> 63);
    const uint64_t half = (uint64_t)1 << (dropped - 1);
    if (((product + 1 - half) & (2 * half - 1)) <= 1)
        return NAN;
    const uint64_t mantissa = ((product >> (dropped - 1)) + 1) >> 1;
    /* The mantissa's leading bit, or its carry, adds to the exponent. */
    const uint64_t bits =
        ((uint64_t)(binary_exponent(q) + dropped - shift + 1075) << 52) + mantissa;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* digits × 10^q, correctly rounded, or NaN if that takes longer arithmetic. */
static inline double quick_decimal(uint64_t digits, int q) {
    if (digits >= 100000000000000U || q < -EXACT_POWERS || q > EXACT_POWERS)
        return rounded_product(digits, q);
    const double exact = (double)(int64_t)digits;
    return q <= 0 ? exact / lr_exact_power_of_ten[-q] : exact * lr_exact_power_of_ten[q];
}

/* The digits of `text`, other bytes aside, as a whole number × 10^q. Correctly rounded. */
double lr_decimal_value(Text text, long q);

/* A number as C and JSON spell it, with nothing around it; else NaN. */
double lr_parse_double(Text text);
/* Likewise, but moves past one that starts the text. */
double lr_take_double(Text *text);

typedef struct {
    char text[32];
    size_t size;
} Numeral;

/* The fewest digits, of 15 to 17, that read back as the same double, less trailing zeros. */
Numeral lr_numeral(double value);
/* For people: at most this many significant digits. */
Numeral lr_rounded_numeral(double value, int digits);

void lr_buffer_number(Buffer *buffer, double value);

#endif
