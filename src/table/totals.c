/* Finds the rows that are totals of others. A label such as Total only asks for the arithmetic,
 * since it may be a brand too. */
#include "table/ledger.h"
#include "table/reading.h"

enum { FEWEST_ROWS_WITHOUT_LABEL = 10 };

/* A row that has a label, or that adds up without one. */
typedef struct {
    Sighting place; /* of its label, or else of its first cell */
    size_t row, column;
    size_t label; /* among the distinct ones, or NOT_FOUND */
    bool is_plain_total;
    Match match;
} Suspect;

typedef struct {
    size_t rows, matching, adding_up;
} Label;

typedef struct {
    const Reading *original;
    Reading reading; /* a copy, whose plan keeps every row and every column of numbers */
    Ledger ledger;
    double *first_row;
    size_t rows;
    Buffer suspects;
    Levels names; /* of the labels */
    Buffer labels;
    Arena arena;
} Audit;

static void plan_audit(Audit *audit) {
    Reading *reading = &audit->reading;
    size_t numbers = 1;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        const Field *field = &audit->original->fields[i];
        if (lr_count_numbers(&field->tally) > field->tally.kinds[CELL_WORD].count &&
            !field->is_named_like_id && !field->is_code)
            reading->fields[i].plan =
                (Plan){ROLE_FEATURE,     STORE_NUMBER,       READ_DIRECTLY, numbers++,
                       field->plan.mark, MISSING_IN_NUMBERS, false};
    }
    reading->layout = layout_of(numbers, 0, false);
    lr_ledger_open(&audit->ledger, numbers - 1, &audit->arena);
    audit->first_row = NEW(&audit->arena, double, numbers);
}

static Suspect describe_row(Audit *audit, const Chunk *chunk, size_t row) {
    const size_t width = audit->reading.dialect.width;
    const Span *cells = chunk->cells + row * width;
    Suspect suspect = {{1, chunk->offset + cells->start, 0}, audit->rows, .label = NOT_FOUND};
    for (size_t i = 0; i < width && suspect.label == NOT_FOUND; i++) {
        const Field *field = &audit->original->fields[i];
        const Text text = field_text(chunk->text, cells[i]);
        const SummaryWord word = field->tally.summaries.count || !field->plan.method
                                     ? lr_summary_word(text)
                                     : NO_SUMMARY;
        const uint32_t code = word ? lr_level_add(&audit->names, text, NAN, 1) : CODE_MISSING;
        audit->suspects.failed |= code == CODE_UNSEEN;
        if (code >= FIRST_CODE)
            suspect = (Suspect){
                {1, chunk->offset + (uint64_t)(text.data - chunk->text), (uint32_t)text.size},
                audit->rows,
                i,
                code - FIRST_CODE,
                word == SUMMARY_TOTAL,
                DIFFERS};
    }
    return suspect;
}

static Label *label_of(const Audit *audit, const Suspect *suspect) {
    return suspect->label == NOT_FOUND ? NULL
                                       : (Label *)(void *)audit->labels.data + suspect->label;
}

static void count_match(Label *label, Match match) {
    label->matching += match != DIFFERS;
    label->adding_up += match == ADDS_UP;
}

static bool audit_row(Audit *audit, Suspect suspect, const double *numbers) {
    if (suspect.label == audit->labels.size / sizeof(Label))
        lr_buffer_add(&audit->labels, &(Label){0}, sizeof(Label));
    if (audit->labels.failed)
        return false;
    /* A label whose rows have mostly failed is a level, and earns no allowance. */
    Label *label = label_of(audit, &suspect);
    suspect.match =
        lr_ledger_enter(&audit->ledger, numbers, label && 2 * label->matching >= label->rows);
    if (label) {
        label->rows++;
        count_match(label, suspect.match);
    }
    if (suspect.match || label)
        lr_buffer_add(&audit->suspects, &suspect, sizeof suspect);
    return !audit->suspects.failed;
}

static bool audit_batch(void *state, unsigned workspace, const Batch *batch, lrtrain_error *error) {
    Audit *audit = state;
    (void)workspace;
    for (size_t row = 0; row < batch->rows; row++, audit->rows++) {
        const double *numbers =
            (const double *)record_at(batch->records, row, &audit->reading.layout) + 1;
        if (!audit->rows)
            memcpy(audit->first_row, numbers, audit->ledger.width * sizeof *numbers);
        if (!audit_row(audit, describe_row(audit, batch->chunk, row), numbers))
            return out_of_memory(error);
    }
    return true;
}

