/* The end of a file, where a spreadsheet has its totals, footnotes and empty rows. */
#ifndef CSV_FOOTER_H
#define CSV_FOOTER_H

#include "csv/dialect.h"

typedef struct {
    uint64_t start;      /* of the closing footnotes, or else the dialect's end */
    uint64_t values_end; /* rows that start after this are empty */
    size_t footnotes;
    bool may_have_totals; /* by the labels or the size of the last rows */
} Footer;

/* With `keeps_whole_rows`, a row that has all its fields is never a footnote. */
bool lr_find_footer(lrtrain_context *context, const Source *source, const Dialect *dialect,
                    bool keeps_whole_rows, Footer *footer);

#endif
