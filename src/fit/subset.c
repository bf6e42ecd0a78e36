/* J(θ) from only the columns of the terms where θ is not 0. After the loss's sums, a reply has the
 * gradient of those terms, and then perhaps their Gram matrix or the gradient of all. */
#include "fit/objective.h"

static size_t width_of(const Request *request) {
    return round_up(request->index_count, VECTOR_WIDTH);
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

static Matrix add_members(const Request *request, const Block *block, const Reply *reply,
                          double *scratch, bool are_new) {
    const size_t width = width_of(request);
    double *theta = memset(scratch, 0, width * sizeof *theta);
    const Matrix x = {scratch + width, block->count, width, width};
    const Scores scores = scores_of(block, request->threshold);
    for (size_t j = 0; j < request->index_count; j++)
        theta[j] = request->vector[request->design->terms[request->indices[j]].parameter];
    fetch_columns(request, block, &x, are_new);
    block->kernels->multiply(&x, theta, block->z);
    block->kernels->apply_loss(request->loss, &scores, (LossSums *)reply->sums);
    block->kernels->add_rows(&x, block->slope, reply->sums + SUMS_SIZE);
    return x;
}

static void add_alone(const Request *request, const Block *block, const Reply *reply,
                      double *scratch) {
    add_members(request, block, reply, scratch, false);
}

static void add_with_gram(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const Matrix x = add_members(request, block, reply, scratch, true);
    block->kernels->add_gram(
        &x, block->curvature, 1,
        &(Matrix){reply->sums + SUMS_SIZE + x.width, x.width, x.width, x.width},
        row_of(&x, GRAM_MAX_ROWS));
}

static void add_with_rest(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const Matrix x = add_members(request, block, reply, scratch, false);
    Block whole = *block;
    lr_block_imply(&whole, request->design);
    lr_block_add_rows(&whole, block->slope, reply->sums + SUMS_SIZE + x.width);
}

static Needs needs_of_subset(const Request *request, const Rows *) {
    const Design *design = request->design;
    const size_t width = width_of(request),
                 cells = request->question->visit == add_with_gram ? width * width : 0,
                 rest = request->question->visit == add_with_rest ? design->parameters : 0;
    return (Needs){{.sums = SUMS_SIZE + width + cells + rest},
                   (1 + 2 * (size_t)GRAM_MAX_ROWS) * width,
                   cells / 16,
                   .wants_tall_blocks = true,
                   .vector = design->parameters,
                   .index_bound = design->term_count,
                   .is_absurd = design->response->outputs > 1};
}

const Question lr_subset_question = {"the gradient of some terms", add_alone, needs_of_subset,
                                     SEES_RECORDS},
               lr_subset_gram_question = {"the Hessian of some terms", add_with_gram,
                                          needs_of_subset, SEES_RECORDS},
               lr_subset_rest_question = {"the gradient", add_with_rest, needs_of_subset,
                                          SEES_RECORDS};

static const double *evaluate(const Objective *objective, Point *point, Want want,
                              const Question *question) {
    const Subset *subset = objective->subset;
    const Design *design = objective->design;
    const Request request = {question, .indices = subset->terms, .index_count = subset->count,
                             .other = objective->rows.table, .row_results = subset->columns};
    const double *sums = lr_evaluate_cost(objective, point, request);
    if (!sums || want == WANT_COST)
        return sums;
    const double *rest = sums + width_of(&request);
    for (size_t j = 0; j < design->parameters; j++)
        point->gradient[j] =
            question == &lr_subset_rest_question ? gradient_from(objective, point, j, rest[j]) : 0;
    for (size_t i = 0; i < subset->count; i++) {
        const size_t j = design->terms[subset->terms[i]].parameter;
        point->gradient[j] = gradient_from(objective, point, j, sums[i]);
    }
    return rest;
}

bool lr_evaluate_subset(const Objective *objective, Point *point, Want want) {
    const bool wants_rest = want == WANT_GRADIENT && !objective->is_confined;
    return evaluate(objective, point, want,
                    wants_rest ? &lr_subset_rest_question : &lr_subset_question) != nullptr;
}

const double *lr_evaluate_subset_gram(const Objective *objective, Point *point) {
    return evaluate(objective, point, WANT_GRADIENT, &lr_subset_gram_question);
}
