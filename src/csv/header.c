#include "csv/header.h"

#include "base/bounds.h"
#include "csv/body.h"
#include "csv/cell.h"

constexpr int MOST_UNIT_ROWS = 2;

typedef enum { SILENT, DATA, HEADER, SPLIT } Verdict;

/* A side wins with twice the other's votes. */
static Verdict judge(const Body *body, size_t row) {
    const Votes votes = lr_vote_on_row(body, row);
    if (!votes.header && !votes.data)
        return votes.is_odd ? SPLIT : SILENT;
    return votes.header >= 2 * votes.data ? HEADER : votes.data >= 2 * votes.header ? DATA : SPLIT;
}

static Text text_at(const Body *body, size_t row, size_t column) {
    return lr_sample_cell(body->sample, &body->sample->rows[row], column);
}

static bool fits(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    return found->count == body->count ||
           (found->width <= body->count && found->width + 1 >= body->count && found->filled > 1);
}

static bool is_comment(const Body *body, size_t row) {
    const Lexer *lexer = &body->sample->lexer;
    return lexer->text[body->sample->rows[row].start - lexer->offset] == '#';
}

/* A lone phrase, a comment, or a "name, value" pair above a wider table. */
static bool looks_like_title(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    const Text first = text_at(body, row, 0);
    if (body->count < 2 || is_number(lr_classify(first).kind))
        return false;
    return (found->filled == 1 && (first.size || body->count > 2)) ||
           (found->filled == 2 && body->count > 3 && found->width == 2) ||
           (is_comment(body, row) && !fits(body, row));
}

/* With no header to mark where the table starts, a title must be a row that data could not be. */
static size_t count_titles(const Body *body, bool has_header) {
    size_t titles = 0;
    while (titles + 1 < body->sample->count && looks_like_title(body, titles) &&
           (has_header || !fits(body, titles) || lr_count_cells(body, titles).words))
        titles++;
    return titles;
}

static bool has_name(const Body *body, size_t row, const char *name) {
    for (size_t column = 0; name && column < body->sample->rows[row].width; column++)
        if (lr_compare_folded(text_at(body, row, column), text_of(name)) == 0)
            return true;
    return false;
}

/* A blank corner is the usual heading of row names. Repeats are the names of groups of columns. */
static size_t count_names(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    size_t names = found->filled + !text_at(body, row, 0).size;
    for (size_t column = 1; column < found->width; column++) {
        const Text cell = text_at(body, row, column);
        names -= cell.size && text_equals(cell, text_at(body, row, column - 1));
    }
    return names + (fits(body, row) ? body->count : 0);
}

/* Of the rows above the data that read as a header, the first that names the most columns, or of
 * comments the last; else `first`. Where all is text, nothing tells a later row from the header. */
static size_t likeliest_header(const Body *body, size_t first, const char *known_name) {
    size_t best = first, most = 0;
    for (size_t row = first; body->has_numbers && row < body->sample->count; row++) {
        if (looks_like_title(body, row))
            continue;
        const Verdict verdict = judge(body, row);
        if (verdict != HEADER && fits(body, row) && lr_count_cells(body, row).numbers)
            break;
        if (has_name(body, row, known_name) && fits(body, row))
            return row;
        const size_t names =
            count_names(body, row) + (is_comment(body, best) && is_comment(body, row));
        if (verdict == HEADER && names > most)
            best = row, most = count_names(body, row);
    }
    return best;
}

/* The line that a database draws below its header. */
static bool is_rule(const Body *body, size_t row) {
    const SampleRow *found = &body->sample->rows[row];
    for (size_t column = 0; column < found->width; column++) {
        const Text text = text_at(body, row, column);
        if (strspn(text.data, "-+:") < text.size)
            return false;
    }
    return !fits(body, row) || lr_count_cells(body, row).words;
}

/* Words above all the columns of numbers that they fill, and none that the rows below repeat. One
 * such word beside other text is likelier a row with a gap. */
static bool gives_units(const Body *body, size_t row) {
    const RowCells cells = lr_count_cells(body, row);
    if (cells.numbers || !cells.words || !fits(body, row))
        return false;
    for (size_t column = 0; column < body->count; column++) {
        const Text text = text_at(body, row, column);
        if (text.size > 1 && strchr("<>", *text.data)) /* a measurement out of range */
            return false;
    }
    const Votes votes = lr_vote_on_row(body, row);
    return !votes.data && (votes.header > NAME_VOTES || !cells.other_words);
}

static size_t find_body(const Body *body, size_t header) {
    size_t row = header + 1;
    while (row <= header + MOST_UNIT_ROWS && row + 1 < body->sample->count &&
           (is_rule(body, row) || gives_units(body, row)))
        row++;
    return row;
}

static Verdict decide(const Body *body, size_t row, const HeadingHints *hints) {
    if (hints->header != LRTRAIN_HEADER_AUTO)
        return hints->header == LRTRAIN_HEADER_YES ? HEADER : DATA;
    if (has_name(body, row, hints->known_name))
        return HEADER;
    if (hints->last_position && !lr_count_cells(body, row).words)
        return DATA;
    const Verdict verdict = judge(body, row);
    return verdict != SILENT ? verdict : body->has_numbers ? DATA : HEADER;
}

Heading lr_find_heading(const Sample *sample, const HeadingHints *hints) {
    const Body body = lr_describe_body(sample, hints->na);
    const size_t row = hints->is_literal
                           ? 0
                           : likeliest_header(&body, count_titles(&body, true), hints->known_name);
    const Verdict verdict = decide(&body, row, hints);
    if (verdict == DATA) {
        const size_t titles = hints->is_literal ? 0 : count_titles(&body, false);
        return (Heading){.first = titles, .body = titles};
    }
    return (Heading){.first = row,
                     .body = hints->keeps_units ? row + 1 : find_body(&body, row),
                     .has_header = true,
                     .is_guess = !hints->header && !has_name(&body, row, hints->known_name) &&
                                 !lr_count_cells(&body, row).words,
                     .is_unclear = verdict == SPLIT};
}
