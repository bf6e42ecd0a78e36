/* The Hessian of J over the parameters that are free, in the order of the terms, and its factor. */
#ifndef FIT_CURVATURE_H
#define FIT_CURVATURE_H

#include "fit/objective.h"
#include "linalg/triangle.h"

typedef struct {
    size_t *index; /* of each row of the matrix, in θ */
    Matrix matrix; /* the Hessian's upper triangle, and then its factor */
    double least_pivot;
    double *grams;
    double *work, *scratch;
    Arena arena;
} Curvature;

static inline bool hessian_fits(const Design *design) {
    return theta_size(design) <= MAX_DENSE_COEFFICIENTS;
}

bool lr_curvature_open(Curvature *curvature, const Objective *objective);
void lr_curvature_close(Curvature *curvature);

/* Builds the Hessian from the Gram matrices of the evaluation that left `point`. */
void lr_curvature_assemble(Curvature *curvature, const Objective *objective, const Point *point);
void lr_curvature_factor(Curvature *curvature, const Objective *objective, PivotRule rule);
/* Finds the factor again from the rows themselves, with twice the digits. For one output. */
bool lr_curvature_factor_rows(Curvature *curvature, const Objective *objective,
                              const double *theta);
/* Assembles and factors, from the rows too if the pivots are weak. */
bool lr_curvature_prepare(Curvature *curvature, const Objective *objective, const Point *point);

/* solution ← H⁻¹ vector. Both are laid out as θ is, and may be the same. */
void lr_curvature_solve(const Curvature *curvature, const Objective *objective,
                        const double *vector, double *solution);

#endif
