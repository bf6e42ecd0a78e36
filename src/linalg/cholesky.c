#include "linalg/triangle.h"

enum { BAND = 64 };

/* Takes from row j what the rows of its band above it account for. */
static void eliminate(const Matrix *a, size_t band, size_t j, const Kernels *kernels) {
    double factors[BAND];
    for (size_t k = band; k < j; k++)
        factors[k - band] = -row_of(a, k)[j];
    const size_t first = j - j % VECTOR_WIDTH;
    const Matrix above = {row_of(a, band) + first, j - band,
                          round_up(a->count, VECTOR_WIDTH) - first, a->stride};
    kernels->add_rows(&above, factors, row_of(a, j) + first);
}

/* About where the zeros end that a band has beside it, as levels of one category have. */
static size_t first_touched(const Matrix *a, size_t band, size_t end) {
    for (size_t j = end; j < a->count; j++)
        for (size_t i = band; i < end; i++)
            if (row_of(a, i)[j] != 0)
                return j - j % VECTOR_WIDTH;
    return a->count;
}

double lr_cholesky(const Matrix *matrix, PivotRule rule, double *scratch, const Kernels *kernels) {
    const size_t size = matrix->count, padded = round_up(size, VECTOR_WIDTH);
    double *diagonal = scratch, least = 1;
    for (size_t j = 0; j < size; j++)
        diagonal[j] = row_of(matrix, j)[j];
    for (size_t band = 0; band < size; band += BAND) {
        const size_t end = smaller(band + BAND, size);
        for (size_t j = band; j < end; j++) {
            double *row = row_of(matrix, j);
            eliminate(matrix, band, j, kernels);
            const double pivot = diagonal[j] > 0 ? row[j] / diagonal[j] : 0;
            least = pivot >= least ? least : pivot;
            const bool is_noise = !(pivot >= (rule == SKIP_WEAK_PIVOTS ? WEAK_PIVOT : NOISE_PIVOT));
            const double root = !is_noise                  ? sqrt(row[j])
                                : rule == SKIP_WEAK_PIVOTS ? 0
                                                           : sqrt(NOISE_PIVOT * diagonal[j]);
            const double inverse = is_noise ? 0 : 1 / root;
            for (size_t k = j + 1; k < size; k++)
                row[k] *= inverse;
            row[j] = root;
        }
        const size_t next = first_touched(matrix, band, end);
        if (next < size) {
            const Matrix done = {row_of(matrix, band) + next, BAND, padded - next, matrix->stride};
            const Matrix rest = {row_of(matrix, next) + next, padded - next, padded - next,
                                 matrix->stride};
            kernels->add_gram(&done, NULL, -1, &rest, scratch + padded);
        }
    }
    return least;
}
