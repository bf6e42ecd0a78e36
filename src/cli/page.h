/* Where a report goes: a terminal, or a web page that needs no other file and has no script. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "plot/figure.h"

typedef struct {
    Buffer *out;
    size_t width;
    bool is_html;
} Page;

/* A line of the form "Label  text", folded at the page's width. */
void put_fact(const Page *page, const char *label, const char *text);
/* A line on its own. */
void put_remark(const Page *page, const char *text);

/* The rest are for HTML. */
Page open_html(Buffer *out, const char *title, lrtrain_list command);
void put_heading(const Page *page, const char *text);
void put_figure(const Page *page, const Figure *figure);
/* Cells row by row, with headings in the first, and so many columns aligned left. */
void put_html_table(const Page *page, const Text *cells, size_t count, size_t columns,
                    size_t left_columns);
/* Each note ends with a NUL. */
void put_notes(const Page *page, const Buffer *notes);
void close_html(const Page *page);

#endif
