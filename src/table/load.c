/* Reads a file into a table. */
#include "table/reading.h"

typedef struct {
    lrtrain_table *table;
    uint64_t offsets[MAX_THREADS]; /* where each worker's batch goes */
} Loader;

static bool begin_table(void *state, const Reading *reading, unsigned workers,
                        lrtrain_error *error) {
    const Loader *loader = state;
    const Dialect *dialect = &reading->dialect;
    const uint64_t bytes = dialect->end - dialect->start;
    (void)workers;
    /* A row has at least its delimiters, a value and a line end. */
    return lr_table_reset(loader->table, reading->context, reading->layout,
                          bytes / dialect->row_bytes, bytes / (dialect->width + 1) + 1, error);
}

static bool admit_batch(void *state, unsigned worker, const Batch *batch, lrtrain_error *error) {
    Loader *loader = state;
    return lr_table_admit(loader->table, batch->records, batch->rows, &loader->offsets[worker],
                          error);
}

static bool store_batch(void *state, unsigned worker, const Batch *batch, lrtrain_error *error) {
    const Loader *loader = state;
    const lrtrain_table *table = loader->table;
    return lr_store_write(&table->store, loader->offsets[worker], batch->records,
                          batch->rows * table->layout.size, error);
}

static bool fill_table(Reading *reading, lrtrain_table *table) {
    lrtrain_error *error = &reading->context->error;
    Loader loader = {.table = table};
    const Sink sink = {
        .state = &loader, .begin = begin_table, .accept = admit_batch, .finish = store_batch};
    bool has_sums = false;
    if (!lr_reading_run(reading, &sink) || !lr_store_settle(&table->store, error) ||
        (reading->last_row.start < reading->dialect.end &&
         !lr_ends_with_sums(table, &has_sums, error)))
        return false;
    if (!has_sums)
        return lr_check_cells(reading, error);
    lr_drop_totals_row(reading->context, &reading->source, &reading->dialect, reading->last_row);
    return fill_table(reading, table);
}

/* The column takes the field's levels with it. */
static Column take_column(Field *field, Arena *arena) {
    const Column column = {lr_arena_string(arena, field->name), field->plan.storage == STORE_CODE,
                           field->plan.slot, field->levels};
    field->levels = (Levels){0};
    return column;
}

static void take_schema(Reading *reading, lrtrain_table *table) {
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
    info->delimiter = reading->dialect.delimiter;
    info->decimal = '.';
    info->header = reading->dialect.has_header;
    info->skipped_lines = reading->dialect.skipped_lines;
    info->columns = columns;
    for (const Field *field = reading->fields;
         columns && field < reading->fields + reading->dialect.width; field++) {
        const Plan *plan = &field->plan;
        if (field->is_unnamed && field->type == TYPE_EMPTY &&
            field + 1 == reading->fields + reading->dialect.width)
            continue;
        columns[info->column_count++] =
            (lrtrain_column){lr_arena_string(&table->arena, field->name),
                             plan->method ? types[field->type] : "unread",
                             roles[plan->role],
                             field->left_out,
                             plan->method ? lr_missing_cells(field).count : 0,
                             plan->storage == STORE_CODE ? field->levels.keys.count : 0};
        if (plan->mark == ',' && field->type == TYPE_NUMERIC)
            info->decimal = ',';
        if (plan->role == ROLE_TARGET && field->tally.unseen.count)
            table->unseen_label =
                lr_arena_string(&table->arena, lr_cite(reading, field, field->tally.unseen).text);
    }
}

static bool inspect(Reading *reading, lrtrain_table *table) {
    lrtrain_error problem;
    if (!lr_reading_run(reading, &(Sink){0}))
        return false;
    if (!lr_check_cells(reading, &problem))
        table->info.problem = lr_arena_string(&table->arena, problem.message);
    return true;
}

static lrtrain_table *load(Reading *reading, const char *path,
                           const lrtrain_read_options *options) {
    lrtrain_error *error = &reading->context->error;
    lrtrain_table *table =
        lr_reading_open(reading, path, options) ? lr_table_new(reading->source.name, error) : NULL;
    bool loaded = table &&
                  (reading->purpose == FOR_INSPECTION ? inspect : fill_table)(reading, table) &&
                  lr_note_decisions(reading);
    if (loaded) {
        describe(reading, table);
        if (reading->known)
            table->schema = reading->known;
        else
            take_schema(reading, table);
        loaded = arena_ok(&table->arena, error);
    }
    lr_reading_close(reading);
    if (loaded)
        return table;
    lrtrain_table_free(table);
    return NULL;
}

lrtrain_table *lrtrain_read(lrtrain_context *context, const char *path,
                            const lrtrain_read_options *options) {
    return load(&(Reading){.context = context, .purpose = FOR_TRAINING}, path, options);
}

lrtrain_table *lrtrain_inspect(lrtrain_context *context, const char *path,
                               const lrtrain_read_options *options) {
    return load(&(Reading){.context = context, .purpose = FOR_INSPECTION}, path, options);
}

lrtrain_table *lr_read_with_schema(lrtrain_context *context, const char *path,
                                   const lrtrain_read_options *options, const Schema *schema) {
    return load(&(Reading){.context = context, .purpose = FOR_SCORING, .known = schema}, path,
                options);
}

lrtrain_table *lrtrain_read_like(lrtrain_context *context, const char *path,
                                 const lrtrain_read_options *options,
                                 const lrtrain_table *training) {
    return lr_read_with_schema(context, path, options, training->schema);
}
