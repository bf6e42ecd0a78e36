/* Exact least squares: one Newton step, and then iterative refinement. Each correction comes from
 * residuals worked to twice the digits against the data as read, so the result is that of exact
 * arithmetic to nearly the last digit, however the scaling and the factor were rounded. */
#include "fit/fit.h"

typedef struct {
    Fit *fit;
    Design unscaled;
    double *raw_low;    /* what the doubles of `raw` cannot hold */
    double *high, *low; /* Σ weight × residual × x */
} Refinement;

static void add_twofold(double *high, double *low, size_t j, Twofold term) {
    const Twofold sum = twofold_add((Twofold){high[j], low[j] + term.low}, term.high);
    high[j] = sum.high;
    low[j] = sum.low;
}

static void refine_block(const void *state, const Block *block, double *partial, double *scratch) {
    const Refinement *refinement = state;
    const Fit *fit = refinement->fit;
    const Kernels *kernels = fit->objective.sweeper->kernels;
    double *low = partial + fit->objective.design->parameters;
    (void)scratch;
    for (size_t i = 0; i < block->count; i++) {
        const double *x = row_of(&block->x, i);
        const uint32_t *levels = block->levels + i * block->categories;
        Twofold error = twofold_add(kernels->exact_dot(x, fit->raw, block->x.width), -block->y[i]);
        error.low += kernels->dot(x, refinement->raw_low, block->x.width);
        for (size_t c = 0; c < block->categories; c++) {
            error = twofold_add(error, fit->raw[levels[c]]);
            error.low += refinement->raw_low[levels[c]];
        }
        error = twofold_normal(error);
        if (block->weight[i] != 1)
            error = twofold_add_product((Twofold){0, error.low * block->weight[i]}, error.high,
                                        block->weight[i]);
        kernels->exact_add_scaled(partial, low, error, x, block->x.width);
        for (size_t c = 0; c < block->categories; c++)
            add_twofold(partial, low, levels[c], error);
    }
}

static void merge_refinement(void *state, double *partial) {
    const Refinement *refinement = state;
    const size_t size = refinement->fit->objective.design->parameters;
    for (size_t j = 0; j < size; j++)
        add_twofold(refinement->high, refinement->low, j, (Twofold){partial[j], partial[size + j]});
}

/* The gradient at `raw`, on the scale of training. */
static bool exact_gradient(Refinement *refinement, double *gradient) {
    const Fit *fit = refinement->fit;
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    double *high = refinement->high, *low = refinement->low;
    memset(high, 0, design->parameters * sizeof *high);
    memset(low, 0, design->parameters * sizeof *low);
    const Sweep sweep = {.state = refinement,
                         .design = &refinement->unscaled,
                         .partial_size = 2 * design->parameters,
                         .row_cost = 4 * design->width,
                         .visit = refine_block,
                         .merge = merge_refinement};
    if (!lr_sweep(objective->sweeper, &objective->rows, &sweep))
        return false;
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        const size_t j = term->parameter;
        const double center = term->center, scale = term->scale;
        const Twofold sum =
            twofold_add_product((Twofold){high[j], low[j] - center * low[0]}, -center, high[0]);
        gradient[j] = (sum.high + sum.low) / scale / design->weight +
                      ridge_of(objective, j) * (fit->raw[j] + refinement->raw_low[j]) * scale;
    }
    return true;
}

/* Returns whether any coefficient changed in its first 14 digits. */
static bool correct(const Refinement *refinement) {
    const Fit *fit = refinement->fit;
    double *correction = refinement->high;
    bool has_changed = false;
    lr_theta_to_file_units(fit->objective.design, fit->step, correction);
    for (size_t j = 0; j < fit->objective.design->parameters; j++) {
        const Twofold value = twofold_normal(
            twofold_add((Twofold){fit->raw[j], refinement->raw_low[j]}, -correction[j]));
        has_changed |= fabs(correction[j]) > 1e-14 * fabs(value.high);
        fit->raw[j] = value.high;
        refinement->raw_low[j] = value.low;
    }
    return has_changed;
}

static bool refine(Fit *fit) {
    enum { MOST_ROUNDS = 12 };
    const Design *design = fit->objective.design;
    Refinement refinement = {fit, lr_design_in_file_units(design, &fit->arena),
                             NEW(&fit->arena, double, design->parameters), fit->trial.theta,
                             fit->trial.gradient};
    if (!arena_ok(&fit->arena, error_of(&fit->objective)))
        return false;
    lr_theta_to_file_units(design, fit->at.theta, fit->raw);
    double previous = INFINITY;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!exact_gradient(&refinement, fit->at.gradient))
            return false;
        lr_curvature_solve(&fit->curvature, &fit->objective, fit->at.gradient, fit->step);
        const double size = sqrt(theta_dot(fit, fit->step, fit->step));
        if (!(size < previous / 2) || !correct(&refinement))
            break;
        previous = size;
    }
    /* A coefficient that should be 0 is left as the rounding of twofold sums. */
    const double noise = 1e-29 * sqrt(theta_dot(fit, fit->at.theta, fit->at.theta));
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++)
        if (fabs(fit->raw[term->parameter]) * term->scale < noise)
            fit->raw[term->parameter] = 0;
    fit->has_raw = true;
    lr_theta_from_file_units(design, fit->raw, fit->at.theta);
    return true;
}

Ending lr_solve_directly(Fit *fit) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    if (!lr_evaluate(objective, &fit->at, WANT_CURVATURE, fit->curvature.grams) ||
        !lr_fit_record(fit, 1))
        return ENDED_IN_ERROR;
    const Ending ending = lr_factor_curvature(fit);
    if (ending != ENDED)
        return ending;
    lr_curvature_solve(&fit->curvature, objective, fit->at.gradient, fit->step);
    const double cost_left = fit->at.cost - theta_dot(fit, fit->at.gradient, fit->step) / 2;
    theta_add(fit, fit->at.theta, -1, fit->step);
    /* Refinement is for where it is free, or where more than three digits may have been lost. */
    const bool is_small = (double)design->rows * (double)design->width < 1e6;
    const bool lost_digits = fit->curvature.least_pivot < 1e-3 || cost_left < 1e-6 * fit->at.cost;
    if ((is_small || lost_digits) && !refine(fit))
        return ENDED_IN_ERROR;
    fit->status = LRTRAIN_CONVERGED;
    return lr_evaluate(objective, &fit->at, WANT_COST, NULL) && lr_fit_record(fit, 1)
               ? ENDED
               : ENDED_IN_ERROR;
}
