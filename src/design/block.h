/* A few rows made ready for arithmetic, small enough to stay in the cache. Every method sees the
 * data only as blocks, whether they come from memory, a fold, a shuffle or a file. */
#ifndef DESIGN_BLOCK_H
#define DESIGN_BLOCK_H

#include "design/design.h"
#include "design/rows.h"

typedef struct {
    size_t count, capacity;
    const void **records;
    double *y, *weight;
    const Layout *layout;
    size_t first_row;     /* in a sweep; no other block starts within `count` rows after it */
    const char *upcoming; /* as in Records */

    /* Set by lr_block_encode. */
    Matrix x;
    uint32_t *levels; /* for each row, the parameter of its level in each category */
    size_t categories;

    /* Room for a loss. Each has a run of `stride` for each output. */
    double *z, *h, *slope, *curvature;
    size_t stride;
} Block;

/* The most that the dense part of any design of this schema takes. */
static inline size_t widest_row(const Schema *schema) {
    return round_up(schema->numbers + schema->codes, VECTOR_WIDTH);
}

void lr_block_allocate(Block *block, size_t capacity, const Schema *schema, size_t outputs,
                       Arena *arena);
/* Reads y and the weight of each record. */
void lr_block_label(Block *block, const Rows *rows);
/* Lays the block out for the design, as encoding does, so that it can be encoded slice by slice. */
void lr_block_shape(Block *block, const Design *design);
void lr_block_encode(Block *block, const Design *design, const Kernels *kernels);
/* Some of an encoded block's rows, sharing its memory. */
Block lr_block_slice(const Block *block, size_t first, size_t count);

/* z = θᵀx, for one output and for all. */
void lr_block_multiply(const Block *block, const double *theta, double *z, const Kernels *kernels);
void lr_block_score(const Block *block, const Design *design, const double *theta,
                    const Kernels *kernels);
/* sum += Σ factor × x, for one output. */
void lr_block_add_rows(const Block *block, const double *factors, double *sum,
                       const Kernels *kernels);

static inline Scores scores_of(const Block *block, size_t outputs, double threshold) {
    return (Scores){block->count, outputs,  block->stride, block->y,     block->weight,
                    threshold,    block->z, block->h,      block->slope, block->curvature};
}

/* Asks for the start of a record that will soon be wanted; the processor foresees any more. GCC
 * drops a call that only prefetches, unless it is inlined first. */
INLINE void prefetch_record(const void *record, size_t size) {
    for (size_t at = 0; at < smaller(size, 512); at += 64)
        PREFETCH((const char *)record + at);
    if (size)
        PREFETCH((const char *)record + size - 1);
}

static inline Records records_of(const Block *block) {
    return (Records){block->records, block->count, block->layout->packing, block->upcoming};
}

#endif
