/* The stated limits, which docs/reading.md lists, and two helpers for sizes. */
#ifndef BASE_BOUNDS_H
#define BASE_BOUNDS_H

#include <stddef.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MAX_COLUMNS = 100000,
    MAX_FILES = 1000000,
    MAX_MESSAGE_MIB = 1024, /* of a request to an engine, or one reply */
    MAX_ROW_MIB = 16,
    MAX_LEVELS = 100000,
    MAX_CLASSES = 1000,
    MAX_COEFFICIENTS = 2000000,
    MAX_DENSE_COEFFICIENTS = 4096, /* for the methods that hold a Hessian */
    MAX_FORMULA_BYTES = 10000,
    MAX_FORMULA_DEPTH = 100,
    MAX_FORMULA_CROSSING = 8,
    MAX_FORMULA_TERMS = 10000,
    MAX_FORMULA_LEVEL_TERMS = 2000, /* from crossing categories, which are then dense */
    MAX_MODEL_MIB = 512,
    MAX_JSON_DEPTH = 16,
    MAX_EPOCHS = 10000000,
    MAX_FOLDS = 65000,
    MAX_THREADS = 256
};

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
