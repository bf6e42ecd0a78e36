/* How a record's target becomes y: the number itself, 0 or 1, or the index of a class. */
#ifndef DESIGN_RESPONSE_H
#define DESIGN_RESPONSE_H

#include "table/table.h"

typedef enum { RESPONSE_NUMBER, RESPONSE_BINARY, RESPONSE_CLASSES } ResponseKind;

typedef struct {
    double value; /* as a record holds it */
    size_t index;
} ClassValue;

typedef struct {
    ResponseKind kind;
    size_t outputs;     /* scores for each row */
    size_t class_count; /* 0 for a number */
    const char **names;
    double positive;      /* the value that a binary response takes as 1 */
    bool is_one_vs_rest;  /* every other value is 0, seen before or not */
    ClassValue *by_value; /* ascending */
} Response;

/* The target as it was read, for a pass that needs no classes. */
extern const Response lr_any_number;

/* `wants_classes` is false for a linear model, whose target has classes only if it is text, is
 * made of 0 and 1, or has a `positive` label. */
bool lr_response_from_table(Response *response, const lrtrain_table *table, bool wants_classes,
                            const char *positive, Arena *arena, lrtrain_error *error);
/* Completes a response whose names, count and `is_one_vs_rest` are set, from each class's value. */
bool lr_response_index(Response *response, const double *values, Arena *arena,
                       lrtrain_error *error);
/* Fails if a table of other rows has a label that is none of the classes. */
bool lr_response_covers(const Response *response, const lrtrain_table *table, lrtrain_error *error);

static inline const ClassValue *nearest_class(const Response *response, double value) {
    const ClassValue *first = response->by_value;
    for (size_t count = response->class_count; count > 1; count -= count / 2)
        first += first[count / 2].value <= value ? count / 2 : 0;
    return first;
}

static inline double response_of(const Response *response, double value) {
    static const double truth[] = {0, 1}; /* a branch on the class would be a coin toss */
    if (response->kind == RESPONSE_CLASSES)
        return (double)(int)nearest_class(response, value)->index;
    return response->kind == RESPONSE_BINARY ? truth[value == response->positive] : value;
}

#endif
