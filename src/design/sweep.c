#include "design/sweep.h"

#include "base/random.h"
#include "base/team.h"

/* A task is as long as this many of its merges, so that merging, done by one thread, is a trifle.
 */
enum { CYCLES_PER_TASK = 1 << 19, CYCLES_PER_THREAD = 1 << 20, MERGES_PER_TASK = 24 };

static size_t rows_within(size_t bytes, const Schema *schema) {
    const size_t rows = bytes / (round_up(schema->numbers, VECTOR_WIDTH) * sizeof(double));
    size_t power = 4;
    while (2 * power <= smaller(rows, GRAM_MAX_ROWS))
        power *= 2;
    return power;
}

bool lr_sweeper_open(Sweeper *sweeper, lrtrain_context *context, const lrtrain_table *table,
                     size_t outputs) {
    const uint64_t useful = 1 + table->store.size * outputs / (64 * KIB);
    const size_t affordable = 2 + context->memory / (16 * MIB);
    *sweeper = (Sweeper){.context = context, .kernels = lr_kernels(context)};
    const unsigned count =
        (unsigned)smaller(useful < context->threads ? (size_t)useful : larger(context->threads, 1),
                          smaller(affordable, MAX_THREADS));
    sweeper->lanes = NEW(&sweeper->arena, Lane, count);
    sweeper->lane_count = sweeper->lanes ? count : 0;
    for (unsigned i = 0; i < sweeper->lane_count; i++)
        lr_block_allocate(&sweeper->lanes[i].block, rows_within(4 * MIB, table->schema),
                          table->schema, outputs, &sweeper->arena);
    return arena_ok(&sweeper->arena, &context->error);
}

void lr_sweeper_close(Sweeper *sweeper) {
    for (unsigned i = 0; i < sweeper->lane_count; i++) {
        lr_buffer_free(&sweeper->lanes[i].partial);
        lr_buffer_free(&sweeper->lanes[i].scratch);
        lr_buffer_free(&sweeper->lanes[i].window);
    }
    lr_arena_free(&sweeper->arena);
    sweeper->lane_count = 0;
}

typedef struct {
    const Sweeper *sweeper;
    const Rows *rows;
    const Sweep *sweep;
    size_t stride, task_rows, block_rows;
} Sweeping;

/* The first number in the buffer that starts a cache line. */
static double *aligned_numbers(const Buffer *buffer) {
    return (double *)(void *)(buffer->data + (64 - (uintptr_t)buffer->data % 64) % 64);
}

static void visit_block(const Sweeping *sweeping, Lane *lane) {
    const Sweep *sweep = sweeping->sweep;
    if (!lane->block.count)
        return;
    if (sweep->design)
        lr_block_encode(&lane->block, sweep->design,
                        sweep->scaling ? sweep->scaling : &sweep->design->scaling,
                        sweeping->sweeper->kernels);
    sweep->visit(sweep->state, &lane->block, aligned_numbers(&lane->partial),
                 aligned_numbers(&lane->scratch));
    lane->block.count = 0;
}

/* `records` holds the rows from `first` to `end`. */
static void visit_window(const Sweeping *sweeping, Lane *lane, const char *records, size_t first,
                         size_t end) {
    const Rows rows = *sweeping->rows;
    const Layout layout = rows.table->layout;
    const size_t stride = sweeping->stride, block_rows = sweeping->block_rows;
    for (size_t run = first; run < end;) {
        lane->block.first_row = run;
        Block block = lane->block;
        for (; run < end && block.count < block_rows; run += stride) {
            /* A sample's rows are scattered, in case the file has a period. */
            const size_t row = stride > 1 ? run + (size_t)(scramble(run) % stride) : run;
            if (row < end && is_chosen(&rows, row))
                block_add(&block, &rows, record_at(records, row - first, &layout));
        }
        const bool continues =
            stride == 1 && is_in_memory(rows.table) && run + 2 * block_rows < rows.table->rows;
        lane->block.upcoming = continues ? records + (run - first) * layout.size : NULL;
        lane->block.count = block.count;
        visit_block(sweeping, lane);
    }
}

static bool sweep_task(void *state, unsigned worker, size_t task, lrtrain_error *error) {
    const Sweeping *sweeping = state;
    const lrtrain_table *table = sweeping->rows->table;
    const Sweep *sweep = sweeping->sweep;
    Lane *lane = &sweeping->sweeper->lanes[worker];
    if (!lr_buffer_room(&lane->partial, sweep->partial_size * sizeof(double) + 64) ||
        !lr_buffer_room(&lane->scratch, sweep->scratch_size * sizeof(double) + 64))
        return out_of_memory(error);
    memset(aligned_numbers(&lane->partial), 0, sweep->partial_size * sizeof(double));
    lane->block.layout = &table->layout;
    const size_t end = smaller((task + 1) * sweeping->task_rows, table->rows);
    const size_t window =
        round_up(window_rows(table) * smaller(sweeping->stride, 8), sweeping->stride);
    for (size_t first = task * sweeping->task_rows; first < end; first += window) {
        const size_t count = smaller(window, end - first);
        const char *records = lr_table_records(table, first, count, &lane->window, error);
        if (!records)
            return false;
        visit_window(sweeping, lane, records, first, first + count);
    }
    return true;
}

static bool merge_task(void *state, unsigned worker, size_t task, lrtrain_error *error) {
    const Sweeping *sweeping = state;
    const Sweep *sweep = sweeping->sweep;
    double *partial = aligned_numbers(&sweeping->sweeper->lanes[worker].partial);
    (void)task, (void)error;
    if (sweep->merge)
        sweep->merge(sweep->state, partial);
    else if (sweep->sums)
        sweeping->sweeper->kernels->add_scaled(sweep->sums, 1, partial, sweep->partial_size);
    return true;
}

bool lr_sweep(Sweeper *sweeper, const Rows *rows, const Sweep *sweep) {
    const lrtrain_table *table = rows->table;
    const size_t stride = larger(rows->stride, 1);
    const size_t block_rows = sweep->wants_tall_blocks ? sweeper->lanes->block.capacity
                                                       : rows_within(16 * KIB, table->schema);
    const size_t row_cost =
        plain_row_cost(table->schema, rows->response->outputs) + sweep->row_cost;
    const uint64_t cycles = (uint64_t)(table->rows / stride) * row_cost;
    size_t tasks =
        (size_t)(cycles / larger(CYCLES_PER_TASK,
                                 MERGES_PER_TASK * (2 * sweep->partial_size + sweep->merge_cost)));
    tasks = tasks > 1 ? round_up(tasks, 2) : 1;
    Sweeping sweeping = {sweeper,
                         rows,
                         sweep,
                         stride,
                         round_up(divide_up(table->rows, tasks), block_rows * stride),
                         block_rows};
    tasks = divide_up(table->rows, sweeping.task_rows);
    const size_t affordable =
        2 + sweeper->context->memory / 4 / (sweep->partial_size * sizeof(double) + 1);
    const size_t workers = smaller(smaller(sweeper->lane_count, affordable),
                                   smaller(tasks, (size_t)(cycles / CYCLES_PER_THREAD) + 1));
    return lr_run_job(&(Job){&sweeping, tasks, (unsigned)workers, sweep_task, merge_task, NULL},
                      &sweeper->context->error);
}
