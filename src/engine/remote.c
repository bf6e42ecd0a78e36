/* Reads a table through an engine. Each file is first read by its own plan. Their reports add up to
 * the tallies of the whole, and if its plan is another, they are read again by that. */
#include "engine/remote.h"

#include "engine/envelope.h"

constexpr int MOST_ROUNDS = 8;

typedef struct {
    Locator locator;
    RemoteTable *remote;
    lrtrain_table *table;
    Reading whole;
    Summary summary;
    Buffer notes; /* of the last round */
} Describer;

static bool take_place(void *state, size_t, Wire *wire) {
    Place *place = state;
    place->line = wire_count(wire, 0);
    snprintf(place->text.text, sizeof place->text.text, "%s", lr_wire_string(wire, ""));
    return true;
}

/* For a message, which has a fault of its own to tell, so a failure here only leaves it vaguer. */
static Place locate(Locator *locator, lrtrain_context *context, Sighting sighting) {
    RemoteTable *remote = ((Describer *)locator)->remote;
    Place place = {remote->engine.files.items[sighting.file], 0, {""}};
    lrtrain_context own = *context;
    Buffer body = {};
    Wire wire = lr_start_task(remote, TASK_LOCATE, &body);
    lr_wire_sighting(&wire, sighting);
    lr_exchange(&remote->engine, &own, &body,
                &(Errand){"a line to cite", sighting.file, take_place, &place});
    return place;
}

/* The first file names the columns. */
static bool open_whole(Describer *self, const Dialect *first) {
    Reading *whole = &self->whole;
    const char **names = NEW(&whole->arena, const char *, first->width);
    for (size_t i = 0; names && first->has_header && i < first->width; i++)
        names[i] = lr_arena_string(&whole->arena, first->names[i]);
    whole->dialect = *first;
    whole->dialect.names = names;
    self->summary = (Summary){whole, NEW(&whole->arena, Plan, first->width),
                              .typical = NEW(&whole->arena, double, first->width),
                              .labels = &self->table->labels};
    for (size_t i = 0; self->summary.typical && i < first->width; i++)
        self->summary.typical[i] = NAN;
    lrtrain_context *context = whole->context, quiet = *context;
    quiet.note = nullptr; /* the file's own notes tell of its names */
    whole->context = &quiet;
    const bool is_named = arena_ok(&whole->arena, &quiet.error) && lr_name_fields(whole);
    whole->context = context;
    return (is_named || out_of_memory(&context->error)) && lr_assign_fields(whole);
}

static bool take_report(void *state, size_t index, Wire *wire) {
    Describer *self = state;
    lrtrain_context quiet = *self->whole.context;
    quiet.note = nullptr;
    Reading file = {&quiet, .file = (uint32_t)index,
                    .source.name = self->remote->engine.files.items[index]};
    lr_wire_heading(wire, &file.dialect);
    const Text notes = lr_wire_text(wire, text_of(""));
    if (!wire_require(wire, !notes.size || !notes.data[notes.size - 1]))
        return true;
    lr_buffer_add(&self->notes, notes.data, notes.size);
    if (!self->whole.fields && !open_whole(self, &file.dialect))
        return false;
    const bool matches = lr_name_fields(&file) && lr_match_fields(&file, &self->whole);
    if (matches)
        lr_read_report(wire, &file, &self->summary);
    else
        self->whole.context->error = quiet.error;
    lr_reading_close(&file);
    return matches;
}

static void write_plan(Wire *wire, Reading *whole, bool has_levels) {
    lr_wire_heading(wire, &whole->dialect);
    lr_wire_plans(wire, whole, has_levels);
}

static bool describe_once(Describer *self) {
    Reading *whole = &self->whole;
    Buffer body = {};
    Wire wire = lr_start_task(self->remote, TASK_DESCRIBE, &body);
    if (wire_flag(&wire, whole->fields != nullptr)) {
        write_plan(&wire, whole, false);
        lr_forget_last_pass(whole);
    }
    self->notes.size = 0;
    self->summary.has_plans = self->summary.plans_differ = false;
    self->table->labels = (Labels){.count = 0};
    const bool done = lr_exchange(&self->remote->engine, whole->context, &body,
                                  &(Errand){"the columns", ALL_FILES, take_report, self});
    self->remote->engine.has_checksums = true;
    return done && buffer_ok(&self->notes, &whole->context->error) &&
           (whole->rows || lr_has_no_rows(whole));
}

static bool describe(Describer *self) {
    Reading *whole = &self->whole;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!describe_once(self))
            return false;
        lr_make_plan(whole, false);
        bool holds = !self->summary.plans_differ;
        for (size_t i = 0; i < whole->dialect.width; i++)
            holds &= lr_plan_serves(whole, &whole->fields[i], self->summary.plans[i],
                                    whole->fields[i].plan);
        if (holds)
            return true;
    }
    return BAD_DATA(&whole->context->error, "%s: the columns' types do not settle", whole->name);
}

