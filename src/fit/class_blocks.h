/* Softmax's Hessian without the blocks between classes: one Gram matrix for each class, where the
 * whole takes one for each pair. Among many classes, it is a cheap start for L-BFGS. */
#ifndef FIT_CLASS_BLOCKS_H
#define FIT_CLASS_BLOCKS_H

#include "fit/objective.h"

/* Zero is a closed one. */
typedef struct {
    Matrix *factors;
    double *scratch;
} ClassBlocks;

bool lr_suits_class_blocks(const Objective *objective);
/* Evaluates the point, and factors the blocks there. */
bool lr_class_blocks_at(ClassBlocks *blocks, const Objective *objective, Point *point,
                        Arena *arena);
/* The blocks serve only from a θ that has been through this. */
void lr_centre_classes(const Objective *objective, double *x);
/* In place. */
void lr_class_blocks_solve(const ClassBlocks *blocks, const Objective *objective, double *solution);

#endif
