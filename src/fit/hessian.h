/* The Hessian of J over the parameters that are free, in the order of the terms, and its factor.
 *
 *   H = 1/m Σ (d² loss / dz²) x xᵀ + λ₂ I = RᵀR */
#ifndef FIT_HESSIAN_H
#define FIT_HESSIAN_H

#include "fit/absorption.h"

/* Zero is a closed one. */
typedef struct {
    size_t *index;          /* of each row of the matrix, in θ */
    const Term **terms;     /* likewise */
    Subset subset;          /* likewise, for one output */
    Absorption *absorption; /* or nullptr; if there is one, the matrix is its S */
    Matrix matrix;          /* H's upper triangle, and then R */
    bool is_mirrored;       /* into the lower triangle, for a lasso */
    double *squares;        /* H's diagonal, when it was factored */
    double least_pivot;     /* see lr_least_pivot */
    bool is_reflected;      /* so that R comes from the rows */
    size_t sound_levels;    /* its first rows, which do not */
    double *with_alpha;     /* θ, and then the α of those levels */
    double *work, *scratch;
    Arena arena;
} Hessian;

bool lr_hessian_open(Hessian *hessian, const Objective *objective);
/* Likewise, but with the large categories first, which keeps much of R at 0. */
bool lr_hessian_open_sparse(Hessian *hessian, const Objective *objective);
/* Likewise, but absorbs the large categories where that is quicker, or the only way. */
bool lr_hessian_open_lean(Hessian *hessian, const Objective *objective);
void lr_hessian_close(Hessian *hessian);

/* Evaluates the point, with its gradient, and finds H there. */
bool lr_hessian_at(Hessian *hessian, const Objective *objective, Point *point);
/* grams.c: likewise, for any Hessian that absorbs nothing. */
bool lr_whole_hessian_at(Hessian *hessian, const Objective *objective, Point *point);
extern const Question lr_hessian_question;
/* Likewise, but finds Σ g gᵀ / m in its place, where g is a row's weighted gradient. */
bool lr_scatter_at(Hessian *hessian, const Objective *objective, Point *point);
/* Likewise, from the Gram matrices that the request's visit adds after lr_add_gradient. */
bool lr_hessian_by(Hessian *hessian, const Objective *objective, Point *point, Request request);

/* For a guess at H: the factor of one Gram matrix over the weight, plus so many times the ridge.
 * `scratch` holds cholesky_scratch_size. */
void lr_factor_gram(const Objective *objective, const double *gram, double weight, double ridges,
                    const Matrix *factor, double *scratch);

/* Copies the matrix that its absorption holds. */
void lr_hessian_from_absorption(Hessian *hessian);

/* By Cholesky's method. */
void lr_hessian_factor(Hessian *hessian, const Objective *objective, PivotRule rule);
/* reflection.c: finds R again from the rows themselves, with twice the digits. For one output. */
bool lr_hessian_factor_rows(Hessian *hessian, const Objective *objective, const double *theta);
/* Likewise, but far sooner, for a factored sparse Hessian whose weak pivots are not among the
 * levels. */
bool lr_has_sound_levels(const Hessian *hessian, const Objective *objective);
bool lr_hessian_factor_rest(Hessian *hessian, const Objective *objective, const double *theta);
/* Of a reflected Hessian. Past the sound levels, x ← R⁻ᵀx, where no columns are nearly collinear.
 */
void lr_hessian_whiten(const Hessian *hessian, const Objective *objective, double *x);
/* The first, and then a more exact way if the pivots are weak. */
bool lr_hessian_factor_well(Hessian *hessian, const Objective *objective, const double *theta);

/* solution ← H⁻¹ vector. Both are laid out as θ is, and may be the same. */
void lr_hessian_solve(const Hessian *hessian, const Objective *objective, const double *vector,
                      double *solution);

typedef enum { WHOLE_INVERSE, ROOT_OF_INVERSE /* R⁻ᵀ */ } Inverse;

/* inverse.c: the inverse of the matrix that was factored. Its rows and columns go to these places,
 * or stay in their order if there are none. */
bool lr_hessian_invert(const Hessian *hessian, const Objective *objective, const size_t *places,
                       Inverse kind, const Matrix *inverse);

static inline bool hessian_fits(const Design *design) {
    const size_t size = theta_size(design);
    return size <= MAX_DENSE_COEFFICIENTS && size * size <= design->matrix_room;
}

static inline bool must_absorb(const Design *design) {
    return !hessian_fits(design) && lr_can_absorb(design);
}

/* "4096 coefficients", or what the memory allows. */
Phrase lr_describe_hessian_limit(const Design *design);
bool lr_is_worth_absorbing(const Objective *objective);
/* Roughly the cycles of H for so many of the terms, in the quickest way. */
double lr_cost_of_hessian_for(const Design *design, size_t count);

/* Softmax has a Gram matrix for each pair of classes; other losses have one. */
static inline size_t gram_count(const Design *design) {
    const size_t outputs = design->response->outputs;
    return larger(outputs * (outputs - 1) / 2, 1);
}

/* Roughly the cycles that one row adds to H, and those that factoring it takes. */
static inline double hessian_row_cost(const Design *design) {
    return (double)gram_count(design) * (double)gram_row_cost(design);
}

static inline double factoring_cost(const Design *design) {
    return cholesky_cost(theta_size(design));
}

static inline double hessian_cost(const Design *design) {
    return (double)design->rows * hessian_row_cost(design) + factoring_cost(design);
}

#endif
