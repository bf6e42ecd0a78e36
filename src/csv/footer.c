#include "csv/footer.h"

#include "base/bounds.h"
#include "csv/cell.h"

#include <math.h>

/* The last row is set beside this many before it, in this many of the last columns. */
constexpr int COMPARED_ROWS = 7;
constexpr int COMPARED_COLUMNS = 32;

/* "Source: ...", "* estimated", "(120 rows)" or a closing code fence. A row that was cut short is
 * none of these. */
static bool is_footnote(Text text) {
    static const char *const openings[] = {"*", "(", "[", "# ", "```", "\xc2\xa9"};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (lr_text_take(&(Text){text.data, text.size}, openings[i]))
            return lr_classify(text).kind == CELL_WORD;
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    if (digits)
        return lr_text_take(&(Text){text.data + digits, text.size - digits}, " row");
    const char *colon = memchr(text.data, ':', smaller(text.size, 24));
    return colon && colon + 1 < text.data + text.size && colon[1] == ' ' && is_letter(*text.data);
}

typedef enum { BLANK_ROW, DATA_ROW, FOOTNOTE_ROW } RowKind;

static RowKind kind_of_row(const Lexer *lexer, const Row *row, bool keeps_whole_rows) {
    size_t filled = row->overflowed;
    for (size_t i = 0; i < smaller(row->count, row->capacity); i++)
        filled += field_text(lexer->text, row->fields[i]).size > 0;
    const Text first = field_text(lexer->text, row->fields[0]);
    const bool is_alone =
        row->count != row->capacity || (filled == 1 && row->capacity > 1 && !keeps_whole_rows);
    return !filled                                        ? BLANK_ROW
           : is_alone && first.size && is_footnote(first) ? FOOTNOTE_ROW
                                                          : DATA_ROW;
}

/* The last rows of data, in a ring. */
typedef struct {
    Span *fields;
    size_t width, count;
} Tail;

static Span *tail_row(const Tail *tail, size_t index) {
    return tail->fields + index % (COMPARED_ROWS + 2) * tail->width;
}

static double size_at(const Lexer *lexer, const Tail *tail, size_t index, size_t column) {
    const Cell cell = lr_classify(field_text(lexer->text, tail_row(tail, index)[column]));
    const double preferred = cell_value(&cell, lexer->delimiter == ';' ? ',' : '.');
    return fabs(isnan(preferred) ? fmax(cell.with_point, cell.with_comma) : preferred);
}

/* A row of sums outweighs the few rows above it together, in half its numbers or more. */
static bool outweighs_rows_above(const Lexer *lexer, const Tail *tail) {
    const size_t last = tail->count - 1;
    size_t numbers = 0, heavy = 0;
    for (size_t column = tail->width - smaller(tail->width, COMPARED_COLUMNS); column < tail->width;
         column++) {
        const double own = size_at(lexer, tail, last, column);
        double above = 0;
        for (size_t back = 1; back <= smaller(last, COMPARED_ROWS) && above <= own; back++)
            above += fmax(size_at(lexer, tail, last - back, column), 0);
        numbers += isnan(own) ? 0 : 1;
        heavy += own > 0 && own >= above;
    }
    return last >= 2 && heavy && 2 * heavy >= numbers;
}

static bool has_summary_word(const Lexer *lexer, const Tail *tail) {
    for (size_t column = 0; column < tail->width; column++)
        if (lr_summary_word(field_text(lexer->text, tail_row(tail, tail->count - 1)[column])))
            return true;
    return false;
}

static void scan_tail(Lexer *lexer, Tail *tail, bool keeps_whole_rows, Footer *footer) {
    Footer found = *footer;
    for (uint32_t start = lexer->position; start < lexer->size; start = lexer->position) {
        Row row = {.fields = tail_row(tail, tail->count), .capacity = tail->width};
        memset(row.fields, 0, tail->width * sizeof(Span));
        if (lr_lex_row(lexer, &row) != ROW_READ)
            return;
        const RowKind kind = kind_of_row(lexer, &row, keeps_whole_rows);
        if (kind == DATA_ROW) {
            found = *footer;
            tail->count++;
        } else if (kind == FOOTNOTE_ROW && tail->count && !found.footnotes++) {
            found.start = lexer->offset + start;
        }
    }
    *footer = found;
    footer->may_have_totals =
        tail->count && (has_summary_word(lexer, tail) || outweighs_rows_above(lexer, tail));
}

/* Just past the last byte that is no delimiter, padding or line end. */
static bool find_values_end(const Source *source, const Dialect *dialect, uint64_t *end,
                            lrtrain_error *error) {
    char piece[4096];
    size_t size = 0;
    for (*end = dialect->end; *end > dialect->start; --*end, size--) {
        if (!size) {
            size = *end - dialect->start < sizeof piece ? (size_t)(*end - dialect->start)
                                                        : sizeof piece;
            if (!lr_source_read(source, *end - size, piece, size, error))
                return false;
        }
        const char c = piece[size - 1];
        if (c != dialect->delimiter && !is_padding(c) && c != '\r' && c != '\n')
            break;
    }
    return true;
}

/* An odd number of quotes means that the text starts inside a field. */
static bool starts_between_rows(const Lexer *lexer) {
    size_t quotes = 0;
    for (size_t i = lexer->position; i < lexer->size; i++)
        quotes += lexer->text[i] == '"';
    return quotes % 2 == 0;
}

bool lr_find_footer(lrtrain_context *context, const Source *source, const Dialect *dialect,
                    bool keeps_whole_rows, Footer *footer) {
    lrtrain_error *error = &context->error;
    *footer = (Footer){.start = dialect->end};
    if (!find_values_end(source, dialect, &footer->values_end, error))
        return false;
    const size_t window =
        smaller(larger(2 * KIB, (COMPARED_ROWS + 3) * dialect->row_bytes), MAX_ROW_MIB * MIB);
    const bool is_whole = footer->values_end - dialect->start <= window;
    const uint64_t from = is_whole ? dialect->start : footer->values_end - window;
    /* Past the last value come at most the rest of its row's delimiters. */
    const uint64_t to = dialect->end - footer->values_end < dialect->width
                            ? dialect->end
                            : footer->values_end + dialect->width;
    Lexer lexer = {.kernels = lr_kernels(context), .delimiter = dialect->delimiter};
    Arena arena = {};
    Tail tail = {NEW(&arena, Span, (COMPARED_ROWS + 2) * dialect->width), dialect->width, 0};
    const bool loaded = arena_ok(&arena, error) &&
                        lr_lexer_load(&lexer, source, from, (size_t)(to - from), to, error);
    if (loaded && (is_whole || (lr_lexer_skip_line(&lexer) && starts_between_rows(&lexer))))
        scan_tail(&lexer, &tail, keeps_whole_rows, footer);
    lr_lexer_free(&lexer);
    lr_arena_free(&arena);
    return loaded;
}
