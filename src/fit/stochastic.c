#include "fit/stochastic.h"

#include "base/team.h"

bool lr_stochastic_open(Stochastic *stochastic, Fit *fit) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    const lrtrain_context *context = objective->sweeper->context;
    *stochastic = (Stochastic){.fit = fit, .batch_size = (size_t)fit->settings.batch_size};
    Arena *arena = &stochastic->arena;
    const size_t row_bytes = (design->width + 3 * design->response->outputs) * sizeof(double);
    const size_t capacity = smaller(design->rows, larger(256 * KIB / row_bytes, 4));
    for (size_t i = 0; i < STOCHASTIC_DESKS; i++) {
        lr_block_allocate(&stochastic->blocks[i], capacity, design->schema,
                          design->response->outputs, arena);
        lr_block_shape(&stochastic->blocks[i], design);
        stochastic->blocks[i].layout = &objective->rows.table->layout;
    }
    stochastic->sum = NEW(arena, double, theta_size(design));
    stochastic->keep = NEW(arena, double, theta_size(design));
    stochastic->l1_paid = NEW(arena, double, theta_size(design));
    return arena_ok(arena, error_of(objective)) &&
           lr_shuffler_open(&stochastic->shuffler, &objective->rows, &fit->settings,
                            context->memory, error_of(objective));
}

void lr_stochastic_close(Stochastic *stochastic) {
    lr_shuffler_close(&stochastic->shuffler);
    lr_arena_free(&stochastic->arena);
}

/* The rate for a row of weight 1, so that a row of the mean weight gets the rate itself. */
static double rate_per_weight(const Stochastic *stochastic) {
    const Design *design = stochastic->fit->objective.design;
    return stochastic->rate * ((double)design->rows / design->weight);
}

/* Shrinking by one step's L1 penalty would leave few zeros, as each row's noise undoes it. So each
 * parameter pays what it can of all that has come due (Tsuruoka, Tsujii and Ananiadou). */
static void pay_l1(Stochastic *stochastic) {
    const Objective *objective = &stochastic->fit->objective;
    double *theta = stochastic->fit->at.theta, *paid = stochastic->l1_paid;
    stochastic->l1_due += stochastic->rate * objective->l1;
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        const double due = stochastic->l1_due * objective->penalised[j];
        const double shrunk = shrink(theta[j], theta[j] > 0 ? due + paid[j] : due - paid[j]);
        paid[j] += shrunk - theta[j];
        theta[j] = shrunk;
    }
}

static void end_batch(Stochastic *stochastic) {
    const Objective *objective = &stochastic->fit->objective;
    const double rate = rate_per_weight(stochastic) / (double)stochastic->in_batch;
    objective->sweeper->kernels->take_step(stochastic->fit->at.theta, stochastic->keep, rate,
                                           objective->free, stochastic->sum,
                                           theta_size(objective->design));
    if (objective->l1 > 0)
        pay_l1(stochastic);
    stochastic->in_batch = 0;
}

static void descend_by_batches(Stochastic *stochastic, const Block *block) {
    const Objective *objective = &stochastic->fit->objective;
    const Design *design = objective->design;
    for (size_t first = 0; first < block->count;) {
        const Block slice = lr_block_slice(
            block, first,
            smaller(block->count - first, stochastic->batch_size - stochastic->in_batch));
        lr_score_block(objective, &slice, stochastic->fit->at.theta, NULL);
        for (size_t k = 0; k < design->response->outputs; k++)
            lr_block_add_rows(&slice, slice.slope + k * slice.stride,
                              stochastic->sum + k * design->parameters,
                              objective->sweeper->kernels);
        first += slice.count;
        stochastic->in_batch += slice.count;
        if (stochastic->in_batch == stochastic->batch_size)
            end_batch(stochastic);
    }
}

static bool gather_rows(void *state, unsigned desk, size_t task, lrtrain_error *error) {
    Stochastic *stochastic = state;
    const Objective *objective = &stochastic->fit->objective;
    const Heap heap = *stochastic->heap;
    Block block = stochastic->blocks[desk];
    const size_t end = smaller((task + 1) * block.capacity, heap.count);
    (void)error;
    /* In short runs, so that a row is still in the cache when it is encoded. */
    enum { RUN = 32 };
    size_t count = 0;
    for (size_t first = task * block.capacity; first < end; first += RUN) {
        Block run = lr_block_slice(&block, count, 0);
        for (size_t i = first; i < smaller(first + RUN, end); i++) {
            prefetch_record(
                record_at(heap.records, heap.order[smaller(i + RUN, end - 1)], block.layout),
                block.layout->size);
            run.records[run.count++] = record_at(heap.records, heap.order[i], block.layout);
        }
        lr_block_label(&run, &objective->rows);
        lr_block_encode(&run, objective->design, objective->sweeper->kernels);
        count += run.count;
    }
    stochastic->blocks[desk] = lr_block_slice(&block, 0, count);
    return true;
}

static bool step_through_rows(void *state, unsigned desk, size_t task, lrtrain_error *error) {
    Stochastic *stochastic = state;
    const Objective *objective = &stochastic->fit->objective;
    const Block *block = &stochastic->blocks[desk];
    (void)task, (void)error;
    if (stochastic->batch_size > 1 || objective->design->response->outputs > 1 ||
        objective->l1 > 0) {
        descend_by_batches(stochastic, block);
        return true;
    }
    const RowDescent descent = {objective->loss->kind,
                                block->x,
                                block->levels,
                                block->categories,
                                block->y,
                                block->weight,
                                objective->free,
                                objective->l2 > 0 ? stochastic->keep : NULL,
                                objective->design->parameters,
                                rate_per_weight(stochastic)};
    objective->sweeper->kernels->descend_rows(&descent, stochastic->fit->at.theta);
    return true;
}

bool lr_stochastic_epoch(Stochastic *stochastic, double rate) {
    const Objective *objective = &stochastic->fit->objective;
    lrtrain_context *context = objective->sweeper->context;
    stochastic->rate = rate;
    for (size_t j = 0; j < theta_size(objective->design); j++)
        stochastic->keep[j] = 1 - rate * ridge_of(objective, j);
    for (size_t turn = 0; turn < stochastic->shuffler.heap_count; turn++) {
        stochastic->heap = lr_shuffler_heap(&stochastic->shuffler, turn, &context->error);
        if (!stochastic->heap)
            return false;
        const size_t tasks = divide_up(stochastic->heap->count, stochastic->blocks[0].capacity);
        const unsigned desks = tasks >= 16 && context->threads > 1 ? STOCHASTIC_DESKS : 1;
        if (!lr_run_job(&(Job){stochastic, tasks, desks, gather_rows, step_through_rows, NULL},
                        &context->error))
            return false;
    }
    if (stochastic->in_batch)
        end_batch(stochastic);
    return true;
}
