#include "fit/levels.h"

constexpr int MOST_STEPS = 5000;
/* A firm that nobody leaves has only rounding on T's diagonal, which must not be magnified. */
constexpr double LEAST_SHARE_LEFT = 0.03;

bool lr_level_block_open(LevelBlock *levels, const Objective *objective, size_t width,
                         Arena *arena) {
    const Design *design = objective->design;
    const size_t count = design->parameters - design->small_parameters;
    *levels = (LevelBlock){
        count,
        largest_category(design)->level_count,
        lr_arena_copy(arena, objective->free + design->small_parameters, count * sizeof(double)),
        NEW(arena, double, count),
        .inverses = NEW(arena, double, count),
        .vector = NEW(arena, double, design->parameters + count * width),
        .product = NEW(arena, double, count *width),
        .promises = NEW(arena, double, width),
        .lengths = NEW(arena, double, width)};
    if (!lr_list_pairs(&levels->pairs, objective, arena))
        return false;
    levels->pair_weights = NEW(arena, double, levels->pairs.count);
    return arena_ok(arena, error_of(objective));
}

void lr_add_level_weights(const Block *block, const Pairs *pairs, double *sums) {
    const Design *design = block->design;
    const size_t first = design->small_parameters, count = block->x.sparse_count;
    double *pair_sums = sums + (design->parameters - first);
    for (size_t i = 0; i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = design->small_categories; a < count; a++) {
            sums[ones[a] - first] += block->curvature[i];
            for (size_t b = a + 1; pairs && b < count; b++)
                pair_sums[place_of_pair(pairs, ones[a] - first, ones[b] - first)] +=
                    block->curvature[i];
        }
    }
}

void lr_read_level_weights(const LevelBlock *levels, const Objective *objective, const Point *at,
                           const double *sums) {
    const size_t first = objective->design->small_parameters;
    copy_vector(objective, levels->vector, at->theta);
    for (size_t l = 0; l < levels->count; l++)
        levels->diagonal[l] =
            levels->free[l] * (sums[l] / at->sums.weight + ridge_of(objective, first + l));
    for (size_t p = 0; p < levels->pairs.count; p++)
        levels->pair_weights[p] = sums[levels->count + p] / at->sums.weight;
}

INLINE void add_times(double *restrict sum, double factor, const double *restrict x, size_t width) {
    for (size_t j = 0; j < width; j++)
        sum[j] += factor * x[j];
}

/* What lies off the diagonal of L, times the direction. */
static void add_crossings(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    const Design *design = request->design;
    const size_t first = design->small_parameters, count = block->x.sparse_count,
                 width = *request->indices;
    const double *direction = request->vector + design->parameters;
    lr_block_apply(block, request->vector, request->loss, request->threshold, nullptr);
    for (size_t i = 0; i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = design->small_categories; a < count; a++)
            for (size_t b = design->small_categories; b < count; b++)
                if (a != b)
                    add_times(reply->sums + (ones[a] - first) * width, block->curvature[i],
                              direction + (ones[b] - first) * width, width);
    }
}

static Needs needs_of_crossings(const Request *request, const Rows *) {
    const Design *design = request->design;
    const size_t width = request->index_count ? *request->indices : 0,
                 cells = (design->parameters - design->small_parameters) * width;
    return (Needs){.reply.sums = cells,
                   .row_cost = 4 * width,
                   .vector = design->parameters + cells,
                   .index_bound = design->small_parameters + 1,
                   .is_absurd = !width || design->response->outputs > 1};
}

const Question lr_crossings_question = {"levels that share rows", add_crossings, needs_of_crossings,
                                        SEES_ROWS};

/* Of D and, as far as the pairs are listed, of T's diagonal. Where most people stay in one firm,
 * that takes a third of the steps that F's would. */
static void invert_diagonal(const LevelBlock *levels) {
    const uint32_t *starts = levels->pairs.starts;
    const double *weights = levels->pair_weights;
    double *left = memcpy(levels->inverses, levels->diagonal, levels->count * sizeof *left);
    for (size_t l = 0; l < levels->count; l++) {
        const double diagonal = levels->diagonal[l];
        levels->inverses[l] = diagonal > 0 ? 1 / fmax(left[l], LEAST_SHARE_LEFT * diagonal) : 0;
        if (starts && l < levels->eliminated)
            for (size_t p = starts[l]; p < starts[l + 1]; p++)
                left[levels->pairs.partners[p]] -= weights[p] * weights[p] * levels->inverses[l];
    }
}

/* ---- A sweep sets D's part of x to D⁻¹(b - Ex), and then F's part of the product to Lx. With no
 * b that is Tx, and D's part of x is only scratch. A level that is held counts as 0. ---- */

