/* Tells title rows, the header and a row of units from the data below them. */
#ifndef CSV_HEADER_H
#define CSV_HEADER_H

#include "csv/sample.h"

/* Indices of rows in the sample. Rows before `first` are titles, and those between the header and
 * `body` give units. */
typedef struct {
    size_t first, body;
    bool has_header;
    bool is_guess; /* the header might well be data */
} Heading;

typedef struct {
    lrtrain_header header;
    const char *known_name; /* a column that a header is expected to have, or NULL */
    lrtrain_list na;
    bool keeps_every_row; /* below the header */
} HeadingHints;

Heading lr_find_heading(const Sample *sample, const HeadingHints *hints);

#endif
