/* Integer operations that C lacks and processors have. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdint.h>

/* `bits` is not 0. */
static inline int leading_zeros(uint64_t bits) {
#ifdef __GNUC__
    return __builtin_clzll(bits);
#else
    int count = 0;
    for (; !(bits >> 63); bits <<= 1)
        count++;
    return count;
#endif
}

/* `bits` is not 0. */
static inline int trailing_zeros(uint64_t bits) {
#ifdef __GNUC__
    return __builtin_ctzll(bits);
#else
    return 63 - leading_zeros(bits & (0 - bits));
#endif
}

/* The upper half of the 128-bit product. */
static inline uint64_t multiply_high(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 Wide;
    return (uint64_t)((Wide)a * b >> 64);
#else
    const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    const uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
#endif
}

#endif