/* For `strip` of the columns, from `first`. */
INLINE void sweep_pairs(const LevelBlock *levels, const double *b, double *x, size_t width,
                        size_t first, size_t strip) {
    const uint32_t *starts = levels->pairs.starts, *partners = levels->pairs.partners;
    const double *weights = levels->pair_weights;
    double *product = levels->product + first;
    x += first;
    for (size_t l = 0; l < levels->eliminated; l++) {
        const double inverse = levels->inverses[l];
        double own[VECTOR_WIDTH];
        for (size_t j = 0; j < strip; j++)
            own[j] = b ? b[l * width + first + j] : 0;
        for (size_t p = starts[l]; p < starts[l + 1]; p++)
            add_times(own, -weights[p], x + partners[p] * width, strip);
        for (size_t j = 0; j < strip; j++)
            own[j] *= inverse;
        for (size_t p = starts[l]; p < starts[l + 1]; p++)
            add_times(product + partners[p] * width, weights[p], own, strip);
        if (b)
            memcpy(x + l * width, own, strip * sizeof *own);
    }
    for (size_t l = levels->eliminated; l < levels->count; l++) {
        for (size_t p = starts[l]; p < starts[l + 1]; p++) {
            add_times(product + l * width, weights[p], x + partners[p] * width, strip);
            add_times(product + partners[p] * width, weights[p], x + l * width, strip);
        }
    }
}

static bool sweep_rows(const LevelBlock *levels, const Objective *objective, const double *b,
                       double *x, size_t width) {
    const Design *design = objective->design;
    const Request request = {&lr_crossings_question, design,
                             objective->loss,        .vector = levels->vector,
                             .indices = &width,      .index_count = 1};
    const size_t rest = levels->eliminated * width, size = levels->count * width;
    double *direction = memmove(levels->vector + design->parameters, x, size * sizeof *x);
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (size_t at = 0; reply && at < rest; at++)
        x[at] = direction[at] =
            ((b ? b[at] : 0) - reply->sums[at] / design->weight) * levels->inverses[at / width];
    reply = lr_pass(objective->executor, &objective->rows, &request);
    if (reply)
        add_times(levels->product + rest, 1 / design->weight, reply->sums + rest, size - rest);
    return reply != nullptr;
}

static bool sweep(const LevelBlock *levels, const Objective *objective, const double *b, double *x,
                  size_t width) {
    for (size_t l = levels->eliminated; l < levels->count; l++)
        for (size_t at = l * width; at < (l + 1) * width; at++)
            levels->product[at] = levels->diagonal[l] * x[at];
    if (!levels->pairs.starts)
        return sweep_rows(levels, objective, b, x, width);
    if (width == 1)
        sweep_pairs(levels, b, x, 1, 0, 1);
    for (size_t first = 0; first + VECTOR_WIDTH <= width; first += VECTOR_WIDTH)
        sweep_pairs(levels, b, x, width, first, VECTOR_WIDTH);
    return true;
}

/* ---- Conjugate gradients ---- */

/* d ← diag⁻¹ r + β d, where β is the ratio of the last two promises, rᵀ diag⁻¹ r. A column that is
 * done keeps the promise 0. Returns whether all are. */
static bool turn(const LevelBlock *levels, double *restrict direction, const double *restrict r,
                 size_t width, const double *tolerances) {
    double *restrict beta = memset(levels->lengths, 0, width * sizeof *beta);
    for (size_t l = levels->eliminated; l < levels->count; l++) {
        const double inverse = levels->inverses[l];
        for (size_t j = 0; j < width; j++)
            beta[j] += inverse * r[l * width + j] * r[l * width + j];
    }
    bool is_done = true;
    for (size_t j = 0; j < width; j++) {
        const double promise = beta[j] > tolerances[j] ? beta[j] : 0;
        beta[j] = levels->promises[j] > 0 ? promise / levels->promises[j] : 0;
        levels->promises[j] = promise;
        is_done &= promise == 0;
    }
    for (size_t l = levels->eliminated; !is_done && l < levels->count; l++) {
        const double inverse = levels->inverses[l];
        for (size_t j = 0, at = l * width; j < width; j++, at++)
            direction[at] = inverse * r[at] + beta[j] * direction[at];
    }
    return is_done;
}

/* x ← x + t d and r ← r - t T d, where t = promise / dᵀT d. */
static void advance(const LevelBlock *levels, const double *restrict direction, double *restrict x,
                    double *restrict r, size_t width) {
    double *restrict t = memset(levels->lengths, 0, width * sizeof *t);
    const double *restrict product = levels->product;
    for (size_t l = levels->eliminated; l < levels->count; l++)
        for (size_t j = 0, at = l * width; j < width; j++, at++)
            t[j] += direction[at] * product[at];
    for (size_t j = 0; j < width; j++)
        t[j] = t[j] > 0 ? levels->promises[j] / t[j] : 0;
    for (size_t l = levels->eliminated; l < levels->count; l++) {
        for (size_t j = 0, at = l * width; j < width; j++, at++) {
            x[at] += t[j] * direction[at];
            r[at] -= t[j] * product[at];
        }
    }
}

bool lr_solve_levels(const LevelBlock *levels, const Objective *objective, double *x, double *b,
                     size_t width, const double *tolerances) {
    const size_t rest = levels->eliminated * width, size = levels->count * width;
    double *direction = levels->vector + objective->design->parameters;
    invert_diagonal(levels);
    if (!sweep(levels, objective, b, x, width))
        return false;
    add_times(b + rest, -1, levels->product + rest, size - rest);
    memset(levels->promises, 0, width * sizeof(double));
    int steps = 0;
    for (; steps < MOST_STEPS && !turn(levels, direction, b, width, tolerances); steps++) {
        if (!sweep(levels, objective, nullptr, direction, width))
            return false;
        advance(levels, direction, x, b, width);
    }
    const bool done = !steps || sweep(levels, objective, b, x, width);
    memset(b, 0, rest * sizeof *b);
    return done && steps < MOST_STEPS;
}
