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

static void find_lefts(const void *state, const Panel *panel) {
    const Halves *self = state;
    const Variance *variance = self->variance;
    for (size_t v = 0; v < panel->count; v++)
        panel->x[self->rows[panel->first + v] * PANEL_WIDTH + v] = 1;
    lr_panel_solve_transposed(&variance->bread, panel->x);
    if (variance->is_robust)
        lr_panel_solve_upper(&variance->unwhitened, panel->x);
    for (size_t v = 0; v < panel->count; v++)
        for (size_t i = 0; i < self->lefts.width; i++)
            row_of(&self->lefts, panel->first + v)[i] = panel->x[i * PANEL_WIDTH + v];
}

/* Fills the panel's columns, down to the diagonal. */
static void multiply_halves(const void *state, const Panel *panel) {
    const Halves *self = state;
    const Variance *variance = self->variance;
    const Matrix right = {variance->is_robust ? panel->spare : panel->x, self->lefts.width,
                          PANEL_WIDTH, PANEL_WIDTH};
    for (size_t v = 0; v < panel->count; v++)
        for (size_t i = 0; i < self->lefts.width; i++)
            panel->x[i * PANEL_WIDTH + v] = row_of(&self->lefts, panel->first + v)[i];
    if (variance->is_robust)
        lr_panel_multiply(&variance->meat, panel->x, right.x);
    for (size_t band = 0; band < panel->first + panel->count; band += BAND_ROWS) {
        BandSums sums = {{0}};
        variance->objective.executor->kernels->add_rows_by_band(&right, row_of(&self->lefts, band),
                                                                self->lefts.stride, *sums);
        for (size_t i = 0; i < BAND_ROWS; i++)
            for (size_t v = 0; v < panel->count; v++)
                row_of(&self->covariance, band + i)[panel->first + v] =
                    variance->factor * sums[i][v];
    }
}

Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Arena *arena) {
    const size_t size = variance->hessian->matrix.count;
    const Executor *executor = variance->objective.executor;
    const Halves halves = {
        variance,
        rows,
        {NEW(arena, double, round_up(count, BAND_ROWS) * size), count, size, size},
        lr_new_square(count, arena)};
    arena->failed = arena->failed ||
                    !lr_for_each_panel(executor, count, size, find_lefts, &halves) ||
                    !lr_for_each_panel(executor, count, size, multiply_halves, &halves);
    return arena->failed ? (Matrix){0} : halves.covariance;
}
