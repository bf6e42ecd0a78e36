#include "fit/class_blocks.h"

/* With fewer classes the whole Hessian is cheap. With more parameters, the blocks are not. */
enum { FEWEST_CLASSES = 16, MOST_PARAMETERS = 256 };

bool lr_suits_class_blocks(const Objective *objective) {
    const Design *design = objective->design;
    return design->response->outputs >= FEWEST_CLASSES && design->parameters <= MOST_PARAMETERS &&
           theta_size(design) * design->parameters <= design->matrix_room && objective->l1 == 0 &&
           objective->loss->is_convex;
}

/* Block k is Σ hₖ (1 - hₖ) x xᵀ. */
static void add_blocks(const Request *request, const Block *block, const Reply *reply,
                       double *scratch) {
    const size_t size = request->design->parameters;
    double *grams = lr_add_gradient(request, block, reply);
    for (size_t k = 0; k < request->design->response->outputs; k++) {
        const double *h = block->h + k * block->stride;
        for (size_t i = 0; i < block->count; i++)
            block->curvature[i] = block->weight[i] * h[i] * (1 - h[i]);
        lr_block_add_gram(block, block->curvature, 1, grams + k * size * size, scratch);
    }
}

static Needs needs_of_class_blocks(const Request *request, const Rows *rows) {
    (void)rows;
    return lr_gram_needs(request->design, request->design->response->outputs);
}

const Question lr_class_blocks_question = {"each class's curvature", add_blocks,
                                           needs_of_class_blocks, SEES_ROWS};

bool lr_class_blocks_at(ClassBlocks *blocks, const Objective *objective, Point *point,
                        Arena *arena) {
    const Design *design = objective->design;
    const size_t size = design->parameters, outputs = design->response->outputs;
    if (!blocks->factors) {
        blocks->factors = NEW(arena, Matrix, outputs);
        blocks->scratch = NEW(arena, double, cholesky_scratch_size(size));
        for (size_t k = 0; blocks->factors && k < outputs; k++)
            blocks->factors[k] = lr_new_square(size, arena);
    }
    if (!arena_ok(arena, error_of(objective)))
        return false;
    const double *gram =
        lr_evaluate_more(objective, point, (Request){.question = &lr_class_blocks_question});
    for (size_t k = 0; gram && k < outputs; k++, gram += size * size) {
        const double *free = objective->free + size; /* the first class may be held */
        for (size_t a = 0; a < size; a++) {
            double *row = row_of(&blocks->factors[k], a);
            for (size_t b = a; b < size; b++)
                row[b] =
                    free[a] * free[b] * gram[gram_cell(design, size, a, b)] / point->sums.weight;
            row[a] += free[a] * ridge_of(objective, k * size + a);
        }
        lr_cholesky(&blocks->factors[k], RAISE_NOISE_PIVOTS, blocks->scratch,
                    objective->executor->kernels);
    }
    return gram != NULL;
}

/* Adding one vector to every class changes only the penalty, which the blocks cannot know. At the
 * optimum the penalised coefficients add up to 0 over the classes, so steps are kept that way. */
void lr_centre_classes(const Objective *objective, double *x) {
    const size_t size = objective->design->parameters, end = theta_size(objective->design);
    for (size_t j = 0; objective->l2 > 0 && j < size; j++) {
        double mean = 0;
        for (size_t at = j; objective->penalised[j] > 0 && at < end; at += size)
            mean += x[at] / (double)objective->design->response->outputs;
        for (size_t at = j; at < end; at += size)
            x[at] -= mean;
    }
}

void lr_class_blocks_solve(const ClassBlocks *blocks, const Objective *objective,
                           double *solution) {
    const size_t size = objective->design->parameters;
    lr_centre_classes(objective, solution);
    for (size_t k = 0; k < objective->design->response->outputs; k++) {
        lr_solve_transposed(&blocks->factors[k], solution + k * size, objective->executor->kernels);
        lr_solve_upper(&blocks->factors[k], solution + k * size, objective->executor->kernels);
    }
    lr_centre_classes(objective, solution);
}
