#include "fit/guess.h"

#include "fit/hessian.h"

/* With fewer classes the whole Hessian is cheap. With more parameters, the blocks are not. */
constexpr int FEWEST_CLASSES = 16;
constexpr int MOST_PARAMETERS = 256;
/* The curvature changes fastest at first, so a guess may be renewed at this epoch and each time it
 * doubles. */
constexpr int FIRST_RENEWAL = 4;
/* Contrasts pay only in a fit that has longer to go than they would take. */
constexpr int EPOCHS_BY_CONTRASTS = 16;

Guess lr_first_guess(const Objective *objective, Arena *arena) {
    const Design *design = objective->design;
    const double curvature = curvature_bound(objective) / (double)design->response->outputs;
    double *diagonal = new_vector(objective, arena);
    for (const Term *term = design->terms; diagonal && term < design->terms + design->term_count;
         term++)
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters)
            diagonal[j] =
                1 / (curvature * typical_size(term) * typical_size(term) + ridge_of(objective, j));
    return (Guess){objective, diagonal, .arena = arena};
}

static bool suits_blocks(const Design *design) {
    return design->response->outputs >= FEWEST_CLASSES && design->parameters <= MOST_PARAMETERS &&
           theta_size(design) * design->parameters <= design->matrix_room;
}

bool lr_can_renew_guess(const Objective *objective) {
    return objective->l1 == 0 && objective->loss->is_convex &&
           (suits_blocks(objective->design) || isfinite(lr_cost_of_contrasts(objective->design)));
}

bool lr_is_guess_due(const Guess *guess, size_t epoch, double epochs_to_come) {
    const Objective *objective = guess->objective;
    return epoch >= FIRST_RENEWAL && !(epoch & (epoch - 1)) && lr_can_renew_guess(objective) &&
           (suits_blocks(objective->design) ||
            epochs_to_come > EPOCHS_BY_CONTRASTS + lr_cost_of_contrasts(objective->design) /
                                                       pass_cost(objective->design));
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

static Needs needs_of_class_blocks(const Request *request, const Rows *) {
    return lr_gram_needs(request->design, request->design->response->outputs);
}

const Question lr_class_blocks_question = {"each class's curvature", add_blocks,
                                           needs_of_class_blocks, SEES_ROWS};

/* Adding one vector to every class changes only the penalty, which the blocks cannot know. At the
 * optimum the penalised coefficients add up to 0 over the classes, so steps are kept that way. */
static void centre_classes(const Objective *objective, double *x) {
    const size_t size = objective->design->parameters, end = theta_size(objective->design);
    for (size_t j = 0; objective->l2 > 0 && j < size; j++) {
        double mean = 0;
        for (size_t at = j; objective->penalised[j] > 0 && at < end; at += size)
            mean += x[at] / (double)objective->design->response->outputs;
        for (size_t at = j; at < end; at += size)
            x[at] -= mean;
    }
}

bool lr_renew_guess(Guess *guess, Point *point) {
    const Objective *objective = guess->objective;
    Arena *arena = guess->arena;
    const Design *design = objective->design;
    const size_t size = design->parameters, outputs = design->response->outputs;
    if (!suits_blocks(design))
        return lr_find_contrasts(&guess->contrasts, objective, point, arena);
    if (!guess->factors) {
        guess->factors = NEW(arena, Matrix, outputs);
        guess->scratch = NEW(arena, double, cholesky_scratch_size(size));
        for (size_t k = 0; guess->factors && k < outputs; k++)
            guess->factors[k] = lr_new_square(size, arena);
    }
    if (!arena_ok(arena, error_of(objective)))
        return false;
    centre_classes(objective, point->theta);
    const double *gram =
        lr_evaluate_more(objective, point, (Request){.question = &lr_class_blocks_question});
    for (size_t k = 0; gram && k < outputs; k++)
        lr_factor_gram(objective, gram + k * size * size, point->sums.weight, 1, &guess->factors[k],
                       guess->scratch);
    return gram != nullptr;
}

static void solve_blocks(const Guess *guess, double *x) {
    const Objective *objective = guess->objective;
    const size_t size = objective->design->parameters;
    centre_classes(objective, x);
    for (size_t k = 0; k < objective->design->response->outputs; k++) {
        lr_solve_transposed(&guess->factors[k], x + k * size, objective->executor->kernels);
        lr_solve_upper(&guess->factors[k], x + k * size, objective->executor->kernels);
    }
    centre_classes(objective, x);
}

/* Either guess suits softmax best with all the classes free. So a held one is given the gradient
 * that the others imply, and its step is then taken from them all. */
void lr_apply_guess(const Guess *guess, double *x) {
    const Objective *objective = guess->objective;
    const size_t size = objective->design->parameters, end = theta_size(objective->design);
    for (size_t j = 0; objective->l1 == 0 && j < size; j++)
        for (size_t at = size + j; objective->free[j] == 0 && at < end; at += size)
            x[j] -= x[at];
    if (guess->factors)
        solve_blocks(guess, x);
    else if (guess->contrasts.along)
        lr_solve_by_contrasts(&guess->contrasts, objective, x);
    else
        for (size_t j = 0; j < end; j++)
            x[j] *= guess->diagonal[j];
    for (size_t j = 0; j < size; j++)
        for (size_t k = end / size; objective->free[j] == 0 && k-- > 0;)
            x[k * size + j] -= x[j];
}
