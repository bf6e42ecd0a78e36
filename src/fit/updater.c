#include "fit/updater.h"

#include <float.h>

/* Kingma and Ba's β₂ and ε. */
constexpr double SQUARES_BETA = 0.999;
constexpr double EPSILON = 1e-8;

void lr_updater_open(Updater *updater, const Objective *objective, const lrtrain_settings *settings,
                     double *theta, Arena *arena) {
    const size_t size = theta_size(objective->design);
    *updater = (Updater){objective,
                         {theta, size, 0, objective->free, nullptr},
                         settings->batch_size > 0 ? (size_t)settings->batch_size : 0,
                         .sum = new_vector(objective, arena),
                         .is_traced = settings->trace == LRTRAIN_TRACE_STEPS,
                         .optimizer = settings->optimizer,
                         .beta = settings->momentum,
                         .ridge = new_vector(objective, arena),
                         .velocity = new_vector(objective, arena),
                         .squares = new_vector(objective, arena),
                         .beta_power = 1,
                         .squares_beta_power = 1,
                         .gain = new_vector(objective, arena),
                         .penalised_to = NEW(arena, size_t, size)};
    updater->shrinking = (Shrinking){updater->gain, objective->penalised,
                                     new_vector(objective, arena), new_vector(objective, arena)};
    /* The gradient of J has the L2 penalty's in it already, and that of some rows has not. */
    const bool adds_ridge = updater->batch_size && objective->l2 > 0;
    for (size_t j = 0; !arena->failed && j < size; j++) {
        updater->ridge[j] = adds_ridge ? ridge_of(objective, j) : 0;
        updater->gain[j] = updater->optimizer == LRTRAIN_MOMENTUM ? 1 / (1 - updater->beta) : 1;
    }
    if (adds_ridge && updater->optimizer == LRTRAIN_PLAIN)
        updater->descent.ridge = updater->ridge;
}

static double gradient_at(const Updater *updater, double share, size_t j) {
    return updater->descent.free[j] * share * updater->sum[j] +
           updater->ridge[j] * updater->descent.theta[j];
}

/* v ← β v + g, and v stands in for g. */
static void add_momentum(const Updater *updater, double share) {
    for (size_t j = 0; j < updater->descent.size; j++)
        updater->sum[j] = updater->velocity[j] =
            updater->beta * updater->velocity[j] + gradient_at(updater, share, j);
}

/* m ← β₁ m + (1 - β₁) g
 * v ← β₂ v + (1 - β₂) g²
 * and m / (1 - β₁ᵗ) / (√(v / (1 - β₂ᵗ)) + ε) stands in for g. */
static void adapt(Updater *updater, double share) {
    const double beta = updater->beta, unbias = 1 / (1 - (updater->beta_power *= beta)),
                 unbias_squares = 1 / (1 - (updater->squares_beta_power *= SQUARES_BETA));
    double *m = updater->velocity, *v = updater->squares;
    for (size_t j = 0; j < updater->descent.size; j++) {
        const double g = gradient_at(updater, share, j);
        m[j] = beta * m[j] + (1 - beta) * g;
        v[j] = SQUARES_BETA * v[j] + (1 - SQUARES_BETA) * g * g;
        updater->gain[j] = 1 / (sqrt(v[j] * unbias_squares) + EPSILON);
        updater->sum[j] = m[j] * unbias * updater->gain[j];
    }
}

/* As the kernel does, for one parameter and the penalty of several steps. */
static void shrink_level(const Updater *updater, size_t j, double steps) {
    const Shrinking s = updater->shrinking;
    const double theta = updater->descent.theta[j];
    s.due[j] += steps * updater->descent.rate * updater->objective->l1;
    const double unpaid = s.due[j] * s.penalised[j] + copysign(1, theta - DBL_MIN) * s.paid[j];
    updater->descent.theta[j] = soft_threshold(theta, unpaid);
    s.paid[j] += updater->descent.theta[j] - theta;
}

/* The noise of rows would keep θ off 0, so they carry over what shrinking could not collect. */
static void shrink(const Updater *updater, const Descent *descent) {
    const Objective *objective = updater->objective;
    if (objective->l1 == 0)
        return;
    if (!updater->batch_size) {
        memset(updater->shrinking.due, 0, descent->size * sizeof(double));
        memset(updater->shrinking.paid, 0, descent->size * sizeof(double));
    }
    objective->executor->kernels->shrink(descent, &updater->shrinking,
                                         descent->rate * objective->l1);
}

