#include "csv/header.h"

#include "base/bounds.h"
#include "csv/cell.h"

enum { JUDGED_COLUMNS = 64, JUDGED_ROWS = 12 };

/* What the last rows of the sample, which are surely data, look like. */
typedef struct {
    const Sample *sample;
    size_t count, columns;
    bool is_numeric[JUDGED_COLUMNS];
    bool has_numbers;
} Body;

static Cell cell_at(const Sample *sample, size_t row, size_t column) {
    return lr_classify(lr_sample_cell(sample, &sample->rows[row], column));
}

/* Columns are judged from both ends of a wide table. */
static size_t judged_column(const Body *body, size_t index) {
    return index < JUDGED_COLUMNS / 2 ? index : body->count - body->columns + index;
}

static Body describe_body(const Sample *sample) {
    Body body = {.sample = sample, .count = lr_sample_usual_count(sample)};
    body.columns = smaller(body.count, JUDGED_COLUMNS);
    const size_t first = sample->count - smaller(sample->count - sample->count / 2, JUDGED_ROWS);
    for (size_t i = 0; i < body.columns; i++) {
        size_t numbers = 0, words = 0;
        for (size_t row = first; row < sample->count; row++) {
            const CellKind kind = cell_at(sample, row, judged_column(&body, i)).kind;
            numbers += is_number(kind);
            words += kind >= CELL_DATE;
        }
        body.is_numeric[i] = numbers > words;
        body.has_numbers |= body.is_numeric[i];
    }
    return body;
}

/* How a row's cells compare with the body's numeric columns. */
typedef struct {
    size_t numbers, words;
} Likeness;

static Likeness likeness(const Body *body, size_t row) {
    Likeness found = {0, 0};
    for (size_t i = 0; i < body->columns; i++) {
        const CellKind kind = body->is_numeric[i]
                                  ? cell_at(body->sample, row, judged_column(body, i)).kind
                                  : CELL_BLANK;
        found.numbers += is_number(kind);
        found.words += kind >= CELL_DATE;
    }
    return found;
}

static bool fits(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    return found->count == body->count ||
           (found->width <= body->count && found->width + 1 >= body->count && found->filled > 1);
}

/* Whether one of the row's words comes again further down its column, as a level would. */
static bool has_recurring_word(const Body *body, size_t row) {
    const Sample *sample = body->sample;
    for (size_t i = 0; i < body->columns; i++) {
        const size_t column = judged_column(body, i);
        const Text word = lr_sample_cell(sample, &sample->rows[row], column);
        size_t repeats = 0;
        for (size_t later = row + 1; word.size && !body->is_numeric[i] && later < sample->count;
             later++)
            repeats += text_equals(word, lr_sample_cell(sample, &sample->rows[later], column)) &&
                       !likeness(body, later).words;
        if (repeats > 1 || (repeats && sample->count < 8))
            return true;
    }
    return false;
}

/* Names that count up by one: the years of a wide table, or the 0, 1, 2 that pandas writes. */
static bool counts_up(const Body *body, size_t row) {
    size_t steps = 0;
    double first = NAN, previous = NAN;
    for (size_t i = 0; i < smaller(body->columns, JUDGED_COLUMNS / 2); i++) {
        const Cell cell = cell_at(body->sample, row, i);
        if (!body->is_numeric[i] || !is_number(cell.kind))
            continue;
        if (cell.kind != CELL_WHOLE || (!isnan(previous) && cell.with_point != previous + 1))
            return false;
        steps += isnan(previous) ? 0 : 1;
        first = isnan(first) ? cell.with_point : first;
        previous = cell.with_point;
    }
    return first == 0 ? steps >= 2 : steps >= 1 && first > 1800 && first < 2200;
}

static bool has_fractions(const Body *body, size_t row) {
    for (size_t column = 0; column < body->columns; column++) {
        const CellKind kind = cell_at(body->sample, row, column).kind;
        if (is_number(kind) && kind != CELL_WHOLE)
            return true;
    }
    return false;
}

