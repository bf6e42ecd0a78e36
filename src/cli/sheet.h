/* A table of text for people, with its columns lined up. */
#ifndef CLI_SHEET_H
#define CLI_SHEET_H

#include "cli/page.h"

/* Start with the first two, and the rest zero. */
typedef struct {
    size_t left_columns;  /* that are aligned left */
    size_t spare_columns; /* at the end, which are left out if there is no room */
    size_t columns;       /* set by the end of the first row */
    size_t cell_count;
    Buffer cells; /* each ends with a NUL */
} Sheet;

void sheet_text(Sheet *sheet, const char *text);
/* Blank for NaN. */
void sheet_number(Sheet *sheet, double value, int digits);
void sheet_count(Sheet *sheet, size_t count);
void sheet_end_row(Sheet *sheet);
/* Writes the sheet after a blank line, and frees it. Columns that would pass the page's width go on
 * below, beside the first one again. */
void sheet_print(Sheet *sheet, const Page *page);

#endif
