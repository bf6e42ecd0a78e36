/* A learning rate from the shape of the data. Descent converges below 2 / L, where L bounds the
 * Hessian: the loss's curvature times the largest eigenvalue of XᵀX / m. */
#include "fit/fit.h"

#include "base/decimal.h"
#include "base/random.h"

typedef struct {
    const Objective *objective;
    double *vector;
    double total_norm, greatest_norm; /* of a row's weight × ‖x‖² */
} Probe;

static void measure_norms(const void *state, const Block *block, double *partial, double *scratch) {
    const Kernels *kernels = ((const Probe *)state)->objective->sweeper->kernels;
    (void)scratch;
    for (size_t i = 0; i < block->count; i++) {
        const double *x = row_of(&block->x, i);
        const double norm =
            block->weight[i] * (kernels->dot(x, x, block->x.width) + (double)block->categories);
        partial[0] += norm;
        partial[1] = norm > partial[1] ? norm : partial[1];
    }
}

static void merge_norms(void *state, double *partial) {
    Probe *probe = state;
    probe->total_norm += partial[0];
    probe->greatest_norm = fmax(probe->greatest_norm, partial[1]);
}

/* XᵀX times the vector. */
static void multiply_block(const void *state, const Block *block, double *partial,
                           double *scratch) {
    const Probe *probe = state;
    const Kernels *kernels = probe->objective->sweeper->kernels;
    (void)scratch;
    lr_block_multiply(block, probe->vector, block->z, kernels);
    for (size_t i = 0; i < block->count; i++)
        block->z[i] *= block->weight[i];
    lr_block_add_rows(block, block->z, partial, kernels);
}

/* The power method, on all the rows, since a few rare ones can decide it. An eigenvalue of twice
 * the estimate, which is what would make descent diverge, has overtaken it within the fewest steps.
 */
static bool largest_eigenvalue(Fit *fit, double *eigenvalue) {
    enum { FEWEST_STEPS = 8, MOST_STEPS = 30 };
    const Objective *objective = &fit->objective;
    const size_t size = objective->design->parameters;
    Probe probe = {.objective = objective, .vector = fit->step};
    double *product = fit->trial.gradient, previous = 0;
    const Sweep sweep = {.state = &probe,
                         .design = objective->design,
                         .partial_size = size,
                         .visit = multiply_block,
                         .sums = product};
    Random random = {1};
    for (size_t j = 0; j < size; j++)
        probe.vector[j] = objective->free[j] * (0.5 + random_unit(&random));
    for (int step = 1; step <= MOST_STEPS; step++, previous = *eigenvalue) {
        memset(product, 0, size * sizeof *product);
        if (!lr_sweep(objective->sweeper, &objective->rows, &sweep))
            return false;
        double length = 0;
        for (size_t j = 0; j < size; j++)
            length = hypot(length, product[j] * objective->free[j]);
        for (size_t j = 0; length > 0 && j < size; j++)
            probe.vector[j] = product[j] * objective->free[j] / length;
        *eigenvalue = length / objective->design->weight;
        if (step >= FEWEST_STEPS && *eigenvalue <= 1.003 * previous)
            break;
    }
    return true;
}

/* What taking the rows a few at a time adds to the eigenvalue. */
static bool allow_for_noise(const Fit *fit, double *bound) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    Probe probe = {.objective = objective};
    if (!lr_sweep(objective->sweeper, &objective->rows,
                  &(Sweep){.state = &probe,
                           .design = design,
                           .partial_size = 2,
                           .visit = measure_norms,
                           .merge = merge_norms}))
        return false;
    const double rows = (double)design->rows, batch = fmin((double)fit->settings.batch_size, rows);
    const double mean_norm = probe.total_norm / design->weight;
    /* Least squares must be stable on its longest row; a bounded gradient, on a usual one. */
    const double norm = objective->loss->gives_probabilities
                            ? 4 * mean_norm
                            : probe.greatest_norm * rows / design->weight;
    *bound += norm / batch;
    /* An epoch of many steps arrives anyway, and smaller ones leave less noise. */
    *bound = fmax(*bound, mean_norm / (double)design->term_count * rows / batch / 250);
    return true;
}

bool lr_choose_rate(Fit *fit, double *rate) {
    const lrtrain_mode mode = fit->settings.mode;
    const double curvature = fit->objective.loss->curvature_bound;
    double bound = 0;
    *rate = 1;
    if (curvature == 0)
        return true;
    /* For single rows, their norms already bound the eigenvalue. */
    if ((mode != LRTRAIN_STOCHASTIC && !largest_eigenvalue(fit, &bound)) ||
        (mode != LRTRAIN_BATCH && !allow_for_noise(fit, &bound)))
        return false;
    const Numeral rounded = lr_rounded_numeral(1 / (curvature * bound + fit->objective.l2), 2);
    *rate = lr_parse_double((Text){rounded.text, rounded.size});
    return true;
}
