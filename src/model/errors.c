/* The variance of cᵀθ is cᵀVc. For a term, c is its unit vector. For a level that is no row of the
 * Hessian, c is its α, and the level adds a part of its own. */
#include "model/errors.h"

#include "fit/panels.h"

/* A robust variance below this share of the usual one is the rounding of 0. */
#define LEAST_ROBUST_SHARE 1e-10

/* Without V's factor. The second is from H⁻¹ alone, and so the same unless the errors are robust.
 */
typedef struct {
    double own, usual;
} Forms;

typedef struct {
    const Variance *variance;
    Forms *forms; /* of each parameter; 0 where it has none */
} Finder;

/* In the file's units, the bias also undoes the centring. */
static void write_combination(const Variance *variance, size_t row, double *c, size_t stride) {
    const Hessian *hessian = variance->hessian;
    const size_t parameters = variance->objective.design->parameters;
    for (size_t i = 0; hessian->terms[row]->kind == TERM_BIAS && i < hessian->matrix.count; i++)
        if (hessian->index[i] / parameters == hessian->index[row] / parameters)
            c[i * stride] = -hessian->terms[i]->center / hessian->terms[i]->scale;
    c[row * stride] = 1;
}

/* ---- By solving with R ---- */

static void solve_for_terms(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Variance *variance = self->variance;
    double usual[PANEL_WIDTH], robust[PANEL_WIDTH];
    for (size_t v = 0; v < panel->count; v++)
        write_combination(variance, panel->first + v, panel->x + v, PANEL_WIDTH);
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
static void solve_for_levels(const void *state, const Panel *panel) {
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

/* ---- From V itself, where levels are eliminated ---- */

static double form_of(const Matrix *symmetric, const double *c, const Kernels *kernels) {
    double sum = 0;
    for (size_t i = 0; i < symmetric->count; i++)
        if (c[i] != 0)
            sum += c[i] * kernels->dot(row_of(symmetric, i), c, symmetric->count);
    return sum;
}

static void read_terms(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Variance *variance = self->variance;
    const Elimination *elimination = &variance->elimination;
    double *c = panel->x;
    for (size_t row = panel->first; row < panel->first + panel->count; row++) {
        write_combination(variance, row, c, 1);
        self->forms[variance->hessian->index[row]] =
            (Forms){form_of(&variance->whole, c, elimination->kernels),
                    form_of(&elimination->inverse, c, elimination->kernels)};
        c += variance->whole.count;
    }
}

static void read_levels(const void *state, const Panel *panel) {
    const Finder *self = state;
    const Variance *variance = self->variance;
    const Elimination *elimination = &variance->elimination;
    const LevelMeans *alpha = &elimination->alpha;
    for (size_t l = panel->first; l < panel->first + panel->count; l++) {
        if (!is_eliminated(elimination, l))
            continue;
        const double usual =
            1 / alpha->diagonal[l] + lr_form_of_means(elimination, alpha, l, &elimination->inverse);
        self->forms[variance->objective.design->small_parameters + l] = (Forms){
            variance->is_robust ? variance->scatter.level_parts[l] +
                                      lr_form_of_means(elimination, alpha, l, &variance->whole)
                                : usual,
            usual};
    }
}

/* ---- Either way ---- */

static bool find_forms(const Finder *finder) {
    const Variance *variance = finder->variance;
    const Executor *executor = variance->objective.executor;
    const size_t size = variance->hessian->matrix.count, eliminated = variance->elimination.count;
    const Absorption *absorption = variance->hessian->absorption;
    if (eliminated)
        return lr_for_each_panel(executor, size, size, read_terms, finder) &&
               lr_for_each_panel(executor, eliminated, 0, read_levels, finder);
    return lr_for_each_panel(executor, size, size, solve_for_terms, finder) &&
           (!absorption || !has_errors_for_absorbed_levels(variance) ||
            lr_for_each_panel(executor, absorption->alpha.count, size, solve_for_levels, finder));
}

bool lr_find_standard_errors(const Variance *variance, lrtrain_term *terms, bool *has_zeros) {
    const Design *design = variance->objective.design;
    Arena arena = {0};
    const Finder finder = {variance, NEW(&arena, Forms, theta_size(design))};
    const bool done = arena_ok(&arena, error_of(&variance->objective)) && find_forms(&finder);
    *has_zeros = false;
    for (const Term *term = design->terms; done && term < design->terms + design->term_count;
         term++) {
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters) {
            if (finder.forms[j].usual == 0)
                continue;
            const double own = finder.forms[j].own * variance->factor,
                         usual = finder.forms[j].usual * variance->noise / design->weight;
            const bool is_zero = variance->is_robust && own < LEAST_ROBUST_SHARE * usual;
            terms[j].std_error = is_zero ? (double)NAN : sqrt(own) / term->scale;
            *has_zeros |= is_zero;
        }
    }
    lr_arena_free(&arena);
    return done;
}
