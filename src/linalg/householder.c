#include "linalg/triangle.h"

void lr_reflect_rows(const Matrix *factor, const Matrix *columns, const Kernels *kernels) {
    const size_t rows = columns->width;
    for (size_t j = 0; j < factor->count; j++) {
        const double *tail = row_of(columns, j);
        const double tail_squared = kernels->dot(tail, tail, rows);
        if (tail_squared < 1e-100) /* only the rounding of rows that are used up */
            continue;
        /* The reflection along (head, tail) moves all of column j into R's diagonal. */
        double *row = row_of(factor, j);
        const double diagonal = -copysign(sqrt(row[j] * row[j] + tail_squared), row[j]);
        const double head = row[j] - diagonal, scale = 1 / (head * diagonal);
        row[j] = diagonal;
        for (size_t k = j + 1; k < factor->count; k++) {
            double *column = row_of(columns, k);
            const double amount = scale * (head * row[k] + kernels->dot(tail, column, rows));
            row[k] += amount * head;
            kernels->add_scaled(column, amount, tail, rows);
        }
    }
}
