#include "design/feeder.h"

/* Rows that are fetched ahead, and still in the cache when they are encoded. */
constexpr int RUN = 32;
constexpr int FEWEST_SHARED_TASKS = 16; /* that repay starting a thread */

bool lr_feeder_open(Feeder *feeder, lrtrain_context *context, const Rows *rows,
                    const Design *design, const lrtrain_settings *settings) {
    *feeder = (Feeder){.context = context, .rows = rows};
    const size_t row_bytes = (design->width + 3 * design->response->outputs) * sizeof(double);
    const size_t capacity = smaller(design->rows, larger(256 * KIB / row_bytes, 4));
    for (Block *block = feeder->blocks; block < feeder->blocks + FEEDER_WORKSPACES; block++) {
        lr_block_allocate(block, capacity, rows->table->schema, design->response->outputs,
                          lr_kernels(context), &feeder->arena);
        lr_block_shape(block, design);
        block->layout = &rows->table->layout;
    }
    return arena_ok(&feeder->arena, &context->error) &&
           lr_shuffler_open(&feeder->shuffler, rows, settings, context->memory, &context->error);
}

void lr_feeder_close(Feeder *feeder) {
    lr_shuffler_close(&feeder->shuffler);
    lr_arena_free(&feeder->arena);
}

static bool gather_rows(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    Feeder *feeder = state;
    const Heap heap = *feeder->heap;
    const Block block = feeder->blocks[workspace];
    const size_t start = task * block.capacity, end = smaller(start + block.capacity, heap.count);
    for (size_t first = start; first < end; first += RUN) {
        Block run = lr_block_slice(&block, first - start, 0);
        for (size_t i = first; i < smaller(first + RUN, end); i++) {
            prefetch_record(
                record_at(heap.records, heap.order[smaller(i + RUN, end - 1)], block.layout),
                block.layout->size);
            run.records[run.count++] = record_at(heap.records, heap.order[i], block.layout);
        }
        lr_block_label(&run, feeder->rows);
        lr_block_encode(&run, block.design);
    }
    feeder->blocks[workspace] = lr_block_slice(&block, 0, end - start);
    return true;
}

static bool hand_over(void *state, unsigned workspace, size_t, lrtrain_error *) {
    const Feeder *feeder = state;
    feeder->take(feeder->state, &feeder->blocks[workspace]);
    return true;
}

bool lr_feed_epoch(Feeder *feeder, BlockTaker *take, void *state) {
    lrtrain_context *context = feeder->context;
    feeder->take = take;
    feeder->state = state;
    for (size_t turn = 0; turn < feeder->shuffler.heap_count; turn++) {
        feeder->heap = lr_shuffler_heap(&feeder->shuffler, turn, &context->error);
        if (!feeder->heap)
            return false;
        const size_t tasks = divide_up(feeder->heap->count, feeder->blocks[0].capacity);
        const unsigned workspaces =
            tasks >= FEWEST_SHARED_TASKS && context->threads > 1 ? FEEDER_WORKSPACES : 1;
        if (!lr_run_job(&(Job){feeder, tasks, workspaces, gather_rows, hand_over, nullptr},
                        &context->error))
            return false;
    }
    return true;
}

bool lr_feed_in_order(lrtrain_context *context, const Rows *rows, const Design *design,
                      BlockTaker *take, void *state) {
    Feeder feeder;
    const bool done =
        lr_feeder_open(&feeder, context, rows, design, &(lrtrain_settings){.shuffle = false}) &&
        lr_feed_epoch(&feeder, take, state);
    lr_feeder_close(&feeder);
    return done;
}
