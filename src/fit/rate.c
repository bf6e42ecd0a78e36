/* A learning rate from the shape of the data. Descent converges below 2 / L, where L bounds the
 * Hessian: the loss's curvature times the largest eigenvalue of XᵀX / m. */
#include "fit/fit.h"

#include "base/decimal.h"
#include "base/random.h"

typedef struct {
    const Objective *objective;
    const double *vector;
    double weight, total_norm, greatest_norm; /* norms are a row's weight × ‖x‖² */
    double *product;
} Probe;

enum { WEIGHT, TOTAL_NORM, GREATEST_NORM, PRODUCT = 4 };

static void probe_block(const void *state, const Block *block, double *partial, double *scratch) {
    const Probe *probe = state;
    const Kernels *kernels = probe->objective->sweeper->kernels;
    (void)scratch;
    kernels->multiply(&block->x, probe->vector, block->z);
    for (size_t i = 0; i < block->count; i++) {
        const double *x = row_of(&block->x, i);
        const double norm =
            block->weight[i] * (kernels->dot(x, x, block->x.width) + (double)block->categories);
        for (size_t c = 0; c < block->categories; c++)
            block->z[i] += probe->vector[block->levels[i * block->categories + c]];
        block->z[i] *= block->weight[i];
        partial[WEIGHT] += block->weight[i];
        partial[TOTAL_NORM] += norm;
        partial[GREATEST_NORM] = norm > partial[GREATEST_NORM] ? norm : partial[GREATEST_NORM];
    }
    lr_block_add_rows(block, block->z, partial + PRODUCT, kernels);
}

static void merge_probe(void *state, double *partial) {
    Probe *probe = state;
    probe->weight += partial[WEIGHT];
    probe->total_norm += partial[TOTAL_NORM];
    probe->greatest_norm = fmax(probe->greatest_norm, partial[GREATEST_NORM]);
    probe->objective->sweeper->kernels->add_scaled(probe->product, 1, partial + PRODUCT,
                                                   probe->objective->design->parameters);
}

/* One step of the power method: `vector` ← XᵀX vector / m, normalised. Returns its length. */
static bool power_step(Fit *fit, const Rows *rows, Probe *probe, double *eigenvalue) {
    const Objective *objective = &fit->objective;
    const size_t size = objective->design->parameters;
    double *vector = fit->step;
    *probe = (Probe){.objective = objective, .vector = vector, .product = fit->trial.gradient};
    memset(probe->product, 0, size * sizeof(double));
    const Sweep sweep = {.state = probe,
                         .design = objective->design,
                         .partial_size = PRODUCT + size,
                         .visit = probe_block,
                         .merge = merge_probe};
    if (!lr_sweep(objective->sweeper, rows, &sweep))
        return false;
    double greatest = 0, squares = 0;
    for (size_t j = 0; j < size; j++)
        greatest = fmax(greatest, fabs(probe->product[j] * objective->free[j]));
    for (size_t j = 0; greatest > 0 && j < size; j++) {
        vector[j] = probe->product[j] * objective->free[j] / greatest;
        squares += vector[j] * vector[j];
    }
    for (size_t j = 0; greatest > 0 && j < size; j++)
        vector[j] /= sqrt(squares);
    *eigenvalue = greatest * sqrt(squares) / probe->weight;
    return true;
}

/* A sample finds the direction, and all the rows then have their say on its size. */
static bool largest_eigenvalue(Fit *fit, Probe *probe, double *eigenvalue) {
    enum { SAMPLE_ROWS = 4096, SAMPLE_STEPS = 20 };
    const Design *design = fit->objective.design;
    Rows sample = fit->objective.rows;
    sample.stride = design->rows / SAMPLE_ROWS;
    Random random = {1};
    for (size_t j = 0; j < design->parameters; j++)
        fit->step[j] = fit->objective.free[j] * (0.5 + random_unit(&random));
    double previous = 0;
    for (int step = 0; step < SAMPLE_STEPS; step++, previous = *eigenvalue) {
        if (!power_step(fit, &sample, probe, eigenvalue))
            return false;
        if (step > 3 && *eigenvalue <= 1.003 * previous)
            break;
    }
    if (sample.stride > 1 && !power_step(fit, &fit->objective.rows, probe, eigenvalue))
        return false;
    /* One row alone bounds it from below, and a sample may have missed that row. */
    *eigenvalue = fmax(*eigenvalue, probe->greatest_norm / probe->weight);
    return true;
}

bool lr_choose_rate(Fit *fit, double *rate) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    const double curvature = objective->loss->curvature_bound;
    Probe probe;
    double eigenvalue;
    *rate = 1;
    if (curvature == 0 || !design->term_count)
        return true;
    if (!largest_eigenvalue(fit, &probe, &eigenvalue))
        return false;
    double bound = curvature * eigenvalue;
    if (fit->settings.mode != LRTRAIN_BATCH) {
        const double rows = (double)design->rows,
                     batch = fmin((double)fit->settings.batch_size, rows);
        const double mean_norm = probe.total_norm / probe.weight;
        /* Least squares must be stable on its longest row; a bounded gradient need only suit a
         * usual one. */
        const double norm = objective->loss->gives_probabilities
                                ? 4 * mean_norm
                                : probe.greatest_norm * rows / probe.weight;
        bound += curvature * norm / batch;
        /* An epoch of many steps arrives anyway, and smaller ones leave less noise. */
        bound =
            fmax(bound, curvature * mean_norm / (double)design->term_count * rows / batch / 250);
    }
    const Numeral rounded = lr_rounded_numeral(1 / (bound + objective->l2), 2);
    *rate = lr_parse_double((Text){rounded.text, rounded.size});
    return true;
}
