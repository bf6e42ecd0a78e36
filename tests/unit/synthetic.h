/* Seeded tables with correlated numbers, a category, weights and a noisy target. */
#ifndef UNIT_SYNTHETIC_H
#define UNIT_SYNTHETIC_H

#include "check.h"

constexpr int NUMBERS = 3;

typedef struct {
    double x[NUMBERS], y;
    int level, weight;
} Person;

typedef struct {
    Person *rows;
    size_t count;
} People;

/* `classes` is 0 for a numeric target. Numbers have three decimals. */
People make_people(size_t count, int classes);
void shuffle_people(People people);

typedef struct {
    const char
        *columns; /* a letter for each: a, b and c are the numbers, g the category, w and y */
    char delimiter;
    bool quoted;
    double unit; /* column a is multiplied by this, unless it is 0 */
} Style;

const char *as_csv(People people, Style style);
/* With the columns a, b, c, g and y. */
lrtrain_table *read_people(People people);

#endif
