/* The covariance of cᵀθ and dᵀθ is c's left half times d's right half, times V's factor. Both
 * halves are R⁻ᵀc or, for the sandwich, H⁻¹c and S H⁻¹c. A task finds those of a panel of c.
 * A whitened S holds part of R⁻¹ already, which is then not solved for. */
#include "model/errors.h"

#include "base/team.h"

/* A robust variance below this share of the usual one is the rounding of 0. */
#define LEAST_ROBUST_SHARE 1e-10

typedef struct {
    double *left, *right;
} Halves;

typedef struct {
    const Variance *variance;
    size_t count;   /* of the c */
    Halves *halves; /* for each workspace */

    lrtrain_term *terms; /* for the errors */

    const size_t *rows; /* for a covariance */
    Matrix lefts, covariance;
} Batch;

static size_t size_of(const Batch *self) {
    return self->variance->hessian->matrix.count;
}

static size_t count_in_task(const Batch *self, size_t task) {
    return smaller(self->count - task * PANEL_WIDTH, PANEL_WIDTH);
}

static double *clear_panel(const Batch *self, const Halves *halves) {
    return memset(halves->left, 0, size_of(self) * PANEL_WIDTH * sizeof(double));
}

static bool run(Batch *self, Step *work, Step *merge, Arena *arena) {
    const Executor *executor = self->variance->objective.executor;
    const size_t tasks = divide_up(self->count, PANEL_WIDTH), cells = size_of(self) * PANEL_WIDTH;
    const unsigned workspaces =
        workspaces_for(smaller(lr_affordable_threads(executor, 2 * cells), tasks));
    self->halves = NEW(arena, Halves, workspaces);
    for (unsigned i = 0; self->halves && i < workspaces; i++) {
        Halves *halves = &self->halves[i];
        halves->left = NEW(arena, double, cells);
        halves->right = self->variance->is_robust ? NEW(arena, double, cells) : halves->left;
    }
    lrtrain_error *error = &executor->context->error;
    return arena_ok(arena, error) &&
           lr_run_job_with(executor->crew, &(Job){self, tasks, workspaces, work, merge, NULL},
                           error);
}

/* ---- Errors: one for each row of the Hessian, and then for each level that it has absorbed ----
 */

static void write_combination(const Batch *self, size_t item, double *c) {
    const Hessian *hessian = self->variance->hessian;
    const size_t size = size_of(self), parameters = self->variance->objective.design->parameters;
    if (item >= size) {
        for (size_t i = 0; i < size; i++)
            c[i * PANEL_WIDTH] =
                row_of(&hessian->absorption->alpha, item - size)[hessian->index[i]];
        return;
    }
    /* In the file's units, the bias also undoes the centring. */
    for (size_t i = 0; hessian->terms[item]->kind == TERM_BIAS && i < size; i++)
        if (hessian->index[i] / parameters == hessian->index[item] / parameters)
            c[i * PANEL_WIDTH] = -hessian->terms[i]->center / hessian->terms[i]->scale;
    c[item * PANEL_WIDTH] = 1;
}

/* `own` is the product of the halves, and `usual` is cᵀH⁻¹c. */
static void set_error(const Batch *self, size_t item, double own, double usual) {
    const Variance *variance = self->variance;
    const Hessian *hessian = variance->hessian;
    const Design *design = variance->objective.design;
    if (item < size_of(self)) {
        const bool is_zero =
            variance->is_robust &&
            own * variance->factor < LEAST_ROBUST_SHARE * usual * variance->noise / design->weight;
        self->terms[hessian->index[item]].std_error =
            is_zero ? (double)NAN : sqrt(own * variance->factor) / hessian->terms[item]->scale;
        return;
    }
    /* A level's part of H⁻¹ is 1 / L + αᵀS⁻¹α. */
    const size_t level = item - size_of(self), parameter = design->small_parameters + level;
    if (variance->objective.free[parameter] != 0)
        self->terms[parameter].std_error =
            sqrt(variance->factor * (1 / hessian->absorption->levels.diagonal[level] + own));
}

static bool find_errors(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Batch *self = state;
    const Variance *variance = self->variance;
    double *panel = clear_panel(self, &self->halves[workspace]), usual[PANEL_WIDTH],
           robust[PANEL_WIDTH];
    (void)error;
    for (size_t v = 0; v < count_in_task(self, task); v++)
        write_combination(self, task * PANEL_WIDTH + v, panel + v);
    lr_panel_solve_transposed(&variance->bread, panel);
    lr_panel_squares(panel, size_of(self), usual);
    if (variance->is_robust) {
        lr_panel_solve_upper(&variance->unwhitened, panel);
        lr_panel_forms(&variance->meat, panel, robust);
    }
    for (size_t v = 0; v < count_in_task(self, task); v++)
        set_error(self, task * PANEL_WIDTH + v, variance->is_robust ? robust[v] : usual[v],
                  usual[v]);
    return true;
}

bool lr_find_standard_errors(const Variance *variance, lrtrain_term *terms) {
    const Hessian *hessian = variance->hessian;
    const size_t levels =
        hessian->absorption && !variance->absorbs ? hessian->absorption->alpha.count : 0;
    Arena arena = {0};
    const bool done = run(&(Batch){variance, hessian->matrix.count + levels, .terms = terms},
                          find_errors, NULL, &arena);
    lr_arena_free(&arena);
    return done;
}

/* ---- A covariance, whose columns need the left halves of all those before them ---- */

static bool halve_terms(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Batch *self = state;
    const Variance *variance = self->variance;
    const size_t first = task * PANEL_WIDTH;
    double *panel = clear_panel(self, &self->halves[workspace]);
    (void)error;
    for (size_t v = 0; v < count_in_task(self, task); v++)
        panel[self->rows[first + v] * PANEL_WIDTH + v] = 1;
    lr_panel_solve_transposed(&variance->bread, panel);
    if (variance->is_robust) {
        lr_panel_solve_upper(&variance->unwhitened, panel);
        lr_panel_multiply(&variance->meat, panel, self->halves[workspace].right);
    }
    for (size_t v = 0; v < count_in_task(self, task); v++)
        for (size_t i = 0; i < size_of(self); i++)
            row_of(&self->lefts, first + v)[i] = panel[i * PANEL_WIDTH + v];
    return true;
}

static bool fill_columns(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Batch *self = state;
    const size_t first = task * PANEL_WIDTH, count = count_in_task(self, task);
    const Matrix right = {self->halves[workspace].right, size_of(self), PANEL_WIDTH, PANEL_WIDTH};
    (void)error;
    for (size_t i = 0; i < first + count; i++) {
        double sums[PANEL_WIDTH] = {0};
        self->variance->objective.executor->kernels->add_rows(&right, row_of(&self->lefts, i),
                                                              sums);
        for (size_t v = 0; v < count; v++)
            row_of(&self->covariance, i)[first + v] = self->variance->factor * sums[v];
    }
    return true;
}

Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Arena *arena) {
    const size_t size = variance->hessian->matrix.count;
    Batch batch = {variance, count, .rows = rows,
                   .lefts = {NEW(arena, double, count *size), count, size, size},
                   .covariance = lr_new_square(count, arena)};
    return run(&batch, halve_terms, fill_columns, arena) ? batch.covariance : (Matrix){0};
}
