/* A few rows of X, small enough to stay in the cache. Every method sees the data only as blocks,
 * whether they come from memory, a fold, a shuffle or a file, and only through the operations here.
 */
#ifndef DESIGN_BLOCK_H
#define DESIGN_BLOCK_H

#include "design/design.h"
#include "design/rows.h"

typedef struct {
    const Kernels *kernels;
    size_t count, capacity;
    const Schema *schema; /* of the table */
    const void **records;
    double *y, *weight;
    const Layout *layout;
    size_t first_row;     /* in a pass; no other block starts within `count` rows after it */
    const char *upcoming; /* as in Records */

    /* Set by lr_block_encode. */
    const Design *design;
    DesignRows x;
    bool is_implied; /* its dense part, which products then work out from the records */

    /* Room for what a formula makes of the records. */
    struct {
        Layout layout;
        char *room;
        const void **records;
        double *values;
    } formula;

    /* Room for a loss. Each has a run of `stride` for each output. */
    double *z, *h, *slope, *curvature;
    size_t stride;
} Block;

/* ---- block.c: making a block ---- */

/* `own` is the table's schema, and not that of a formula's terms. */
void lr_block_allocate(Block *block, size_t capacity, const Schema *own, size_t outputs,
                       const Kernels *kernels, Arena *arena);
/* Reads y and the weight of each record. */
void lr_block_label(Block *block, const Rows *rows);
/* Lays the block out for the design, as encoding does, so that it can be encoded slice by slice. */
void lr_block_shape(Block *block, const Design *design);
/* Makes each record's x. */
void lr_block_encode(Block *block, const Design *design);
/* Likewise, for a block that will only be multiplied, where its dense part may be left implied. */
void lr_block_imply(Block *block, const Design *design);
/* In place of that, makes only the columns of these terms, and pads them with 0. */
void lr_block_gather(const Block *block, const size_t *terms, size_t count, const Matrix *x);
/* One term's column, for a design with no formula. It writes nothing else, so threads can share the
 * block. */
void lr_block_column(const Block *block, const Term *term, double *x);
/* Some of an encoded block's rows, sharing its memory. */
Block lr_block_slice(const Block *block, size_t first, size_t count);

/* ---- algebra.c: what is done with one. Vectors are laid out as one output's θ is. ---- */

/* z = Xθ */
void lr_block_multiply(const Block *block, const double *theta, double *z);
/* sum += Xᵀ factors */
void lr_block_add_rows(const Block *block, const double *factors, double *sum);
/* gram += sign × Xᵀ diag(weights) X, for weights of 0 or more. `scratch` holds gram_scratch_size.
 */
void lr_block_add_gram(const Block *block, const double *weights, double sign, double *gram,
                       double *scratch);
/* Likewise, but only the columns before the large categories', in rows of that length. */
void lr_block_add_small_columns(const Block *block, const double *weights, double *gram,
                                double *scratch);
/* ‖x‖², or a little more. */
double lr_row_squared_norm(const Block *block, size_t row);
/* xᵀAx for each row, where A is symmetric and has a row for each parameter. */
void lr_block_quadratic_forms(const Block *block, const double *a, double *forms);
/* The same as ‖Wx‖², where A = WᵀW, which keeps its digits on nearly collinear terms. `scratch` has
 * room for the block's scores. */
void lr_block_root_forms(const Block *block, const double *w, double *forms, double *scratch);
void lr_row_copy(const Block *block, size_t row, double *x);
/* θᵀx, and sum += factor × x, in twice the precision: θ and the sum are each high + low. */
Twofold lr_row_exact_dot(const Block *block, size_t row, const double *high, const double *low);
void lr_row_exact_add(const Block *block, size_t row, Twofold factor, double *high, double *low);

/* For all the outputs: z = Xθ; that and then the loss; and sum += Xᵀ slope. `sums` may be nullptr.
 */
void lr_block_score(const Block *block, const double *theta);
void lr_block_apply(const Block *block, const double *theta, const Loss *loss, double threshold,
                    LossSums *sums);
void lr_block_add_gradient(const Block *block, double *sum);

/* Where a Gram matrix has the product of parameters a and b. Dense by dense fills the upper
 * triangle, and so does sparse by sparse. Sparse by dense goes below the diagonal, where it is a
 * run. */
static inline size_t gram_cell(const Design *design, size_t stride, size_t a, size_t b) {
    const size_t low = smaller(a, b), high = larger(a, b);
    return low < design->width && high >= design->width ? high * stride + low : low * stride + high;
}

/* The places in θ of a row's sparse entries. They end where the next row's begin. */
static inline const uint32_t *ones_of(const Block *block, size_t row) {
    return block->x.sparse + row * block->x.sparse_count;
}

static inline size_t gram_scratch_size(const Design *design) {
    return GRAM_MAX_ROWS * design->width;
}

/* Roughly the cycles that it takes to read a row and find its scores, and to add it to a Gram
 * matrix. */
static inline size_t plain_row_cost(const Schema *schema, size_t outputs) {
    return (schema->numbers / 2 + 2 * schema->codes + 16) * (outputs + 1);
}

static inline size_t gram_row_cost(const Design *design) {
    const size_t width = design->width, categories = design->category_count;
    return width * (width + 16) / 16 + categories * (categories + width);
}

static inline Scores scores_of(const Block *block, double threshold) {
    return (Scores){block->count,  block->design->response->outputs,
                    block->stride, block->y,
                    block->weight, threshold,
                    block->z,      block->h,
                    block->slope,  block->curvature};
}

/* The index of the class that a row is given. */
static inline size_t predicted_class(const Block *block, size_t row, size_t outputs,
                                     double threshold) {
    size_t best = outputs == 1 && block->h[row] >= threshold;
    for (size_t k = 1; k < outputs; k++)
        best = block->z[k * block->stride + row] > block->z[best * block->stride + row] ? k : best;
    return best;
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

/* One slot of each record, with `fill` where it is missing. A single record needs no kernels. */
static inline void read_numbers(const Block *block, size_t slot, double fill, double *values) {
    const Records records = records_of(block);
    if (block->count != 1)
        block->kernels->read_slot(&records, slot, fill, values);
    else if (isnan(*values = number_of(*block->records, slot, block->layout)))
        *values = fill;
}

#endif
