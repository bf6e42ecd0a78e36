/* The variance of cᵀθ is cᵀVc. For a term, c is its unit vector. For a level that is no row of the
 * Hessian, c is its α, and the level adds a part of its own. */
#include "model/errors.h"

#include "fit/panels.h"

/* cᵀVc without V's factor, and cᵀH⁻¹c. They differ only if the errors are robust. */
typedef struct {
    double own, usual;
} Forms;

typedef struct {
    const Variance *variance;
    Forms *forms; /* of each parameter; 0 where it has none */
} Finder;

/* In the file's units, the bias also undoes the centring. */
static void write_combination(const Variance *variance, size_t row, double *c) {
    const Hessian *hessian = variance->hessian;
    const size_t parameters = variance->objective.design->parameters;
    for (size_t i = 0; hessian->terms[row]->kind == TERM_BIAS && i < hessian->matrix.count; i++)
        if (hessian->index[i] / parameters == hessian->index[row] / parameters)
            c[i * PANEL_WIDTH] = -hessian->terms[i]->center / hessian->terms[i]->scale;
    c[row * PANEL_WIDTH] = 1;
}

static void find_for_terms(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Variance *variance = self->variance;
    double usual[PANEL_WIDTH], robust[PANEL_WIDTH];
    for (size_t v = 0; v < panel->count; v++)
        write_combination(variance, panel->first + v, panel->x + v);
    lr_panel_solve_transposed(&variance->bread, panel->x);
    lr_panel_squares(panel->x, variance->hessian->matrix.count, usual);
    if (variance->is_robust) {
        lr_panel_solve_upper(&variance->unwhitened, panel->x);
        lr_panel_forms(&variance->meat, panel->x, robust);
    }
    for (size_t v = 0; v < panel->count; v++)
        self->forms[variance->hessian->index[panel->first + v]] =
            (Forms){variance->is_robust ? robust[v] : usual[v], usual[v]};
}

/* Of one absorbed category. A level's part of H⁻¹ is 1 / L + αᵀS⁻¹α. */
static void find_for_absorbed_levels(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Hessian *hessian = self->variance->hessian;
    const Absorption *absorption = hessian->absorption;
    double squares[PANEL_WIDTH];
    for (size_t v = 0; v < panel->count; v++)
        for (size_t i = 0; i < hessian->matrix.count; i++)
            panel->x[i * PANEL_WIDTH + v] =
                row_of(&absorption->alpha, panel->first + v)[hessian->index[i]];
    lr_panel_solve_transposed(&self->variance->bread, panel->x);
    lr_panel_squares(panel->x, hessian->matrix.count, squares);
    for (size_t v = 0, level = panel->first; v < panel->count; v++, level++) {
        const double form = 1 / absorption->levels.diagonal[level] + squares[v];
        if (absorption->levels.free[level] != 0)
            self->forms[absorption->alpha.width + level] = (Forms){form, form};
    }
}

/* Likewise with T, and the sandwich has the form of S at z = T⁻¹α. Making V first would be quicker,
 * but would lose twice the digits to nearly collinear terms. */
static void find_for_eliminated_levels(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Variance *variance = self->variance;
    const Elimination *elimination = &variance->elimination;
    const LevelMeans *means = &elimination->alpha;
    const size_t size = elimination->inverse.count;
    double *alpha = panel->spare, *z = alpha + size, usual[PANEL_WIDTH], robust[PANEL_WIDTH];
    for (size_t v = 0, level = panel->first; v < panel->count; v++, level++) {
        lr_add_means(elimination, means, level, 1, memset(alpha, 0, size * sizeof *alpha));
        lr_apply_inverse(elimination, alpha, z);
        usual[v] = 1 / means->diagonal[level] + lr_dot_means(elimination, means, level, z);
        for (size_t i = 0; variance->is_robust && i < size; i++)
            panel->x[i * PANEL_WIDTH + v] = z[i];
    }
    if (variance->is_robust)
        lr_panel_forms(&variance->meat, panel->x, robust);
    for (size_t v = 0, level = panel->first; v < panel->count; v++, level++)
        if (is_eliminated(elimination, level))
            self->forms[variance->objective.design->small_parameters + level] = (Forms){
                variance->is_robust ? variance->scatter.level_parts[level] + robust[v] : usual[v],
                usual[v]};
}

static bool find_forms(const Finder *finder) {
    const Variance *variance = finder->variance;
    const Executor *executor = variance->objective.executor;
    const Absorption *absorption = variance->hessian->absorption;
    const size_t size = variance->hessian->matrix.count;
    if (!lr_for_each_panel(executor, size, size, find_for_terms, finder))
        return false;
    if (absorption && has_errors_for_absorbed_levels(variance))
        return lr_for_each_panel(executor, absorption->alpha.count, size, find_for_absorbed_levels,
                                 finder);
    return !variance->elimination.inverse.x ||
           lr_for_each_panel(executor, variance->elimination.count, size,
                             find_for_eliminated_levels, finder);
}

bool lr_find_standard_errors(const Variance *variance, lrtrain_term *terms, bool *has_zeros) {
    const Design *design = variance->objective.design;
    Arena arena = {};
    const Finder finder = {variance, NEW(&arena, Forms, theta_size(design))};
    const bool done = arena_ok(&arena, error_of(&variance->objective)) && find_forms(&finder);
    *has_zeros = false;
    for (const Term *term = design->terms; done && term < design->terms + design->term_count;
         term++) {
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters) {
            if (finder.forms[j].usual == 0)
                continue;
            const double own = finder.forms[j].own * variance->factor;
            const bool is_zero = is_rounding(variance, own, finder.forms[j].usual);
            terms[j].std_error = is_zero ? (double)NAN : sqrt(own) / term->scale;
            *has_zeros |= is_zero;
        }
    }
    lr_arena_free(&arena);
    return done;
}
