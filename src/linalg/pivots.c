#include "linalg/triangle.h"

#include "base/random.h"

/* One step of inverse iteration leaves little but the weakest combination of the columns. Returns
 * the column with the largest part in it. */
static size_t weakest_column(const Matrix *factor, const double *diagonal, double *x,
                             const Kernels *kernels) {
    Random random = {1};
    for (size_t j = 0; j < factor->count; j++)
        x[j] = (random_unit(&random) - 0.5) * sqrt(diagonal[j]);
    lr_solve_transposed(factor, x, kernels);
    lr_solve_upper(factor, x, kernels);
    size_t weakest = 0;
    for (size_t j = 0; j < factor->count; j++)
        if (x[j] * x[j] * diagonal[j] > x[weakest] * x[weakest] * diagonal[weakest])
            weakest = j;
    return weakest;
}

double lr_least_pivot(const Matrix *factor, const double *diagonal, double *scratch,
                      const Kernels *kernels) {
    double least = 1;
    if (!factor->count)
        return least;
    for (size_t j = 0; j < factor->count; j++)
        if (row_of(factor, j)[j] != 0)
            least = fmin(least, pow(row_of(factor, j)[j], 2) / diagonal[j]);
    /* If column j came last, its pivot would be 1 / (Aⱼⱼ A⁻¹ⱼⱼ). */
    const size_t j = weakest_column(factor, diagonal, scratch, kernels);
    memset(scratch, 0, factor->count * sizeof *scratch);
    scratch[j] = sqrt(diagonal[j]);
    lr_solve_transposed(factor, scratch, kernels);
    return least / fmax(least * kernels->dot(scratch, scratch, factor->count), 1);
}
