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

static Request request_at(const Objective *objective, const Point *point, size_t gradient_size,
                          Request request) {
    request.shape.sums += SUMS_SIZE + gradient_size;
    request.design = objective->design;
    request.loss = objective->loss;
    request.threshold = objective->threshold;
    request.vector = point->theta;
    return request;
}

static double gradient_from(const Objective *objective, const Point *point, size_t j, double sum) {
    return objective->free[j] == 0
               ? 0
               : sum / point->sums.weight + ridge_of(objective, j) * point->theta[j];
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
    request = request_at(objective, point, gradient_size, request);
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    return reply ? read_point(objective, point, gradient_size, reply->sums) : NULL;
}

const double *lr_evaluate_more(const Objective *objective, Point *point, Request more) {
    return evaluate(objective, point, theta_size(objective->design), more);
}

static void fetch_columns(const Request *request, const Block *block, const Matrix *x,
                          bool are_new) {
    double *columns = request->row_results;
    if (are_new || !columns)
        lr_block_gather(block, request->indices, request->index_count, x);
    for (size_t i = 0; columns && i < block->count; i++) {
        double *kept = columns + row_index(request->other, block->records[i]) * x->width;
        memcpy(are_new ? kept : row_of(x, i), are_new ? row_of(x, i) : kept,
               x->width * sizeof *kept);
    }
}

/* The cost and the gradient from only the subset's columns; and their Gram matrix, if the reply has
 * room for it. */
static void add_subset(const Request *request, const Block *block, const Reply *reply,
                       double *scratch) {
    const size_t width = round_up(request->index_count, VECTOR_WIDTH);
    double *theta = memset(scratch, 0, width * sizeof *theta), *gradient = reply->sums + SUMS_SIZE;
    const bool wants_gram = request->shape.sums > SUMS_SIZE + width;
    const Matrix x = {scratch + width, block->count, width, width};
    const Scores scores = scores_of(block, request->threshold);
    for (size_t j = 0; j < request->index_count; j++)
        theta[j] = request->vector[request->design->terms[request->indices[j]].parameter];
    fetch_columns(request, block, &x, wants_gram);
    block->kernels->multiply(&x, theta, block->z);
    block->kernels->apply_loss(request->loss, &scores, (LossSums *)reply->sums);
    block->kernels->add_rows(&x, block->slope, gradient);
    if (wants_gram)
        block->kernels->add_gram(&x, block->curvature, 1,
                                 &(Matrix){gradient + width, width, width, width},
                                 row_of(&x, GRAM_MAX_ROWS));
}

/* Likewise, and then the gradient of all the terms. */
static void add_subset_and_gradient(const Request *request, const Block *block, const Reply *reply,
                                    double *scratch) {
    const size_t size = request->design->parameters;
    Request part = *request;
    part.shape.sums -= size;
    add_subset(&part, block, reply, scratch);
    lr_block_add_records(block, block->slope, reply->sums + part.shape.sums);
}

static const double *evaluate_subset(const Objective *objective, Point *point, Want want,
                                     bool wants_gram) {
    const Subset *subset = objective->subset;
    const Design *design = objective->design;
    const bool wants_all = want == WANT_GRADIENT && !wants_gram && !objective->is_confined;
    const size_t width = round_up(subset->count, VECTOR_WIDTH),
                 cells = wants_gram ? width * width : 0;
    const double *sums = evaluate(
        objective, point, 0,
        (Request){wants_all ? add_subset_and_gradient : add_subset,
                  .shape.sums = width + (wants_all ? design->parameters : cells),
                  .indices = subset->terms, .index_count = subset->count,
                  .other = objective->rows.table, .row_results = subset->columns,
                  .scratch_size = (1 + 2 * (size_t)GRAM_MAX_ROWS) * width, .row_cost = cells / 16,
                  .wants_tall_blocks = true, .wants_records = true});
    for (size_t j = 0; sums && want == WANT_GRADIENT && j < design->parameters; j++)
        point->gradient[j] = wants_all ? gradient_from(objective, point, j, sums[width + j]) : 0;
    for (size_t i = 0; sums && want == WANT_GRADIENT && i < subset->count; i++) {
        const size_t j = design->terms[subset->terms[i]].parameter;
        point->gradient[j] = gradient_from(objective, point, j, sums[i]);
    }
    return sums ? sums + width : NULL;
}

const double *lr_evaluate_subset_gram(const Objective *objective, Point *point) {
    return evaluate_subset(objective, point, WANT_GRADIENT, true);
}

bool lr_evaluate(const Objective *objective, Point *point, Want want) {
    if (objective->subset)
        return evaluate_subset(objective, point, want, false) != NULL;
    return (want == WANT_GRADIENT
                ? lr_evaluate_more(objective, point, (Request){.visit = add_cost_and_gradient})
                : evaluate(objective, point, 0, (Request){.visit = add_cost})) != NULL;
}

bool lr_evaluate_together(const Objective *const *objectives, Point *const *points, size_t count) {
    const Objective *first = *objectives;
    const size_t size = theta_size(first->design);
    Request requests[MOST_TOGETHER] = {0};
    for (size_t i = 0; i < count; i++)
        requests[i] =
            request_at(objectives[i], points[i], size, (Request){.visit = add_cost_and_gradient});
    const Reply *reply = lr_shared_pass(first->executor, &first->rows, requests, count);
    for (size_t i = 0; reply && i < count; i++)
        read_point(objectives[i], points[i], size, reply->sums + i * requests->shape.sums);
    return reply != NULL;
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
