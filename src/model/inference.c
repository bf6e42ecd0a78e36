#include "model/inference.h"

#include "design/survey.h"
#include "model/distributions.h"
#include "model/errors.h"
#include "model/intervals.h"
#include "model/wald.h"

/* Descent looks for neither collinear columns nor the very optimum. Its Hessian must have no
 * smaller pivot than this, and it must end within this square of a standard error from the optimum.
 */
constexpr double LEAST_PIVOT = 100 * NOISE_PIVOT;
constexpr double MOST_SQUARED_ERRORS = 0.01;
constexpr double SIGNIFICANCE = 0.05;
constexpr double TWO_PI = 6.283185307179586;

static const char *find_objection(const Fit *fit) {
    const Objective *objective = &fit->problem.objective;
    const Method *method = lr_method(fit->problem.settings.mode);
    if (!is_smooth(objective->loss))
        return "a perceptron has no likelihood";
    if (!objective->loss->is_likelihood || !(method->is_exact || method->descends))
        return "this is not the maximum-likelihood fit";
    if (is_penalised(objective))
        return fit->solution.status == LRTRAIN_SEPARATED
                   ? "the classes are separated, so the fit has a penalty"
                   : "a penalty biases the coefficients";
    if (!fit->is_optimal)
        return "the fit has not converged";
    if (lr_filled_cells(objective->design))
        return "filled cells would pass for evidence; --missing drop leaves their rows out";
    if (objective->design->is_remote && objective->rows.table->group_count &&
        (fit->problem.settings.robust || !objective->design->has_counts))
        return "robust errors of proportions need the rows in one place";
    if (fit->problem.settings.balance)
        return "--balance changes the weight of evidence";
    return hessian_fits(objective->design) || (method->is_exact && must_absorb(objective->design))
               ? nullptr
               : "there are too many coefficients to hold their covariance";
}

static const char *find_doubt(const Fit *fit, const Variance *variance) {
    const Objective *objective = &variance->objective;
    const bool descends = lr_method(fit->problem.settings.mode)->descends;
    if (variance->scatter.groups == 1)
        return "there is only one cluster";
    if (objective->design->observations <= variance->rank ||
        !(variance->factor >= 0 && isfinite(variance->factor)))
        return "there are no more rows than terms";
    const Hessian *hessian = variance->hessian;
    if ((hessian->absorption && !hessian->absorption->is_settled) ||
        (variance->absorbs &&
         !(hessian->least_pivot >= (hessian->is_reflected ? NOISE_PIVOT : LEAST_PIVOT))))
        return "some terms can hardly be told from the levels of the large categories";
    if (variance->is_robust && objective->design->is_remote && hessian->least_pivot < LEAST_PIVOT)
        return "robust errors of nearly collinear columns need the rows in one place";
    if (!descends)
        return nullptr;
    if (hessian->least_pivot < LEAST_PIVOT)
        return "some columns are collinear, which only an exact mode resolves";
    double *step = variance->at.theta; /* a copy, which is no longer needed */
    lr_hessian_solve(hessian, objective, variance->at.gradient, step);
    return objective->design->observations * dot_product(objective, variance->at.gradient, step) /
                       variance->noise >
                   MOST_SQUARED_ERRORS
               ? "descent has stopped short of the optimum; an exact mode reaches it"
               : nullptr;
}

static bool test_terms(const Variance *variance, lrtrain_term *terms) {
    const Objective *objective = &variance->objective;
    const double critical = lr_critical_value(SIGNIFICANCE, variance->degrees);
    bool has_zeros;
    if (!lr_find_standard_errors(variance, terms, &has_zeros))
        return false;
    if (has_zeros)
        lr_note(objective->executor->context,
                "some terms get no standard error: each fits its own rows or clusters exactly, "
                "so the sandwich is 0");
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        lrtrain_term *term = &terms[j];
        if (isnan(term->std_error))
            continue;
        term->statistic = term->value / term->std_error;
        term->p_value = lr_two_sided_p(term->statistic, variance->degrees);
        term->ci_low = term->value - critical * term->std_error;
        term->ci_high = term->value + critical * term->std_error;
    }
    return true;
}

/* The rows of the Hessian in this group or, if it is nullptr, in any but the bias's. */
static size_t list_rows(const Hessian *hessian, const char *group, size_t *rows) {
    size_t count = 0;
    for (size_t row = 0; row < hessian->matrix.count; row++)
        if (hessian->terms[row]->feature && (!group || lr_term_group(hessian->terms[row]) == group))
            rows[count++] = row;
    return count;
}

