/* A choice of a table's rows: all, a fold or its complement, or a sample. */
#ifndef DESIGN_ROWS_H
#define DESIGN_ROWS_H

#include "design/response.h"

/* A row's part is PART_HELD_OUT, or its fold from 1. */
constexpr int NO_PART = 0;
constexpr int PART_HELD_OUT = 0xffff;

typedef struct {
    const lrtrain_table *table;
    const Response *response;
    const uint16_t *parts; /* for each row, or nullptr */
    uint16_t part;
    bool only;     /* the rows of `part`; otherwise all that are neither it nor held out */
    size_t stride; /* above 1, takes one row from each run of this many */
    const double *class_weight; /* or nullptr */
} Rows;

static inline bool is_chosen(const Rows *rows, size_t row) {
    if (!rows->parts)
        return true;
    const uint16_t part = rows->parts[row];
    return rows->only ? part == rows->part : part != rows->part && part != PART_HELD_OUT;
}

#endif
