#include "table/reading.h"

#include <stdlib.h>

/* Those of the options and of the schema, together. */
static lrtrain_list read_markers(Reading *reading) {
    const lrtrain_list lists[] = {reading->options.na,
                                  reading->known ? reading->known->na : (lrtrain_list){0}};
    const char **all = NEW(&reading->arena, const char *, lists[0].count + lists[1].count);
    reading->markers = NEW(&reading->arena, Marker, lists[0].count + lists[1].count);
    for (size_t list = 0; !reading->arena.failed && list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const Text text = lr_text_trim(text_of(lists[list].items[i]));
            all[reading->marker_count] = lists[list].items[i];
            reading->markers[reading->marker_count++] = (Marker){text, lr_classify(text)};
        }
    }
    return (lrtrain_list){all, reading->marker_count};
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
    return is_numbered ? strtoul(name + 3, NULL, 10) : 0;
}

static HeadingHints hint_at_heading(Reading *reading) {
    const lrtrain_read_options *options = &reading->options;
    const Schema *known = reading->known;
    HeadingHints hints = {.header = options->header,
                          .na = read_markers(reading),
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
    return hints;
}

static bool check_options(const lrtrain_read_options *options, lrtrain_error *error) {
    const char delimiter = options->delimiter;
    if (delimiter && (strchr("\"\r\n", delimiter) || is_digit(delimiter) || (delimiter & 0x80)))
        return BAD_USAGE(error, "--delimiter cannot be a quote, a digit or a line end");
    return !options->decimal || options->decimal == '.' || options->decimal == ',' ||
           BAD_USAGE(error, "--decimal is a point or a comma");
}

bool lr_reading_open(Reading *reading, const char *path, const lrtrain_read_options *options) {
    lrtrain_context *context = reading->context;
    if (options)
        reading->options = *options;
    options = &reading->options;
    const HeadingHints hints = hint_at_heading(reading);
    return arena_ok(&reading->arena, &context->error) && check_options(options, &context->error) &&
           lr_source_open(&reading->source, path, options->encoding, &context->error) &&
           lr_find_dialect(context, &reading->source, options, &hints, &reading->arena,
                           &reading->dialect) &&
           end_table(reading) && lr_name_fields(reading) && lr_assign_fields(reading);
}

/* Looks at every cell of the first rows, and keeps none. */
static bool probe(Reading *reading) {
    enum { FEWEST_ROWS = 24, MOST_CELLS = 12000 };
    const Dialect *dialect = &reading->dialect;
    const uint64_t bytes = dialect->end - dialect->start;
    const size_t share = (size_t)(bytes / dialect->row_bytes / 100);
    const size_t rows = larger(smaller(share, MOST_CELLS / dialect->width),
                               dialect->width < 2000 ? FEWEST_ROWS : 4);
    const uint64_t wanted = (uint64_t)rows * dialect->row_bytes;
    for (Field *field = reading->fields; field < reading->fields + dialect->width; field++) {
        field->plan = (Plan){
            .method = READ_BY_VALUE, .mark = MARK_UNKNOWN, .missing_kinds = MISSING_IN_NUMBERS};
        field->seen = (Styles){0};
        field->has_many_numbers = false;
    }
    reading->layout = layout_of(1, 0, false);
    return lr_parse(reading, dialect->start + (wanted < bytes ? wanted : bytes), &(Sink){0});
}

static bool parse_until_settled(Reading *reading, const Sink *sink) {
    enum { MOST_PASSES = 8 };
    lrtrain_error *error = &reading->context->error;
    if (!probe(reading))
        return false;
    lr_make_plan(reading, true);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (!lr_parse(reading, reading->dialect.end, sink))
            return false;
        if (lr_make_plan(reading, false))
            return reading->rows || reading->purpose == FOR_PREDICTION ||
                   BAD_DATA(
                       error,
                       "%s: there are no data rows below the header (--no-header reads it as one)",
                       reading->source.name);
    }
    return BAD_DATA(error,
                    "%s: the columns' types do not settle; name the decimal mark with --decimal",
                    reading->source.name);
}

/* Looking costs a pass, so a table that is not small must show some sign first. */
static bool may_have_totals(const Reading *reading) {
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
    if (!may_have_totals(reading) || reading->dialect.omitted_count)
        return true;
    return lr_omit_totals(reading) &&
           (!reading->dialect.omitted_count || parse_until_settled(reading, sink));
}

void lr_reading_close(Reading *reading) {
    for (size_t i = 0; reading->fields && i < reading->dialect.width; i++) {
        lr_distinct_free(&reading->fields[i].distinct);
        lr_levels_free(&reading->fields[i].levels);
    }
    lr_dictionary_free(&reading->names);
    lr_dictionary_free(&reading->folded_names);
    lr_source_close(&reading->source);
    lr_arena_free(&reading->arena);
}
