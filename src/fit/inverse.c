/* H⁻¹ = R⁻¹R⁻ᵀ, a panel of its columns at a time. */
#include "fit/hessian.h"
#include "fit/panels.h"

typedef struct {
    Pattern factor;
    const size_t *places;
    Inverse kind;
    const Matrix *inverse;
} Inversion;

static size_t place_of(const Inversion *self, size_t row) {
    return self->places ? self->places[row] : row;
}

static void invert_panel(const void *state, const Panel *panel) {
    const Inversion *self = state;
    for (size_t v = 0; v < panel->count; v++)
        panel->x[(panel->first + v) * PANEL_WIDTH + v] = 1;
    lr_panel_solve_transposed(&self->factor, panel->x);
    if (self->kind == WHOLE_INVERSE)
        lr_panel_solve_upper(&self->factor, panel->x);
    for (size_t i = 0; i < self->factor.matrix.count; i++)
        for (size_t v = 0; v < panel->count; v++)
            row_of(self->inverse, place_of(self, i))[place_of(self, panel->first + v)] =
                panel->x[i * PANEL_WIDTH + v];
}

bool lr_hessian_invert(const Hessian *hessian, const Objective *objective, const size_t *places,
                       Inverse kind, const Matrix *inverse) {
    const size_t size = hessian->matrix.count;
    Arena arena = {};
    const Inversion inversion = {
        lr_pattern_of(&hessian->matrix, objective->executor->kernels, &arena), places, kind,
        inverse};
    const bool done = arena_ok(&arena, error_of(objective)) &&
                      lr_for_each_panel(objective->executor, size, size, invert_panel, &inversion);
    lr_arena_free(&arena);
    return done;
}
