/* Several files as one table. Only one is open at a time, beside the first and any pipes. */
#include "table/digest.h"

void lr_name_whole(Reading *reading) {
    const size_t more = reading->file_count - 1;
    const char *name = lr_arena_format(&reading->arena, "%s and %zu more file%s",
                                       reading->source.name, more, plural(more));
    reading->name = more && name ? name : reading->source.name;
}

static bool look_at_file(Reading *reading, File *file) {
    Source source;
    const bool is_open =
        lr_source_open(&source, file->name, reading->options.encoding, &reading->context->error);
    file->state = source.state;
    reading->bytes += source.size;
    if (is_open && source.is_stream)
        file->stream = lr_arena_copy(&reading->arena, &source, sizeof source);
    if (!file->stream)
        lr_source_close(&source);
    return is_open && arena_ok(&reading->arena, &reading->context->error);
}

bool lr_list_files(Reading *reading, const char *path) {
    const lrtrain_list more = reading->options.more_paths;
    lrtrain_error *error = &reading->context->error;
    size_t inputs = strcmp(path, "-") == 0;
    for (size_t i = 0; i < more.count; i++)
        inputs += strcmp(more.items[i], "-") == 0;
    if (inputs > 1)
        return BAD_USAGE(error, "standard input can be only one of the files");
    if (more.count >= MAX_FILES)
        return BAD_USAGE(error, "%zu files pass the limit of %d", more.count + 1, MAX_FILES);
    reading->files = NEW(&reading->arena, File, more.count + 1);
    if (!reading->files)
        return out_of_memory(error);
    reading->files[0] = (File){path, .stream = &reading->source};
    reading->file_count = more.count + 1;
    lr_name_whole(reading);
    for (size_t i = 0; i < more.count; i++) {
        reading->files[i + 1].name = more.items[i];
        if (!look_at_file(reading, &reading->files[i + 1]))
            return false;
    }
    return true;
}

/* Close it with close_file, even after a failure. */
static bool open_file(const Reading *whole, const File *file, Source *source,
                      lrtrain_error *error) {
    if (!file->stream)
        return lr_source_reopen(source, file->name, whole->options.encoding, file->state, error);
    *source = *file->stream;
    return true;
}

static void close_file(const File *file, Source *source) {
    if (!file->stream)
        lr_source_close(source);
    *source = (Source){};
}

Place lr_locate(const Reading *reading, Sighting sighting) {
    if (reading->locator)
        return reading->locator->locate(reading->locator, reading->context, sighting);
    const File *file = reading->files ? &reading->files[sighting.file] : nullptr;
    Source source = reading->source;
    lrtrain_error ignored;
    const bool is_open = !file || open_file(reading, file, &source, &ignored);
    Place place = {source.name, 0, {""}};
    if (is_open)
        place = (Place){source.name, lr_source_line(&source, sighting.offset),
                        lr_source_excerpt(&source, sighting.offset, sighting.size)};
    if (file)
        close_file(file, &source);
    return place;
}

Phrase lr_describe_line(const Reading *reading, Place place) {
    Phrase line = {};
    lr_phrase_add(&line, "line %zu", place.line);
    if (reading->file_count > 1)
        lr_phrase_add(&line, " of %s", place.file);
    return line;
}

void lr_note_of_file(Reading *whole, const char *text) {
    if (++whole->file_notes <= MOST_FILE_NOTES)
        lr_note(whole->context, "%s", text);
}

/* ---- Adding up ---- */

static Sighting in_file(Sighting sighting, uint32_t file) {
    sighting.file = file;
    return sighting;
}

/* What a kind of cell would be if the file had points where it has commas. */
static CellKind mirror(CellKind kind) {
    return kind == CELL_POINT                ? CELL_COMMA
           : kind == CELL_COMMA              ? CELL_POINT
           : kind == CELL_POINT_OR_THOUSANDS ? CELL_COMMA_OR_THOUSANDS
           : kind == CELL_COMMA_OR_THOUSANDS ? CELL_POINT_OR_THOUSANDS
                                             : kind;
}

static void add_field(Reading *whole, const Field *field, uint32_t file) {
    Tally tally = field->tally;
    Sighting *const others[] = {&tally.with_unit, &tally.without_unit, &tally.unseen,
                                &tally.negative,  &tally.answers,      &tally.summaries};
    for (CellKind kind = 0; kind < CELL_KINDS; kind++)
        tally.kinds[field->plan.mark == ',' ? mirror(kind) : kind] =
            in_file(field->tally.kinds[kind], file);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i]->file = file;
    lr_add_tally(&field->whole->tally, &tally);
    field->whole->distinct_in_files += field->distinct_in_files + distinct_count(&field->distinct);
    add_styles(&field->whole->seen, field->seen);
    add_sighting(&field->whole->ambiguous, in_file(field->ambiguous, file));
    if (field->plan.storage == STORE_NUMBER && (field->seen.kinds & MARKED_KINDS) &&
        whole->decimal != ',' && !field->ambiguous.count)
        whole->decimal = field->plan.mark;
}

