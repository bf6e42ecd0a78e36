#include "table/reading.h"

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

/* Predictions are made for every row up to the last value, whatever it calls itself. */
static void end_table(Reading *reading) {
    const Footer *footer = &reading->footer;
    if (reading->purpose == FOR_PREDICTION) {
        reading->dialect.keeps_empty_until = footer->values_end;
    } else if (footer->rows) {
        reading->dialect.end = footer->start;
        lr_note(reading->context, "skipped the last %zu row%s, from line %zu, as %s", footer->rows,
                plural(footer->rows), lr_source_line(&reading->source, footer->start),
                footer->has_totals ? "totals" : "footnotes");
    }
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
    const Schema *known = reading->known;
    const char *known_name =
        known && known->feature_count ? known->features[0].name : options->target;
    if (known_name && !isnan(lr_classify(text_of(known_name)).with_point))
        known_name = NULL; /* a number proves nothing about a row */
    const HeadingHints hints = {options->header, known_name, read_markers(reading),
                                reading->purpose == FOR_PREDICTION};
    if (!arena_ok(&reading->arena, &context->error) || !check_options(options, &context->error) ||
        !lr_source_open(&reading->source, path, options->encoding, &context->error) ||
        !lr_find_dialect(context, &reading->source, options, &hints, &reading->arena,
                         &reading->dialect) ||
        !lr_find_footer(context, &reading->source, &reading->dialect, &reading->footer))
        return false;
    end_table(reading);
    return lr_name_fields(reading) && lr_assign_fields(reading);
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
    for (size_t i = 0; i < dialect->width; i++)
        reading->fields[i].plan = (Plan){.method = READ_BY_VALUE, .mark = MARK_UNKNOWN};
    reading->layout = layout_of(1, 0, false);
    return lr_parse(reading, dialect->start + (wanted < bytes ? wanted : bytes), &(Sink){0});
}

bool lr_reading_run(Reading *reading, const Sink *sink) {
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
