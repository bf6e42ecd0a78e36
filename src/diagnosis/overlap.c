/* A proof that many classes overlap, from one Gram matrix where Newton's step takes one for each
 * pair of classes.
 *
 * Let u be a row's least probability, G = 1/m Σ u x xᵀ, and gₖ the gradient of class k. Taking
 * u xᵀG⁻¹gₖ from each hₖ makes the gradient 0. If |xᵀG⁻¹gₖ| < 1 all stay positive, and Stiemke's
 * lemma applies as it does to Newton's step. */
#include "diagnosis/separation.h"
#include "fit/margins.h"

/* A margin is the difference of two such products, which add up to 0 over the classes. So none is
 * greater than the widest margin, and this leaves room for rounding. */
constexpr double WIDEST_MARGIN = 0.25;

static void add_least_gram(const Request *request, const Block *block, const Reply *reply,
                           double *scratch) {
    double *gram = lr_add_gradient(request, block, reply);
    for (size_t i = 0; i < block->count; i++) {
        double least = 1;
        for (size_t k = 0; k < request->design->response->outputs; k++)
            least = fmin(least, block->h[k * block->stride + i]);
        block->curvature[i] = block->weight[i] * least;
    }
    lr_block_add_gram(block, block->curvature, 1, gram, scratch);
}

static Needs needs_of_overlap(const Request *request, const Rows *) {
    return lr_gram_needs(request->design, 1);
}

const Question lr_overlap_question = {"whether the classes overlap", add_least_gram,
                                      needs_of_overlap, SEES_ROWS};

/* Turns the gradient into G⁻¹g, unless G is nearly singular. */
static bool solve_classes(const Objective *objective, const Matrix *factor, Point *at,
                          double *scratch) {
    const Kernels *kernels = objective->executor->kernels;
    const size_t size = factor->count, end = theta_size(objective->design);
    if (lr_cholesky(factor, RAISE_NOISE_PIVOTS, scratch, lr_workers_of(objective->executor)) <
        WEAK_PIVOT)
        return false;
    memset(at->gradient, 0, size * sizeof(double)); /* the first class may be held */
    for (size_t first = size; first < end; first += size) {
        lr_solve_transposed(factor, at->gradient + first, kernels);
        lr_solve_upper(factor, at->gradient + first, kernels);
        kernels->add_scaled(at->gradient, -1, at->gradient + first, size);
    }
    return true;
}

bool lr_prove_overlap(const Objective *objective, const double *theta, bool *overlaps) {
    const Design *design = objective->design;
    const size_t size = design->parameters;
    const double *free = objective->free + size;
    Arena arena = {};
    Point at = new_point(objective, &arena);
    const Matrix factor = lr_new_square(size, &arena);
    double *scratch = NEW(&arena, double, cholesky_scratch_size(size)), change = INFINITY;
    const double *gram = nullptr;
    if (arena_ok(&arena, error_of(objective))) {
        copy_vector(objective, at.theta, theta);
        gram = lr_evaluate_more(objective, &at, (Request){.question = &lr_overlap_question});
    }
    for (size_t a = 0; gram && a < size; a++)
        for (size_t b = a; b < size; b++)
            row_of(&factor, a)[b] = free[a] != 0 && free[b] != 0
                                        ? gram[gram_cell(design, size, a, b)] / at.sums.weight
                                        : a == b;
    const bool done = gram && (!solve_classes(objective, &factor, &at, scratch) ||
                               lr_margin_change(objective, at.gradient, WIDEST_MARGIN, &change));
    *overlaps = change <= WIDEST_MARGIN;
    lr_arena_free(&arena);
    return done;
}
