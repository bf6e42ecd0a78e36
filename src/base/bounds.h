/* The stated limits, which docs/reading.md lists, and two helpers for sizes. */
#ifndef BASE_BOUNDS_H
#define BASE_BOUNDS_H

#include <stddef.h>

constexpr size_t KIB = 1 << 10;
constexpr size_t MIB = 1 << 20;
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

constexpr int MAX_COLUMNS = 100'000;
constexpr int MAX_FILES = 1'000'000;
constexpr int MAX_MESSAGE_MIB = 1024; /* of a request to an engine, or one reply */
constexpr int MAX_ROW_MIB = 16;
constexpr int MAX_LEVELS = 100'000;
constexpr int MAX_CLASSES = 1000;
constexpr int MAX_COEFFICIENTS = 2'000'000;
constexpr int MAX_DENSE_COEFFICIENTS = 4096; /* for the methods that hold a Hessian */
constexpr int MAX_FORMULA_BYTES = 10000;
constexpr int MAX_FORMULA_DEPTH = 100;
constexpr int MAX_FORMULA_CROSSING = 8;
constexpr int MAX_FORMULA_TERMS = 10000;
constexpr int MAX_FORMULA_LEVEL_TERMS = 2000; /* from crossing categories, which are then dense */
constexpr int MAX_MODEL_MIB = 512;
constexpr int MAX_JSON_DEPTH = 16;
constexpr int MAX_EPOCHS = 10'000'000;
constexpr int MAX_FOLDS = 65000;
constexpr int MAX_THREADS = 256;

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t round_up(size_t count, size_t unit) {
    return divide_up(count, unit) * unit;
}

#endif
