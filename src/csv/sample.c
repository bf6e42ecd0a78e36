#include "csv/sample.h"

#include "base/bounds.h"
#include "csv/cell.h"

#include <math.h>

constexpr int FEWEST_ROWS = 8;
constexpr int MOST_ROWS = 100;
constexpr int FIRST_WINDOW = 8192;
constexpr int TYPED_COLUMNS = 16;

Text lr_sample_cell(const Sample *sample, const SampleRow *row, size_t column) {
    const Span *fields = (const Span *)(const void *)sample->fields.data + row->first;
    return column < row->count ? field_text(sample->lexer.text, fields[column]) : (Text){"", 0};
}

static bool lex_window(Sample *sample, lrtrain_error *error) {
    Lexer *lexer = &sample->lexer;
    sample->count = sample->row_list.size = sample->fields.size = 0;
    while (sample->count < MOST_ROWS) {
        Row row = {.capacity = smaller(lexer->size - lexer->position, MAX_COLUMNS) + 1};
        row.fields = lr_buffer_room(&sample->fields, row.capacity * sizeof(Span));
        if (!row.fields)
            return out_of_memory(error);
        SampleRow found = {.start = lexer->offset + lexer->position,
                           .first = sample->fields.size / sizeof(Span)};
        sample->status = lr_lex_row(lexer, &row);
        if (sample->status != ROW_READ)
            break;
        found.end = lexer->offset + lexer->position;
        found.count = smaller(row.count, row.capacity);
        for (size_t column = 0; column < found.count; column++)
            if (lr_sample_cell(sample, &found, column).size)
                found.filled++, found.width = column + 1;
        if (!found.filled)
            continue;
        sample->fields.size += found.count * sizeof(Span);
        lr_buffer_add(&sample->row_list, &found, sizeof found);
        sample->count++;
    }
    sample->rows = (const SampleRow *)(const void *)sample->row_list.data;
    return buffer_ok(&sample->row_list, error);
}

/* NumPy writes "# x y" for the header of two columns. */
static void drop_comment_marks(Sample *sample) {
    const size_t usual = lr_sample_usual_count(sample);
    SampleRow *rows = (SampleRow *)(void *)sample->row_list.data;
    for (SampleRow *row = rows; row < rows + sample->count; row++) {
        if (!text_equals(lr_sample_cell(sample, row, 0), text_of("#")))
            return;
        if (row->count == usual + 1)
            *row = (SampleRow){row->start, row->end, row->first + 1, usual, usual, usual};
    }
}

bool lr_sample_take(Sample *sample, const Source *source, uint64_t start, char delimiter,
                    lrtrain_error *error) {
    sample->lexer.delimiter = delimiter;
    for (size_t window = FIRST_WINDOW;; window = smaller(window * 4, MAX_ROW_MIB * MIB)) {
        if (!lr_lexer_load(&sample->lexer, source, start, window, source->size, error) ||
            !lex_window(sample, error))
            return false;
        /* Long rows are dear, so fewer of them will do. */
        const size_t enough = window < 64 * KIB ? 4 * FEWEST_ROWS : window < MIB ? FEWEST_ROWS : 3;
        if (sample->status != ROW_CUT_SHORT || sample->count >= enough ||
            window == MAX_ROW_MIB * MIB)
            break;
    }
    if (delimiter == ' ' && sample->count)
        drop_comment_marks(sample);
    return true;
}

static size_t rows_with_count(const Sample *sample, size_t count) {
    size_t rows = 0;
    for (size_t i = 0; i < sample->count; i++)
        rows += sample->rows[i].count == count;
    return rows;
}

size_t lr_sample_usual_count(const Sample *sample) {
    size_t usual = 0, most = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const size_t count = sample->rows[i].count;
        const size_t rows = count == usual ? most : rows_with_count(sample, count);
        if (rows > most || (rows == most && count > usual))
            usual = count, most = rows;
    }
    return usual;
}

static double share_of_numbers(const Sample *sample, const SampleRow *rows, size_t count) {
    double numbers = 0, cells = 0;
    for (const SampleRow *row = rows; row < rows + count; row++) {
        for (size_t column = 0; column < smaller(row->width, TYPED_COLUMNS); column++) {
            const CellKind kind = lr_classify(lr_sample_cell(sample, row, column)).kind;
            numbers += is_number(kind);
            cells += kind != CELL_BLANK;
        }
    }
    return numbers / fmax(cells, 1);
}

/* Whether the top of the file splits as the body does: its first row, or a row of names below some
 * titles. A header may be a field short or over. */
static bool splits_the_header(const Sample *sample, size_t usual, double numbers_below) {
    const SampleRow *row = sample->rows;
    while (row->count < 2 || row->count + 1 < usual || row->count > usual + 1)
        row++;
    return row == sample->rows || 2 * share_of_numbers(sample, row, 1) < numbers_below;
}

/* A good delimiter gives rows of one length, and numbers where there are any. Splitting the header
 * alike outweighs the numbers, which may be a list inside one field. */
static double merit(const Sample *sample) {
    const size_t usual = lr_sample_usual_count(sample), last = smaller(sample->count, FEWEST_ROWS);
    if (usual < 2)
        return 0;
    const double numbers = share_of_numbers(sample, sample->rows + sample->count - last, last);
    const bool failed =
        sample->status == ROW_UNCLOSED_QUOTE || sample->status == ROW_TEXT_AFTER_QUOTE;
    const double agreement =
        (double)rows_with_count(sample, usual) / (double)(sample->count + failed);
    /* Prose has spaces too, so they must do clearly better than a real delimiter. */
    return agreement * (1 + numbers) * (splits_the_header(sample, usual, numbers) ? 2 : 1) *
           (sample->lexer.delimiter == ' ' ? 0.8 : 1);
}

/* "New York" under the heading "city" is one column. */
static bool splits_only_the_body(const Sample *sample) {
    return sample->lexer.delimiter == ' ' && sample->count && sample->rows[0].count == 1 &&
           !is_number(
               lr_classify(lr_sample_cell(sample, &sample->rows[sample->count - 1], 0)).kind);
}

bool lr_sample_best(Sample *sample, const Source *source, uint64_t start, char decimal,
                    lrtrain_error *error) {
    if (!lr_sample_take(sample, source, start, ',', error))
        return false;
    /* Decimal commas between commas would have to be in quotes. */
    const bool may_be_comma = decimal != ',' || memchr(sample->lexer.text, '"', sample->lexer.size);
    char best = may_be_comma ? ',' : ';';
    double best_merit =
        may_be_comma ? merit(sample) * 0.999 : 0; /* a tie goes to the rarer character */
    for (const char *candidate = "\t;| "; *candidate; candidate++) {
        if (!memchr(sample->lexer.text, *candidate, sample->lexer.size))
            continue;
        if (!lr_sample_take(sample, source, start, *candidate, error))
            return false;
        const double candidate_merit = splits_only_the_body(sample) ? 0 : merit(sample);
        if (candidate_merit > best_merit)
            best = *candidate, best_merit = candidate_merit;
    }
    return sample->lexer.delimiter == best || lr_sample_take(sample, source, start, best, error);
}

void lr_sample_free(Sample *sample) {
    lr_lexer_free(&sample->lexer);
    lr_buffer_free(&sample->row_list);
    lr_buffer_free(&sample->fields);
}
