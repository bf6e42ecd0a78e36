/* Newton's step under an L1 penalty: coordinate descent on the quadratic model, which finds the
 * zeros, and now and then an exact solve for the rest, which correlated terms need. */
#include "base/random.h"
#include "fit/exact.h"

/* The model is solved once a sweep lowers it by less than this share of the cost, or than the
 * second share of a tolerance that was given and the third of the fall so far. */
constexpr double SOLVED_FALL = 1e-22;
constexpr double TOLERANCE_SHARE = 1e-2;
constexpr double ROUGH_SHARE = 1e-5;
/* Sweeps need no help while half of those between two solves cut the fall to this share. */
constexpr double BRISK_SHARE = 0.1;
/* An exact solve costs about one sweep for this many terms, and is worth no fewer than so many. */
constexpr int MOST_SWEEPS = 5000;
constexpr int TERMS_PER_SWEEP = 16;
constexpr int FEWEST_SWEEPS_PER_SOLVE = 10;

typedef struct {
    const Kernels *kernels;
    const Matrix *hessian; /* both triangles */
    double *theta;
    double *slope;   /* of the quadratic model at θ */
    double *penalty; /* for each unit of a parameter */
    size_t *support;
    double *step;
    Matrix factor; /* made when it is first needed */
    uint32_t *order;
    Arena *arena;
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
    for (size_t turn = 0; turn < lasso->hessian->count; turn++) {
        const size_t j = lasso->order[turn];
        const double curvature = row_of(lasso->hessian, j)[j], old = lasso->theta[j];
        if (curvature > 0)
            move(lasso, j,
                 soft_threshold(old * curvature - lasso->slope[j], lasso->penalty[j]) / curvature);
        fall += curvature * (lasso->theta[j] - old) * (lasso->theta[j] - old);
    }
    return fall;
}

/* With the signs fixed the model is smooth. Heads for its minimum, as far as they stay, and
 * returns whether it got there. */
static bool solve_on_support(Lasso *lasso, double *scratch) {
    size_t count = 0;
    if (!lasso->factor.x && !(lasso->factor = lr_new_square(lasso->hessian->count, lasso->arena)).x)
        return true;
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
    }
    lr_cholesky(&lasso->factor, RAISE_NOISE_PIVOTS, scratch, (Workers){.kernels = lasso->kernels});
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
    return blocker == count;
}

bool lr_lasso_step(const Problem *problem, Hessian *hessian, const Point *at, double *step) {
    const Objective *objective = &problem->objective;
    const double solved = fmax(SOLVED_FALL, TOLERANCE_SHARE * problem->settings.tol) * at->cost;
    const double rough_share = problem->settings.tol > 0 ? ROUGH_SHARE : 0;
    const size_t size = hessian->matrix.count;
    Arena arena = {};
    Lasso lasso = {objective->executor->kernels,
                   &hessian->matrix,
                   NEW(&arena, double, size),
                   NEW(&arena, double, size),
                   NEW(&arena, double, size),
                   NEW(&arena, size_t, size),
                   hessian->work,
                   .order = NEW(&arena, uint32_t, size),
                   .arena = &arena};
    bool has_room = arena_ok(&arena, error_of(objective));
    for (size_t i = 0; has_room && i < size; i++) {
        const size_t j = hessian->index[i];
        lasso.order[i] = (uint32_t)i;
        lasso.theta[i] = at->theta[j];
        lasso.slope[i] = at->gradient[j];
        lasso.penalty[i] = objective->l1 * objective->penalised[j];
    }
    if (!hessian->is_mirrored)
        lr_mirror(lasso.hessian);
    hessian->is_mirrored = true;
    const size_t sweeps_per_solve = FEWEST_SWEEPS_PER_SOLVE + size / TERMS_PER_SWEEP;
    Random random = {1};
    double all = 0, earlier_fall = 0;
    for (size_t sweep = 1; has_room && sweep <= MOST_SWEEPS; sweep++) {
        /* Terms that share a factor settle far sooner in a new order each time. An exact fit keeps
         * theirs, so that of two equal terms the first is the one in use. */
        if (rough_share > 0)
            random_shuffle(&random, lasso.order, size);
        const double fall = sweep_coordinates(&lasso);
        all += fall;
        if (!(fall > solved + rough_share * all))
            break;
        earlier_fall = sweep % sweeps_per_solve == sweeps_per_solve / 2 ? fall : earlier_fall;
        if (sweep % sweeps_per_solve || fall < BRISK_SHARE * earlier_fall)
            continue;
        /* Each term that blocks the way leaves, before a sweep can bring it back. */
        while (!solve_on_support(&lasso, hessian->scratch))
            continue;
    }
    has_room = arena_ok(&arena, error_of(objective));
    memset(step, 0, theta_size(objective->design) * sizeof(double));
    for (size_t i = 0; has_room && i < size; i++)
        step[hessian->index[i]] = lasso.theta[i] - at->theta[hessian->index[i]];
    lr_arena_free(&arena);
    return has_room;
}
