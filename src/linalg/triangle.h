/* Upper triangular factors R, with RᵀR = A. A row of zeros marks a column that was skipped, for
 * which the solves give 0. */
#ifndef LINALG_TRIANGLE_H
#define LINALG_TRIANGLE_H

#include "base/crew.h"
#include "base/memory.h"
#include "kernel/kernel.h"

/* Zeroed, and padded to whole vectors in both directions. */
Matrix lr_new_square(size_t size, Arena *arena);

/* Copies the upper triangle into the lower. */
void lr_mirror(const Matrix *matrix);

/* A pivot is the share of a diagonal cell that the earlier columns leave unexplained. Below
 * WEAK_PIVOT, a factor from Cholesky has lost over half its digits; below NOISE_PIVOT, all. */
constexpr double WEAK_PIVOT = 1e-7;
constexpr double NOISE_PIVOT = 1e-13;

typedef enum { SKIP_WEAK_PIVOTS, RAISE_NOISE_PIVOTS } PivotRule;

static inline size_t cholesky_scratch_size(size_t size) {
    return (GRAM_MAX_ROWS + 1) * round_up(size, VECTOR_WIDTH);
}

/* Roughly, in cycles. */
static inline double cholesky_cost(size_t size) {
    return (double)size * (double)size * (double)size / 24;
}

/* What a factoring may use. The number of threads changes no bit. */
typedef struct {
    const Kernels *kernels;
    Crew *crew; /* optional */
    size_t threads;
} Workers;

/* Replaces A's upper triangle with R, and returns the least pivot. */
double lr_cholesky(const Matrix *matrix, PivotRule rule, double *scratch, Workers workers);

/* Of the columns that were not skipped, and as a share of this diagonal. A near relation in which
 * the last columns have only small parts shows in no pivot, so the likeliest other order counts
 * too. */
double lr_least_pivot(const Matrix *factor, const double *diagonal, double *scratch,
                      const Kernels *kernels);

/* Updates R for more rows of a matrix, by Householder reflections, which keep the digits that
 * forming A would lose. `columns` has one row for each of R's, and is destroyed. */
void lr_reflect_rows(const Matrix *factor, const Matrix *columns, const Kernels *kernels);

/* x ← R⁻ᵀx */
void lr_solve_transposed(const Matrix *factor, double *x, const Kernels *kernels);
/* x ← R⁻¹x */
void lr_solve_upper(const Matrix *factor, double *x, const Kernels *kernels);
/* The x that makes column j plus x times the earlier columns least: minus its regression on them.
 */
void lr_cancel_column(const Matrix *factor, size_t j, double *x, const Kernels *kernels);

#endif