/* What the suspects show together. */
typedef struct {
    Suspect *suspects;
    size_t count;
    Label *labels;
    size_t closing;     /* the first of the last rows that all match or have a label of their own */
    bool has_proof;     /* a label's rows all match, and one of them adds up */
    bool has_subtotals; /* above the closing rows */
    bool ends_with_total;
} Findings;

static bool always_matches(const Findings *findings, const Suspect *suspect) {
    return suspect->label != NOT_FOUND &&
           findings->labels[suspect->label].matching == findings->labels[suspect->label].rows;
}

static void weigh_suspects(const Audit *audit, Findings *findings) {
    Suspect *const first = findings->suspects, *const end = first + findings->count;
    findings->closing = audit->rows;
    for (const Suspect *last = end - 1;
         last->row + 1 == findings->closing && (last->match || label_of(audit, last)->rows == 1);
         last--) {
        findings->closing--;
        if (last == first)
            break;
    }
    for (const Suspect *suspect = first; suspect < end; suspect++) {
        const bool is_proof = suspect->match == ADDS_UP && always_matches(findings, suspect);
        findings->has_proof |= is_proof;
        findings->has_subtotals |= is_proof && suspect->row && suspect->row < findings->closing;
        findings->ends_with_total |= suspect->match == ADDS_UP &&
                                     suspect->row >= findings->closing &&
                                     audit->rows >= FEWEST_ROWS_WITHOUT_LABEL;
    }
}

/* A label marks totals only if all its rows match. One that the data have too may still close the
 * table. */
static bool is_total(const Findings *findings, const Suspect *suspect) {
    if (always_matches(findings, suspect) && findings->has_proof)
        return true;
    return suspect->match == ADDS_UP && findings->ends_with_total &&
           (suspect->label == NOT_FOUND || suspect->row >= findings->closing);
}

/* A row that claims to be a total as others do, or alone at the end, but does not add up. */
static bool is_in_doubt(const Findings *findings, const Suspect *suspect, bool is_below_total) {
    if (suspect->label == NOT_FOUND)
        return false;
    const Label label = findings->labels[suspect->label];
    if (label.rows > 1)
        return !suspect->match && 2 * label.adding_up > label.rows;
    return findings->has_subtotals ||
           (suspect->row >= findings->closing && (suspect->is_plain_total || is_below_total));
}

static bool list_totals(Reading *reading, const Findings *findings) {
    lrtrain_error *error = &reading->context->error;
    uint64_t *omitted = NEW(&reading->arena, uint64_t, findings->count);
    size_t count = 0;
    bool is_below_total = false;
    if (!omitted)
        return out_of_memory(error);
    for (const Suspect *suspect = findings->suspects;
         suspect < findings->suspects + findings->count; suspect++) {
        if (is_total(findings, suspect)) {
            omitted[count++] = suspect->place.offset;
            is_below_total = suspect->row >= findings->closing;
        } else if (is_in_doubt(findings, suspect, is_below_total)) {
            return BAD_DATA(
                error,
                "%s looks like the label of a total, but the row's numbers are not the "
                "sums or means of those above; remove the row, or keep all rows as "
                "data with --literal",
                lr_cite(reading, &reading->fields[suspect->column], suspect->place).text);
        }
    }
    reading->dialect.omitted = omitted;
    reading->dialect.omitted_count = count;
    if (count)
        lr_note(reading->context,
                "skipped %zu row%s of totals, from line %zu: the numbers are the sums or means of "
                "other rows (--literal keeps them)",
                count, plural(count), lr_source_line(&reading->source, *omitted));
    return true;
}

static bool judge_suspects(Audit *audit, Reading *reading) {
    Findings findings = {(Suspect *)(void *)audit->suspects.data,
                         audit->suspects.size / sizeof(Suspect),
                         .labels = (Label *)(void *)audit->labels.data};
    if (!findings.count)
        return true;
    if (findings.suspects->row == 0 && lr_ledger_is_total_of_rest(&audit->ledger, audit->first_row))
        count_match(findings.labels, findings.suspects->match = ADDS_UP);
    weigh_suspects(audit, &findings);
    return list_totals(reading, &findings);
}

bool lr_omit_totals(Reading *reading) {
    Audit audit = {.original = reading, .reading = *reading};
    audit.reading.fields = NEW(&audit.arena, Field, reading->dialect.width);
    if (audit.reading.fields)
        plan_audit(&audit);
    const bool done = arena_ok(&audit.arena, &reading->context->error) &&
                      lr_parse(&audit.reading, reading->dialect.end,
                               &(Sink){.state = &audit, .accept = audit_batch}) &&
                      judge_suspects(&audit, reading);
    lr_buffer_free(&audit.suspects);
    lr_buffer_free(&audit.labels);
    lr_levels_free(&audit.names);
    lr_arena_free(&audit.arena);
    return done;
}
