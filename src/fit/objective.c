#include "fit/objective.h"

const Loss *lr_loss(lrtrain_model_kind model, lrtrain_loss loss, size_t outputs) {
    /* The sigmoid's MSE takes cross-entropy's bound, though its own is lower, so that the two are
     * compared at one rate. */
    static const Loss cross_entropy = {LOSS_CROSS_ENTROPY, COST_CROSS_ENTROPY, true, 0.25},
                      sigmoid_mse = {LOSS_SIGMOID_MSE, COST_HALF_MSE, true, 0.25},
                      softmax = {LOSS_SOFTMAX, COST_CROSS_ENTROPY, true, 0.5},
                      squares = {LOSS_SQUARES, COST_HALF_MSE, false, 1},
                      perceptron = {LOSS_PERCEPTRON, COST_ERROR_RATE, false, 0},
                      multiclass_perceptron = {LOSS_MULTICLASS_PERCEPTRON, COST_ERROR_RATE, false,
                                               0};
    if (model == LRTRAIN_LINEAR)
        return &squares;
    if (model == LRTRAIN_PERCEPTRON)
        return outputs > 1 ? &multiclass_perceptron : &perceptron;
    return outputs > 1 ? &softmax : loss == LRTRAIN_MSE ? &sigmoid_mse : &cross_entropy;
}

void lr_score_block(const Objective *objective, const Block *block, const double *theta,
                    LossSums *sums) {
    const Kernels *kernels = objective->sweeper->kernels;
    const Scores scores =
        scores_of(block, objective->design->response->outputs, objective->threshold);
    lr_block_score(block, objective->design, theta, kernels);
    kernels->apply_loss(objective->loss->kind, &scores, sums);
}

/* Numbers by numbers fill the upper triangle, and so do levels by levels. Levels by numbers go
 * below the diagonal, where they are runs. */
static void add_gram(const Objective *objective, const Block *block, const double *weight,
                     double sign, double *gram, double *scratch) {
    const Kernels *kernels = objective->sweeper->kernels;
    const size_t size = objective->design->parameters, categories = block->categories;
    kernels->add_gram(&block->x, weight, sign, &(Matrix){gram, size, size, size}, scratch);
    for (size_t i = 0; categories && i < block->count; i++) {
        const uint32_t *levels = block->levels + i * categories;
        const double w = sign * weight[i];
        for (size_t c = 0; c < categories; c++) {
            double *row = gram + levels[c] * size;
            kernels->add_scaled(row, w, block->x.x + i * block->x.stride, block->x.width);
            for (size_t later = c; later < categories; later++)
                row[levels[later]] += w;
        }
    }
}

static void add_grams(const Objective *objective, const Block *block, double *grams,
                      double *scratch) {
    const size_t outputs = objective->design->response->outputs,
                 size = objective->design->parameters;
    if (outputs == 1)
        add_gram(objective, block, block->curvature, 1, grams, scratch);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, grams += size * size) {
            for (size_t i = 0; i < block->count; i++)
                block->curvature[i] = block->weight[i] * block->h[k * block->stride + i] *
                                      block->h[l * block->stride + i];
            add_gram(objective, block, block->curvature, 1, grams, scratch);
        }
    }
}

/* A row's slopes add up to 0 over the classes, so their products are laid out as the Hessian is. */
static void add_scatter(const Objective *objective, const Block *block, double *grams,
                        double *scratch) {
    const size_t outputs = objective->design->response->outputs,
                 size = objective->design->parameters;
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = outputs > 1 ? k + 1 : 0; l < outputs; l++, grams += size * size) {
            const double *a = block->slope + k * block->stride,
                         *b = block->slope + l * block->stride;
            for (int sign = 1; sign >= (k == l ? 1 : -1); sign -= 2) {
                for (size_t i = 0; i < block->count; i++)
                    block->curvature[i] = fmax(sign * a[i] * b[i], 0);
                add_gram(objective, block, block->curvature, k == l ? 1 : -sign, grams, scratch);
            }
        }
    }
}

/* A partial holds the LossSums, padded, then the gradient, then the Gram matrices. */
enum { SUMS_SIZE = 8 };

typedef struct {
    const Objective *objective;
    Point *point;
    Want want;
    double *grams;
} Evaluation;

