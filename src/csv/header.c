#include "csv/header.h"

#include "base/bounds.h"
#include "csv/cell.h"

enum { JUDGED_COLUMNS = 64, JUDGED_ROWS = 12 };

/* What the last rows of the sample, which are surely data, look like. */
typedef struct {
    const Sample *sample;
    const HeadingHints *hints;
    size_t count, columns;
    bool is_numeric[JUDGED_COLUMNS];
    bool has_numbers;
} Body;

static Text text_at(const Body *body, size_t row, size_t column) {
    return lr_sample_cell(body->sample, &body->sample->rows[row], column);
}

static Cell cell_at(const Body *body, size_t row, size_t column) {
    const Text text = text_at(body, row, column);
    Cell cell = lr_classify(text);
    for (size_t i = 0; cell.kind >= CELL_INFINITE && i < body->hints->na.count; i++)
        if (text_equals(text, text_of(body->hints->na.items[i])))
            cell.kind = CELL_MARKER;
    return cell;
}

/* Columns are judged from both ends of a wide table. */
static size_t judged_column(const Body *body, size_t index) {
    return index < JUDGED_COLUMNS / 2 ? index : body->count - body->columns + index;
}

static Body describe_body(const Sample *sample, const HeadingHints *hints) {
    Body body = {.sample = sample, .hints = hints, .count = lr_sample_usual_count(sample)};
    body.columns = smaller(body.count, JUDGED_COLUMNS);
    const size_t first = sample->count - smaller(sample->count - sample->count / 2, JUDGED_ROWS);
    for (size_t i = 0; i < body.columns; i++) {
        size_t numbers = 0, words = 0;
        for (size_t row = first; row < sample->count; row++) {
            const CellKind kind = cell_at(&body, row, judged_column(&body, i)).kind;
            numbers += is_number(kind);
            words += kind >= CELL_DATE;
        }
        body.is_numeric[i] = numbers > words;
        body.has_numbers |= body.is_numeric[i];
    }
    return body;
}

/* What a row has in the body's numeric columns. */
typedef struct {
    size_t numbers, fractions, markers, words;
} Likeness;

static Likeness likeness(const Body *body, size_t row) {
    Likeness found = {0, 0, 0, 0};
    for (size_t i = 0; i < body->columns; i++) {
        const CellKind kind =
            body->is_numeric[i] ? cell_at(body, row, judged_column(body, i)).kind : CELL_BLANK;
        found.numbers += is_number(kind);
        found.fractions += is_number(kind) && kind != CELL_WHOLE;
        found.markers += kind == CELL_MARKER || kind == CELL_INFINITE;
        found.words += kind >= CELL_DATE;
    }
    return found;
}

static bool fits(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    return found->count == body->count ||
           (found->width <= body->count && found->width + 1 >= body->count && found->filled > 1);
}

/* How many of the row's words come again further down their columns, as levels do. */
static size_t recurring_words(const Body *body, size_t row) {
    const size_t rows = body->sample->count;
    size_t recurring = 0;
    for (size_t i = 0; i < body->columns; i++) {
        const size_t column = judged_column(body, i);
        const Text word = text_at(body, row, column);
        size_t repeats = 0;
        for (size_t later = row + 1;
             word.size && !body->is_numeric[i] && later < rows && repeats < 2; later++)
            repeats +=
                text_equals(word, text_at(body, later, column)) && !likeness(body, later).words;
        recurring += repeats > 1 || (repeats && rows < 8);
    }
    return recurring;
}

