#include "table/reading.h"

#include <stdlib.h>

/* Those of the options and of the schema, together. */
static void read_markers(Reading *reading) {
    const lrtrain_list lists[] = {reading->options.na,
                                  reading->known ? reading->known->na : (lrtrain_list){}};
    const char **all = NEW(&reading->arena, const char *, lists[0].count + lists[1].count);
    reading->markers = NEW(&reading->arena, Marker, lists[0].count + lists[1].count);
    for (size_t list = 0; !reading->arena.failed && list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const Text text = lr_text_trim(text_of(lists[list].items[i]));
            all[reading->marker_count] = lists[list].items[i];
            reading->markers[reading->marker_count++] = (Marker){text, lr_classify(text)};
        }
    }
    reading->all_na = (lrtrain_list){all, reading->marker_count};
}

static bool end_table(Reading *reading) {
    Footer *footer = &reading->footer;
    const bool predicts = reading->purpose == FOR_PREDICTION;
    if (!lr_find_footer(reading->context, &reading->source, &reading->dialect, predicts, footer))
        return false;
    if (predicts)
        reading->dialect.keeps_empty_until = footer->values_end;
    if (footer->footnotes && !reading->options.literal) {
        reading->dialect.end = footer->start;
        reading->dialect.skipped_rows += footer->footnotes;
        lr_note(reading->context, "skipped the last %zu row%s, from line %zu, as footnotes",
                footer->footnotes, plural(footer->footnotes),
                lr_source_line(&reading->source, footer->start));
    }
    return true;
}

/* 3 for "col3", which a column is called that has no name of its own; else 0. */
static size_t position_in(const char *name) {
    const bool is_numbered =
        strncmp(name, "col", 3) == 0 && !name[3 + strspn(name + 3, "0123456789")];
    return is_numbered ? strtoul(name + 3, nullptr, 10) : 0;
}

static HeadingHints hint_at_heading(const Reading *reading) {
    const lrtrain_read_options *options = &reading->options;
    const Schema *known = reading->known;
    HeadingHints hints = {.header = options->header,
                          .na = reading->all_na,
                          .is_literal = options->literal,
                          .keeps_units = options->literal || reading->purpose == FOR_PREDICTION};
    for (size_t i = 0; known && i < known->feature_count && (!i || hints.last_position); i++) {
        const size_t position = position_in(hints.known_name = known->features[i].name);
        hints.last_position = position ? larger(position, hints.last_position) : 0;
    }
    /* A target may be given by its number, which proves nothing about a row. A year does. */
    if (!hints.known_name && options->target &&
        !(lr_classify(text_of(options->target)).with_point < 1000))
        hints.known_name = options->target;
    if (reading->syntax && reading->syntax->names && !position_in(reading->syntax->names->name))
        hints.known_name = reading->syntax->names->name;
    const Reading *whole = reading->whole;
    if (whole && whole->dialect.has_header)
        hints.known_name = whole->fields[whole->dialect.width - 1].name;
    else if (whole)
        hints.last_position = whole->dialect.width;
    return hints;
}

bool lr_check_read_options(const lrtrain_read_options *options, lrtrain_error *error) {
    const char delimiter = options->delimiter;
    if (delimiter && (strchr("\"\r\n", delimiter) || is_digit(delimiter) || (delimiter & 0x80)))
        return BAD_USAGE(error, "--delimiter cannot be a quote, a digit or a line end");
    return !options->decimal || options->decimal == '.' || options->decimal == ',' ||
           BAD_USAGE(error, "--decimal is a point or a comma");
}

bool lr_find_table(Reading *reading) {
    const HeadingHints hints = hint_at_heading(reading);
    return lr_find_dialect(reading->context, &reading->source, &reading->options, &hints,
                           &reading->arena, &reading->dialect) &&
           end_table(reading) && lr_name_fields(reading);
}

