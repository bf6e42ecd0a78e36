#include "cli/sheet.h"

#include "base/bounds.h"
#include "base/decimal.h"

constexpr int GAP = 2;
constexpr int WIDEST_CELL = 40;

void sheet_text(Sheet *sheet, const char *text) {
    put_fitted(&sheet->cells, text, WIDEST_CELL);
    lr_buffer_add(&sheet->cells, "", 1);
    sheet->cell_count++;
}

void sheet_number(Sheet *sheet, double value, int digits) {
    sheet_text(sheet, isnan(value) ? "" : lr_rounded_numeral(value, digits).text);
}

void sheet_count(Sheet *sheet, size_t count) {
    sheet_text(sheet, lr_numeral((double)count).text);
}

void sheet_end_row(Sheet *sheet) {
    if (!sheet->columns)
        sheet->columns = sheet->cell_count;
}

/* The first column, and those from `first` to `end`. */
static void print_part(const Sheet *sheet, const Text *cells, const size_t *widths, size_t first,
                       size_t end, Buffer *out) {
    for (const Text *row = cells; row < cells + sheet->cell_count; row += sheet->columns) {
        size_t owed = 0; /* spaces are written only if something follows them */
        for (size_t column = 0; column < end; column = column ? column + 1 : first) {
            const size_t spare = widths[column] - display_width(row[column]);
            const bool is_left = column < sheet->left_columns;
            owed += is_left ? 0 : spare;
            if (row[column].size) {
                lr_buffer_repeat(out, " ", owed);
                lr_buffer_add(out, row[column].data, row[column].size);
                owed = 0;
            }
            owed += GAP + (is_left ? spare : 0);
        }
        lr_buffer_put(out, "\n");
    }
}

void sheet_print(Sheet *sheet, const Page *page) {
    Buffer *out = page->out;
    Arena arena = {};
    Text *cells = NEW(&arena, Text, sheet->cell_count);
    size_t *widths = NEW(&arena, size_t, sheet->columns);
    out->failed |= arena.failed || sheet->cells.failed;
    for (size_t i = 0, at = 0; !out->failed && i < sheet->cell_count; at += cells[i++].size + 1) {
        cells[i] = text_of(sheet->cells.data + at);
        widths[i % sheet->columns] = larger(widths[i % sheet->columns], display_width(cells[i]));
    }
    if (page->is_html && !out->failed)
        put_html_table(page, cells, sheet->cell_count, sheet->columns, sheet->left_columns);
    for (size_t first = 1, end;
         !page->is_html && !out->failed && first < sheet->columns - sheet->spare_columns;
         first = end) {
        size_t used = widths[0] + GAP + widths[first];
        for (end = first + 1; end < sheet->columns && used + GAP + widths[end] <= page->width;
             end++)
            used += GAP + widths[end];
        lr_buffer_put(out, "\n");
        print_part(sheet, cells, widths, first, end, out);
    }
    lr_arena_free(&arena);
    lr_buffer_free(&sheet->cells);
}
