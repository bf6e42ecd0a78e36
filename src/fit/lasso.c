/* Newton's step under an L1 penalty: coordinate descent on the quadratic model, which finds the
 * zeros, and now and then an exact solve for the rest, which correlated terms need. */
#include "fit/fit.h"

typedef struct {
    const Kernels *kernels;
    const Matrix *hessian; /* both triangles */
    double *theta;
    double *slope;   /* of the quadratic model at θ */
    double *penalty; /* for each unit of a parameter */
    size_t *support;
    double *step;
    Matrix factor;
} Lasso;

static void move(const Lasso *lasso, size_t j, double value) {
    if (value != lasso->theta[j])
        lasso->kernels->add_scaled(lasso->slope, value - lasso->theta[j], row_of(lasso->hessian, j),
                                   lasso->hessian->count);
    lasso->theta[j] = value;
}

/* Returns about how much the model fell. */
static double sweep_coordinates(const Lasso *lasso) {
    double fall = 0;
    for (size_t j = 0; j < lasso->hessian->count; j++) {
        const double curvature = row_of(lasso->hessian, j)[j], old = lasso->theta[j];
        if (curvature > 0)
            move(lasso, j,
                 shrink(old * curvature - lasso->slope[j], lasso->penalty[j]) / curvature);
        fall += curvature * (lasso->theta[j] - old) * (lasso->theta[j] - old);
    }
    return fall;
}

/* With the signs fixed the model is smooth. Heads for its minimum, as far as they stay. */
static void solve_on_support(Lasso *lasso, double *scratch) {
    size_t count = 0;
    for (size_t j = 0; j < lasso->hessian->count; j++)
        if (lasso->theta[j] != 0 || lasso->penalty[j] == 0)
            lasso->support[count++] = j;
    lasso->factor.count = lasso->factor.width = count;
    memset(lasso->factor.x, 0,
           round_up(count, VECTOR_WIDTH) * lasso->factor.stride * sizeof(double));
    for (size_t a = 0; a < count; a++) {
        const size_t j = lasso->support[a];
        lasso->step[a] = -lasso->slope[j] - copysign(lasso->penalty[j], lasso->theta[j]);
        for (size_t b = a; b < count; b++)
            row_of(&lasso->factor, a)[b] = row_of(lasso->hessian, j)[lasso->support[b]];
        row_of(&lasso->factor, a)[a] *= 1 + 3e-13; /* the support may be collinear */
    }
    lr_cholesky(&lasso->factor, RAISE_NOISE_PIVOTS, scratch, lasso->kernels);
    lr_solve_transposed(&lasso->factor, lasso->step, lasso->kernels);
    lr_solve_upper(&lasso->factor, lasso->step, lasso->kernels);
    double length = 1;
    size_t blocker = count;
    for (size_t a = 0; a < count; a++) {
        const double theta = lasso->theta[lasso->support[a]];
        if (lasso->penalty[lasso->support[a]] > 0 && theta * (theta + length * lasso->step[a]) < 0)
            length = -theta / lasso->step[a], blocker = a;
    }
    for (size_t a = 0; a < count; a++)
        move(lasso, lasso->support[a],
             a == blocker ? 0 : lasso->theta[lasso->support[a]] + length * lasso->step[a]);
}

bool lr_lasso_step(Fit *fit) {
    enum { MOST_SWEEPS = 5000 };
    const Objective *objective = &fit->objective;
    Curvature *curvature = &fit->curvature;
    const size_t size = curvature->matrix.count;
    Arena arena = {0};
    Lasso lasso = {objective->sweeper->kernels,
                   &curvature->matrix,
                   NEW(&arena, double, size),
                   NEW(&arena, double, size),
                   NEW(&arena, double, size),
                   NEW(&arena, size_t, size),
                   curvature->work,
                   lr_new_square(size, &arena)};
    const bool has_room = arena_ok(&arena, error_of(objective));
    lr_curvature_assemble(curvature, objective, &fit->at);
    for (size_t i = 0; has_room && i < size; i++) {
        const size_t j = curvature->index[i];
        lasso.theta[i] = fit->at.theta[j];
        lasso.slope[i] = fit->at.gradient[j];
        lasso.penalty[i] = objective->l1 * objective->penalised[j];
        for (size_t k = 0; k < i; k++)
            row_of(lasso.hessian, i)[k] = row_of(lasso.hessian, k)[i];
    }
    const size_t sweeps_per_solve = 10 + size / 16;
    for (size_t sweep = 1;
         has_room && sweep <= MOST_SWEEPS && sweep_coordinates(&lasso) > 1e-22 * fit->at.cost;
         sweep++)
        if (sweep % sweeps_per_solve == 0)
            solve_on_support(&lasso, curvature->scratch);
    memset(fit->step, 0, theta_size(objective->design) * sizeof(double));
    for (size_t i = 0; has_room && i < size; i++)
        fit->step[curvature->index[i]] = lasso.theta[i] - fit->at.theta[curvature->index[i]];
    lr_arena_free(&arena);
    return has_room;
}
