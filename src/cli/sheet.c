#include "cli/sheet.h"

#include "base/bounds.h"
#include "base/decimal.h"

enum { GAP = 2, WIDEST_CELL = 40 };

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

void sheet_print(Sheet *sheet, size_t width, Buffer *out) {
    Arena arena = {0};
    Text *cells = NEW(&arena, Text, sheet->cell_count);
    size_t *widths = NEW(&arena, size_t, sheet->columns);
    out->failed |= arena.failed || sheet->cells.failed;
    for (size_t i = 0, at = 0; !out->failed && i < sheet->cell_count; at += cells[i++].size + 1) {
        cells[i] = text_of(sheet->cells.data + at);
        widths[i % sheet->columns] = larger(widths[i % sheet->columns], display_width(cells[i]));
    }
    for (size_t first = 1, end; !out->failed && first < sheet->columns; first = end) {
        size_t used = widths[0] + GAP + widths[first];
        for (end = first + 1; end < sheet->columns && used + GAP + widths[end] <= width; end++)
            used += GAP + widths[end];
        lr_buffer_put(out, "\n");
        print_part(sheet, cells, widths, first, end, out);
    }
    lr_arena_free(&arena);
    lr_buffer_free(&sheet->cells);
}

void put_fact(Buffer *out, size_t width, const char *label, const char *text) {
    enum { INDENT = 8 };
    Buffer shown = {0};
    lr_buffer_printable(&shown, text_of(text));
    lr_buffer_format(out, "%-*s", INDENT - 1, label);
    for (size_t at = 0, used = INDENT - 1; at < shown.size && !shown.failed;) {
        const Text word = {shown.data + at, strcspn(shown.data + at, " ")};
        if (used >= INDENT && used + 1 + display_width(word) > width) {
            lr_buffer_format(out, "\n%*s", INDENT - 1, "");
            used = INDENT - 1;
        }
        lr_buffer_format(out, " %.*s", (int)word.size, word.data);
        used += 1 + display_width(word);
        at += word.size + 1;
    }
    lr_buffer_put(out, "\n");
    out->failed |= shown.failed;
    lr_buffer_free(&shown);
}
