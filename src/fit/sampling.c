#include "fit/sampling.h"

#include "fit/hessian.h"

/* A sample has rows for half the cost of a pass, but no fewer than these. */
constexpr int FEWEST_ROWS = 4096;
constexpr int DOUBTFUL_ROWS_PER_COEFFICIENT = 4;

/* Rows that are sure have no curvature c to give. So rows are worth (Σc)² / Σc² equal ones, which
 * is 18/π² times their total cross-entropy if their scores are evenly spread. */
constexpr double ROWS_PER_CROSS_ENTROPY = 1.82;

static double doubtful_share(const Objective *objective, const Point *at) {
    return objective->loss->link == LINK_LOGISTIC
               ? fmin(1, ROWS_PER_CROSS_ENTROPY * lr_measures(objective, &at->sums).cross_entropy)
               : 1;
}

Sampling lr_plan_sample(const Objective *objective, const Point *at, bool wants_every_row) {
    const Design *design = objective->design;
    const double rows = (double)design->rows, pass = pass_cost(design),
                 row_cost = hessian_row_cost(design) + pass / rows;
    if (lr_is_worth_absorbing(objective)) /* a sample would miss levels */
        return (Sampling){1, (size_t)(lr_absorbing_cost(design) / pass)};
    const double doubtful_rows = (double)(DOUBTFUL_ROWS_PER_COEFFICIENT * theta_size(design)),
                 sample_rows =
                     fmax(pass / 2 / row_cost,
                          fmax(doubtful_rows / doubtful_share(objective, at), FEWEST_ROWS));
    const size_t stride =
        wants_every_row || design->is_remote ? 1 : larger((size_t)(rows / sample_rows), 1);
    return (Sampling){stride,
                      (size_t)((rows / (double)stride * row_cost + factoring_cost(design)) / pass)};
}
