#include "table/table.h"

void lr_schema_free(Schema *schema) {
    lr_levels_free(&schema->target.levels);
    for (size_t i = 0; i < schema->feature_count; i++)
        lr_levels_free(&schema->features[i].levels);
}

const Column *lr_find_column(const Schema *schema, const char *name) {
    for (size_t f = 0; f < schema->feature_count; f++)
        if (strcmp(schema->features[f].name, name) == 0)
            return &schema->features[f];
    return nullptr;
}

lrtrain_table *lr_table_new(lrtrain_error *error) {
    lrtrain_table *table = NEW_OWNER(lrtrain_table, error);
    if (table)
        table->schema = &table->own_schema;
    return table;
}

Column lr_remove_column(lrtrain_table *table, size_t feature, const char *role) {
    Schema *schema = &table->own_schema;
    const Column column = schema->features[feature];
    memmove(schema->features + feature, schema->features + feature + 1,
            (--schema->feature_count - feature) * sizeof column);
    for (size_t i = 0; i < table->info.column_count; i++)
        if (strcmp(table->columns[i].name, column.name) == 0)
            table->columns[i].role = role;
    return column;
}

bool lr_table_reset(lrtrain_table *table, const lrtrain_context *context, Layout layout,
                    uint64_t likely_rows, uint64_t most_rows, lrtrain_error *error) {
    lr_store_close(&table->store);
    if (table->labels.count)
        memset(&table->labels, 0, sizeof table->labels);
    table->layout = layout;
    table->rows = 0;
    /* Shuffling takes a 32-bit index for each row that is in memory. */
    const size_t affordable =
        smaller(context->memory / (layout.size + sizeof(uint32_t)), UINT32_MAX);
    const size_t resident = likely_rows / 5 * 4 > affordable ? 0
                            : most_rows < affordable         ? (size_t)most_rows
                                                             : affordable;
    return lr_store_open(&table->store, resident * layout.size, error);
}

lrtrain_table *lr_table_like(const lrtrain_table *original, size_t rows, lrtrain_context *context) {
    lrtrain_table *table = NEW_OWNER(lrtrain_table, &context->error);
    if (!table || !lr_table_reset(table, context, original->layout, rows, rows, &context->error)) {
        lrtrain_table_free(table);
        return nullptr;
    }
    table->schema = original->schema;
    table->labels = original->labels;
    table->info = original->info;
    return table;
}

void lr_add_label(Labels *labels, double value) {
    uint64_t bits;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    size_t slot = (size_t)((bits ^ bits >> 32) * HASH_FACTOR >> 52);
    for (; labels->slots[slot]; slot = (slot + 1) % COUNT_OF(labels->slots))
        if (labels->values[labels->slots[slot] - 1] == value)
            return;
    labels->values[labels->count++] = value;
    labels->slots[slot] = (uint16_t)labels->count;
}

bool lr_table_admit(lrtrain_table *table, const char *records, size_t count, const Layout *layout,
                    uint64_t *offset, lrtrain_error *error) {
    for (size_t i = 0; i < count && table->labels.count <= MAX_CLASSES; i++)
        lr_add_label(&table->labels, number_of(record_at(records, i, layout), 0, layout));
    *offset = table->store.size;
    table->rows += count;
    return lr_store_extend(&table->store, (uint64_t)count * table->layout.size, error);
}

const char *lr_table_records(const lrtrain_table *table, size_t first, size_t count, Buffer *room,
                             lrtrain_error *error) {
    if (table->remote) {
        lr_set_error(error, LRTRAIN_BAD_USAGE,
                     "this needs the rows in one place, so it does not go with --engine");
        return nullptr;
    }
    return lr_store_view(&table->store, (uint64_t)first * table->layout.size,
                         count * table->layout.size, room, error);
}

const void *lr_next_record(Cursor *cursor) {
    const lrtrain_table *table = cursor->table;
    if (cursor->failed || cursor->next == table->rows)
        return nullptr;
    if (cursor->next == cursor->window_end) {
        const size_t count = smaller(window_rows(table), table->rows - cursor->next);
        cursor->window_end += count;
        cursor->record = lr_table_records(table, cursor->next, count, &cursor->room, cursor->error);
        cursor->failed = !cursor->record;
    } else {
        cursor->record += table->layout.size;
    }
    cursor->next++;
    return cursor->record;
}

bool lr_cursor_close(Cursor *cursor) {
    lr_buffer_free(&cursor->room);
    return !cursor->failed;
}

bool lr_table_numbers(const lrtrain_table *table, size_t row, double *numbers, size_t count,
                      lrtrain_error *error) {
    Buffer room = {};
    const char *record = lr_table_records(table, row, 1, &room, error);
    for (size_t slot = 0; record && slot < count; slot++)
        numbers[slot] = number_of(record, slot, &table->layout);
    lr_buffer_free(&room);
    return record != nullptr;
}

bool lr_holds_zeros_and_ones(const lrtrain_table *table, size_t slot, bool *holds,
                             lrtrain_error *error) {
    Cursor cursor = {.table = table, .error = error};
    *holds = true;
    for (const void *record; *holds && (record = lr_next_record(&cursor));) {
        const double x = number_of(record, slot, &table->layout);
        *holds = x == 0 || x == 1 || isnan(x);
    }
    return lr_cursor_close(&cursor);
}

const lrtrain_table_info *lrtrain_table_describe(const lrtrain_table *table) {
    return &table->info;
}

void lrtrain_table_free(lrtrain_table *table) {
    if (!table)
        return;
    lr_schema_free(&table->own_schema);
    lr_store_close(&table->store);
    lr_arena_free(&table->arena);
}
