#include "linalg/triangle.h"

Matrix lr_new_square(size_t size, Arena *arena) {
    const size_t padded = round_up(size, VECTOR_WIDTH);
    /* Rows a power of two apart would fight for the same places in the cache. */
    const size_t stride = padded + (padded % 64 == 0 ? 8 : 0);
    return (Matrix){NEW(arena, double, padded *stride), size, size, stride};
}

/* A few rows at a time, so that each cache line of a column is used whole. */
void lr_mirror(const Matrix *matrix) {
    for (size_t first = 0; first < matrix->count; first += VECTOR_WIDTH) {
        const size_t end = smaller(first + VECTOR_WIDTH, matrix->count);
        for (size_t j = 0; j < end; j++)
            for (size_t i = larger(first, j + 1); i < end; i++)
                row_of(matrix, i)[j] = row_of(matrix, j)[i];
    }
}

void lr_solve_transposed(const Matrix *factor, double *x, const Kernels *kernels) {
    for (size_t j = 0; j < factor->count; j++) {
        const double *row = row_of(factor, j);
        x[j] = row[j] == 0 ? 0 : x[j] / row[j];
        if (x[j] != 0)
            kernels->add_scaled(x + j + 1, -x[j], row + j + 1, factor->count - j - 1);
    }
}

void lr_solve_upper(const Matrix *factor, double *x, const Kernels *kernels) {
    for (size_t j = factor->count; j-- > 0;) {
        const double *row = row_of(factor, j);
        x[j] = row[j] == 0
                   ? 0
                   : (x[j] - kernels->dot(row + j + 1, x + j + 1, factor->count - j - 1)) / row[j];
    }
}

void lr_cancel_column(const Matrix *factor, size_t j, double *x, const Kernels *kernels) {
    for (size_t k = 0; k < j; k++)
        x[k] = -row_of(factor, k)[j];
    lr_solve_upper(&(Matrix){factor->x, j, j, factor->stride}, x, kernels);
}
