/* A learning rate from the shape of the data: α = 1 / L, where L bounds the Hessian. That is the
 * loss's curvature times the largest eigenvalue of XᵀX / m. Descent converges below 2 / L. */
#include "fit/method.h"

#include "base/decimal.h"
#include "base/random.h"

/* An eigenvalue of twice the estimate, which is what would make descent diverge, has overtaken it
 * within the fewest steps of the power method. After those, it stops once it grows by less than
 * this. */
constexpr int FEWEST_STEPS = 8;
constexpr int MOST_STEPS = 30;
constexpr double SETTLED_GROWTH = 1.003;
/* A bounded gradient need be stable only on a usual row: one of this many times the mean ‖x‖². */
constexpr double USUAL_NORM = 4;
/* An epoch of more steps than this arrives anyway, and smaller ones leave less noise. */
constexpr double ENOUGH_STEPS = 250;

/* Adam moves each parameter by about α a step. In an epoch it may go this share of the way that
 * a standardised θ has to, which is the size of y; over many steps, by their square root. */
constexpr double ADAM_SHARE = 0.1;

/* XᵀX times the vector. */
static void multiply_block(const Request *request, const Block *block, const Reply *reply,
                           double *) {
    lr_block_multiply(block, request->vector, block->z);
    for (size_t i = 0; i < block->count; i++)
        block->z[i] *= block->weight[i];
    lr_block_add_rows(block, block->z, reply->sums);
}

static Needs needs_of_product(const Request *request, const Rows *) {
    return (Needs){.reply.sums = request->design->parameters,
                   .vector = request->design->parameters};
}

const Question lr_product_question = {"a learning rate", multiply_block, needs_of_product,
                                      SEES_ROWS};

/* The power method, on all the rows, since a few rare ones can decide it. */
static bool largest_eigenvalue(const Objective *objective, double *vector, double *eigenvalue) {
    const size_t size = objective->design->parameters;
    const Request request = {&lr_product_question, .design = objective->design, .vector = vector};
    Random random = {1};
    for (size_t j = 0; j < size; j++)
        vector[j] = objective->free[j] * (0.5 + random_unit(&random));
    for (int step = 1; step <= MOST_STEPS; step++) {
        const Reply *product = lr_pass(objective->executor, &objective->rows, &request);
        if (!product)
            return false;
        double length = 0;
        for (size_t j = 0; j < size; j++)
            length = hypot(length, product->sums[j] * objective->free[j]);
        for (size_t j = 0; length > 0 && j < size; j++)
            vector[j] = product->sums[j] * objective->free[j] / length;
        const double previous = *eigenvalue;
        *eigenvalue = length / objective->design->weight;
        if (step >= FEWEST_STEPS && *eigenvalue <= SETTLED_GROWTH * previous)
            break;
    }
    return true;
}

static void measure_norms(const Request *, const Block *block, const Reply *reply, double *) {
    for (size_t i = 0; i < block->count; i++) {
        const double norm = block->weight[i] * lr_row_squared_norm(block, i);
        *reply->sums += norm;
        widen_range(reply, 0, norm, norm);
    }
}

static Needs needs_of_norms(const Request *, const Rows *) {
    return (Needs){.reply = {.sums = 1, .ranges = 1}};
}

const Question lr_norms_question = {"a learning rate", measure_norms, needs_of_norms, SEES_ROWS};

/* What taking the rows a few at a time adds to the eigenvalue. */
static bool allow_for_noise(const Problem *problem, double *bound) {
    const Objective *objective = &problem->objective;
    const Design *design = objective->design;
    const Reply *norms = lr_pass(objective->executor, &objective->rows,
                                 &(Request){&lr_norms_question, .design = design});
    if (!norms)
        return false;
    const double rows = (double)design->rows,
                 batch = fmin((double)problem->settings.batch_size, rows);
    const double mean_norm = *norms->sums / design->weight;
    const double norm = objective->loss->link == LINK_LOGISTIC
                            ? USUAL_NORM * mean_norm
                            : *norms->greatest * rows / design->weight;
    *bound = fmax(*bound + norm / batch,
                  mean_norm / (double)design->term_count * rows / batch / ENOUGH_STEPS);
    return true;
}

static double to_two_digits(double rate) {
    const Numeral rounded = lr_rounded_numeral(rate, 2);
    return lr_parse_double((Text){rounded.text, rounded.size});
}

static double adam_rate(const Problem *problem) {
    const Design *design = problem->objective.design;
    const double batch_size = (double)problem->settings.batch_size,
                 size = sqrt(target_mean_square(design));
    const double steps = batch_size > 0 ? ceil((double)design->rows / batch_size) : 1;
    return ADAM_SHARE * (size > 0 ? size : 1) / sqrt(steps);
}

bool lr_descent_rate(const Problem *problem, double *rate) {
    const Objective *objective = &problem->objective;
    const int64_t batch_size = problem->settings.batch_size;
    const lrtrain_optimizer optimizer = problem->settings.optimizer;
    *rate = optimizer == LRTRAIN_ADAM ? to_two_digits(adam_rate(problem)) : 1;
    if (!is_smooth(objective->loss) || optimizer == LRTRAIN_ADAM)
        return true;
    Arena arena = {};
    double *vector = new_vector(objective, &arena), bound = 0;
    /* For single rows, their norms already bound the eigenvalue. */
    const bool done = arena_ok(&arena, error_of(objective)) &&
                      (batch_size == 1 || largest_eigenvalue(objective, vector, &bound)) &&
                      (batch_size < 0 || allow_for_noise(problem, &bound));
    lr_arena_free(&arena);
    /* Momentum adds up the noise of rows, by 1 / (1 - β). */
    const double damping =
        optimizer == LRTRAIN_MOMENTUM && batch_size > 0 ? 1 - problem->settings.momentum : 1;
    *rate = to_two_digits(damping / (curvature_bound(objective) * bound + objective->l2));
    return done;
}
