#include "fit/quadratic.h"

static void add_cost(const Request *request, const Block *block, const Reply *reply, double *) {
    lr_block_apply(block, request->vector, request->loss, request->threshold,
                   (LossSums *)reply->sums);
}

double *lr_add_gradient(const Request *request, const Block *block, const Reply *reply) {
    add_cost(request, block, reply, nullptr);
    lr_block_add_gradient(block, reply->sums + SUMS_SIZE);
    return reply->sums + SUMS_SIZE + theta_size(request->design);
}

static void add_cost_and_gradient(const Request *request, const Block *block, const Reply *reply,
                                  double *) {
    lr_add_gradient(request, block, reply);
}

Needs lr_gradient_needs(const Design *design) {
    return (Needs){.reply.sums = SUMS_SIZE + theta_size(design), .vector = theta_size(design)};
}

Needs lr_gram_needs(const Design *design, size_t count) {
    /* Wider rows are worth tall blocks, which are gone over many times. */
    constexpr int NARROW_ROW = 32;
    Needs needs = lr_gradient_needs(design);
    needs.reply.sums += count * design->parameters * design->parameters;
    needs.scratch = gram_scratch_size(design);
    needs.row_cost = count * gram_row_cost(design);
    needs.wants_tall_blocks = design->width > NARROW_ROW;
    return needs;
}

static Needs needs_of_cost(const Request *request, const Rows *) {
    return (Needs){.reply.sums = SUMS_SIZE, .vector = theta_size(request->design)};
}

const Question lr_cost_question = {"the cost", add_cost, needs_of_cost, SEES_PRODUCTS};

static Needs needs_of_gradient(const Request *request, const Rows *) {
    return lr_gradient_needs(request->design);
}

const Question lr_gradient_question = {"the gradient", add_cost_and_gradient, needs_of_gradient,
                                       SEES_PRODUCTS};

double lr_l1_penalty(const Objective *objective, const double *theta) {
    double sum = 0;
    for (size_t j = 0; objective->l1 > 0 && j < theta_size(objective->design); j++)
        sum += fabs(objective->penalised[j] * theta[j]);
    return objective->l1 * sum;
}

static double cost_at(const Objective *objective, const Point *point) {
    double squares = 0;
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        const double penalised = objective->l2 > 0 ? objective->penalised[j] * point->theta[j] : 0;
        squares += isfinite(point->theta[j]) ? penalised * penalised : (double)INFINITY;
    }
    const double cost = point->sums.loss / point->sums.weight +
                        (objective->l2 / 2 * squares + lr_l1_penalty(objective, point->theta));
    return isnan(cost) ? (double)INFINITY : cost;
}

static Request request_at(const Objective *objective, const Point *point, Request request) {
    request.design = objective->design;
    request.loss = objective->loss;
    request.threshold = objective->threshold;
    request.vector = point->theta;
    return request;
}

/* Returns the sums that follow the point's. */
static const double *read_point(const Objective *objective, Point *point, size_t gradient_size,
                                const double *sums) {
    memcpy(&point->sums, sums, sizeof point->sums);
    point->cost = cost_at(objective, point);
    for (size_t j = 0; j < gradient_size; j++)
        point->gradient[j] = gradient_from(objective, point, j, sums[SUMS_SIZE + j]);
    return sums + SUMS_SIZE + gradient_size;
}

static const double *evaluate(const Objective *objective, Point *point, size_t gradient_size,
                              Request request) {
    request = request_at(objective, point, request);
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    return reply ? read_point(objective, point, gradient_size, reply->sums) : nullptr;
}

const double *lr_evaluate_cost(const Objective *objective, Point *point, Request more) {
    return evaluate(objective, point, 0, more);
}

const double *lr_evaluate_more(const Objective *objective, Point *point, Request more) {
    return evaluate(objective, point, theta_size(objective->design), more);
}

bool lr_evaluate(const Objective *objective, Point *point, Want want) {
    const double *sums =
        objective->quadratic
            ? lr_quadratic_sums(objective->quadratic, objective->executor->kernels, point->theta)
            : nullptr;
    if (sums)
        return read_point(objective, point,
                          want == WANT_GRADIENT ? theta_size(objective->design) : 0,
                          sums) != nullptr;
    if (objective->subset)
        return lr_evaluate_subset(objective, point, want);
    return (want == WANT_GRADIENT
                ? lr_evaluate_more(objective, point, (Request){.question = &lr_gradient_question})
                : lr_evaluate_cost(objective, point, (Request){.question = &lr_cost_question})) !=
           nullptr;
}

bool lr_evaluate_together(const Objective *const *objectives, Point *const *points, size_t count) {
    const Objective *first = *objectives;
    const size_t size = theta_size(first->design);
    Request requests[MOST_TOGETHER] = {};
    for (size_t i = 0; i < count; i++)
        requests[i] =
            request_at(objectives[i], points[i], (Request){.question = &lr_gradient_question});
    const Reply *reply = lr_shared_pass(first->executor, &first->rows, requests, count);
    for (size_t i = 0; reply && i < count; i++)
        read_point(objectives[i], points[i], size, reply->sums + i * (SUMS_SIZE + size));
    return reply != nullptr;
}

void lr_reprice(const Objective *objective, Point *point, double old_l2) {
    for (size_t j = 0; objective->l2 != old_l2 && j < theta_size(objective->design); j++)
        point->gradient[j] += (objective->l2 - old_l2) * objective->penalised[j] *
                              objective->penalised[j] * point->theta[j];
    point->cost = cost_at(objective, point);
}

static double mean_of(double sum, double weight) {
    return isnan(sum) ? (double)INFINITY : sum / weight;
}

lrtrain_measures lr_measures(const Objective *objective, const LossSums *sums) {
    return (lrtrain_measures){
        objective->loss->link == LINK_LOGISTIC ? mean_of(sums->cross_entropy, sums->weight)
                                               : (double)NAN,
        mean_of(sums->squared_error, sums->weight),
        objective->design->response->class_count ? sums->wrong / sums->weight : (double)NAN};
}
