/* How a file lays out its table: the delimiter, the column names and where the rows are. */
#ifndef CSV_DIALECT_H
#define CSV_DIALECT_H

#include "csv/lexer.h"

typedef struct {
    char delimiter;
    bool has_header;
    size_t width;
    const char **names;  /* as written, so perhaps blank or repeated; NULL without a header */
    uint64_t start, end; /* of the data rows in the source */
    size_t skipped_lines;
    size_t row_bytes; /* of a typical row */
} Dialect;

/* `known_name`, which may be NULL, is a column that a header is expected to have. */
bool lr_find_dialect(lrtrain_context *context, const Source *source,
                     const lrtrain_read_options *options, const char *known_name, Arena *arena,
                     Dialect *dialect);

/* Where the last row starts, or `end` if that is not clear from the end of the file; and whether
 * it calls itself a total. */
typedef struct {
    uint64_t start;
    bool is_labelled_total;
} LastRow;

bool lr_find_last_row(lrtrain_context *context, const Source *source, const Dialect *dialect,
                      LastRow *last);
/* Ends the table before its last row, and says so. */
void lr_drop_totals_row(const lrtrain_context *context, const Source *source, Dialect *dialect,
                        LastRow last);

#endif