/* g = share × sum */
static void take_step(Updater *updater, double share) {
    if (updater->optimizer == LRTRAIN_MOMENTUM)
        add_momentum(updater, share);
    else if (updater->optimizer == LRTRAIN_ADAM)
        adapt(updater, share);
    updater->objective->executor->kernels->take_step(
        &updater->descent, updater->optimizer == LRTRAIN_PLAIN ? share : 1, updater->sum);
    shrink(updater, &updater->descent);
    updater->in_batch = 0;
}

void lr_update(Updater *updater, const double *gradient) {
    copy_vector(updater->objective, updater->sum, gradient);
    take_step(updater, 1);
}

/* So that a row of the mean weight gets the rate itself. */
static double per_mean_weight(const Updater *updater) {
    return (double)updater->objective->design->rows / updater->objective->design->weight;
}

static void step_on_batch(Updater *updater) {
    take_step(updater, per_mean_weight(updater) / (double)updater->in_batch);
}

/* Applies the penalties of the steps since a level's parameter last had them. */
static void catch_up(const Updater *updater, size_t j, size_t step) {
    const double steps = (double)(step - updater->penalised_to[j]);
    updater->penalised_to[j] = step;
    if (updater->objective->l2 > 0 && steps > 0)
        updater->descent.theta[j] *= pow(1 - updater->descent.rate * updater->ridge[j], steps);
    if (updater->objective->l1 > 0 && steps > 0)
        shrink_level(updater, j, steps);
}

static void catch_up_all(Updater *updater) {
    for (size_t j = updater->objective->design->width;
         updater->lazy_steps && j < updater->descent.size; j++) {
        catch_up(updater, j, updater->lazy_steps);
        updater->penalised_to[j] = 0;
    }
    updater->lazy_steps = 0;
}

/* A row has one level of each category, so the others' penalties can wait until they are next used.
 */
static void step_with_lazy_penalties(Updater *updater, const Block *block) {
    const Objective *objective = updater->objective;
    const double share = per_mean_weight(updater);
    Descent dense = updater->descent;
    DesignRows row = block->x;
    Scores scores = scores_of(block, objective->threshold);
    double *before = updater->sum; /* which single rows do not use */
    dense.size = row.dense.width;
    row.dense.count = 1;
    for (size_t i = 0; i < block->count; i++, scores.y++, scores.weight++) {
        const uint32_t *ones = row.sparse = block->x.sparse + i * row.sparse_count;
        row.dense.x = row_of(&block->x.dense, i);
        for (size_t c = 0; c < row.sparse_count; c++) {
            catch_up(updater, ones[c], updater->lazy_steps);
            before[c] = dense.theta[ones[c]];
        }
        block->kernels->step_by_rows(&dense, share, objective->loss->formula, &row, &scores);
        shrink(updater, &dense);
        updater->lazy_steps++;
        for (size_t c = 0; c < row.sparse_count; c++) {
            if (objective->l2 > 0)
                dense.theta[ones[c]] -= dense.rate * updater->ridge[ones[c]] * before[c];
            if (objective->l1 > 0)
                shrink_level(updater, ones[c], 1);
            updater->penalised_to[ones[c]] = updater->lazy_steps;
        }
    }
    if (updater->is_traced)
        catch_up_all(updater);
}

bool lr_updater_flush(Updater *updater) {
    const bool has_rows = updater->in_batch > 0;
    catch_up_all(updater);
    if (has_rows)
        step_on_batch(updater);
    return has_rows;
}

Block lr_rows_for_step(const Updater *updater, const Block *block, size_t first) {
    return lr_block_slice(block, first,
                          smaller(block->count - first, updater->batch_size - updater->in_batch));
}

void lr_update_by_rows(Updater *updater, const Block *block) {
    const Objective *objective = updater->objective;
    const Scores scores = scores_of(block, objective->threshold);
    const bool takes_plain_rows =
        updater->batch_size == 1 && scores.outputs == 1 && updater->optimizer == LRTRAIN_PLAIN;
    if (takes_plain_rows && (objective->l1 > 0 || (objective->l2 > 0 && block->x.sparse_count))) {
        step_with_lazy_penalties(updater, block);
        return;
    }
    if (takes_plain_rows) {
        /* The same steps, with no sum to gather and clear for each. */
        block->kernels->step_by_rows(&updater->descent, per_mean_weight(updater),
                                     objective->loss->formula, &block->x, &scores);
        return;
    }
    for (size_t first = 0; first < block->count;) {
        const Block rows = lr_rows_for_step(updater, block, first);
        lr_block_apply(&rows, updater->descent.theta, objective->loss, objective->threshold,
                       nullptr);
        lr_block_add_gradient(&rows, updater->sum);
        first += rows.count;
        updater->in_batch += rows.count;
        if (updater->in_batch == updater->batch_size)
            step_on_batch(updater);
    }
}
