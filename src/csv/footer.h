/* The end of a file, where a spreadsheet has its totals, footnotes and empty rows. */
#ifndef CSV_FOOTER_H
#define CSV_FOOTER_H

#include "csv/dialect.h"

/* Offsets in the source. The first two are the dialect's end where there is no such row. */
typedef struct {
    uint64_t start;      /* of the closing rows that call themselves totals or notes */
    uint64_t last_row;   /* above those, if it is clear from the end of the file */
    uint64_t values_end; /* rows that start after this are empty */
    size_t rows;
    bool has_totals;
} Footer;

bool lr_find_footer(lrtrain_context *context, const Source *source, const Dialect *dialect,
                    Footer *footer);

typedef enum { NO_SUMMARY, SUMMARY_TOTAL, SUMMARY_STATISTIC } SummaryWord;

/* "Total" and "North total", or "Average" and "Max", which are often real values too. */
SummaryWord lr_summary_word(Text text);

#endif
