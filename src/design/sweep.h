/* A pass over rows, block by block, on several threads. Rows are divided into tasks by the data's
 * shape alone and partial results are merged in order, so the thread count changes nothing. */
#ifndef DESIGN_SWEEP_H
#define DESIGN_SWEEP_H

#include "design/block.h"

typedef struct {
    Block block;
    Buffer partial, scratch, window;
    char apart[64]; /* from the next desk's cache lines */
} Desk;

/* The workspace of passes over tables of one schema. */
typedef struct {
    lrtrain_context *context;
    const Kernels *kernels;
    Desk *desks;
    unsigned desk_count;
    Arena arena;
} Sweeper;

bool lr_sweeper_open(Sweeper *sweeper, lrtrain_context *context, const lrtrain_table *table,
                     size_t outputs);
void lr_sweeper_close(Sweeper *sweeper);

typedef struct {
    void *state;
    const Design *design; /* or NULL to leave blocks as records */
    size_t partial_size;  /* doubles that are zeroed for each task */
    size_t scratch_size;  /* doubles for `visit` to use */
    size_t row_cost;      /* roughly, in processor cycles, beyond that of reading the row */
    size_t merge_cost;    /* likewise, beyond that of adding the partials */
    bool wants_tall_blocks;
    void (*visit)(const void *state, const Block *block, double *partial, double *scratch);
    /* If this is NULL, the partials are added to `sums`. */
    void (*merge)(void *state, double *partial);
    double *sums;
} Sweep;

bool lr_sweep(Sweeper *sweeper, const Rows *rows, const Sweep *sweep);

/* Roughly the cycles that it takes to read a row and find its scores. */
static inline size_t plain_row_cost(const Schema *schema, size_t outputs) {
    return (schema->numbers / 2 + 2 * schema->codes + 16) * (outputs + 1);
}

#endif
