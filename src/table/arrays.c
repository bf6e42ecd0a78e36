/* A table from arrays in memory. */
#include "table/table.h"

#include <math.h>

static bool describe_columns(lrtrain_table *table, const lrtrain_arrays *arrays,
                             lrtrain_error *error) {
    Column *features = NEW(&table->arena, Column, arrays->columns);
    for (size_t j = 0; features && j < arrays->columns; j++)
        features[j] =
            (Column){.name = arrays->names ? lr_arena_string(&table->arena, arrays->names[j])
                                           : lr_arena_format(&table->arena, "col%zu", j + 1),
                     .slot = j + 1};
    if (!arena_ok(&table->arena, error))
        return false;
    table->info.name = "the arrays";
    table->own_schema = (Schema){.target.name = "y",
                                 .features = features,
                                 .feature_count = arrays->columns,
                                 .numbers = arrays->columns + 1};
    return true;
}

static bool fill_record(const lrtrain_arrays *arrays, size_t row, double *record,
                        lrtrain_error *error) {
    record[0] = arrays->y[row];
    if (!isfinite(record[0]))
        return BAD_DATA(error, "y[%zu] is not a finite number", row);
    for (size_t j = 0; j < arrays->columns; j++) {
        record[j + 1] = arrays->x[row * arrays->columns + j];
        if (isinf(record[j + 1]))
            return BAD_DATA(error, "x[%zu][%zu] is infinite", row, j);
    }
    if (!arrays->weights)
        return true;
    record[arrays->columns + 1] = arrays->weights[row];
    return (arrays->weights[row] >= 0 && isfinite(arrays->weights[row])) ||
           BAD_DATA(error, "weights[%zu] is not a finite number of 0 or more", row);
}

static bool copy_rows(lrtrain_table *table, const lrtrain_arrays *arrays, lrtrain_error *error) {
    const size_t size = table->layout.size;
    Buffer room = {0};
    char *records = lr_buffer_room(&room, window_rows(table) * size);
    bool ok = buffer_ok(&room, error);
    if (arrays->weights)
        table->info.weighting =
            arrays->sampling_weights ? LRTRAIN_SAMPLING_WEIGHTS : LRTRAIN_COUNTS;
    for (size_t row = 0; ok && row < arrays->rows;) {
        size_t count = 0;
        for (; ok && row < arrays->rows && count < window_rows(table); row++) {
            ok = fill_record(arrays, row, (double *)(void *)(records + count * size), error);
            if (ok && arrays->weights && arrays->weights[row] != floor(arrays->weights[row]))
                table->info.weighting = LRTRAIN_SAMPLING_WEIGHTS;
            count += !arrays->weights || arrays->weights[row] > 0;
        }
        uint64_t offset;
        ok = ok && lr_table_admit(table, records, count, &table->layout, &offset, error) &&
             lr_store_write(&table->store, offset, records, count * size, error);
    }
    lr_buffer_free(&room);
    table->info.rows = table->rows;
    table->info.dropped_rows = arrays->rows - table->rows;
    return ok && lr_store_settle(&table->store, error);
}

lrtrain_table *lr_table_of_arrays(lrtrain_context *context, const lrtrain_arrays *arrays) {
    lrtrain_error *error = &context->error;
    if (!arrays->rows || !arrays->y || (arrays->columns && !arrays->x) ||
        arrays->columns > MAX_COLUMNS) {
        lr_set_error(error, LRTRAIN_BAD_USAGE,
                     "the arrays need x, y, a row or more, and at most %d columns", MAX_COLUMNS);
        return NULL;
    }
    lrtrain_table *table = lr_table_new(error);
    const Layout layout = layout_of(arrays->columns + 1, 0, arrays->weights);
    if (table && describe_columns(table, arrays, error) &&
        lr_table_reset(table, context, layout, arrays->rows, arrays->rows, error) &&
        copy_rows(table, arrays, error))
        return table;
    lrtrain_table_free(table);
    return NULL;
}
