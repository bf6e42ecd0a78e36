/* A pass over rows: a request goes out, and replies come back and merge. Rows are divided into
 * tasks by the data's shape alone and merged in order, so the thread count changes nothing. */
#ifndef DESIGN_PASS_H
#define DESIGN_PASS_H

#include "design/block.h"
#include "design/reply.h"

typedef struct Request Request;

/* Adds a block's rows to the reply. It reads only the request and the block. */
typedef void Visit(const Request *request, const Block *block, const Reply *reply, double *scratch);

/* The sizes that go with a request, in doubles. Another machine checks a request against them. */
typedef struct {
    ReplyShape reply;
    size_t scratch;
    size_t row_cost; /* roughly, in processor cycles, beyond that of reading the row */
    bool wants_tall_blocks;
    size_t vector, matrix;
    size_t index_bound; /* that each index is below */
    bool is_absurd;     /* so that lrtrain would never ask it */
} Needs;

/* What blocks a visit is given: rows of X; the same, but only to multiply by; records, with the
 * design attached; or only records. */
typedef enum { SEES_ROWS, SEES_PRODUCTS, SEES_RECORDS, NEEDS_NO_DESIGN } View;

/* A kind of pass. engine/questions.c lists those that can be put to other machines. */
typedef struct {
    const char *topic; /* for progress */
    Visit *visit;
    Needs (*needs)(const Request *request, const Rows *rows);
    View view;
} Question;

struct Request {
    const Question *question;
    const Design *design;
    /* Arguments, for the visits that want them. */
    const Loss *loss;
    double threshold, origin;
    const double *vector; /* θ, or the like */
    const double *matrix;
    const size_t *indices;
    size_t index_count;
    const struct Expansion *expansion; /* in place of a design's */
    /* These cannot travel. */
    const void *other; /* what only the visit knows the type of */
    void *row_results; /* a place for each row */
};

typedef struct {
    Block block;
    Arena arena; /* of that */
    Reply reply;
    Buffer reply_room, scratch, window;
    char apart[64]; /* from the next one's cache lines */
} PassWorkspace;

/* Stands in for the rows of a table whose files are elsewhere. */
typedef struct Remote {
    /* Merges every file's reply into `total`, which has been started. */
    bool (*pass)(struct Remote *self, lrtrain_context *context, const Rows *rows,
                 const Request *requests, size_t count, const Reply *total);
    /* Has each file checked and restated as dataset.c would, and sums that up in the table. */
    bool (*restate)(struct Remote *self, lrtrain_context *context, lrtrain_table *table);
    const double *typical; /* a value for each slot of numbers, in place of the first row's */
} Remote;

/* Does passes over tables of one schema, on this machine's threads. */
typedef struct {
    lrtrain_context *context;
    const Kernels *kernels;
    size_t outputs;
    PassWorkspace *workspaces;
    unsigned workspace_count;
    struct Crew *crew;
    Reply total;
    Buffer total_room;
    bool has_failed; /* then so does every later pass */
    Arena arena;
} Executor;

bool lr_executor_open(Executor *executor, lrtrain_context *context, const lrtrain_table *table,
                      size_t outputs);
void lr_executor_close(Executor *executor);
/* For tasks that each hold so many doubles. */
size_t lr_affordable_threads(const Executor *executor, size_t doubles);

Workers lr_workers_of(const Executor *executor);

/* The reply lasts until the next pass. nullptr after a failure. */
const Reply *lr_pass(Executor *executor, const Rows *rows, const Request *request);

constexpr int MOST_TOGETHER = 16; /* requests in one pass */

/* For requests of one design and one question, whose reply has only sums. Each block is made once
 * for all of them. The reply has the sums of each in turn, just as they would be alone. */
const Reply *lr_shared_pass(Executor *executor, const Rows *rows, const Request *requests,
                            size_t count);

#endif
