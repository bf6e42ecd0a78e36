/* Reads a file into a table. */
#include "table/reading.h"

#include <stdatomic.h>

typedef struct {
    lrtrain_table *table;
    const Reading *reading;
    bool may_pack, has_begun;
    atomic_bool has_misfit;
    struct {
        uint64_t offset; /* where the workspace's batch goes */
        Buffer packed;
    } workspaces[MAX_THREADS * WORKSPACES_PER_THREAD];
} Loader;

static bool begin_table(void *state, const Reading *, unsigned, lrtrain_error *) {
    Loader *loader = state;
    loader->has_begun = false;
    loader->has_misfit = false;
    return true;
}

static bool make_room(Loader *loader, const Batch *first, lrtrain_error *error) {
    const Reading *reading = loader->reading;
    const Dialect *dialect = &reading->dialect;
    lrtrain_table *table = loader->table;
    const uint64_t bytes = reading->bytes, likely_rows = bytes / dialect->row_bytes;
    const bool packs = loader->may_pack && likely_rows * reading->layout.size >
                                               smaller(2 * MIB, reading->context->memory);
    const Layout layout =
        packs ? lr_packed_layout(first->records, first->rows, reading->layout, &table->arena)
              : reading->layout;
    loader->has_begun = true;
    /* A row has at least its delimiters, a value and a line end. */
    return lr_table_reset(table, reading->context, layout, likely_rows,
                          bytes / (dialect->width + 1) + larger(reading->file_count, 1), error);
}

static bool admit_batch(void *state, unsigned workspace, const Batch *batch, lrtrain_error *error) {
    Loader *loader = state;
    return (loader->has_begun || make_room(loader, batch, error)) &&
           lr_table_admit(loader->table, batch->records, batch->rows, &loader->reading->layout,
                          &loader->workspaces[workspace].offset, error);
}

static bool store_batch(void *state, unsigned workspace, const Batch *batch, lrtrain_error *error) {
    Loader *loader = state;
    const lrtrain_table *table = loader->table;
    const size_t size = batch->rows * table->layout.size;
    char *records = table->layout.packing
                        ? lr_buffer_room(&loader->workspaces[workspace].packed, size + STORE_SLACK)
                        : batch->records;
    if (!records)
        return out_of_memory(error);
    if (loader->has_misfit) /* the rest is only tallied */
        return true;
    if (table->layout.packing &&
        !lr_pack_records(batch->records, batch->rows, &loader->reading->layout, &table->layout,
                         records, lr_kernels(loader->reading->context))) {
        loader->has_misfit = true;
        return true;
    }
    return lr_store_write(&table->store, loader->workspaces[workspace].offset, records, size,
                          error);
}

/* After a number that cannot be packed, the rows are parsed again. */
bool lr_fill_table(Reading *reading, lrtrain_table *table) {
    lrtrain_error *error = &reading->context->error;
    Loader loader = {.table = table, .reading = reading, .may_pack = true};
    const Sink sink = {&loader, begin_table, nullptr, admit_batch, store_batch};
    bool done = lr_reading_run(reading, &sink);
    for (size_t workspace = 0; workspace < COUNT_OF(loader.workspaces); workspace++)
        lr_buffer_free(&loader.workspaces[workspace].packed);
    loader.may_pack = false;
    done = done && (!loader.has_misfit || lr_reading_run(reading, &sink));
    return done &&
           (loader.has_begun ||
            lr_table_reset(table, reading->context, reading->layout, 0, 0, error)) &&
           lr_store_settle(&table->store, error);
}

/* The column takes the field's levels with it. */
static Column take_column(Field *field, Arena *arena) {
    const Column column = {.name = lr_arena_string(arena, field->name),
                           .is_category = field->plan.storage == STORE_CODE,
                           .slot = field->plan.slot,
                           .levels = field->levels,
                           .unit = lr_unit_of(&field->tally),
                           .is_on_left = field->is_on_left};
    field->levels = (Levels){};
    return column;
}

static void take_columns(Reading *reading, lrtrain_table *table) {
    const lrtrain_list na = reading->options.na;
    const char **markers = NEW(&table->arena, const char *, na.count);
    for (size_t i = 0; markers && i < na.count; i++)
        markers[i] = lr_arena_string(&table->arena, na.items[i]);
    Schema *schema = &table->own_schema;
    *schema = (Schema){.features = NEW(&table->arena, Column, reading->dialect.width),
                       .numbers = reading->numbers,
                       .codes = reading->codes,
                       .na = {markers, na.count}};
    for (size_t i = 0; schema->features && i < reading->dialect.width; i++) {
        Field *field = &reading->fields[reading->order[i]];
        if (field->plan.storage == STORE_NUMBER && (field->seen.kinds & MARKED_KINDS) &&
            schema->decimal != ',')
            schema->decimal = (char)(reading->files ? reading->decimal : field->plan.mark);
        if (field->plan.role == ROLE_FEATURE) {
            schema->features[schema->feature_count++] = take_column(field, &table->arena);
        } else if (field->plan.role == ROLE_TARGET) {
            schema->target = take_column(field, &table->arena);
            table->target_is_categorical = field->is_categorical;
        }
    }
}

