/* Finds the rows that are totals of others. A label such as Total only asks for the arithmetic,
 * since it may be a brand too. */
#include "table/ledger.h"
#include "table/reading.h"

/* With no label, a total must cover this many rows: 3 is 1 + 2, and so is any multiple of those.
 * Above the closing rows it needs this much more evidence too, beyond what the number of rows takes
 * away. */
constexpr int FEWEST_ROWS_COVERED = 3;
constexpr int EXTRA_BITS = 8;

/* A row that has a label, or that adds up without one. */
typedef struct {
    Sighting place; /* of its label, or else of its first cell */
    size_t row, column;
    size_t label; /* among the distinct ones, or NOT_FOUND */
    SummaryWord word;
    Check check;
} Suspect;

typedef struct {
    size_t rows, matching, adding_up;
} Label;

typedef struct {
    const Reading *original;
    Reading reading; /* a copy, whose plan keeps every row and every column of numbers */
    Ledger ledger;
    size_t heading; /* the suspect that may be the total of the rows below it, or NOT_FOUND */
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
}

static Suspect describe_row(Audit *audit, const Chunk *chunk, size_t row) {
    const size_t width = audit->reading.dialect.width;
    const Span *cells = chunk->cells + row * width;
    Suspect suspect = {{1, chunk->offset + cells->start, 0, 0}, audit->rows, .label = NOT_FOUND};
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
                {1, chunk->offset + (uint64_t)(text.data - chunk->text), (uint32_t)text.size, 0},
                audit->rows,
                i,
                code - FIRST_CODE,
                .word = word};
    }
    return suspect;
}

static Label *label_of(const Audit *audit, const Suspect *suspect) {
    return suspect->label == NOT_FOUND ? nullptr
                                       : (Label *)(void *)audit->labels.data + suspect->label;
}

static Suspect *suspects_of(const Audit *audit) {
    return (Suspect *)(void *)audit->suspects.data;
}

static void count_match(Label *label, Match match) {
    if (label) {
        label->matching += match != DIFFERS;
        label->adding_up += match == ADDS_UP;
    }
}

static bool claims_total(const Suspect *suspect) {
    return suspect->word >= SUMMARY_QUALIFIED;
}

static void end_group(Audit *audit) {
    if (audit->heading == NOT_FOUND)
        return;
    Suspect *heading = &suspects_of(audit)[audit->heading];
    const Check check = lr_ledger_end_group(&audit->ledger, claims_total(heading));
    if (check.match == ADDS_UP) {
        heading->check = check;
        count_match(label_of(audit, heading), ADDS_UP);
    }
    audit->heading = NOT_FOUND;
}

static bool audit_row(Audit *audit, Suspect suspect, const double *numbers) {
    if (suspect.label == audit->labels.size / sizeof(Label))
        lr_buffer_add(&audit->labels, &(Label){}, sizeof(Label));
    if (audit->labels.failed)
        return false;
    if (claims_total(&suspect))
        end_group(audit);
    /* A label whose rows have mostly failed is a level, and earns no allowance. */
    Label *label = label_of(audit, &suspect);
    const bool has_label = claims_total(&suspect) && 2 * label->matching >= label->rows;
    suspect.check = lr_ledger_enter(&audit->ledger, numbers, has_label);
    count_match(label, suspect.check.match);
    if (label)
        label->rows++;
    const bool may_be_heading = !suspect.check.match && (has_label || !suspect.row);
    if (may_be_heading) {
        audit->heading = audit->suspects.size / sizeof suspect;
        lr_ledger_start_group(&audit->ledger, numbers);
    }
    if (suspect.check.match || label || may_be_heading)
        lr_buffer_add(&audit->suspects, &suspect, sizeof suspect);
    return !audit->suspects.failed;
}

static bool audit_batch(void *state, unsigned, const Batch *batch, lrtrain_error *error) {
    Audit *audit = state;
    for (size_t row = 0; row < batch->rows; row++, audit->rows++) {
        const double *record = record_at(batch->records, row, &audit->reading.layout);
        if (!audit_row(audit, describe_row(audit, batch->chunk, row), record + 1))
            return out_of_memory(error);
    }
    return true;
}

/* What the suspects show together. */
typedef struct {
    const Audit *audit;
    const Suspect *first, *end;
    size_t closing;     /* the first of the last rows that all match or have a label of their own */
    bool trusts_labels; /* those that always match are too many, or too well placed, for chance */
    bool ends_with_total, has_subtotals;
} Findings;

static bool always_matches(const Audit *audit, const Suspect *suspect) {
    return claims_total(suspect) &&
           label_of(audit, suspect)->matching == label_of(audit, suspect)->rows;
}

static Findings weigh_suspects(const Audit *audit) {
    const size_t count = audit->suspects.size / sizeof(Suspect);
    const Suspect *first = suspects_of(audit), *end = first + count;
    Findings findings = {audit, first, end, .closing = audit->rows};
    for (const Suspect *after = end;
         after > first && after[-1].row + 1 == findings.closing &&
         (after[-1].check.match || (after[-1].word && label_of(audit, after - 1)->rows == 1));
         after--)
        findings.closing--;
    double bits = 0;
    for (const Suspect *suspect = first; suspect < end; suspect++) {
        const bool closes = suspect->row >= findings.closing,
                   is_labelled = always_matches(audit, suspect);
        if (suspect->check.match != ADDS_UP)
            continue;
        bits += !is_labelled ? 0 : closes || !suspect->row ? CONVINCING_BITS : suspect->check.bits;
        findings.has_subtotals |= is_labelled && !closes && suspect->row;
        findings.ends_with_total |=
            closes && (is_labelled || suspect->check.rows >= FEWEST_ROWS_COVERED);
    }
    findings.trusts_labels = bits >= CONVINCING_BITS;
    return findings;
}

static bool is_total(const Findings *findings, const Suspect *suspect) {
    const Check check = suspect->check;
    if (always_matches(findings->audit, suspect))
        return findings->trusts_labels;
    if (check.match != ADDS_UP || check.bits < CONVINCING_BITS)
        return false;
    return findings->ends_with_total ||
           (check.rows >= FEWEST_ROWS_COVERED &&
            check.bits >= CONVINCING_BITS + EXTRA_BITS + log2((double)findings->audit->rows));
}

/* A row that does not add up, but claims to be a total as others are, or alone at the end. */
static bool is_in_doubt(const Findings *findings, const Suspect *suspect, bool is_below_total) {
    const Label *label = label_of(findings->audit, suspect);
    if (!label || suspect->check.match == ADDS_UP)
        return false;
    if (label->rows > 1)
        return 2 * label->adding_up > label->rows;
    if (suspect->row >= findings->closing && (suspect->word == SUMMARY_TOTAL || is_below_total))
        return true;
    return findings->trusts_labels && findings->has_subtotals && claims_total(suspect) &&
           suspect->check.is_large;
}

static bool list_totals(Reading *reading, const Findings *findings) {
    lrtrain_error *error = &reading->context->error;
    uint64_t *omitted = NEW(&reading->arena, uint64_t, (size_t)(findings->end - findings->first));
    size_t count = 0;
    bool is_below_total = false;
    if (!omitted)
        return out_of_memory(error);
    for (const Suspect *suspect = findings->first; suspect < findings->end; suspect++) {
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
    end_group(audit);
    if (!audit->suspects.size)
        return true;
    const Findings findings = weigh_suspects(audit);
    return list_totals(reading, &findings);
}

bool lr_omit_totals(Reading *reading) {
    Audit audit = {.original = reading, .reading = *reading, .heading = NOT_FOUND};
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
