/* H⁻¹ = R⁻¹R⁻ᵀ, a panel of its columns at a time. */
#include "base/team.h"
#include "fit/hessian.h"
#include "linalg/panel.h"

typedef struct {
    const Hessian *hessian;
    const Matrix *inverse;
    Pattern factor;
    Matrix panels; /* a row for each workspace */
} Inversion;

static bool invert_panel(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Inversion *self = state;
    const size_t size = self->hessian->matrix.count, first = task * PANEL_WIDTH,
                 count = smaller(size - first, PANEL_WIDTH), *index = self->hessian->index;
    double *panel = memset(row_of(&self->panels, workspace), 0, self->panels.width * sizeof *panel);
    (void)error;
    for (size_t v = 0; v < count; v++)
        panel[(first + v) * PANEL_WIDTH + v] = 1;
    lr_panel_solve_transposed(&self->factor, panel);
    lr_panel_solve_upper(&self->factor, panel);
    for (size_t i = 0; i < size; i++)
        for (size_t v = 0; v < count; v++)
            row_of(self->inverse, index[i])[index[first + v]] = panel[i * PANEL_WIDTH + v];
    return true;
}

bool lr_hessian_invert(const Hessian *hessian, const Objective *objective, const Matrix *inverse) {
    const Executor *executor = objective->executor;
    const size_t tasks = divide_up(hessian->matrix.count, PANEL_WIDTH),
                 cells = hessian->matrix.count * PANEL_WIDTH;
    const unsigned workspaces =
        workspaces_for(smaller(lr_affordable_threads(executor, cells), tasks));
    Arena arena = {0};
    Inversion inversion = {hessian,
                           inverse,
                           lr_pattern_of(&hessian->matrix, executor->kernels, &arena),
                           {NEW(&arena, double, workspaces *cells), workspaces, cells, cells}};
    const bool done =
        arena_ok(&arena, error_of(objective)) &&
        lr_run_job_with(executor->crew,
                        &(Job){&inversion, tasks, workspaces, invert_panel, NULL, NULL},
                        error_of(objective));
    lr_arena_free(&arena);
    return done;
}
