#include "base/decimal.h"

#include "base/bounds.h"

#include <stdlib.h>

/* No double needs more digits than this to decide its rounding. */
constexpr int DECIDING_DIGITS = 780;
constexpr int MACHINE_DIGITS = 19;
constexpr int ABSURD_EXPONENT = 100'000'000;

/* strtod is given no decimal point, which is all that the locale could change. */
static double long_decimal(Text text, long q) {
    char spelled[DECIDING_DIGITS + 32];
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (!is_digit(c) || (c == '0' && !size))
            continue;
        if (size < DECIDING_DIGITS) {
            spelled[size++] = c;
        } else {
            q++;
            if (c != '0')
                spelled[size - 1] = '1'; /* only that the tail is not zero still matters */
        }
    }
    snprintf(spelled + size, sizeof spelled - size, "e%ld", q);
    return strtod(spelled, nullptr);
}

double lr_decimal_value(Text text, long q) {
    uint64_t digits = 0;
    size_t significant = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (is_digit(text.data[i])) {
            digits = digits * 10 + (uint64_t)(text.data[i] - '0');
            significant += significant || digits;
        }
    }
    const bool is_short = significant <= MACHINE_DIGITS && labs(q) <= TABLED_POWERS;
    const double value = is_short ? quick_decimal(digits, (int)q) : (double)NAN;
    return isnan(value) ? long_decimal(text, q) : value;
}

static bool take_byte(Text *text, char byte) {
    const bool is_next = text->size && *text->data == byte;
    *text = (Text){text->data + is_next, text->size - is_next};
    return is_next;
}

static bool take_sign(Text *text) {
    return !take_byte(text, '+') && take_byte(text, '-');
}

static size_t take_digits(Text *text) {
    size_t count = 0;
    while (count < text->size && is_digit(text->data[count]))
        count++;
    *text = (Text){text->data + count, text->size - count};
    return count;
}

static bool take_exponent(Text *text, long *exponent) {
    const bool shrinks = take_sign(text);
    const size_t size = text->size;
    for (; text->size && is_digit(*text->data); text->data++, text->size--)
        *exponent = *exponent < ABSURD_EXPONENT ? *exponent * 10 + (*text->data - '0') : *exponent;
    *exponent = shrinks ? -*exponent : *exponent;
    return text->size < size;
}

double lr_take_double(Text *text) {
    Text rest = *text;
    const bool negative = take_sign(&rest);
    const char *start = rest.data;
    const size_t whole = take_digits(&rest),
                 decimals = take_byte(&rest, '.') ? take_digits(&rest) : 0;
    const Text mantissa = {start, (size_t)(rest.data - start)};
    long q = 0;
    if (!(whole + decimals) ||
        ((take_byte(&rest, 'e') || take_byte(&rest, 'E')) && !take_exponent(&rest, &q)))
        return NAN;
    *text = rest;
    const double value = lr_decimal_value(mantissa, q - (long)decimals);
    return negative ? -value : value;
}

double lr_parse_double(Text text) {
    const double value = lr_take_double(&text);
    return text.size ? (double)NAN : value;
}

/* digits × 10^q */
typedef struct {
    uint64_t digits;
    int q;
} Decimal;

static Decimal printed_digits(double magnitude, int count) {
    char printed[48];
    snprintf(printed, sizeof printed, "%.*e", count - 1, magnitude);
    Decimal decimal = {0, 1 - count};
    const char *c = printed;
    for (; *c != 'e'; c++)
        if (is_digit(*c))
            decimal.digits = decimal.digits * 10 + (uint64_t)(*c - '0');
    decimal.q += (int)strtol(c + 1, nullptr, 10);
    return decimal;
}

