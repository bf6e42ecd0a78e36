/* Products with all of X at once, for a table of few rows that is in memory and has no formula.
 *
 * X̃ is X without x₀, and with each column divided by what the penalty multiplies its θ by. */
#ifndef FIT_ROW_PRODUCTS_H
#define FIT_ROW_PRODUCTS_H

#include "fit/objective.h"

/* All the objective's rows as one block, which has their labels and room for a loss, but no X. */
Block lr_whole_block(const Objective *objective, Arena *arena);

/* K = X̃X̃ᵀ, both of its triangles. */
bool lr_multiply_rows(const Objective *objective, const Block *whole, const Matrix *k);
/* θ += what gives the scores Kα. */
bool lr_combine_rows(const Objective *objective, const Block *whole, const double *alpha,
                     double *theta);
/* Sets the block's z to Xθ. */
bool lr_score_rows(const Objective *objective, const Block *whole, const double *theta);

#endif