void lr_add_file(Reading *whole, const Reading *file) {
    whole->rows += file->rows;
    whole->dropped.without_target += file->dropped.without_target;
    whole->dropped.incomplete += file->dropped.incomplete;
    whole->dropped.weightless += file->dropped.weightless;
    whole->dialect.skipped_rows += file->dialect.skipped_rows + file->dialect.omitted_count;
    add_sighting(&whole->skipped.empty_rows, in_file(file->skipped.empty_rows, file->file));
    add_sighting(&whole->skipped.repeated_headers,
                 in_file(file->skipped.repeated_headers, file->file));
    for (size_t i = 0; i < file->dialect.width; i++)
        add_field(whole, &file->fields[i], file->file);
}

/* ---- One file's turn ---- */

typedef struct {
    Reading *whole;
    File *file;
    Reading reading;
    lrtrain_context context; /* whose notes name the file */
} Turn;

static void pass_on_note(void *user, const char *text) {
    const Turn *turn = user;
    Phrase note = {};
    lr_phrase_add(&note, "%s: %s", turn->reading.source.name, text);
    lr_note_of_file(turn->whole, note.text);
}

static void pass_on_progress(void *user, const char *stage, double fraction) {
    const Turn *turn = user;
    lr_progress(turn->whole->context, stage,
                (turn->reading.file + fraction) / (double)turn->whole->file_count);
}

/* Its first round probes the file, and later ones go on from what that and the last have seen. */
static bool start_turn(Turn *turn) {
    Reading *reading = &turn->reading;
    File *file = turn->file;
    const bool is_first = !file->seen;
    turn->context.note = is_first && turn->whole->context->note ? pass_on_note : nullptr;
    if (!open_file(turn->whole, file, &reading->source, &turn->context.error))
        return false;
    reading->name = reading->source.name;
    if (!lr_find_table(reading) || (is_first && !lr_probe(reading)) ||
        !lr_match_fields(reading, turn->whole))
        return false;
    turn->context.note = turn->whole->context->note ? pass_on_note : nullptr;
    for (size_t i = 0; !is_first && i < reading->dialect.width; i++) {
        reading->fields[i].seen = file->seen[i];
        reading->fields[i].plan.mark = file->marks[i];
    }
    reading->dialect.omitted = file->omitted;
    reading->dialect.omitted_count = file->omitted_count;
    lr_follow_plan(reading);
    return true;
}

static bool end_turn(Turn *turn) {
    Reading *reading = &turn->reading, *whole = turn->whole;
    File *file = turn->file;
    const size_t width = reading->dialect.width;
    const bool holds = lr_follow_plan(reading);
    lr_add_file(whole, reading);
    if (holds && !file->is_audited && lr_may_have_totals(reading)) {
        file->is_audited = true;
        if (!lr_omit_totals(reading))
            return false;
        file->omitted_count = reading->dialect.omitted_count;
        file->omitted = lr_arena_copy(&whole->arena, reading->dialect.omitted,
                                      file->omitted_count * sizeof(uint64_t));
        whole->must_repeat |= file->omitted_count > 0;
    }
    whole->must_repeat |= !holds;
    if (!file->seen) {
        file->seen = NEW(&whole->arena, Styles, width);
        file->marks = NEW(&whole->arena, char, width);
    }
    for (size_t i = 0; !whole->arena.failed && i < width; i++) {
        file->seen[i] = reading->fields[i].seen;
        file->marks[i] = reading->fields[i].plan.mark;
    }
    return arena_ok(&whole->arena, &turn->context.error);
}

static bool parse_file(Reading *whole, uint32_t index, const Sink *sink, const Parsers *parsers) {
    Turn turn = {whole, &whole->files[index], .context = *whole->context};
    turn.context.user = &turn;
    turn.context.progress = whole->context->progress ? pass_on_progress : nullptr;
    turn.reading = (Reading){&turn.context,
                             whole->options,
                             whole->purpose,
                             whole->known,
                             .whole = whole,
                             .file = index,
                             .markers = whole->markers,
                             .marker_count = whole->marker_count,
                             .all_na = whole->all_na};
    const bool done = start_turn(&turn) &&
                      lr_parse_with(&turn.reading, turn.reading.dialect.end, sink, parsers) &&
                      end_turn(&turn);
    if (!done)
        whole->context->error = turn.context.error;
    close_file(turn.file, &turn.reading.source);
    lr_reading_close(&turn.reading);
    return done;
}

bool lr_parse_files(Reading *reading, const Sink *sink) {
    const unsigned workspaces = most_workspaces(reading);
    Parsers parsers;
    lr_forget_last_pass(reading);
    bool ok =
        lr_parsers_open(&parsers, reading, workspaces) &&
        (!sink->begin || sink->begin(sink->state, reading, workspaces, &reading->context->error));
    for (uint32_t i = 0; ok && i < reading->file_count; i++)
        ok = parse_file(reading, i, sink, &parsers);
    lr_parsers_close(&parsers);
    return ok;
}