/* 17 significant digits, within 0.53 of a unit in the last: enough to read back exactly. */
static Decimal seventeen_digits(double magnitude) {
    if (magnitude < 1e-80 || magnitude > 1e80)
        return printed_digits(magnitude, 17);
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const int exponent = (int)(bits >> 52) - 1023;
    const uint64_t mantissa = bits << 11 | (uint64_t)1 << 63;
    /* Start from floor(log10(2^exponent)), which is right or one too small. */
    for (int scale = 16 - ((exponent * 78913 + (400 << 18)) / 262144 - 400);; scale--) {
        const uint64_t product =
            multiply_high(mantissa, lr_leading_bits_of_power[scale + TABLED_POWERS]);
        const int fraction_bits = 62 - exponent - binary_exponent(scale);
        const uint64_t digits = ((product >> (fraction_bits - 1)) + 1) >> 1;
        if (digits <= 100000000000000000U)
            return (Decimal){digits, -scale};
    }
}

static bool reads_back(Decimal decimal, double magnitude) {
    double value = quick_decimal(decimal.digits, decimal.q);
    if (isnan(value)) {
        char spelled[48];
        snprintf(spelled, sizeof spelled, "%llue%d", (unsigned long long)decimal.digits, decimal.q);
        value = strtod(spelled, nullptr);
    }
    return value == magnitude;
}

static Decimal shortest_digits(double magnitude) {
    const Decimal full = seventeen_digits(magnitude);
    const Decimal fifteen = {(full.digits + 50) / 100, full.q + 2};
    const Decimal sixteen = {(full.digits + 5) / 10, full.q + 1};
    return reads_back(fifteen, magnitude)   ? fifteen
           : reads_back(sixteen, magnitude) ? sixteen
                                            : full;
}

static void add(Numeral *numeral, const char *bytes, int size) {
    memcpy(numeral->text + numeral->size, bytes, (size_t)size);
    numeral->size += (size_t)size;
}

/* Positional from 0.0001 up to `longest_whole` digits before the point, else with an exponent. */
static Numeral spell(bool negative, Decimal decimal, int longest_whole) {
    static const char zeros[] = "0000000000000000";
    while (decimal.digits % 10 == 0)
        decimal = (Decimal){decimal.digits / 10, decimal.q + 1};
    char room[20];
    char *digits = room + sizeof room;
    for (uint64_t rest = decimal.digits; rest; rest /= 100) {
        *--digits = (char)('0' + rest % 100 % 10);
        *--digits = (char)('0' + rest % 100 / 10);
    }
    digits += *digits == '0';
    const int count = (int)(room + sizeof room - digits);
    const int whole = count + decimal.q;
    const bool scientific = whole < -3 || whole > longest_whole;
    const int before = scientific ? 1 : whole;
    Numeral numeral = {.text = "-", .size = negative};
    if (before <= 0) {
        add(&numeral, "0.000", 2 - before);
        add(&numeral, digits, count);
    } else if (before >= count) {
        add(&numeral, digits, count);
        add(&numeral, zeros, before - count);
    } else {
        add(&numeral, digits, before);
        add(&numeral, ".", 1);
        add(&numeral, digits + before, count - before);
    }
    if (scientific) {
        const int power = abs(whole - 1);
        const char spelled[] = {(char)('0' + power / 100), (char)('0' + power / 10 % 10),
                                (char)('0' + power % 10)};
        add(&numeral, whole > 0 ? "e+" : "e-", 2);
        add(&numeral, spelled + (power < 100), 2 + (power >= 100));
    }
    return numeral;
}

static Numeral spell_special(double value) {
    Numeral numeral = {};
    const char *word = value == 0 ? "0" : isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    add(&numeral, word, (int)strlen(word));
    return numeral;
}

Numeral lr_numeral(double value) {
    if (value == 0 || !isfinite(value))
        return spell_special(value);
    return spell(value < 0, shortest_digits(fabs(value)), 16);
}

Numeral lr_rounded_numeral(double value, int digits) {
    if (value == 0 || !isfinite(value))
        return spell_special(value);
    return spell(signbit(value), printed_digits(fabs(value), digits),
                 (int)larger((size_t)digits, 6));
}

void lr_buffer_number(Buffer *buffer, double value) {
    const Numeral numeral = lr_numeral(value);
    lr_buffer_add(buffer, numeral.text, numeral.size);
}
