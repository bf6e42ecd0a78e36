/* A square matrix applied to many vectors at once, which reads it once for all of them and passes
 * over its zeros. A panel has the vectors side by side: a row of PANEL_WIDTH for each element. */
#ifndef LINALG_PANEL_H
#define LINALG_PANEL_H

#include "linalg/triangle.h"

constexpr int PANEL_WIDTH = 4 * VECTOR_WIDTH;

typedef double BandSums[BAND_ROWS][PANEL_WIDTH];

/* Columns of a row that are mostly not 0. A lone cell has its value too, as the matrix is far away.
 */
typedef struct {
    Span columns;
    double value;
} CellRun;

typedef struct {
    Matrix matrix;
    const Kernels *kernels;
    /* Rows go in bands, each with a side before its square on the diagonal and a side after. A side
     * that is full enough is a block of columns, and any other is runs in its rows. */
    Span *blocks;
    const CellRun *runs;
    size_t *starts; /* of each row's runs, for one side and then the other */
} Pattern;

/* Mirrors the upper triangle of a padded matrix into the lower. Check the arena afterwards. */
Pattern lr_pattern_of(const Matrix *matrix, const Kernels *kernels, Arena *arena);

/* X ← R⁻ᵀX */
void lr_panel_solve_transposed(const Pattern *factor, double *panel);
/* X ← R⁻¹X */
void lr_panel_solve_upper(const Pattern *factor, double *panel);
/* product ← SX */
void lr_panel_multiply(const Pattern *symmetric, double *panel, double *product);
/* xᵀSx for each vector, in half the time. */
void lr_panel_forms(const Pattern *symmetric, double *panel, double forms[PANEL_WIDTH]);
/* xᵀx for each vector. */
void lr_panel_squares(const double *panel, size_t rows, double squares[PANEL_WIDTH]);

#endif