/* Names that count up by one: the years of a wide table, or the 0, 1, 2 that pandas writes. */
static bool counts_up(const Body *body, size_t row) {
    size_t steps = 0;
    double first = NAN, previous = NAN;
    for (size_t i = 0; i < smaller(body->columns, JUDGED_COLUMNS / 2); i++) {
        const Cell cell = cell_at(body, row, i);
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

static bool is_numbered_header(const Body *body, size_t row) {
    const size_t last = body->sample->count - 1;
    if (!counts_up(body, row) || row == last || counts_up(body, last))
        return false;
    const CellKind corner = cell_at(body, row, 0).kind;
    return likeness(body, last).fractions || corner == CELL_BLANK ||
           (corner == CELL_WORD && !recurring_words(body, row));
}

static bool looks_like_data(const Body *body, size_t row) {
    if (!fits(body, row))
        return false;
    if (!body->has_numbers) /* one name may be a level too, as in a column "spam" */
        return recurring_words(body, row) >= smaller(body->columns, 2);
    const Likeness found = likeness(body, row);
    if (found.words) /* a stray word does not make a header of measurements or levels */
        return found.numbers && (recurring_words(body, row) ||
                                 (found.words == 1 && found.fractions && found.numbers < 8));
    if (found.numbers)
        return !is_numbered_header(body, row) &&
               body->sample->rows[row].filled * 2 > smaller(body->count, 4);
    return found.markers || recurring_words(body, row);
}

/* A blank corner is the usual heading of row names. Repeats are the names of groups of columns. */
static size_t count_names(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    size_t names = found->filled + !text_at(body, row, 0).size;
    for (size_t column = 1; column < found->width; column++) {
        const Text cell = text_at(body, row, column);
        names -= cell.size && text_equals(cell, text_at(body, row, column - 1));
    }
    return names;
}

/* A lone phrase, a comment, or a "name, value" pair above a wider table. */
static bool looks_like_title(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    const Text first = text_at(body, row, 0);
    if (body->count < 2 || is_number(lr_classify(first).kind) ||
        (found->filled == 1 && likeness(body, row).numbers))
        return false;
    return (found->filled == 1 && (first.size || body->count > 2)) ||
           (found->filled == 2 && body->count > 3 && found->width == 2) ||
           (first.size && *first.data == '#' && !fits(body, row));
}

static bool has_known_name(const Body *body, size_t row) {
    const char *name = body->hints->known_name;
    for (size_t column = 0; name && column < body->sample->rows[row].width; column++)
        if (lr_compare_folded(text_at(body, row, column), text_of(name)) == 0)
            return true;
    return false;
}

/* Of the rows before `end`, the first that names the most columns; or `end` if none names any. */
static size_t best_header(const Body *body, size_t end) {
    size_t best = end, most = 0;
    for (size_t row = 0; row < end; row++) {
        const Likeness found = likeness(body, row);
        if (looks_like_title(body, row) ||
            (found.numbers && !found.words && !is_numbered_header(body, row)))
            continue;
        const size_t names = count_names(body, row) + (fits(body, row) ? body->count : 0);
        if (names > most)
            best = row, most = names;
    }
    return best;
}

/* Not a value that is unknown or out of range, which a row of data might have. */
static bool could_be_unit(Text text) {
    static const char *const unknowns[] = {"tbd",  "tba",     "n.a.",    "n.d.",
                                           "nd",   "unknown", "missing", "absent",
                                           "none", "error",   "pending", NULL};
    return text.size && !lr_find_word(text, unknowns) && !strchr("<>~", *text.data) &&
           text.size > strspn(text.data, "-.");
}

/* "No unit" in every column, or the rule that a database prints below its header. */
static bool is_all_dashes(const Body *body, size_t row) {
    for (size_t column = 0; column < body->sample->rows[row].width; column++) {
        const Text text = text_at(body, row, column);
        if (strspn(text.data, "-") < text.size)
            return false;
    }
    return true;
}

static bool looks_like_units(const Body *body, size_t row) {
    const Likeness found = likeness(body, row);
    size_t units = 0, names = 0;
    for (size_t i = 0; i < body->columns; i++) {
        const Text text = text_at(body, row, judged_column(body, i));
        units += body->is_numeric[i] &&
                 cell_at(body, row, judged_column(body, i)).kind == CELL_WORD &&
                 could_be_unit(text);
        names += !body->is_numeric[i] && text.size && is_letter(*text.data);
    }
    return fits(body, row) && !found.numbers &&
           (units > (names ? 1 : 0) || (found.words && is_all_dashes(body, row))) &&
           !recurring_words(body, row);
}

Heading lr_find_heading(const Sample *sample, const HeadingHints *hints) {
    const Body body = describe_body(sample, hints);
    size_t titles = 0, data = 0;
    while (titles + 1 < sample->count && looks_like_title(&body, titles) &&
           !looks_like_data(&body, titles))
        titles++;
    while (data < sample->count && !looks_like_data(&body, data))
        data++;
    /* Where all is text, nothing tells a later row from the header. */
    const size_t end = body.has_numbers ? data : smaller(data, titles + 1);
    size_t header = best_header(&body, end);
    if (header == end)
        header = hints->header == LRTRAIN_HEADER_YES || has_known_name(&body, titles)
                     ? titles
                     : sample->count;
    if (hints->header == LRTRAIN_HEADER_NO || header == sample->count)
        return (Heading){.first = titles, .body = titles};
    const Likeness found = likeness(&body, header);
    const bool has_units = !hints->keeps_every_row && header + 2 < sample->count &&
                           looks_like_units(&body, header + 1);
    const bool is_sure = hints->header == LRTRAIN_HEADER_YES || has_known_name(&body, header) ||
                         found.words > found.numbers;
    return (Heading){header, header + 1 + has_units, true, !is_sure};
}
