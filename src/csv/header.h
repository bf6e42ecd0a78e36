/* Tells title rows, the header and a row of units from the data below them. */
#ifndef CSV_HEADER_H
#define CSV_HEADER_H

#include "csv/sample.h"

/* Indices of rows in the sample. Rows before `first` are titles, and those between the header and
 * `body` give units. */
typedef struct {
    size_t first, body;
    bool has_header;
    bool is_guess; /* there is a header, and nobody said so */
} Heading;

/* `known_name`, which may be NULL, is a column that a header is expected to have. */
Heading lr_find_heading(const Sample *sample, lrtrain_header wanted, const char *known_name);

#endif
