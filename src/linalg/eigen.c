/* Jacobi's method: rotations that each make one pair of cells 0, until all are negligible. */
#include "linalg/eigen.h"

#include <float.h>
#include <math.h>

/* Once the cells are small, each sweep doubles their zeros, so about eight are enough. */
constexpr int MOST_SWEEPS = 30;

static void rotate(double *x, double *y, size_t count, size_t stride, double cosine, double sine) {
    for (size_t i = 0; i < count * stride; i += stride) {
        const double first = x[i];
        x[i] = cosine * first - sine * y[i];
        y[i] = sine * first + cosine * y[i];
    }
}

/* cot 2φ = (A_qq - A_pp) / 2 A_pq, and tan φ is the smaller root of t² + 2 t cot 2φ = 1. */
static void annul(const Matrix *matrix, const Matrix *vectors, size_t p, size_t q) {
    double *row_p = row_of(matrix, p), *row_q = row_of(matrix, q);
    const double cotangent = (row_q[q] - row_p[p]) / (2 * row_p[q]),
                 tangent =
                     copysign(1, cotangent) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent)),
                 cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    rotate(row_p, row_q, matrix->count, 1, cosine, sine);
    rotate(matrix->x + p, matrix->x + q, matrix->count, matrix->stride, cosine, sine);
    rotate(row_of(vectors, p), row_of(vectors, q), matrix->count, 1, cosine, sine);
}

void lr_diagonalise(const Matrix *matrix, const Matrix *vectors) {
    const size_t size = matrix->count;
    double negligible = 0;
    for (size_t p = 0; p < size; p++) {
        negligible += DBL_EPSILON * fabs(row_of(matrix, p)[p]);
        for (size_t q = 0; q < size; q++)
            row_of(vectors, p)[q] = p == q;
    }
    bool is_diagonal = false;
    for (int sweeps = 0; !is_diagonal && sweeps < MOST_SWEEPS; sweeps++) {
        is_diagonal = true;
        for (size_t p = 0; p < size; p++) {
            for (size_t q = p + 1; q < size; q++) {
                if (fabs(row_of(matrix, p)[q]) > negligible) {
                    annul(matrix, vectors, p, q);
                    is_diagonal = false;
                }
            }
        }
    }
}
