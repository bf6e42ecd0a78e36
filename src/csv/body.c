#include "csv/body.h"

#include "base/bounds.h"
#include "csv/cell.h"

#include <math.h>

constexpr int TYPING_ROWS = 12; /* the last of the sample, which are surely data */
constexpr int FEW_ROWS = 8;     /* among these, one repeat of a word is enough to make it a level */
constexpr int FIRST_YEAR = 1800; /* of those that head the columns of a wide table */
constexpr int LAST_YEAR = 2200;

static Text text_at(const Body *body, size_t row, size_t judged) {
    const size_t column =
        judged < JUDGED_COLUMNS / 2 ? judged : body->count - body->columns + judged;
    return lr_sample_cell(body->sample, &body->sample->rows[row], column);
}

static Cell cell_at(const Body *body, size_t row, size_t judged) {
    const Text text = text_at(body, row, judged);
    Cell cell = lr_classify(text);
    for (size_t i = 0; is_word(cell.kind) && i < body->na.count; i++)
        if (text_equals(text, text_of(body->na.items[i])))
            cell.kind = CELL_DECLARED;
    return cell;
}

static double value_of(Cell cell) {
    return isnan(cell.with_point) ? cell.with_comma : cell.with_point;
}

Body lr_describe_body(const Sample *sample, lrtrain_list na) {
    Body body = {.sample = sample, .na = na, .count = lr_sample_usual_count(sample)};
    body.columns = smaller(body.count, JUDGED_COLUMNS);
    const size_t first = sample->count - smaller(sample->count - sample->count / 2, TYPING_ROWS);
    for (size_t i = 0; i < body.columns; i++) {
        size_t numbers = 0, words = 0;
        for (size_t row = first; row < sample->count; row++) {
            const CellKind kind = cell_at(&body, row, i).kind;
            numbers += is_number(kind);
            words += is_word(kind);
        }
        body.is_numeric[i] = numbers > words;
        body.has_numbers |= body.is_numeric[i];
    }
    return body;
}

RowCells lr_count_cells(const Body *body, size_t row) {
    RowCells cells = {0, 0, 0};
    for (size_t i = 0; i < body->columns; i++) {
        const CellKind kind = cell_at(body, row, i).kind;
        cells.numbers += body->is_numeric[i] && is_number(kind);
        *(body->is_numeric[i] ? &cells.words : &cells.other_words) += is_word(kind);
    }
    return cells;
}

/* ---- Words ---- */

/* Counts up to 2. A repeat of the header, with its words above numbers, is no repeat of a level. */
static size_t repeats_below(const Body *body, size_t row, size_t judged) {
    const Text word = text_at(body, row, judged);
    size_t repeats = 0;
    for (size_t later = row + 1; later < body->sample->count && repeats < 2; later++)
        repeats +=
            text_equals(word, text_at(body, later, judged)) && !lr_count_cells(body, later).words;
    return repeats;
}

/* The share of cells whose value comes only once is the chance that another row has a new one
 * (Good and Turing). In a category it is small. */
static bool is_category_below(const Body *body, size_t row, size_t judged) {
    const size_t end = body->sample->count;
    size_t lone = 0;
    for (size_t a = row + 1; a < end; a++) {
        size_t b = row + 1;
        while (b < end &&
               (a == b || !text_equals(text_at(body, a, judged), text_at(body, b, judged))))
            b++;
        lone += b == end;
    }
    return lone * 10 < end - row - 1;
}

static void vote_on_word(const Body *body, size_t row, size_t judged, Votes *votes) {
    const size_t repeats = repeats_below(body, row, judged);
    if (repeats > 1 || (repeats && body->sample->count < FEW_ROWS))
        votes->data++;
    else if (!repeats && is_category_below(body, row, judged))
        votes->header++;
}

/* ---- Numbers ---- */

/* How a row's numbers go from left to right. */
typedef struct {
    size_t count;
    double first, step;
    bool is_ordered;
    bool is_whole;
    bool is_even;  /* whole, in equal steps upwards */
    bool is_years; /* whole, and in order */
} Progression;

static Progression progression_of(const Body *body, size_t row) {
    Progression run = {.is_ordered = true, .is_whole = true, .is_even = true, .is_years = true};
    double previous = 0;
    for (size_t i = 0; i < smaller(body->columns, JUDGED_COLUMNS / 2); i++) {
        const Cell cell = cell_at(body, row, i);
        if (!body->is_numeric[i] || !is_number(cell.kind))
            continue;
        const double x = value_of(cell), step = x - previous;
        run.first = run.count == 0 ? x : run.first;
        run.step = run.count == 1 ? step : run.step;
        run.is_ordered &= !run.count || step * run.step > 0;
        run.is_whole &= cell.kind == CELL_WHOLE;
        run.is_even &= cell.kind == CELL_WHOLE && (!run.count || (step == run.step && step > 0));
        run.is_years &=
            cell.kind == CELL_WHOLE && x > FIRST_YEAR && x < LAST_YEAR && run.is_ordered;
        previous = x;
        run.count++;
    }
    return run;
}

