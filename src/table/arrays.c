/* A table from arrays in memory. */
#include "base/team.h"
#include "table/table.h"

#include <math.h>

constexpr int BATCH_BYTES = 1 << 17;
constexpr int BATCHES_PER_THREAD = 8;

typedef struct {
    double *records;
    size_t count;
    uint64_t offset; /* in the store */
    bool has_fractional_weight;
    lrtrain_error fault; /* told in its turn, so that the first in the arrays is the one named */
} RowBatch;

typedef struct {
    const lrtrain_arrays *arrays;
    lrtrain_table *table;
    const Kernels *kernels;
    size_t batch_rows;
    RowBatch *batches;
} Copier;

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

/* A sum of squares is a quick proof that none is infinite or missing. */
static bool seem_finite(const Kernels *kernels, const double *x, size_t count) {
    return isfinite(kernels->dot(x, x, count));
}

static bool check_row(const lrtrain_arrays *arrays, size_t row, bool checks_x,
                      lrtrain_error *error) {
    if (!isfinite(arrays->y[row]))
        return BAD_DATA(error, "y[%zu] is not a finite number", row);
    for (size_t j = 0; checks_x && j < arrays->columns; j++)
        if (isinf(arrays->x[row * arrays->columns + j]))
            return BAD_DATA(error, "x[%zu][%zu] is infinite", row, j);
    return !arrays->weights || (arrays->weights[row] >= 0 && isfinite(arrays->weights[row])) ||
           BAD_DATA(error, "weights[%zu] is not a finite number of 0 or more", row);
}

static bool fill_batch(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const Copier *copier = state;
    const lrtrain_arrays *arrays = copier->arrays;
    const size_t first = task * copier->batch_rows,
                 end = smaller(first + copier->batch_rows, arrays->rows),
                 stride = copier->table->layout.size / sizeof(double);
    RowBatch *batch = &copier->batches[workspace];
    const size_t columns = arrays->columns;
    const bool checks_x = columns && !seem_finite(copier->kernels, arrays->x + first * columns,
                                                  (end - first) * columns);
    size_t count = 0;
    for (size_t row = first; row < end && check_row(arrays, row, checks_x, &batch->fault); row++) {
        double *record = batch->records + count * stride;
        record[0] = arrays->y[row];
        if (columns)
            memcpy(record + 1, arrays->x + row * columns, columns * sizeof *record);
        if (arrays->weights) {
            record[columns + 1] = arrays->weights[row];
            batch->has_fractional_weight |= arrays->weights[row] != floor(arrays->weights[row]);
        }
        count += !arrays->weights || arrays->weights[row] > 0;
    }
    batch->count = count;
    return true;
}

static bool admit_batch(void *state, unsigned workspace, size_t, lrtrain_error *error) {
    const Copier *copier = state;
    lrtrain_table *table = copier->table;
    RowBatch *batch = &copier->batches[workspace];
    if (batch->fault.fault) {
        *error = batch->fault;
        return false;
    }
    if (batch->has_fractional_weight)
        table->info.weighting = LRTRAIN_SAMPLING_WEIGHTS;
    return lr_table_admit(table, (const char *)batch->records, batch->count, &table->layout,
                          &batch->offset, error);
}

static bool store_batch(void *state, unsigned workspace, size_t, lrtrain_error *error) {
    const Copier *copier = state;
    const RowBatch *batch = &copier->batches[workspace];
    return lr_store_write(&copier->table->store, batch->offset, batch->records,
                          batch->count * copier->table->layout.size, error);
}

static bool copy_rows(lrtrain_context *context, lrtrain_table *table,
                      const lrtrain_arrays *arrays) {
    const size_t size = table->layout.size, batch_rows = divide_up(BATCH_BYTES, size),
                 tasks = divide_up(arrays->rows, batch_rows);
    const unsigned workspaces =
        workspaces_for(smaller(smaller(context->threads, MAX_THREADS), tasks / BATCHES_PER_THREAD));
    Arena arena = {};
    Copier copier = {arrays, table, lr_kernels(context), batch_rows,
                     NEW(&arena, RowBatch, workspaces)};
    for (unsigned i = 0; copier.batches && i < workspaces; i++)
        copier.batches[i].records =
            NEW(&arena, double, smaller(batch_rows, arrays->rows) * size / sizeof(double));
    if (arrays->weights)
        table->info.weighting =
            arrays->sampling_weights ? LRTRAIN_SAMPLING_WEIGHTS : LRTRAIN_COUNTS;
    const bool ok =
        arena_ok(&arena, &context->error) &&
        lr_run_job(&(Job){&copier, tasks, workspaces, fill_batch, admit_batch, store_batch},
                   &context->error);
    lr_arena_free(&arena);
    table->info.rows = table->rows;
    table->info.dropped_rows = arrays->rows - table->rows;
    return ok && lr_store_settle(&table->store, &context->error);
}

lrtrain_table *lr_table_of_arrays(lrtrain_context *context, const lrtrain_arrays *arrays) {
    lrtrain_error *error = &context->error;
    if (!arrays->rows || !arrays->y || (arrays->columns && !arrays->x) ||
        arrays->columns > MAX_COLUMNS) {
        lr_set_error(error, LRTRAIN_BAD_USAGE,
                     "the arrays need x, y, a row or more, and at most %d columns", MAX_COLUMNS);
        return nullptr;
    }
    lrtrain_table *table = lr_table_new(error);
    const Layout layout = layout_of(arrays->columns + 1, 0, arrays->weights);
    if (table && describe_columns(table, arrays, error) &&
        lr_table_reset(table, context, layout, arrays->rows, arrays->rows, error) &&
        copy_rows(context, table, arrays))
        return table;
    lrtrain_table_free(table);
    return nullptr;
}