static void describe(const Reading *reading, lrtrain_table *table) {
    static const char *const types[] = {"empty", "numeric", "date", "text"};
    static const char *const roles[] = {"left out", "feature", "target", "weights"};
    lrtrain_table_info *info = &table->info;
    lrtrain_column *columns = NEW(&table->arena, lrtrain_column, reading->dialect.width);
    info->rows = reading->purpose == FOR_INSPECTION ? reading->rows : table->rows;
    info->files = larger(reading->file_count, 1);
    info->delimiter = reading->dialect.delimiter;
    info->decimal = '.';
    info->header = reading->dialect.has_header;
    info->skipped_lines = reading->dialect.skipped_lines;
    info->columns = table->columns = columns;
    info->skipped_rows = reading->dialect.skipped_rows + reading->dialect.omitted_count +
                         reading->skipped.repeated_headers.count;
    info->dropped_rows =
        reading->dropped.without_target + reading->dropped.incomplete + reading->dropped.weightless;
    for (const Field *field = reading->fields;
         columns && field < reading->fields + reading->dialect.width; field++) {
        const Plan *plan = &field->plan;
        if (field->is_unnamed && field->type == TYPE_EMPTY &&
            field + 1 == reading->fields + reading->dialect.width)
            continue;
        columns[info->column_count++] = (lrtrain_column){
            lr_arena_string(&table->arena, field->name),
            plan->method ? types[field->is_code ? TYPE_TEXT : field->type] : "unread",
            field->is_cluster_only ? "cluster"
                                   : roles[field->is_on_left ? ROLE_TARGET : plan->role],
            field->left_out,
            plan->method ? lr_missing_cells(field).count : 0,
            plan->storage == STORE_CODE ? field->levels.keys.count : 0};
        if ((reading->files ? reading->decimal : plan->mark) == ',' && field->type == TYPE_NUMERIC)
            info->decimal = ',';
        if (plan->role == ROLE_WEIGHTS)
            info->weighting = reading->options.sampling_weights || field->tally.has_fraction
                                  ? LRTRAIN_SAMPLING_WEIGHTS
                                  : LRTRAIN_COUNTS;
        if (plan->role == ROLE_TARGET && field->tally.unseen.count)
            table->unseen_label =
                lr_arena_string(&table->arena, lr_cite(reading, field, field->tally.unseen).text);
    }
}

/* The tallies include rows that were dropped. */
static bool count_filled_cells(const Reading *reading, lrtrain_table *table) {
    bool has_any = false;
    for (const Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++)
        has_any |= field->plan.role == ROLE_FEATURE &&
                   (field->tally.unseen.count || lr_missing_cells(field).count);
    Cursor cursor = {.table = table, .error = &reading->context->error};
    for (const void *record; has_any && (record = lr_next_record(&cursor));) {
        for (const Column *column = reading->known->features;
             column < reading->known->features + reading->known->feature_count; column++)
            table->info.filled_cells +=
                column->is_on_left ? 0
                : column->is_category
                    ? codes_of(record, &table->layout)[column->slot] < FIRST_CODE
                    : (size_t)(isnan(number_of(record, column->slot, &table->layout)) != 0);
    }
    return lr_cursor_close(&cursor);
}

bool lr_take_schema(Reading *reading, lrtrain_table *table) {
    table->info.name = lr_arena_string(&table->arena, reading->name);
    describe(reading, table);
    if (reading->known)
        table->schema = reading->known;
    else
        take_columns(reading, table);
    return arena_ok(&table->arena, &reading->context->error);
}

bool lr_finish_table(Reading *reading, lrtrain_table *table) {
    lrtrain_error problem;
    if (!lr_check_cells(reading, &problem)) {
        table->info.problem = lr_arena_string(&table->arena, problem.message);
        if (reading->purpose != FOR_INSPECTION) {
            reading->context->error = problem;
            return false;
        }
    }
    return (!reading->known || count_filled_cells(reading, table)) && lr_note_decisions(reading) &&
           lr_take_schema(reading, table);
}

bool lr_load(Reading *reading, const char *path, const lrtrain_read_options *options,
             lrtrain_table *table) {
    return lr_reading_open(reading, path, options) &&
           (reading->purpose == FOR_INSPECTION ? lr_reading_run(reading, &(Sink){})
                                               : lr_fill_table(reading, table)) &&
           lr_finish_table(reading, table);
}

typedef struct {
    size_t rows_before; /* that are still to come */
    Sighting start;
} RowSearch;

static bool look_for_row(void *state, unsigned, const Batch *batch, lrtrain_error *) {
    RowSearch *search = state;
    if (search->rows_before < batch->rows)
        search->start = start_of_row(batch, search->rows_before);
    search->rows_before -= batch->rows; /* and once past the row, it wraps round */
    return true;
}

/* Records do not know their lines, and it is seldom asked, so the file is parsed again. */
bool lr_locate_row(Reading *reading, size_t row, Place *place) {
    RowSearch search = {.rows_before = row};
    if (!parse_all(reading, &(Sink){&search, .accept = look_for_row}))
        return false;
    *place = lr_locate(reading, search.start);
    return true;
}
