/* What the columns of a sample hold, and so whether one of its rows is like the rows below it. */
#ifndef CSV_BODY_H
#define CSV_BODY_H

#include "csv/sample.h"

constexpr int JUDGED_COLUMNS = 64; /* from both ends of a wide table */
/* For a word above numbers, which data seldom has; and for decimals, which names seldom have. */
constexpr int NAME_VOTES = 2;

typedef struct {
    const Sample *sample;
    lrtrain_list na;
    size_t count;   /* of fields in most rows */
    size_t columns; /* that are judged */
    bool is_numeric[JUDGED_COLUMNS];
    bool has_numbers;
} Body;

Body lr_describe_body(const Sample *sample, lrtrain_list na);

/* What a row has above the columns of numbers, and how many other words. */
typedef struct {
    size_t numbers, words, other_words;
} RowCells;

RowCells lr_count_cells(const Body *body, size_t row);

/* Each cell may vote. `is_odd` tells of numbers that could be names, but need not be. */
typedef struct {
    size_t header, data;
    bool is_odd;
} Votes;

Votes lr_vote_on_row(const Body *body, size_t row);

#endif
