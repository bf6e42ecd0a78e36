/* The last row of a file, which in a spreadsheet is often the totals. */
#include "csv/dialect.h"

#include "base/bounds.h"

static bool says_total(Text text) {
    static const char *const words[] = {"total",  "totals", "grand total", "sum", "summe",
                                        "gesamt", "totale", "totaal",      NULL};
    if (text.size && text.data[text.size - 1] == ':')
        text.size--;
    return lr_find_word(text, words) != NULL;
}

/* Goes through the window's rows. "Total" on an earlier one is a level like any other. */
static LastRow scan_tail(Lexer *lexer, Row *row, uint64_t end) {
    LastRow last = {end, false};
    bool said_before = false;
    for (uint32_t start = lexer->position; start < lexer->size; start = lexer->position) {
        if (lr_lex_row(lexer, row) != ROW_READ)
            return (LastRow){end, false};
        bool is_filled = false, is_total = false;
        for (size_t i = 0; i < smaller(row->count, row->capacity); i++) {
            const Text text = field_text(lexer->text, row->fields[i]);
            is_filled |= text.size > 0;
            is_total |= says_total(text);
        }
        if (is_filled) {
            last = (LastRow){lexer->offset + start, is_total && !said_before && last.start < end};
            said_before |= is_total;
        }
    }
    return last;
}

bool lr_find_last_row(lrtrain_context *context, const Source *source, const Dialect *dialect,
                      LastRow *last) {
    const size_t window = smaller(larger(4 * KIB, 4 * dialect->row_bytes), MAX_ROW_MIB * MIB);
    const bool is_whole = dialect->end - dialect->start <= window;
    Lexer lexer = {.kernels = lr_kernels(context), .delimiter = dialect->delimiter};
    Arena arena = {0};
    Row row = {.fields = NEW(&arena, Span, dialect->width), .capacity = dialect->width};
    const bool loaded =
        arena_ok(&arena, &context->error) &&
        lr_lexer_load(&lexer, source, is_whole ? dialect->start : dialect->end - window, window,
                      dialect->end, &context->error);
    *last = (LastRow){dialect->end, false};
    if (loaded && (is_whole || lr_lexer_skip_line(&lexer)))
        *last = scan_tail(&lexer, &row, dialect->end);
    lr_lexer_free(&lexer);
    lr_arena_free(&arena);
    return loaded;
}

void lr_drop_totals_row(const lrtrain_context *context, const Source *source, Dialect *dialect,
                        LastRow last) {
    dialect->end = last.start;
    lr_note(context, "skipped line %zu as a totals row: %s", lr_source_line(source, last.start),
            last.is_labelled_total ? "it says so" : "its numbers are the sums of those above");
}