bool lr_reading_open(Reading *reading, const char *path, const lrtrain_read_options *options) {
    lrtrain_context *context = reading->context;
    if (options)
        reading->options = *options;
    options = &reading->options;
    read_markers(reading);
    if (!arena_ok(&reading->arena, &context->error) ||
        !lr_check_read_options(options, &context->error) ||
        !lr_source_open(&reading->source, path, options->encoding, &context->error))
        return false;
    /* The first of several files makes its notes when it is read as the others are. */
    const bool has_files = options->more_paths.count || reading->is_part;
    void (*const note)(void *, const char *) = context->note;
    context->note = has_files ? nullptr : note;
    const bool has_table = (reading->has_plan ? lr_name_fields : lr_find_table)(reading);
    context->note = note;
    reading->name = reading->source.name;
    reading->bytes =
        reading->has_plan ? reading->source.size : reading->dialect.end - reading->dialect.start;
    return has_table && lr_assign_fields(reading) && (!has_files || lr_list_files(reading, path));
}

constexpr int FEWEST_PROBED_ROWS = 24;
constexpr int MOST_PROBED_CELLS = 12000;

/* Looks at every cell of the first rows, and keeps none. */
bool lr_probe(Reading *reading) {
    const Dialect *dialect = &reading->dialect;
    const uint64_t bytes = dialect->end - dialect->start;
    /* One of several files is probed only for its decimal marks. */
    const size_t share = reading->whole ? 0 : (size_t)(bytes / dialect->row_bytes / 100);
    const size_t rows = larger(smaller(share, MOST_PROBED_CELLS / dialect->width),
                               dialect->width < 2000 ? FEWEST_PROBED_ROWS : 4);
    const uint64_t wanted = (uint64_t)rows * dialect->row_bytes;
    for (Field *field = reading->fields; field < reading->fields + dialect->width; field++) {
        field->plan = (Plan){
            .method = READ_BY_VALUE, .mark = MARK_UNKNOWN, .missing_kinds = MISSING_IN_NUMBERS};
        field->seen = (Styles){};
        field->has_many_numbers = false;
    }
    reading->layout = layout_of(1, 0, false);
    return lr_parse(reading, dialect->start + (wanted < bytes ? wanted : bytes), &(Sink){});
}

bool lr_has_no_rows(const Reading *reading) {
    return BAD_DATA(&reading->context->error,
                    "%s: there are no data rows below the header (--no-header reads it as one)",
                    reading->name);
}

static bool parse_until_settled(Reading *reading, const Sink *sink) {
    constexpr int MOST_PASSES = 8;
    lrtrain_error *error = &reading->context->error;
    if (!reading->has_plan && !lr_probe(reading))
        return false;
    lr_make_plan(reading, true);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (!parse_all(reading, sink))
            return false;
        if (lr_make_plan(reading, false) && !reading->must_repeat)
            return reading->rows || reading->purpose == FOR_PREDICTION || reading->is_part ||
                   lr_has_no_rows(reading);
    }
    return BAD_DATA(error,
                    "%s: the columns' types do not settle; name the decimal mark with --decimal",
                    reading->name);
}

/* Looking costs a pass, so a table that is not small must show some sign first. */
bool lr_may_have_totals(const Reading *reading) {
    bool may =
        reading->footer.may_have_totals || reading->dialect.end - reading->dialect.start < 32 * KIB;
    for (size_t i = 0; i < reading->dialect.width; i++)
        may |= reading->fields[i].tally.summaries.count > 0;
    return may && !reading->options.literal && reading->purpose != FOR_PREDICTION;
}

/* Totals are found from the columns' types, and may have swayed those, so the rest is read again.
 */
bool lr_reading_run(Reading *reading, const Sink *sink) {
    if (!parse_until_settled(reading, sink))
        return false;
    if (reading->files || !lr_may_have_totals(reading) || reading->dialect.omitted_count)
        return true;
    return lr_omit_totals(reading) &&
           (!reading->dialect.omitted_count || parse_until_settled(reading, sink));
}

void lr_reading_close(Reading *reading) {
    for (size_t i = 0; reading->fields && i < reading->dialect.width; i++) {
        lr_distinct_free(&reading->fields[i].distinct);
        lr_levels_free(&reading->fields[i].levels);
    }
    for (size_t i = 1; reading->files && i < reading->file_count; i++)
        if (reading->files[i].stream)
            lr_source_close(reading->files[i].stream);
    lr_dictionary_free(&reading->names);
    lr_dictionary_free(&reading->folded_names);
    lr_source_close(&reading->source);
    lr_arena_free(&reading->arena);
}
