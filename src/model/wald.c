#include "model/wald.h"

/* The statistic can be off by the rounding of a double over the square of V's least pivot. Below
 * this one, as for a year and its square, it is found for decorrelated terms. */
constexpr double SOUND_PIVOT = 1e-3;
/* For more terms than this that is slow, and is done only if the Hessian too has a small pivot. */
constexpr int FEW_TERMS = 100;
constexpr double SOUND_HESSIAN_PIVOT = 1e-5;
/* With no clusters, V has no inverse only if a pivot is this small. */
constexpr double LEAST_PIVOT = 100 * NOISE_PIVOT;

typedef struct {
    const Variance *variance;
    const double *theta;
    const size_t *rows;
    size_t count;
    Arena arena;
} Hypothesis;

/* NaN unless V's pivots are at least `least`. */
static double find_statistic(Hypothesis *self, bool decorrelates, double least) {
    const Variance *variance = self->variance;
    const Workers workers = lr_workers_of(variance->objective.executor);
    const size_t count = self->count;
    double *theta = NEW(&self->arena, double, count),
           *room = NEW(&self->arena, double, cholesky_scratch_size(count));
    for (size_t i = 0; theta && i < count; i++)
        theta[i] = self->theta[variance->hessian->index[self->rows[i]]];
    Matrix u;
    const Matrix v =
        lr_covariance_of(variance, self->rows, count, decorrelates ? &u : nullptr, &self->arena);
    if (self->arena.failed || !(lr_cholesky(&v, RAISE_NOISE_PIVOTS, room, workers) >= least))
        return NAN;
    /* What has no variance may now be one combination alone, which no pivot shows. */
    for (size_t i = 0; decorrelates && i < count; i++)
        if (is_rounding(variance, pow(row_of(&v, i)[i], 2), 1))
            return NAN;
    if (decorrelates)
        lr_solve_transposed(&u, theta, workers.kernels);
    lr_solve_transposed(&v, theta, workers.kernels);
    return workers.kernels->dot(theta, theta, count);
}

double lr_wald_statistic(const Variance *variance, const double *theta, const lrtrain_term *terms,
                         const size_t *rows, size_t count, Arena *arena) {
    const size_t groups = variance->scatter.groups;
    if (count > MOST_TESTED || (groups && count >= groups))
        return NAN;
    for (size_t i = 0; i < count; i++)
        if (isnan(terms[variance->hessian->index[rows[i]]].std_error))
            return NAN;
    Hypothesis hypothesis = {variance, theta, rows, .count = count};
    const bool may_decorrelate =
        count <= FEW_TERMS || variance->hessian->least_pivot < SOUND_HESSIAN_PIVOT;
    const double least = groups ? WEAK_PIVOT : LEAST_PIVOT;
    double statistic = find_statistic(&hypothesis, false, may_decorrelate ? SOUND_PIVOT : least);
    if (may_decorrelate && isnan(statistic))
        statistic = find_statistic(&hypothesis, true, least);
    arena->failed |= hypothesis.arena.failed;
    lr_arena_free(&hypothesis.arena);
    return statistic;
}
