#include "design/formula.h"

#include "base/random.h"
#include "base/team.h"

/* A task is as long as this many of its merges, so that merging, done by one thread, is a trifle.
 * The first division gains the most, and so is made sooner. */
constexpr int CYCLES_PER_TASK = 1 << 19;
constexpr int CYCLES_PER_THREAD = 1 << 19;
constexpr int MERGES_PER_TASK = 24;
constexpr int MERGES_PER_HALVING = 8;

/* The processor foresees the rest of a longer record by itself. */
constexpr size_t LONGEST_PREFETCHED = 4 * KIB;

static size_t rows_within(size_t bytes, const Schema *schema) {
    const size_t rows =
        bytes / (round_up(schema_of_terms(schema)->numbers, VECTOR_WIDTH) * sizeof(double));
    size_t power = VECTOR_WIDTH;
    while (2 * power <= smaller(rows, GRAM_MAX_ROWS))
        power *= 2;
    return power;
}

bool lr_executor_open(Executor *executor, lrtrain_context *context, const lrtrain_table *table,
                      size_t outputs) {
    const uint64_t useful = 1 + table->store.size * outputs / (64 * KIB);
    const size_t affordable = 2 + context->memory / (16 * MIB);
    *executor = (Executor){.context = context, .kernels = lr_kernels(context), .outputs = outputs};
    const unsigned count = workspaces_for(
        smaller(useful < context->threads ? (size_t)useful : larger(context->threads, 1),
                smaller(affordable, MAX_THREADS)));
    executor->workspaces = NEW(&executor->arena, PassWorkspace, count);
    executor->crew = NEW(&executor->arena, Crew, 1);
    executor->workspace_count = executor->workspaces ? count : 0;
    return arena_ok(&executor->arena, &context->error);
}

void lr_executor_close(Executor *executor) {
    if (executor->crew)
        lr_crew_dismiss(executor->crew);
    executor->crew = nullptr;
    for (unsigned i = 0; i < executor->workspace_count; i++) {
        lr_arena_free(&executor->workspaces[i].arena);
        lr_buffer_free(&executor->workspaces[i].reply_room);
        lr_buffer_free(&executor->workspaces[i].scratch);
        lr_buffer_free(&executor->workspaces[i].window);
    }
    lr_buffer_free(&executor->total_room);
    lr_arena_free(&executor->arena);
    executor->workspace_count = 0;
}

size_t lr_affordable_threads(const Executor *executor, size_t doubles) {
    return smaller(executor->workspace_count / WORKSPACES_PER_THREAD,
                   2 + executor->context->memory / 8 / (doubles * sizeof(double) + 1));
}

Workers lr_workers_of(const Executor *executor) {
    return (Workers){executor->kernels, executor->crew, lr_affordable_threads(executor, 0)};
}

typedef struct {
    const Executor *executor;
    const Rows *rows;
    const Request *request;
    size_t request_count;
    Needs needs;
    ReplyShape shape; /* of all the requests together */
    size_t stride, task_rows, block_rows;
} Pass;

/* Fills the block from the runs of `stride` rows that start at `run`, and returns the next run.
 * `records` holds the rows from `first` to `end`. */
static size_t pick_rows(const Pass *pass, Block *block, const char *records, size_t first,
                        size_t run, size_t end) {
    const Rows rows = *pass->rows;
    const Layout layout = rows.table->layout;
    const size_t stride = pass->stride, most = pass->block_rows;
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
    const bool has_more = stride == 1 && layout.size <= LONGEST_PREFETCHED &&
                          is_in_memory(rows.table) && run + 8 * most < rows.table->rows;
    block->upcoming = has_more ? records + (run + most - first) * layout.size : nullptr;
    return run;
}

/* Wide rows overflow the nearest cache, so for one θ it is quicker to work them out twice than to
 * write them down. */
static void make_rows(const Pass *pass, Block *block) {
    const Design *design = pass->request->design;
    const View view = pass->request->question->view;
    if (view == SEES_PRODUCTS && design->width >= WIDE_ROW && pass->request_count == 1 &&
        design->response->outputs == 1)
        lr_block_imply(block, design);
    else if (view == SEES_RECORDS)
        lr_block_shape(block, design);
    else if (view != NEEDS_NO_DESIGN)
        lr_block_encode(block, design);
}

