/* The block of a Hessian where the levels of large categories meet each other: L = DᵀWD / m + λ₂ I,
 * where D is their columns of X. One category makes it diagonal. With more it is sparse, and is
 * solved by conjugate gradients. */
#ifndef FIT_LEVELS_H
#define FIT_LEVELS_H

#include "fit/objective.h"
#include "table/dictionary.h"

/* Vectors have an entry for each parameter from the design's `small_parameters` on. */
typedef struct {
    size_t count;
    double *free, *diagonal;
    /* The levels that share a row, and the weight of each pair. Where they are too many to list,
     * each product with L takes a pass, at θ. */
    Dictionary pairs;
    bool lists_pairs;
    double *pair_weights;
    double *vector; /* θ, and then a direction */
    double *product, *promises, *lengths;
} LevelBlock;

/* With room to solve for `width` right sides at once. Close it even after a failure. */
bool lr_level_block_open(LevelBlock *levels, const Objective *objective, size_t width,
                         Arena *arena);
void lr_level_block_close(LevelBlock *levels);

/* A pass finds L by adding each block's curvature to a sum for each level and each pair, and then
 * reading them. `pairs` may be NULL. */
void lr_add_level_weights(const Block *block, const Dictionary *pairs, double *sums);
void lr_read_level_weights(const LevelBlock *levels, const Objective *objective, const Point *at,
                           const double *sums);

/* Improves x until rᵀ diag⁻¹ r, with r = b - L x, is within each column's tolerance, and returns
 * whether it got there. b becomes r. Both have `width` columns. */
bool lr_solve_levels(const LevelBlock *levels, const Objective *objective, double *x, double *b,
                     size_t width, const double *tolerances);

#endif
