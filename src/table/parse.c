/* One pass over the file: gathers what each chunk held, in order, and hands its records on. */
#include "table/digest.h"

typedef struct {
    Reading *reading;
    const Sink *sink;
    Parser *parsers;
} Pass;

static bool digest(void *state, unsigned workspace, const Chunk *chunk, lrtrain_error *error) {
    const Pass *pass = state;
    Parser *parser = &pass->parsers[workspace];
    if (!lr_digest(pass->reading, parser, chunk))
        return out_of_memory(error);
    return !pass->sink->prepare ||
           pass->sink->prepare(pass->sink->state, workspace, &parser->batch, error);
}

void lr_add_tally(Tally *total, const Tally *more) {
    for (size_t kind = 0; kind < CELL_KINDS; kind++)
        add_sighting(&total->kinds[kind], more->kinds[kind]);
    add_sighting(&total->with_unit, more->with_unit);
    add_sighting(&total->unseen, more->unseen);
    add_sighting(&total->negative, more->negative);
    add_sighting(&total->without_unit, more->without_unit);
    add_sighting(&total->answers, more->answers);
    add_sighting(&total->summaries, more->summaries);
    for (size_t i = 0; i < more->spelling_count; i++)
        add_spelling(total, more->spellings[i]);
    add_styles(&total->styles, more->styles);
    total->has_fraction |= more->has_fraction;
    total->has_two_letter_code |= more->has_two_letter_code;
    total->short_codes += more->short_codes;
    total->units |= more->units;
    total->compact_dates += more->compact_dates;
    total->text_bytes += more->text_bytes;
}

/* Counts the chunk's texts among the column's, and finds each level's lasting code. */
static bool merge_texts(Field *field, Distinct *in_file, const Findings *findings) {
    Value *values = values_of(findings);
    for (size_t i = 0; i < findings->texts.count; i++) {
        const Entry *entry = &findings->texts.entries[i];
        if (values[i].is_missing)
            continue;
        if (!values[i].is_gap && !(lr_distinct_add(&field->distinct, entry->hash) &&
                                   (!in_file || lr_distinct_add(in_file, entry->hash))))
            return false;
        const bool may_be_label =
            field->plan.role == ROLE_TARGET && field->levels.keys.count <= MAX_CLASSES;
        if ((field->plan.storage != STORE_CODE && !may_be_label) || field->has_too_many_levels)
            continue;
        values[i].code = lr_level_add(&field->levels, entry->text, values[i].number, entry->count);
        if (values[i].code == CODE_UNSEEN)
            return false;
        field->has_too_many_levels = field->levels.keys.count > MAX_LEVELS;
    }
    return true;
}

static void recode(const Reading *reading, const Plan *plan, const Value *values,
                   const Batch *batch) {
    const Layout layout = reading->layout;
    const size_t slot = plan->slot;
    for (size_t row = 0; row < batch->rows; row++) {
        if (plan->role == ROLE_TARGET) {
            double *label = number_in(batch->records, row, &layout, 0);
            *label = values[(size_t)*label - FIRST_CODE].code;
        } else {
            uint32_t *code = code_in(batch->records, row, &layout, slot);
            *code = *code == CODE_MISSING ? CODE_MISSING : values[*code - FIRST_CODE].code;
        }
    }
}

static bool accept(void *state, unsigned workspace, const Chunk *chunk, lrtrain_error *error) {
    const Pass *pass = state;
    Reading *reading = pass->reading;
    const Parser *parser = &pass->parsers[workspace];
    reading->rows += chunk->rows;
    reading->dropped.without_target += parser->dropped.without_target;
    reading->dropped.incomplete += parser->dropped.incomplete;
    reading->dropped.weightless += parser->dropped.weightless;
    for (size_t column = 0; column < reading->dialect.width; column++) {
        Field *field = &reading->fields[column];
        const Findings *findings = &parser->findings[column];
        field->tally.kinds[CELL_WHOLE].count += findings->plain;
        if (findings->has_tally)
            lr_add_tally(&field->tally, &findings->tally);
        if (field->plan.method != READ_BY_VALUE || field->known)
            continue;
        Field *owner = field->whole ? field->whole : field;
        if (!merge_texts(owner,
                         field->whole && owner->is_named_like_id ? &field->distinct : nullptr,
                         findings))
            return out_of_memory(error);
        /* Unless the column was asked for, the rest of it may yet show it to be free text. */
        if (owner->has_too_many_levels && (owner->asked || owner->is_categorical))
            return lr_too_many_levels(reading, owner, error);
        if (field->plan.storage == STORE_CODE)
            recode(reading, &field->plan, values_of(findings), &parser->batch);
    }
    return !pass->sink->accept ||
           pass->sink->accept(pass->sink->state, workspace, &parser->batch, error);
}

