#include "fit/objective.h"

/* A reply's sums are the LossSums, padded to a whole vector, and then the gradient. */
enum { SUMS_SIZE = VECTOR_WIDTH };
_Static_assert(sizeof(LossSums) <= SUMS_SIZE * sizeof(double), "the sums fit");

static void add_cost(const Request *request, const Block *block, const Reply *reply,
                     double *scratch) {
    (void)scratch;
    lr_block_apply(block, request->vector, request->loss, request->threshold,
                   (LossSums *)reply->sums);
}

double *lr_add_gradient(const Request *request, const Block *block, const Reply *reply) {
    add_cost(request, block, reply, NULL);
    lr_block_add_gradient(block, reply->sums + SUMS_SIZE);
    return reply->sums + SUMS_SIZE + theta_size(request->design);
}

static void add_cost_and_gradient(const Request *request, const Block *block, const Reply *reply,
                                  double *scratch) {
    (void)scratch;
    lr_add_gradient(request, block, reply);
}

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

static const double *evaluate(const Objective *objective, Point *point, size_t gradient_size,
                              Request request) {
    request.shape.sums += SUMS_SIZE + gradient_size;
    request.design = objective->design;
    request.loss = objective->loss;
    request.threshold = objective->threshold;
    request.vector = point->theta;
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    if (!reply)
        return NULL;
    const double *sum = reply->sums + SUMS_SIZE;
    memcpy(&point->sums, reply->sums, sizeof point->sums);
    point->cost = cost_at(objective, point);
    for (size_t j = 0; j < gradient_size; j++)
        point->gradient[j] = objective->free[j] == 0 ? 0
                                                     : sum[j] / point->sums.weight +
                                                           ridge_of(objective, j) * point->theta[j];
    return sum + gradient_size;
}

const double *lr_evaluate_more(const Objective *objective, Point *point, Request more) {
    return evaluate(objective, point, theta_size(objective->design), more);
}

bool lr_evaluate(const Objective *objective, Point *point, Want want) {
    return (want == WANT_GRADIENT
                ? lr_evaluate_more(objective, point, (Request){.visit = add_cost_and_gradient})
                : evaluate(objective, point, 0, (Request){.visit = add_cost})) != NULL;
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
