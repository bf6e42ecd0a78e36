/* How a file lays out its table: the delimiter, the column names and where the rows are. */
#ifndef CSV_DIALECT_H
#define CSV_DIALECT_H

#include "csv/header.h"

typedef struct {
    char delimiter;
    bool has_header;
    bool header_may_repeat; /* false if a row of data could be equal to it */
    size_t width;
    const char **names;  /* as written, so perhaps blank or repeated; nullptr without a header */
    uint64_t start, end; /* of the data rows in the source */
    uint64_t keeps_empty_until; /* an empty row that starts before this is a row of blanks */
    const uint64_t *omitted;    /* an offset within each row of totals, ascending */
    size_t omitted_count;
    size_t skipped_lines; /* above the header */
    size_t skipped_rows;  /* of titles and units */
    size_t row_bytes;     /* of a typical row */
} Dialect;

bool lr_find_dialect(lrtrain_context *context, const Source *source,
                     const lrtrain_read_options *options, const HeadingHints *hints, Arena *arena,
                     Dialect *dialect);

#endif
