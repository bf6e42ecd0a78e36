/* A pass over rows: a request goes out, and replies come back and merge. Rows are divided into
 * tasks by the data's shape alone and merged in order, so the thread count changes nothing. */
#ifndef DESIGN_PASS_H
#define DESIGN_PASS_H

#include "design/block.h"
#include "design/reply.h"

typedef struct Request Request;

/* Adds a block's rows to the reply. It reads only the request and the block. */
typedef void Visit(const Request *request, const Block *block, const Reply *reply, double *scratch);

struct Request {
    Visit *visit;
    ReplyShape shape;
    const Schema *schema; /* with no design, blocks stay as records */
    const Design *design;

    /* Arguments, for the visits that want them. */
    const Loss *loss;
    double threshold, origin;
    const double *vector; /* θ, or the like */
    const size_t *indices;
    size_t index_count;
    const struct Expansion *expansion;
    const void *other; /* what only the visit knows the type of */
    void *row_results; /* a place for each row, which cannot travel as a reply can */

    size_t scratch_size; /* doubles for `visit` to use */
    size_t row_cost;     /* roughly, in processor cycles, beyond that of reading the row */
    bool wants_tall_blocks;
    bool wants_records; /* though it has a design */
};

typedef struct {
    Block block;
    Reply reply;
    Buffer reply_room, scratch, window;
    char apart[64]; /* from the next one's cache lines */
} PassWorkspace;

/* Does passes over tables of one schema, on this machine's threads. */
typedef struct {
    lrtrain_context *context;
    const Kernels *kernels;
    PassWorkspace *workspaces;
    unsigned workspace_count;
    Reply total;
    Buffer total_room;
    bool has_failed; /* then so does every later pass */
    Arena arena;
} Executor;

bool lr_executor_open(Executor *executor, lrtrain_context *context, const lrtrain_table *table,
                      size_t outputs);
void lr_executor_close(Executor *executor);

/* The reply lasts until the next pass. NULL after a failure. */
const Reply *lr_pass(Executor *executor, const Rows *rows, const Request *request);
/* For requests of one design, and of one shape that has only sums. Each block is made once for all
 * of them. The reply has the sums of each in turn, just as they would be alone. */
const Reply *lr_shared_pass(Executor *executor, const Rows *rows, const Request *requests,
                            size_t count);

#endif
