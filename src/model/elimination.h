/* A Hessian less the levels of its largest category, whose block D is diagonal:
 *
 *   H = [D E; Eᵀ F]      α = D⁻¹E      T = F - Eᵀα
 *
 * Unlike an absorption, it keeps any other large categories in T, and α sparse. So every term can
 * have an error, though the square of all the levels is never held. */
#ifndef MODEL_ELIMINATION_H
#define MODEL_ELIMINATION_H

#include "fit/hessian.h"

/* The D and α of one Gram matrix. A level that is held has zeros. */
typedef struct {
    double *diagonal;
    double *by_pair; /* for the levels that share a row with it */
    Matrix small;    /* a row for each level, for the small terms, which are T's last */
} LevelMeans;

/* Levels count from the design's `small_parameters`. Zero eliminates none. */
typedef struct {
    size_t count;
    const Kernels *kernels;
    Pairs pairs;
    size_t *rows; /* in T, of each level of the other categories; or NO_ROW */
    size_t first_small;
    LevelMeans alpha;
    Matrix inverse; /* T⁻¹, which only the levels' own errors need; or zero */
} Elimination;

constexpr size_t NO_ROW = SIZE_MAX;

/* Of any level of a large category. */
static inline bool is_eliminated(const Elimination *elimination, size_t level) {
    return level < elimination->count && elimination->alpha.diagonal[level] > 0;
}

/* Opens the Hessian as T, at the point, and factors it. Where that would be slow or have too few
 * digits, it eliminates none and leaves the Hessian closed. */
bool lr_eliminate(Elimination *elimination, Hessian *hessian, const Objective *objective,
                  Point *at);
/* Sets `inverse`. */
bool lr_invert_for_levels(Elimination *elimination, Hessian *hessian, const Objective *objective);
/* As the Hessian was, reduces the Gram matrix of the rows' gradients, into a matrix that is 0. */
bool lr_eliminate_from_scatter(const Elimination *elimination, const Hessian *hessian,
                               const Objective *objective, Point *at, LevelMeans *means,
                               const Matrix *reduced, Arena *arena);

/* For one level's means m, and vectors in the order of T: x += factor × m, and mᵀx. */
void lr_add_means(const Elimination *elimination, const LevelMeans *means, size_t level,
                  double factor, double *x);
double lr_dot_means(const Elimination *elimination, const LevelMeans *means, size_t level,
                    const double *x);
/* solution ← T⁻¹x, in a time that goes by the entries of x that are not 0. */
void lr_apply_inverse(const Elimination *elimination, const double *x, double *solution);

#endif