static void visit_window(const Pass *pass, PassWorkspace *own, double *scratch, const char *records,
                         size_t first, size_t end) {
    const Request *request = pass->request;
    Block *block = &own->block;
    for (size_t run = first; run < end;) {
        run = pick_rows(pass, block, records, first, run, end);
        if (!block->count)
            continue;
        lr_block_label(block, pass->rows);
        make_rows(pass, block);
        Reply reply = own->reply;
        for (size_t i = 0; i < pass->request_count; i++, reply.sums += pass->needs.reply.sums)
            request->question->visit(&request[i], block, &reply, scratch);
    }
}

/* Only when it is wanted, as a tall block of wide rows is large. */
static bool make_room_for_block(const Pass *pass, PassWorkspace *own) {
    if (own->block.capacity < pass->block_rows) {
        lr_arena_free(&own->arena);
        lr_block_allocate(&own->block, pass->block_rows, pass->rows->table->schema,
                          pass->executor->outputs, pass->executor->kernels, &own->arena);
    }
    return !own->arena.failed;
}

static bool do_task(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Pass *pass = state;
    const lrtrain_table *table = pass->rows->table;
    PassWorkspace *own = &pass->executor->workspaces[workspace];
    double *scratch = lr_buffer_numbers(&own->scratch, pass->needs.scratch);
    own->reply = pass->executor->total; /* which the first task can add to as it goes */
    if (!scratch || !make_room_for_block(pass, own) ||
        (task && !lr_reply_start(&own->reply, pass->shape, &own->reply_room)))
        return out_of_memory(error);
    own->block.layout = &table->layout;
    const size_t end = smaller((task + 1) * pass->task_rows, table->rows);
    const size_t window = round_up(window_rows(table) * smaller(pass->stride, 8), pass->stride);
    for (size_t first = task * pass->task_rows; first < end; first += window) {
        const size_t count = smaller(window, end - first);
        const char *records = lr_table_records(table, first, count, &own->window, error);
        if (!records)
            return false;
        visit_window(pass, own, scratch, records, first, first + count);
    }
    return true;
}

static bool merge_task(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const Executor *executor = ((const Pass *)state)->executor;
    if (task)
        lr_reply_merge(&executor->total, &executor->workspaces[workspace].reply, executor->kernels);
    return true;
}

static bool pass_here(Pass *pass) {
    const Executor *executor = pass->executor;
    const lrtrain_table *table = pass->rows->table;
    const size_t size = reply_size(pass->needs.reply), side = pass->shape.factor;
    pass->block_rows =
        rows_within(pass->needs.wants_tall_blocks ? 4 * MIB : 16 * KIB, table->schema);
    const size_t row_cost =
                     plain_row_cost(schema_of_terms(table->schema), pass->rows->response->outputs) +
                     pass->needs.row_cost,
                 merge_cost = 2 * size + side * side * side / 4;
    const uint64_t cycles = (uint64_t)(table->rows / pass->stride) * row_cost;
    size_t tasks = (size_t)(cycles / larger(CYCLES_PER_TASK, MERGES_PER_TASK * merge_cost));
    tasks = tasks > 1 ? round_up(tasks, 2)
            : cycles >= larger(CYCLES_PER_TASK, MERGES_PER_HALVING * merge_cost) ? 2
                                                                                 : 1;
    pass->task_rows =
        round_up(divide_up(larger(table->rows, 1), tasks), pass->block_rows * pass->stride);
    tasks = divide_up(table->rows, pass->task_rows);
    const size_t threads =
        smaller(lr_affordable_threads(executor, reply_size(pass->shape)),
                smaller(tasks, (size_t)(pass->request_count * cycles / CYCLES_PER_THREAD) + 1));
    return lr_run_job_with(
        executor->crew, &(Job){pass, tasks, workspaces_for(threads), do_task, merge_task, nullptr},
        &executor->context->error);
}

const Reply *lr_shared_pass(Executor *executor, const Rows *rows, const Request *requests,
                            size_t count) {
    Remote *remote = rows->table->remote;
    const Needs needs = requests->question->needs(requests, rows);
    Pass pass = {
        executor, rows, requests, count, needs, needs.reply, .stride = larger(rows->stride, 1)};
    pass.shape.sums *= count;
    const bool done =
        !executor->has_failed &&
        (lr_reply_start(&executor->total, pass.shape, &executor->total_room) ||
         out_of_memory(&executor->context->error)) &&
        (remote ? remote->pass(remote, executor->context, rows, requests, count, &executor->total)
                : pass_here(&pass));
    executor->has_failed = !done;
    return done ? &executor->total : nullptr;
}

const Reply *lr_pass(Executor *executor, const Rows *rows, const Request *request) {
    return lr_shared_pass(executor, rows, request, 1);
}