/* Names such as 0, 1, 2 or 1990, 2000, 2010. */
static bool is_run(Progression run) {
    const bool is_zero_and_one = run.count == 2 && run.first == 0 && run.step == 1;
    return run.count && (run.is_years || (run.is_even && (run.count >= 3 || is_zero_and_one)));
}

/* Whether the rows below often have runs with the same step. */
static bool is_common_run(const Body *body, size_t row, Progression run) {
    size_t like = 0;
    for (size_t later = row + 1; later < body->sample->count; later++) {
        const Progression other = progression_of(body, later);
        like += is_run(other) && (run.is_years ? other.is_years : other.step == run.step);
    }
    return like * 4 >= body->sample->count - row - 1;
}

/* Of a row's numbers: those far outside their column's range, and those that are unlike it: outside
 * a range that many rows have shown, or whole where all below have decimals. */
typedef struct {
    size_t far, unlike;
} Strangers;

static Strangers count_strangers(const Body *body, size_t row) {
    Strangers strangers = {0, 0};
    for (size_t i = 0; i < body->columns; i++) {
        const Cell own = cell_at(body, row, i);
        double least = INFINITY, greatest = -INFINITY, count = 0, wholes = 0;
        for (size_t later = row + 1; is_number(own.kind) && later < body->sample->count; later++) {
            const Cell cell = cell_at(body, later, i);
            least = fmin(least, value_of(cell));
            greatest = fmax(greatest, value_of(cell));
            count += is_number(cell.kind);
            wholes += cell.kind == CELL_WHOLE;
        }
        if (!body->is_numeric[i] || count == 0)
            continue;
        /* The fewer the rows, the less of the range they have shown. */
        const double spread = greatest > least ? greatest - least : fmax(fabs(least), 1),
                     margin = spread * (1 + 40 / count);
        const bool is_far = value_of(own) < least - margin || value_of(own) > greatest + margin;
        strangers.far += is_far;
        strangers.unlike +=
            is_far || (own.kind == CELL_WHOLE && wholes * 10 < count) ||
            (count >= 2 * FEW_ROWS && (value_of(own) < least || value_of(own) > greatest));
    }
    return strangers;
}

/* As a time or a row number does, which the row below then continues. */
static bool starts_rising_column(const Body *body, size_t row) {
    for (; row + 1 < body->sample->count; row++)
        if (!(value_of(cell_at(body, row, 0)) < value_of(cell_at(body, row + 1, 0))))
            return false;
    return body->sample->count >= FEW_ROWS;
}

static void vote_on_numbers(const Body *body, size_t row, size_t count, Votes *votes) {
    const Progression run = progression_of(body, row);
    const bool is_rare_run = is_run(run) && !is_common_run(body, row, run);
    const bool is_sequence = run.is_ordered && run.count >= 3;
    const Strangers strangers = is_rare_run || is_sequence || votes->header
                                    ? count_strangers(body, row)
                                    : (Strangers){0, 0};
    const bool is_far = 2 * strangers.far > count, is_unlike = 2 * strangers.unlike > count;
    const bool is_names = run.is_years
                              ? is_sequence || is_far
                              : is_sequence && is_unlike && !starts_rising_column(body, row);
    const bool may_be_names = is_rare_run ? is_unlike || run.count >= (run.is_years     ? 2
                                                                       : run.first == 0 ? 3
                                                                                        : 4)
                                          : is_sequence && (is_far || (is_unlike && run.is_whole));
    if (is_rare_run && is_names)
        votes->header += count;
    else if (may_be_names)
        votes->is_odd = true;
    else if (!is_far)
        votes->data += run.is_whole ? count : NAME_VOTES * count;
}

Votes lr_vote_on_row(const Body *body, size_t row) {
    const RowCells cells = lr_count_cells(body, row);
    Votes votes = {.header = NAME_VOTES * cells.words};
    for (size_t i = 0; i < body->columns; i++)
        if (!body->is_numeric[i] && cell_at(body, row, i).kind >= CELL_WHOLE)
            vote_on_word(body, row, i, &votes);
    if (cells.numbers)
        vote_on_numbers(body, row, cells.numbers, &votes);
    return votes;
}