static bool finish(void *state, unsigned workspace, const Chunk *, lrtrain_error *error) {
    const Pass *pass = state;
    return !pass->sink->finish ||
           pass->sink->finish(pass->sink->state, workspace, &pass->parsers[workspace].batch, error);
}

void lr_forget_last_pass(Reading *reading) {
    reading->rows = 0;
    reading->dropped = (Dropped){};
    reading->skipped = (Skipped){};
    reading->must_repeat = false;
    if (reading->files)
        reading->dialect.skipped_rows = 0;
    for (Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        if (!field->plan.method)
            continue;
        field->tally = (Tally){};
        field->has_too_many_levels = false;
        field->ambiguous = (Sighting){};
        field->distinct_in_files = 0;
        lr_distinct_free(&field->distinct);
        if (!reading->has_levels)
            lr_levels_free(&field->levels);
        field->levels.kind =
            field->plan.missing_kinds == MISSING_IN_NUMBERS ? LEVELS_OF_NUMBERS : LEVELS_OF_TEXT;
    }
}

static void free_parser(Parser *parser, size_t width) {
    for (size_t column = 0; parser->findings && column < width; column++) {
        lr_dictionary_free(&parser->findings[column].texts);
        lr_buffer_free(&parser->findings[column].values);
    }
    lr_buffer_free(&parser->records);
    lr_buffer_free(&parser->scratch);
}

bool lr_parsers_open(Parsers *parsers, const Reading *reading, unsigned count) {
    *parsers = (Parsers){.count = count, .width = reading->dialect.width};
    parsers->readers = lr_new_readers(count, &parsers->arena);
    parsers->items = NEW(&parsers->arena, Parser, count);
    for (unsigned i = 0; parsers->items && i < count; i++)
        parsers->items[i] = (Parser){.kernels = lr_kernels(reading->context),
                                     .findings = NEW(&parsers->arena, Findings, parsers->width)};
    return arena_ok(&parsers->arena, &reading->context->error);
}

void lr_parsers_close(Parsers *parsers) {
    for (unsigned i = 0; parsers->items && i < parsers->count; i++)
        free_parser(&parsers->items[i], parsers->width);
    lr_free_readers(parsers->readers, parsers->count);
    lr_arena_free(&parsers->arena);
}

bool lr_parse_with(Reading *reading, uint64_t limit, const Sink *sink, const Parsers *parsers) {
    lrtrain_context *context = reading->context;
    const unsigned workspaces =
        (unsigned)smaller(lr_scan_workspaces(context, &reading->dialect, limit), parsers->count);
    Pass pass = {reading, sink, parsers->items};
    lr_forget_last_pass(reading);
    return lr_scan(context,
                   &(Scan){&reading->source, &reading->dialect, limit, workspaces, &pass, digest,
                           accept, finish, parsers->readers},
                   &reading->skipped);
}

bool lr_parse(Reading *reading, uint64_t limit, const Sink *sink) {
    const unsigned workspaces = lr_scan_workspaces(reading->context, &reading->dialect, limit);
    Parsers parsers;
    const bool done =
        lr_parsers_open(&parsers, reading, workspaces) &&
        (!sink->begin || sink->begin(sink->state, reading, workspaces, &reading->context->error)) &&
        lr_parse_with(reading, limit, sink, &parsers);
    lr_parsers_close(&parsers);
    return done;
}
