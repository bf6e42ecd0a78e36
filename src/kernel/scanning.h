/* The loops over CSV text. Each set of kernels supplies the four steps declared first. */
#ifndef KERNEL_SCANNING_H
#define KERNEL_SCANNING_H

#include "base/decimal.h"
#include "kernel/vector.h"

constexpr int STRETCH = 64;
constexpr int LONGEST_DIGITS = 31;

/* A bit for each of STRETCH bytes. */
typedef struct {
    uint64_t marks, unusual;
} ByteClasses;

typedef struct {
    uint64_t digits;
    int decimals;
} Digits;

INLINE ByteClasses classify_bytes(const char *text, char delimiter, char other_delimiter);
/* Appends the places of the bits that are set, and may write a few more. Returns the new end. */
INLINE uint32_t *list_bits(uint32_t *places, uint64_t bits, uint32_t base);
/* Takes 1 to LONGEST_DIGITS bytes. False unless they are digits, with at most one mark among
 * them, that fit in 64 bits. */
INLINE bool read_digits(const char *text, size_t size, char mark, Digits *out);

/* May convert some of four cells at once. Returns a bit for each that it has left. */
INLINE unsigned read_four(const NumberColumn *column, size_t first);

static bool find_marks(const char *text, size_t size, char delimiter, uint32_t *marks) {
    const char other_delimiter = (char)(delimiter == ' ' ? '\t' : delimiter);
    uint64_t unusual = 0;
    for (size_t at = 0; at < size; at += STRETCH) {
        const uint64_t live = size - at < STRETCH ? ((uint64_t)1 << (size - at)) - 1 : UINT64_MAX;
        const ByteClasses classes = classify_bytes(text + at, delimiter, other_delimiter);
        unusual |= classes.unusual & live;
        marks = list_bits(marks, classes.marks & live, (uint32_t)at);
    }
    return !unusual;
}

/* Reads an exponent of the form that printf writes, e±dd, at the end of the text. */
INLINE bool read_exponent(const char *end, int *exponent) {
    *exponent = (end[-2] - '0') * 10 + (end[-1] - '0');
    *exponent = end[-3] == '-' ? -*exponent : *exponent;
    return lower_case(end[-4]) == 'e' && (end[-3] == '-' || end[-3] == '+') && is_digit(end[-2]) &&
           is_digit(end[-1]);
}

INLINE double parse_unsigned(const char *text, size_t size, char mark) {
    Digits number;
    int exponent;
    if (size - 1 >= LONGEST_DIGITS)
        return NAN;
    if (read_digits(text, size, mark, &number))
        return quick_decimal(number.digits, -number.decimals);
    if (size > 4 && read_exponent(text + size, &exponent) &&
        read_digits(text, size - 4, mark, &number))
        return quick_decimal(number.digits, exponent - number.decimals);
    return NAN;
}

static size_t parse_numbers(const NumberColumn *column) {
    static const double signs[] = {1, -1}; /* a branch on the sign would be a coin toss */
    const NumberColumn c = *column;
    size_t failures = 0;
    for (size_t first = 0; first < c.count; first += 4) {
        unsigned left = c.count - first < 4 ? (1U << (c.count - first)) - 1 : read_four(&c, first);
        for (; left; left &= left - 1) {
            const size_t i = first + (size_t)trailing_zeros(left);
            const Span cell = c.cells[i * c.cell_stride];
            const size_t negative = c.text[cell.start] == '-';
            const double value = parse_unsigned(c.text + cell.start + negative,
                                                (size_t)cell.end - cell.start - negative, c.mark);
            c.values[i * c.value_stride] = value * signs[negative];
            if (isnan(value))
                failures++;
        }
    }
    return failures;
}

#endif