static bool is_numbered_header(const Body *body, size_t row) {
    const size_t last = body->sample->count - 1;
    if (!counts_up(body, row) || row == last || counts_up(body, last))
        return false;
    const CellKind corner = cell_at(body->sample, row, 0).kind;
    return has_fractions(body, last) || corner == CELL_BLANK ||
           (corner == CELL_WORD && !has_recurring_word(body, row));
}

static bool looks_like_data(const Body *body, size_t row) {
    if (!fits(body, row))
        return false;
    if (!body->has_numbers)
        return has_recurring_word(body, row);
    const Likeness found = likeness(body, row);
    if (!found.words)
        return found.numbers ? !is_numbered_header(body, row) &&
                                   body->sample->rows[row].filled * 2 > smaller(body->count, 4)
                             : has_recurring_word(body, row);
    /* A stray word does not make a header of a row that holds measurements or levels. */
    return has_recurring_word(body, row) ||
           (found.numbers >= found.words && has_fractions(body, row) && found.words == 1 &&
            found.numbers < 8);
}

static size_t distinct_cells(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    size_t distinct = found->filled;
    for (size_t column = 1; column < found->width; column++) {
        const Text cell = lr_sample_cell(body->sample, found, column);
        distinct -= cell.size && text_equals(cell, lr_sample_cell(body->sample, found, column - 1));
    }
    return distinct;
}

/* A lone phrase, a comment, or a "name, value" pair above a wider table. */
static bool looks_like_title(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    const Text first = lr_sample_cell(body->sample, found, 0);
    if (body->count < 2 || is_number(lr_classify(first).kind) ||
        (found->filled == 1 && likeness(body, row).numbers))
        return false;
    return (found->filled == 1 && (first.size || body->count > 2)) ||
           (found->filled == 2 && body->count > 3 && found->width == 2) ||
           (first.size && *first.data == '#' && !fits(body, row));
}

static bool has_cell(const Sample *sample, size_t row, const char *name) {
    for (size_t column = 0; column < sample->rows[row].width; column++)
        if (lr_compare_folded(lr_sample_cell(sample, &sample->rows[row], column), text_of(name)) ==
            0)
            return true;
    return false;
}

/* Of the rows above the data, the one that names the most columns; or `data` if none does. */
static size_t best_header(const Body *body, size_t data) {
    size_t best = data, most = 0;
    for (size_t row = 0; row < data; row++) {
        const Likeness found = likeness(body, row);
        if (looks_like_title(body, row) ||
            (found.numbers && !found.words && !is_numbered_header(body, row)))
            continue;
        const size_t names = distinct_cells(body, row) + (fits(body, row) ? body->count : 0);
        if (names > most)
            best = row, most = names;
    }
    return best;
}

static bool looks_like_units(const Body *body, size_t row) {
    const Likeness found = likeness(body, row);
    return fits(body, row) && found.words && !found.numbers && !has_recurring_word(body, row);
}

Heading lr_find_heading(const Sample *sample, lrtrain_header wanted, const char *known_name) {
    const Body body = describe_body(sample);
    size_t titles = 0, data = 0;
    while (titles + 1 < sample->count && looks_like_title(&body, titles) &&
           !looks_like_data(&body, titles))
        titles++;
    if (wanted == LRTRAIN_HEADER_NO)
        return (Heading){titles, titles, false, false};
    while (data < sample->count && !looks_like_data(&body, data))
        data++;
    size_t header = best_header(&body, body.has_numbers ? data : smaller(data, titles + 1));
    bool found = header < (body.has_numbers ? data : smaller(data, titles + 1));
    for (size_t row = 0; known_name && !found && row <= titles; row++)
        if (has_cell(sample, row, known_name))
            header = row, found = true;
    if (!found && wanted == LRTRAIN_HEADER_AUTO)
        return (Heading){titles, titles, false, false};
    header = found ? header : titles;
    const bool has_units = header + 2 < sample->count && looks_like_units(&body, header + 1);
    return (Heading){header, header + 1 + has_units, true, wanted == LRTRAIN_HEADER_AUTO};
}
