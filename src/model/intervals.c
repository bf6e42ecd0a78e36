#include "model/intervals.h"

/* With a smaller pivot, xᵀVx is a small difference of large terms, and is found as ‖Wx‖². */
constexpr double SOUND_PIVOT = 1e-4;

static size_t list_in_order_of_terms(const Variance *variance, size_t *rows) {
    const Hessian *hessian = variance->hessian;
    size_t count = 0;
    for (size_t t = 0; t < variance->objective.design->term_count; t++)
        for (size_t row = 0; row < hessian->matrix.count; row++)
            if (hessian->subset.terms[row] == t)
                rows[count++] = row;
    return count;
}

/* W = CU, where CᵀC is the V of U⁻ᵀθ. */
static Matrix find_root(const Variance *variance, const size_t *rows, size_t count, Arena *arena) {
    const Workers workers = lr_workers_of(variance->objective.executor);
    Matrix u;
    const Matrix c = lr_covariance_of(variance, rows, count, &u, arena),
                 w = lr_new_square(count, arena);
    double *room = NEW(arena, double, cholesky_scratch_size(count));
    if (arena->failed)
        return (Matrix){};
    lr_cholesky(&c, SKIP_WEAK_PIVOTS, room, workers); /* few clusters leave it singular */
    for (size_t i = 0; i < count; i++)
        for (size_t k = i; k < count; k++)
            workers.kernels->add_scaled(row_of(&w, i) + k, row_of(&c, i)[k], row_of(&u, k) + k,
                                        count - k);
    return w;
}

/* The upper triangle, with a row and a column for each parameter. */
static double *by_parameter(const Variance *variance, const size_t *rows, Matrix triangle,
                            Arena *arena) {
    const size_t *index = variance->hessian->index, size = variance->objective.design->parameters;
    double *cells = NEW(arena, double, size *size);
    for (size_t i = 0; cells && i < triangle.count; i++)
        for (size_t j = i; j < triangle.count; j++)
            cells[index[rows[i]] * size + index[rows[j]]] = row_of(&triangle, i)[j];
    return cells;
}

Covariance lr_keep_covariance(const Variance *variance, Arena *arena) {
    const Design *design = variance->objective.design;
    if (design->term_count > MOST_SAVED_TERMS || design->response->outputs > 1 || variance->absorbs)
        return (Covariance){};
    size_t rows[MOST_SAVED_TERMS] = {};
    const size_t count = list_in_order_of_terms(variance, rows);
    return (Covariance){
        by_parameter(variance, rows, lr_covariance_of(variance, rows, count, nullptr, arena),
                     arena),
        variance->hessian->least_pivot < SOUND_PIVOT
            ? by_parameter(variance, rows, find_root(variance, rows, count, arena), arena)
            : nullptr,
        variance->degrees, sqrt(variance->noise)};
}

void lr_variances_of_scores(const Covariance *covariance, const Block *block, double *variances,
                            double *scratch) {
    if (covariance->root)
        lr_block_root_forms(block, covariance->root, variances, scratch);
    else
        lr_block_quadratic_forms(block, covariance->cells, variances);
}
