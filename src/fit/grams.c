/* A Hessian, or the like, from Gram matrices of all the parameters. */
#include "fit/hessian.h"
#include "fit/panels.h"
#include "fit/quadratic.h"

static size_t gram_size(const Design *design) {
    return design->parameters * design->parameters;
}

/* Softmax's block (k, l) is -Σ hₖ hₗ x xᵀ. */
static void add_curvature(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply);
    if (outputs == 1)
        lr_block_add_gram(block, block->curvature, 1, gram, scratch);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *h_k = block->h + k * block->stride, *h_l = block->h + l * block->stride;
            for (size_t i = 0; i < block->count; i++)
                block->curvature[i] = block->weight[i] * h_k[i] * h_l[i];
            lr_block_add_gram(block, block->curvature, 1, gram, scratch);
        }
    }
}

/* gram += sign × Σ a b x xᵀ, over the rows where a b has the sign `part`. */
static void add_products(const Block *block, const double *a, const double *b, double part,
                         double sign, double *gram, double *scratch) {
    for (size_t i = 0; i < block->count; i++)
        block->curvature[i] = fmax(part * a[i] * b[i], 0);
    lr_block_add_gram(block, block->curvature, part * sign, gram, scratch);
}

/* For MSE through the softmax, Gauss and Newton's curvature is the square of the matrix above. Its
 * block (k, l) is -Σ hₖ hₗ (hₖ + hₗ - Σ hⱼ²) x xᵀ. */
static void add_squared_curvature(const Request *request, const Block *block, const Reply *reply,
                                  double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply), *squares = block->z,
           *factor = block->slope;
    for (size_t i = 0; i < block->count; i++) {
        squares[i] = 0;
        for (size_t k = 0; k < outputs; k++)
            squares[i] += block->h[k * block->stride + i] * block->h[k * block->stride + i];
    }
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *h_k = block->h + k * block->stride, *h_l = block->h + l * block->stride;
            for (size_t i = 0; i < block->count; i++)
                factor[i] = h_k[i] * h_l[i] * (h_k[i] + h_l[i] - squares[i]);
            add_products(block, block->weight, factor, 1, 1, gram, scratch);
            add_products(block, block->weight, factor, -1, 1, gram, scratch);
        }
    }
}

/* A row's slopes add up to 0 over the classes, so their products have the layout of H. */
static void add_scatter(const Request *request, const Block *block, const Reply *reply,
                        double *scratch) {
    const size_t outputs = request->design->response->outputs;
    double *gram = lr_add_gradient(request, block, reply);
    /* A count of w is w rows, each with 1/w of the slope. */
    for (size_t k = 0; request->design->has_counts && k < outputs; k++)
        for (size_t i = 0; i < block->count; i++)
            block->slope[k * block->stride + i] /= sqrt(block->weight[i]);
    if (outputs == 1)
        add_products(block, block->slope, block->slope, 1, 1, gram, scratch);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t l = k + 1; l < outputs; l++, gram += gram_size(request->design)) {
            const double *a = block->slope + k * block->stride,
                         *b = block->slope + l * block->stride;
            add_products(block, a, b, 1, -1, gram, scratch);
            add_products(block, a, b, -1, -1, gram, scratch);
        }
    }
}

static Needs needs_of_grams(const Request *request, const Rows *) {
    return lr_gram_needs(request->design, gram_count(request->design));
}

const Question lr_hessian_question = {"the gradient and Hessian", add_curvature, needs_of_grams,
                                      SEES_ROWS},
               lr_squared_hessian_question = {"the gradient and Hessian", add_squared_curvature,
                                              needs_of_grams, SEES_ROWS},
               lr_scatter_question = {"robust errors", add_scatter, needs_of_grams, SEES_ROWS};

static size_t pair_offset(const Design *design, size_t k, size_t l) {
    const size_t low = smaller(k, l), high = larger(k, l), outputs = design->response->outputs;
    return (low * (2 * outputs - low - 1) / 2 + high - low - 1) * gram_size(design);
}

/* Softmax's block (k, k), Σ hₖ (1 - hₖ) x xᵀ, is minus the sum of the others in its row, which
 * keeps its digits as hₖ nears 1. */
static double block_cell(const Design *design, const double *grams, size_t k, size_t l,
                         size_t cell) {
    if (design->response->outputs == 1)
        return grams[cell];
    if (k != l)
        return -grams[pair_offset(design, k, l) + cell];
    double sum = 0;
    for (l = 0; l < design->response->outputs; l++)
        sum += l == k ? 0 : grams[pair_offset(design, k, l) + cell];
    return sum;
}

typedef struct {
    const Hessian *hessian;
    const Objective *objective;
    const double *grams;
    double share;
} Filling;

static void fill_rows(const void *state, const Panel *rows) {
    const Filling self = *(const Filling *)state;
    const Design *design = self.objective->design;
    const size_t *index = self.hessian->index, size = design->parameters;
    for (size_t i = rows->first; i < rows->first + rows->count; i++) {
        double *row = row_of(&self.hessian->matrix, i);
        const size_t k = index[i] / size;
        for (size_t j = i, l = k; j < self.hessian->matrix.count; j++) {
            while (index[j] >= (l + 1) * size)
                l++;
            row[j] = self.share *
                     block_cell(design, self.grams, k, l,
                                gram_cell(design, size, index[i] - k * size, index[j] - l * size));
        }
        row[i] += ridge_of(self.objective, index[i]);
    }
}

static bool fill(const Hessian *hessian, const Objective *objective, const Point *point,
                 const double *grams) {
    return grams &&
           lr_for_each_panel(objective->executor, hessian->matrix.count, 0, fill_rows,
                             &(Filling){hessian, objective, grams, 1 / point->sums.weight});
}

bool lr_hessian_by(Hessian *hessian, const Objective *objective, Point *point, Request request) {
    return fill(hessian, objective, point, lr_evaluate_more(objective, point, request));
}

bool lr_scatter_at(Hessian *hessian, const Objective *objective, Point *point) {
    return lr_hessian_by(hessian, objective, point, (Request){.question = &lr_scatter_question});
}

bool lr_whole_hessian_at(Hessian *hessian, const Objective *objective, Point *point) {
    if (objective->quadratic)
        return lr_evaluate(objective, point, WANT_GRADIENT) &&
               fill(hessian, objective, point, objective->quadratic->gram.x);
    const bool is_squared = objective->design->response->outputs > 1 && !objective->loss->is_convex;
    return lr_hessian_by(
        hessian, objective, point,
        (Request){.question = is_squared ? &lr_squared_hessian_question : &lr_hessian_question});
}

void lr_factor_gram(const Objective *objective, const double *gram, double weight, double ridges,
                    const Matrix *factor, double *scratch) {
    const Design *design = objective->design;
    const size_t size = design->parameters;
    const double *free = objective->free + size; /* the first class may be held */
    const double share = 1 / weight;
    for (size_t a = 0; a < size; a++) {
        double *row = row_of(factor, a);
        for (size_t b = a; b < size; b++)
            row[b] = free[a] * free[b] * share * gram[gram_cell(design, size, a, b)];
        row[a] += free[a] * ridges * ridge_of(objective, a);
    }
    lr_cholesky(factor, RAISE_NOISE_PIVOTS, scratch, lr_workers_of(objective->executor));
}
