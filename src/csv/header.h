/* Tells title rows, the header and rows of units from the data below them. */
#ifndef CSV_HEADER_H
#define CSV_HEADER_H

#include "csv/sample.h"

/* Indices of rows in the sample. Rows before `first` are titles, and those between the header and
 * `body` give units. */
typedef struct {
    size_t first, body;
    bool has_header;
    bool is_guess;   /* no word above a column of numbers vouches for the header */
    bool is_unclear; /* the first row is as likely data */
} Heading;

typedef struct {
    lrtrain_header header;
    const char *known_name; /* a column that a header is expected to have, or nullptr */
    size_t last_position;   /* of the columns that are wanted, if none of them has a name; else 0 */
    lrtrain_list na;
    bool is_literal, keeps_units;
} HeadingHints;

Heading lr_find_heading(const Sample *sample, const HeadingHints *hints);

#endif