static Text keep(Buffer *buffer, Arena *arena) {
    const Text text = {lr_arena_copy(arena, buffer->data, buffer->size), buffer->size};
    arena->failed |= buffer->failed;
    lr_buffer_free(buffer);
    return text;
}

/* The table that a local reading would have made, but for its rows. */
static bool make_table(Describer *self) {
    Reading *whole = &self->whole;
    RemoteTable *remote = self->remote;
    lrtrain_table *table = self->table;
    Buffer plan = {};
    lr_lay_out_records(whole);
    write_plan(&(Wire){.out = &plan}, whole, true);
    remote->plan = keep(&plan, &table->arena);
    remote->remote.typical = remote->typical = NEW(&table->arena, double, whole->layout.numbers);
    for (size_t i = 0; remote->typical && i < whole->dialect.width; i++)
        if (whole->fields[i].plan.storage == STORE_NUMBER)
            remote->typical[whole->fields[i].plan.slot] = self->summary.typical[i];
    table->layout = whole->layout;
    table->rows = whole->rows - whole->dropped.without_target - whole->dropped.incomplete -
                  whole->dropped.weightless;
    for (size_t at = 0; at < self->notes.size; at += strlen(self->notes.data + at) + 1)
        lr_note_of_file(whole, self->notes.data + at);
    return arena_ok(&table->arena, &whole->context->error) && lr_finish_table(whole, table) &&
           (table->labels.count ||
            BAD_DATA(&whole->context->error, "%s: no reply tells of the target", whole->name));
}

static bool list_files(Describer *self, const char *path) {
    Reading *whole = &self->whole;
    Arena *arena = &self->table->arena;
    const size_t count = whole->options.more_paths.count + 1;
    const char **names = NEW(arena, const char *, count);
    if (count > MAX_FILES)
        return BAD_USAGE(&whole->context->error, "%zu files pass the limit of %d", count,
                         MAX_FILES);
    for (size_t i = 0; names && i < count; i++) {
        const char *name = i ? whole->options.more_paths.items[i - 1] : path;
        if (!*name || strcmp(name, "-") == 0 || strpbrk(name, "\r\n"))
            return BAD_USAGE(
                &whole->context->error,
                "--engine needs files with names that fit on a line, and \"%s\" is not one",
                lr_excerpt(text_of(name)).text);
        names[i] = lr_arena_string(arena, name);
    }
    self->remote->engine.files = (lrtrain_list){names, count};
    self->remote->engine.checksums = NEW(arena, uint64_t, count);
    whole->source.name = path;
    whole->files = NEW(arena, File, count);
    whole->file_count = whole->files ? count : 0;
    if (whole->files)
        lr_name_whole(whole);
    return arena_ok(arena, &whole->context->error);
}

static bool read_table(Describer *self, const char *path, Syntax *syntax) {
    Reading *whole = &self->whole;
    const lrtrain_read_options *options = &whole->options;
    lrtrain_error *error = &whole->context->error;
    if (options->cluster)
        return BAD_USAGE(error,
                         "--cluster needs the rows in one place, so it does not go with --engine");
    if (options->formula &&
        !(lr_parse_formula(syntax, options->formula, &self->table->arena, error) &&
          lr_check_engine_formula(syntax, error)))
        return false;
    whole->syntax = options->formula ? syntax : nullptr;
    Buffer sent = {};
    lr_wire_options(&(Wire){.out = &sent}, *options);
    self->remote->options = keep(&sent, &self->table->arena);
    return lr_check_read_options(options, error) && list_files(self, path) && describe(self) &&
           make_table(self) && lr_prepare_table(whole, self->table);
}

lrtrain_table *lr_read_remotely(lrtrain_context *context, const char *path,
                                const lrtrain_read_options *options, const char *command,
                                Runner *run) {
    lrtrain_table *table = lr_table_new(&context->error);
    if (!table)
        return nullptr;
    Describer self = {
        {locate},
        NEW(&table->arena, RemoteTable, 1),
        table,
        .whole = {context, options ? *options : (lrtrain_read_options){}, .purpose = FOR_TRAINING}};
    Syntax syntax;
    self.whole.locator = &self.locator;
    if (self.remote) {
        self.remote->remote = lr_remote_passes();
        self.remote->engine.command = lr_arena_string(&table->arena, command);
        self.remote->engine.run = run;
        table->remote = &self.remote->remote;
    }
    const bool is_ready =
        (self.remote || out_of_memory(&context->error)) && read_table(&self, path, &syntax);
    lr_reading_close(&self.whole);
    lr_buffer_free(&self.notes);
    if (!is_ready)
        lrtrain_table_free(table);
    return is_ready ? table : nullptr;
}

lrtrain_table *lrtrain_read_by_engine(lrtrain_context *context, const char *path,
                                      const lrtrain_read_options *options, const char *engine) {
    return lr_read_remotely(context, path, options, engine, lr_system_run);
}