static void evaluate_block(const void *state, const Block *block, double *partial,
                           double *scratch) {
    const Evaluation *evaluation = state;
    const Objective *objective = evaluation->objective;
    const Design *design = objective->design;
    lr_score_block(objective, block, evaluation->point->theta, (LossSums *)partial);
    for (size_t k = 0; evaluation->want >= WANT_GRADIENT && k < design->response->outputs; k++)
        lr_block_add_rows(block, block->slope + k * block->stride,
                          partial + SUMS_SIZE + k * design->parameters,
                          objective->sweeper->kernels);
    if (evaluation->want >= WANT_CURVATURE)
        (evaluation->want == WANT_SCATTER ? add_scatter : add_grams)(
            objective, block, partial + SUMS_SIZE + theta_size(design), scratch);
}

static void merge_evaluation(void *state, double *partial) {
    const Evaluation *evaluation = state;
    const Design *design = evaluation->objective->design;
    const Kernels *kernels = evaluation->objective->sweeper->kernels;
    add_loss_sums(&evaluation->point->sums, (const LossSums *)partial);
    if (evaluation->want >= WANT_GRADIENT)
        kernels->add_scaled(evaluation->point->gradient, 1, partial + SUMS_SIZE,
                            theta_size(design));
    if (evaluation->want >= WANT_CURVATURE)
        kernels->add_scaled(evaluation->grams, 1, partial + SUMS_SIZE + theta_size(design),
                            grams_size(design));
}

double lr_l1_penalty(const Objective *objective, const double *theta) {
    double sum = 0;
    for (size_t j = 0; objective->l1 > 0 && j < theta_size(objective->design); j++)
        sum += fabs(objective->penalised[j] * theta[j]);
    return objective->l1 * sum;
}

static double cost_at(const Objective *objective, const Point *point) {
    const LossSums *sums = &point->sums;
    const CostKind kind = objective->loss->cost;
    double cost = (kind == COST_CROSS_ENTROPY ? sums->cross_entropy
                   : kind == COST_HALF_MSE    ? sums->squared_error / 2
                                              : sums->wrong) /
                  sums->weight;
    double squares = 0;
    for (size_t j = 0; j < theta_size(objective->design); j++) {
        const double penalised = objective->l2 > 0 ? objective->penalised[j] * point->theta[j] : 0;
        squares += isfinite(point->theta[j]) ? penalised * penalised : (double)INFINITY;
    }
    cost += objective->l2 / 2 * squares + lr_l1_penalty(objective, point->theta);
    return isnan(cost) ? (double)INFINITY : cost;
}

bool lr_evaluate(const Objective *objective, Point *point, Want want, double *grams) {
    const Design *design = objective->design;
    const size_t gradient_size = want >= WANT_GRADIENT ? theta_size(design) : 0;
    const bool wants_grams = want >= WANT_CURVATURE;
    Evaluation evaluation = {objective, point, want, grams};
    const Sweep sweep = {.state = &evaluation,
                         .design = design,
                         .partial_size =
                             SUMS_SIZE + gradient_size + (wants_grams ? grams_size(design) : 0),
                         .scratch_size = wants_grams ? GRAM_MAX_ROWS * design->width : 0,
                         .row_cost = wants_grams ? gram_row_cost(design) : 0,
                         .wants_tall_blocks = wants_grams && design->width > 32,
                         .visit = evaluate_block,
                         .merge = merge_evaluation};
    point->sums = (LossSums){0};
    if (gradient_size)
        memset(point->gradient, 0, gradient_size * sizeof(double));
    if (wants_grams)
        memset(grams, 0, grams_size(design) * sizeof(double));
    if (!lr_sweep(objective->sweeper, &objective->rows, &sweep))
        return false;
    point->cost = cost_at(objective, point);
    for (size_t j = 0; j < gradient_size; j++) {
        point->gradient[j] = objective->free[j] == 0 ? 0
                                                     : point->gradient[j] / point->sums.weight +
                                                           ridge_of(objective, j) * point->theta[j];
    }
    return true;
}

static double mean_of(double sum, double weight) {
    return isnan(sum) ? (double)INFINITY : sum / weight;
}

lrtrain_measures lr_measures(const Objective *objective, const LossSums *sums) {
    return (lrtrain_measures){
        objective->loss->gives_probabilities ? mean_of(sums->cross_entropy, sums->weight)
                                             : (double)NAN,
        mean_of(sums->squared_error, sums->weight),
        objective->design->response->class_count ? sums->wrong / sums->weight : (double)NAN};
}
