#include "design/sweep.h"

#include "base/random.h"
#include "base/team.h"

/* A task is as long as this many of its merges, so that merging, done by one thread, is a trifle.
 */
enum { CYCLES_PER_TASK = 1 << 19, CYCLES_PER_THREAD = 1 << 20, MERGES_PER_TASK = 24 };

static size_t rows_within(size_t bytes, const Schema *schema) {
    const size_t rows = bytes / (round_up(schema->numbers, VECTOR_WIDTH) * sizeof(double));
    size_t power = VECTOR_WIDTH;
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
        desks_for(smaller(useful < context->threads ? (size_t)useful : larger(context->threads, 1),
                          smaller(affordable, MAX_THREADS)));
    sweeper->desks = NEW(&sweeper->arena, Desk, count);
    sweeper->desk_count = sweeper->desks ? count : 0;
    for (unsigned i = 0; i < sweeper->desk_count; i++)
        lr_block_allocate(&sweeper->desks[i].block, rows_within(4 * MIB, table->schema),
                          table->schema, outputs, &sweeper->arena);
    return arena_ok(&sweeper->arena, &context->error);
}

void lr_sweeper_close(Sweeper *sweeper) {
    for (unsigned i = 0; i < sweeper->desk_count; i++) {
        lr_buffer_free(&sweeper->desks[i].partial);
        lr_buffer_free(&sweeper->desks[i].scratch);
        lr_buffer_free(&sweeper->desks[i].window);
    }
    lr_arena_free(&sweeper->arena);
    sweeper->desk_count = 0;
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

/* Fills the block from the runs of `stride` rows that start at `run`, and returns the next run.
 * `records` holds the rows from `first` to `end`. */
static size_t pick_rows(const Sweeping *sweeping, Block *block, const char *records, size_t first,
                        size_t run, size_t end) {
    const Rows rows = *sweeping->rows;
    const Layout layout = rows.table->layout;
    const size_t stride = sweeping->stride, most = sweeping->block_rows;
    const void **picked = block->records;
    size_t count = 0;
    block->first_row = run;
    if (stride == 1 && !rows.parts) {
        for (const size_t all = smaller(most, end - run); count < all; count++)
            picked[count] = record_at(records, run + count - first, &layout);
        run += count;
    }
    for (; run < end && count < most; run += stride) {
        /* A sample's rows are scattered, in case the file has a period. */
        const size_t row = stride > 1 ? run + (size_t)(scramble(run) % stride) : run;
        if (row < end && is_chosen(&rows, row)) {
            picked[count] = record_at(records, row - first, &layout);
            prefetch_record(picked[count++], stride > 1 ? layout.size : 0);
        }
    }
    block->count = count;
    const bool has_more =
        stride == 1 && is_in_memory(rows.table) && run + 8 * most < rows.table->rows;
    block->upcoming = has_more ? records + (run + most - first) * layout.size : NULL;
    return run;
}

static void visit_window(const Sweeping *sweeping, Desk *desk, const char *records, size_t first,
                         size_t end) {
    const Sweep *sweep = sweeping->sweep;
    Block *block = &desk->block;
    for (size_t run = first; run < end;) {
        run = pick_rows(sweeping, block, records, first, run, end);
        if (!block->count)
            continue;
        lr_block_label(block, sweeping->rows);
        if (sweep->design)
            lr_block_encode(block, sweep->design, sweeping->sweeper->kernels);
        sweep->visit(sweep->state, block, aligned_numbers(&desk->partial),
                     aligned_numbers(&desk->scratch));
    }
}

static bool sweep_task(void *state, unsigned desk, size_t task, lrtrain_error *error) {
    const Sweeping *sweeping = state;
    const lrtrain_table *table = sweeping->rows->table;
    const Sweep *sweep = sweeping->sweep;
    Desk *own = &sweeping->sweeper->desks[desk];
    if (!lr_buffer_room(&own->partial, sweep->partial_size * sizeof(double) + 64) ||
        !lr_buffer_room(&own->scratch, sweep->scratch_size * sizeof(double) + 64))
        return out_of_memory(error);
    memset(aligned_numbers(&own->partial), 0, sweep->partial_size * sizeof(double));
    own->block.layout = &table->layout;
    const size_t end = smaller((task + 1) * sweeping->task_rows, table->rows);
    const size_t window =
        round_up(window_rows(table) * smaller(sweeping->stride, 8), sweeping->stride);
    for (size_t first = task * sweeping->task_rows; first < end; first += window) {
        const size_t count = smaller(window, end - first);
        const char *records = lr_table_records(table, first, count, &own->window, error);
        if (!records)
            return false;
        visit_window(sweeping, own, records, first, first + count);
    }
    return true;
}

static bool merge_task(void *state, unsigned desk, size_t task, lrtrain_error *error) {
    const Sweeping *sweeping = state;
    const Sweep *sweep = sweeping->sweep;
    double *partial = aligned_numbers(&sweeping->sweeper->desks[desk].partial);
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
    const size_t block_rows = sweep->wants_tall_blocks ? sweeper->desks->block.capacity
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
        2 + sweeper->context->memory / 8 / (sweep->partial_size * sizeof(double) + 1);
    const size_t threads = smaller(smaller(sweeper->desk_count / DESKS_PER_THREAD, affordable),
                                   smaller(tasks, (size_t)(cycles / CYCLES_PER_THREAD) + 1));
    return lr_run_job(&(Job){&sweeping, tasks, desks_for(threads), sweep_task, merge_task, NULL},
                      &sweeper->context->error);
}
