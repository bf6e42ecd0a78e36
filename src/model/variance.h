/* The covariance of a fit's θ, from its Hessian H = RᵀR and, for robust errors, the scatter S:
 *
 *   V = σ² H⁻¹ / m    or    V = H⁻¹ S H⁻¹ / m × n / (n - k)
 *
 * With G clusters the last factor is G / (G - 1) × (n - 1) / (n - k). */
#ifndef MODEL_VARIANCE_H
#define MODEL_VARIANCE_H

#include "fit/fit.h"
#include "linalg/panel.h"
#include "model/scatter.h"

/* A joint test takes the cube of its coefficients in time. */
constexpr int MOST_TESTED = 1000;
/* A robust variance below this share of the usual one is the rounding of 0. */
constexpr double LEAST_ROBUST_SHARE = 1e-10;

typedef struct {
    Objective objective; /* with the first class held, as the reference */
    Point at;
    const Hessian *hessian; /* factored. Its rows are the terms whose covariances can be had. */
    Hessian own;
    Elimination elimination;
    Scatter scatter;
    Pattern bread, meat; /* of R and S */
    Pattern unwhitened;  /* R or, if S is whitened, the corner of its sound levels */
    bool is_robust;
    bool absorbs;   /* so that the levels of large categories get no errors */
    double rank;    /* k */
    double noise;   /* σ² */
    double factor;  /* of V, all told */
    double degrees; /* of freedom; infinite but for a linear model */
    Arena arena;
} Variance;

static inline bool has_errors_for_absorbed_levels(const Variance *variance) {
    return !variance->absorbs && !variance->is_robust &&
           !crosses_large_categories(variance->objective.design);
}

/* Close it even after a failure. */
bool lr_variance_open(Variance *variance, const Fit *fit);
void lr_variance_close(Variance *variance);

/* covariance.c: the upper triangle of V, on the scale of training, for these rows of the Hessian.
 * It is empty if the arena has failed. Unless `u` is nullptr, it is set to a triangle with UᵀU as
 * their block of H⁻¹, and the V is that of U⁻ᵀθ, which keeps its digits however collinear they are.
 */
Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Matrix *u,
                        Arena *arena);

/* Whether a variance is only the rounding of 0, beside what H⁻¹ has for it. */
static inline bool is_rounding(const Variance *variance, double own, double usual) {
    return variance->is_robust &&
           own < LEAST_ROBUST_SHARE * usual * variance->noise / variance->objective.design->weight;
}

#endif
