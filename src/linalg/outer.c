#include "linalg/outer.h"

/* A vector is sparse if at most one entry in so many is not 0. */
constexpr int SPARSE_SHARE = 8;

OuterSum lr_outer_open(const Matrix *sum, double sign, const Kernels *kernels, Arena *arena) {
    const size_t width = round_up(sum->count, VECTOR_WIDTH), cells = GRAM_MAX_ROWS * width;
    return (OuterSum){*sum,
                      {NEW(arena, double, cells), 0, width, width},
                      sign,
                      kernels,
                      NEW(arena, size_t, width),
                      NEW(arena, double, cells)};
}

double *lr_outer_next(const OuterSum *outer) {
    return memset(row_of(&outer->waiting, outer->waiting.count), 0,
                  outer->waiting.width * sizeof(double));
}

static bool add_if_sparse(const OuterSum *outer, const double *u) {
    size_t *entries = outer->entries, count = 0;
    for (size_t j = 0; j < outer->sum.count; j++) {
        entries[count] = j;
        count += u[j] != 0;
    }
    if (count * SPARSE_SHARE > outer->sum.count)
        return false;
    for (size_t a = 0; a < count; a++) {
        double *row = row_of(&outer->sum, entries[a]);
        const double factor = outer->sign * u[entries[a]];
        for (size_t b = a; b < count; b++)
            row[entries[b]] += factor * u[entries[b]];
    }
    return true;
}

void lr_outer_add(OuterSum *outer) {
    if (add_if_sparse(outer, row_of(&outer->waiting, outer->waiting.count)))
        return;
    if (++outer->waiting.count == GRAM_MAX_ROWS)
        lr_outer_finish(outer);
}

void lr_outer_finish(OuterSum *outer) {
    const size_t width = outer->waiting.width;
    if (outer->waiting.count)
        outer->kernels->add_gram(&outer->waiting, nullptr, outer->sign,
                                 &(Matrix){outer->sum.x, width, width, outer->sum.stride},
                                 outer->scratch);
    outer->waiting.count = 0;
}
