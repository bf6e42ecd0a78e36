#include "csv/footer.h"

#include "base/bounds.h"
#include "csv/cell.h"

SummaryWord lr_summary_word(Text text) {
    static const char *const totals[] = {"total",  "totals", "subtotal", "sum", "summe",
                                         "gesamt", "totale", "totaal",   NULL};
    static const char *const statistics[] = {"average", "avg",     "mean",    "median", "min",
                                             "max",     "minimum", "maximum", "count",  "stdev",
                                             "std",     "sd",      NULL};
    text.size -= text.size && text.data[text.size - 1] == ':';
    const char *space = memchr(text.data, ' ', text.size);
    const Text after =
        space ? (Text){space + 1, text.size - (size_t)(space + 1 - text.data)} : text;
    if (lr_find_word(after, space ? (const char *const[]){"total", NULL} : totals))
        return SUMMARY_TOTAL;
    return lr_find_word(text, statistics) ? SUMMARY_STATISTIC : NO_SUMMARY;
}

/* "Source: ...", "* estimated" or a closing code fence. A row that was cut short is none of these.
 */
static bool is_footnote(Text text) {
    const char *colon = memchr(text.data, ':', smaller(text.size, 24));
    const bool is_labelled =
        colon && colon + 1 < text.data + text.size && colon[1] == ' ' && is_letter(*text.data);
    return is_labelled || lr_text_take(&text, "*") || lr_text_take(&text, "```") ||
           lr_text_take(&text, "\xc2\xa9");
}

typedef enum { BLANK_ROW, DATA_ROW, TOTALS_ROW, STATISTIC_ROW, NOTE_ROW } RowKind;

static RowKind kind_of_row(const Lexer *lexer, const Row *row) {
    size_t filled = row->overflowed;
    RowKind kind = DATA_ROW;
    for (size_t i = 0; i < smaller(row->count, row->capacity); i++) {
        const Text text = field_text(lexer->text, row->fields[i]);
        const SummaryWord word =
            text.size && is_letter(*text.data) ? lr_summary_word(text) : NO_SUMMARY;
        filled += text.size > 0;
        if (word && kind != TOTALS_ROW)
            kind = word == SUMMARY_TOTAL ? TOTALS_ROW : STATISTIC_ROW;
    }
    const Text first = field_text(lexer->text, row->fields[0]);
    const bool is_alone =
        row->capacity > 1 && first.size && (filled == 1 || row->count != row->capacity);
    return !filled ? BLANK_ROW : is_alone && is_footnote(first) ? NOTE_ROW : kind;
}

/* The row at `here` joins the footer, or else ends it and is the last row so far. */
static void extend(Footer *footer, bool joins, uint64_t here, uint64_t end) {
    if (!joins)
        *footer = (Footer){end, here, footer->values_end, 0, false};
    else if (!footer->rows++)
        footer->start = here;
}

/* The footer is the run of totals and notes that ends the window. Statistics join it only beside a
 * total, and a "Total" that also comes among the data is a level like any other. */
static void scan_tail(Lexer *lexer, Row *row, Footer *footer) {
    const uint64_t end = footer->start;
    Footer summary = *footer, notes = *footer;
    bool totals_are_data = false;
    for (uint32_t start = lexer->position; start < lexer->size; start = lexer->position) {
        if (lr_lex_row(lexer, row) != ROW_READ)
            return;
        const RowKind kind = kind_of_row(lexer, row);
        const bool is_first = notes.last_row == end;
        if (kind == BLANK_ROW)
            continue;
        totals_are_data |= is_first ? kind == TOTALS_ROW : kind == DATA_ROW && summary.has_totals;
        extend(&summary, !is_first && kind != DATA_ROW, lexer->offset + start, end);
        extend(&notes, !is_first && kind == NOTE_ROW, lexer->offset + start, end);
        summary.has_totals |= kind == TOTALS_ROW;
    }
    *footer = summary.has_totals && !totals_are_data ? summary : notes;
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
                    Footer *footer) {
    lrtrain_error *error = &context->error;
    *footer = (Footer){.start = dialect->end, .last_row = dialect->end};
    if (!find_values_end(source, dialect, &footer->values_end, error))
        return false;
    const size_t window = smaller(larger(2 * KIB, 8 * dialect->row_bytes), MAX_ROW_MIB * MIB);
    const bool is_whole = footer->values_end - dialect->start <= window;
    const uint64_t from = is_whole ? dialect->start : footer->values_end - window;
    /* Past the last value come at most the rest of its row's delimiters. */
    const uint64_t to = dialect->end - footer->values_end < dialect->width
                            ? dialect->end
                            : footer->values_end + dialect->width;
    Lexer lexer = {.kernels = lr_kernels(context), .delimiter = dialect->delimiter};
    Arena arena = {0};
    Row row = {.fields = NEW(&arena, Span, dialect->width), .capacity = dialect->width};
    const bool loaded = arena_ok(&arena, error) &&
                        lr_lexer_load(&lexer, source, from, (size_t)(to - from), to, error);
    if (loaded && (is_whole || (lr_lexer_skip_line(&lexer) && starts_between_rows(&lexer))))
        scan_tail(&lexer, &row, footer);
    lr_lexer_free(&lexer);
    lr_arena_free(&arena);
    return loaded;
}
