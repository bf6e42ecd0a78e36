/* The block of a Hessian where the levels of large categories meet each other:
 *
 *   L = [D E; Eᵀ F]      T = F - EᵀD⁻¹E
 *
 * D is the largest category's part. No row has two of its levels, so it is diagonal and is
 * eliminated exactly. Any other categories are then solved for by conjugate gradients on T. */
#ifndef FIT_LEVELS_H
#define FIT_LEVELS_H

#include "fit/pairs.h"

/* Vectors have an entry for each parameter from the design's `small_parameters` on. */
typedef struct {
    size_t count, eliminated; /* those of D come first */
    double *free, *diagonal, *inverses;
    Pairs pairs; /* where they are not listed, each product with T takes two passes, at θ */
    double *pair_weights;
    double *vector; /* θ, and then a direction */
    double *product, *promises, *lengths;
} LevelBlock;

/* With room to solve for `width` right sides at once: 1, or whole vectors. */
bool lr_level_block_open(LevelBlock *levels, const Objective *objective, size_t width,
                         Arena *arena);

/* A pass finds L by adding each block's curvature to a sum for each level and each pair, and then
 * reading them. `pairs` may be nullptr. */
void lr_add_level_weights(const Block *block, const Pairs *pairs, double *sums);
void lr_read_level_weights(const LevelBlock *levels, const Objective *objective, const Point *at,
                           const double *sums);

/* Improves x until rᵀ diag⁻¹ r, with r = b - L x, is within each column's tolerance, and returns
 * whether it got there. b becomes r. Both have `width` columns. */
bool lr_solve_levels(const LevelBlock *levels, const Objective *objective, double *x, double *b,
                     size_t width, const double *tolerances);

#endif