static void test_groups(const Fit *fit, const Variance *variance, Statistics *statistics,
                        size_t *rows, Arena *arena) {
    const Design *design = variance->objective.design;
    const bool is_linear = isfinite(variance->degrees);
    statistics->tests = NEW(arena, lrtrain_test, design->schema->feature_count);
    const char *group = nullptr;
    for (size_t t = design->has_bias; !arena->failed && t < design->term_count; t++) {
        if (lr_term_group(&design->terms[t]) == group)
            continue;
        group = lr_term_group(&design->terms[t]);
        const size_t count = list_rows(variance->hessian, group, rows);
        const double wald = count > 1 ? lr_wald_statistic(variance, fit->solution.at.theta,
                                                          statistics->terms, rows, count, arena)
                                      : (double)NAN,
                     df = (double)count;
        if (!isnan(wald))
            statistics->tests[statistics->test_count++] =
                (lrtrain_test){lr_arena_string(arena, group), count, is_linear ? wald / df : wald,
                               lr_f_tail(wald / df, count, variance->degrees)};
    }
}

static void sum_up_linear(const Fit *fit, const Variance *variance, const Statistics *statistics,
                          size_t *rows, Arena *arena) {
    lrtrain_metrics *metrics = statistics->metrics;
    const Design *design = variance->objective.design;
    const double m = design->observations, slopes = variance->rank - design->has_bias,
                 residual = m - variance->rank;
    const double squares = fit->solution.at.sums.squared_error,
                 shift = design->has_bias ? 0 : design->target_mean;
    /* 1 - R², which for a number can be had without cancellation. */
    const double left = design->response->class_count
                            ? 1 - metrics->r2
                            : squares / design->weight / (design->target_variance + shift * shift);
    metrics->sigma = sqrt(variance->noise);
    metrics->adjusted_r2 = 1 - left * (m - design->has_bias) / residual;
    metrics->log_likelihood = -m / 2 * (log(TWO_PI * squares / m) + 1);
    metrics->aic = 2 * (variance->rank + 1) - 2 * metrics->log_likelihood;
    if (slopes > 0 && !variance->is_robust)
        metrics->f_statistic = (1 - left) / left * residual / slopes;
    else if (slopes > 0 && variance->rank == (double)variance->hessian->matrix.count)
        metrics->f_statistic =
            lr_wald_statistic(variance, fit->solution.at.theta, statistics->terms, rows,
                              list_rows(variance->hessian, nullptr, rows), arena) /
            slopes;
}

/* The null model has only a bias, or without one, nothing. */
static bool sum_up_logistic(const Fit *fit, const Variance *variance, lrtrain_metrics *metrics) {
    const Design *design = variance->objective.design;
    const size_t classes = design->response->class_count;
    const double *totals = lr_class_totals(variance->objective.executor, &variance->objective.rows);
    metrics->log_likelihood = -fit->solution.at.sums.loss;
    metrics->deviance = -2 * metrics->log_likelihood;
    metrics->aic = 2 * variance->rank + metrics->deviance;
    metrics->null_deviance = 0;
    for (size_t c = 0; totals && c < classes; c++)
        metrics->null_deviance +=
            totals[c] > 0 ? 2 * totals[c] *
                                log(design->has_bias ? design->weight / totals[c] : (double)classes)
                          : 0;
    return totals != nullptr;
}

static bool describe(const Fit *fit, const Variance *variance, Statistics *statistics,
                     Arena *arena) {
    const Objective *objective = &variance->objective;
    lrtrain_metrics *metrics = statistics->metrics;
    size_t *rows = NEW(arena, size_t, variance->hessian->matrix.count);
    if (!arena_ok(arena, error_of(objective)) || !test_terms(variance, statistics->terms))
        return false;
    test_groups(fit, variance, statistics, rows, arena);
    statistics->covariance = lr_keep_covariance(variance, arena);
    if (objective->loss->link == LINK_IDENTITY)
        sum_up_linear(fit, variance, statistics, rows, arena);
    else if (!sum_up_logistic(fit, variance, metrics))
        return false;
    if (objective->rows.table->info.weighting ==
        LRTRAIN_SAMPLING_WEIGHTS) /* they give no likelihood */
        metrics->log_likelihood = metrics->aic = metrics->deviance = metrics->null_deviance = NAN;
    return arena_ok(arena, error_of(objective));
}

bool lr_infer(const Fit *fit, Statistics *statistics, Arena *arena) {
    statistics->objection = find_objection(fit);
    if (statistics->objection)
        return true;
    Variance variance;
    const bool done =
        lr_variance_open(&variance, fit) && ((statistics->objection = find_doubt(fit, &variance)) ||
                                             describe(fit, &variance, statistics, arena));
    lr_variance_close(&variance);
    return done;
}
