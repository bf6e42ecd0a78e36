/* The covariance of two terms is the left half of one times the right half of the other, times V's
 * factor. For a term's unit vector e, both halves are R⁻ᵀe or, for the sandwich, H⁻¹e and S H⁻¹e. A
 * whitened S holds part of R⁻¹ already, which is then not solved for. */
#include "fit/panels.h"
#include "model/variance.h"

typedef struct {
    const Variance *variance;
    const size_t *rows; /* of the Hessian */
    Matrix lefts;       /* a row for each of those, padded to whole bands */
    Matrix covariance;
} Halves;

static void load_lefts(const Halves *self, const Panel *panel) {
    for (size_t v = 0; v < panel->count; v++)
        for (size_t i = 0; i < self->lefts.width; i++)
            panel->x[i * PANEL_WIDTH + v] = row_of(&self->lefts, panel->first + v)[i];
}

static void store_lefts(const Halves *self, const Panel *panel) {
    for (size_t v = 0; v < panel->count; v++)
        for (size_t i = 0; i < self->lefts.width; i++)
            row_of(&self->lefts, panel->first + v)[i] = panel->x[i * PANEL_WIDTH + v];
}

static void start_lefts(const void *state, const Panel *panel) {
    const Halves *self = state;
    for (size_t v = 0; v < panel->count; v++)
        panel->x[self->rows[panel->first + v] * PANEL_WIDTH + v] = 1;
    lr_panel_solve_transposed(&self->variance->bread, panel->x);
    store_lefts(self, panel);
}

static void finish_robust_lefts(const void *state, const Panel *panel) {
    const Halves *self = state;
    load_lefts(self, panel);
    lr_panel_solve_upper(&self->variance->unwhitened, panel->x);
    store_lefts(self, panel);
}

/* Fills the panel's columns, down to the diagonal. */
static void multiply_halves(const void *state, const Panel *panel) {
    const Halves *self = state;
    const Variance *variance = self->variance;
    const Matrix right = {variance->is_robust ? panel->spare : panel->x, self->lefts.width,
                          PANEL_WIDTH, PANEL_WIDTH};
    load_lefts(self, panel);
    if (variance->is_robust)
        lr_panel_multiply(&variance->meat, panel->x, right.x);
    for (size_t band = 0; band < panel->first + panel->count; band += BAND_ROWS) {
        BandSums sums = {{}};
        variance->objective.executor->kernels->add_rows_by_band(&right, row_of(&self->lefts, band),
                                                                self->lefts.stride, *sums);
        for (size_t i = 0; i < BAND_ROWS; i++)
            for (size_t v = 0; v < panel->count; v++)
                row_of(&self->covariance, band + i)[panel->first + v] =
                    variance->factor * sums[i][v];
    }
}

/* With U from the QR factors of the R⁻ᵀe, the combinations U⁻ᵀθ have orthonormal halves. */
static Matrix decorrelate(const Matrix *lefts, const Kernels *kernels, Arena *arena) {
    const Matrix u = lr_new_square(lefts->count, arena);
    Matrix spent = *lefts;
    spent.x = lr_arena_copy(arena, lefts->x, lefts->count * lefts->stride * sizeof(double));
    if (arena->failed)
        return u;
    lr_reflect_rows(&u, &spent, kernels);
    for (size_t j = 0; j < u.count; j++) {
        double *left = row_of(lefts, j);
        for (size_t k = 0; k < j; k++)
            kernels->add_scaled(left, -row_of(&u, k)[j], row_of(lefts, k), lefts->width);
        for (size_t i = 0; row_of(&u, j)[j] != 0 && i < lefts->width; i++)
            left[i] /= row_of(&u, j)[j];
    }
    return u;
}

static void for_each_term(const Halves *halves, PanelWork *work, Arena *arena) {
    arena->failed =
        arena->failed || !lr_for_each_panel(halves->variance->objective.executor,
                                            halves->lefts.count, halves->lefts.width, work, halves);
}

Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Matrix *u,
                        Arena *arena) {
    const size_t size = variance->hessian->matrix.count;
    const Halves halves = {
        variance,
        rows,
        {NEW(arena, double, round_up(count, BAND_ROWS) * size), count, size, size},
        lr_new_square(count, arena)};
    for_each_term(&halves, start_lefts, arena);
    if (u)
        *u = decorrelate(&halves.lefts, variance->objective.executor->kernels, arena);
    if (variance->is_robust)
        for_each_term(&halves, finish_robust_lefts, arena);
    for_each_term(&halves, multiply_halves, arena);
    return arena->failed ? (Matrix){} : halves.covariance;
}
