#include "fit/levels.h"

#include "design/feeder.h"

enum {
    MOST_STEPS = 5000,
    /* A list of the first length is always allowed. One past the second is no quicker than a pass.
     */
    FEW_PAIRS = 1 << 16,
    MOST_PAIRS = 1 << 22,
    BYTES_PER_PAIR = 256 /* with its weight in each reply, and room to spare */
};

/* The dictionary compares keys of eight bytes by their hashes alone, so a pair is its own hash. */
static const Text pair_text = {NULL, sizeof(uint64_t)};

static uint64_t pair_of(const Design *design, uint32_t a, uint32_t b) {
    return (uint64_t)(a - design->small_parameters) << 32 | (b - design->small_parameters);
}

typedef struct {
    Dictionary *pairs;
    size_t most;
    bool has_all;
} PairList;

static void list_pairs(void *state, const Block *block) {
    PairList *list = state;
    const size_t count = block->x.sparse_count;
    for (size_t i = 0; list->has_all && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = block->design->small_categories; a < count; a++) {
            for (size_t b = a + 1; b < count; b++) {
                const uint64_t pair = pair_of(block->design, ones[a], ones[b]);
                if (dictionary_find(list->pairs, pair_text, pair) == NOT_FOUND)
                    list->has_all &= lr_dictionary_add(list->pairs, pair_text, pair) < list->most;
            }
        }
    }
}

static bool find_pairs(LevelBlock *levels, const Objective *objective) {
    lrtrain_context *context = objective->executor->context;
    levels->lists_pairs = false;
    if (objective->design->is_remote)
        return true;
    PairList list = {&levels->pairs,
                     smaller(larger(context->memory / BYTES_PER_PAIR, FEW_PAIRS), MOST_PAIRS),
                     true};
    const bool done =
        lr_feed_in_order(context, &objective->rows, objective->design, list_pairs, &list);
    levels->lists_pairs = list.has_all;
    if (!list.has_all)
        lr_dictionary_free(&levels->pairs);
    return done;
}

bool lr_level_block_open(LevelBlock *levels, const Objective *objective, size_t width,
                         Arena *arena) {
    const Design *design = objective->design;
    const size_t count = design->parameters - design->small_parameters;
    *levels = (LevelBlock){
        count,
        lr_arena_copy(arena, objective->free + design->small_parameters, count * sizeof(double)),
        NEW(arena, double, count),
        .lists_pairs = true,
        .vector = NEW(arena, double, design->parameters + count * width),
        .product = NEW(arena, double, count *width),
        .promises = NEW(arena, double, width),
        .lengths = NEW(arena, double, width)};
    if (crosses_large_categories(design) && !find_pairs(levels, objective))
        return false;
    levels->pair_weights = NEW(arena, double, levels->pairs.count);
    return arena_ok(arena, error_of(objective));
}

void lr_level_block_close(LevelBlock *levels) {
    lr_dictionary_free(&levels->pairs);
}

void lr_add_level_weights(const Block *block, const Dictionary *pairs, double *sums) {
    const Design *design = block->design;
    const size_t first = design->small_parameters, count = block->x.sparse_count;
    double *pair_sums = sums + (design->parameters - first);
    for (size_t i = 0; i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = design->small_categories; a < count; a++) {
            sums[ones[a] - first] += block->curvature[i];
            for (size_t b = a + 1; pairs && b < count; b++)
                pair_sums[dictionary_find(pairs, pair_text, pair_of(design, ones[a], ones[b]))] +=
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

static void add_times(double *restrict sum, double factor, const double *restrict x, size_t width) {
    for (size_t j = 0; j < width; j++)
        sum[j] += factor * x[j];
}

/* What lies off the diagonal of DᵀWD, times the direction. */
static void add_crossings(const Request *request, const Block *block, const Reply *reply,
                          double *scratch) {
    const Design *design = request->design;
    const size_t first = design->small_parameters, count = block->x.sparse_count,
                 width = *request->indices;
    const double *direction = request->vector + design->parameters;
    (void)scratch;
    lr_block_apply(block, request->vector, request->loss, request->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = design->small_categories; a < count; a++)
            for (size_t b = design->small_categories; b < count; b++)
                if (a != b)
                    add_times(reply->sums + (ones[a] - first) * width, block->curvature[i],
                              direction + (ones[b] - first) * width, width);
    }
}

static Needs needs_of_crossings(const Request *request, const Rows *rows) {
    (void)rows;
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

/* product = L × direction */
static bool multiply(const LevelBlock *levels, const Objective *objective, size_t width) {
    const Design *design = objective->design;
    const double *direction = levels->vector + design->parameters;
    double *product = levels->product;
    for (size_t l = 0; l < levels->count; l++)
        for (size_t at = l * width; at < (l + 1) * width; at++)
            product[at] = levels->diagonal[l] * direction[at];
    for (size_t p = 0; p < levels->pairs.count; p++) {
        const uint64_t pair = levels->pairs.entries[p].hash;
        const size_t a = (size_t)(pair >> 32) * width, b = (uint32_t)pair * width;
        add_times(product + a, levels->pair_weights[p], direction + b, width);
        add_times(product + b, levels->pair_weights[p], direction + a, width);
    }
    if (levels->lists_pairs)
        return true;
    const Reply *reply =
        lr_pass(objective->executor, &objective->rows,
                &(Request){&lr_crossings_question, design, objective->loss,
                           .vector = levels->vector, .indices = &width, .index_count = 1});
    if (reply)
        add_times(product, 1 / design->weight, reply->sums, levels->count * width);
    return reply != NULL;
}

static double inverse_of(const LevelBlock *levels, size_t l) {
    return levels->diagonal[l] > 0 ? 1 / levels->diagonal[l] : 0;
}

/* d ← diag⁻¹ r + β d, where β is the ratio of the last two promises, rᵀ diag⁻¹ r. A column that is
 * done keeps the promise 0. Returns whether all are. */
static bool turn(const LevelBlock *levels, double *restrict direction, const double *restrict r,
                 size_t width, const double *tolerances) {
    double *restrict beta = memset(levels->lengths, 0, width * sizeof *beta);
    for (size_t l = 0; l < levels->count; l++) {
        const double inverse = inverse_of(levels, l);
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
    for (size_t l = 0; !is_done && l < levels->count; l++) {
        const double inverse = inverse_of(levels, l);
        for (size_t j = 0, at = l * width; j < width; j++, at++)
            direction[at] = inverse * r[at] + beta[j] * direction[at];
    }
    return is_done;
}

/* x ← x + t d and r ← r - t L d, where t = promise / dᵀL d. */
static void advance(const LevelBlock *levels, const double *restrict direction, double *restrict x,
                    double *restrict r, size_t width) {
    double *restrict t = memset(levels->lengths, 0, width * sizeof *t);
    const double *restrict product = levels->product;
    for (size_t l = 0; l < levels->count; l++)
        for (size_t j = 0, at = l * width; j < width; j++, at++)
            t[j] += direction[at] * product[at];
    for (size_t j = 0; j < width; j++)
        t[j] = t[j] > 0 ? levels->promises[j] / t[j] : 0;
    for (size_t l = 0; l < levels->count; l++) {
        for (size_t j = 0, at = l * width; j < width; j++, at++) {
            x[at] += t[j] * direction[at];
            r[at] -= t[j] * product[at];
        }
    }
}

bool lr_solve_levels(const LevelBlock *levels, const Objective *objective, double *x, double *b,
                     size_t width, const double *tolerances) {
    const Kernels *kernels = objective->executor->kernels;
    const size_t size = levels->count * width;
    double *direction = memcpy(levels->vector + objective->design->parameters, x, size * sizeof *x);
    if (kernels->dot(x, x, size) > 0) {
        if (!multiply(levels, objective, width))
            return false;
        kernels->add_scaled(b, -1, levels->product, size);
    }
    memset(levels->promises, 0, width * sizeof(double));
    for (int step = 0; !turn(levels, direction, b, width, tolerances); step++) {
        if (step == MOST_STEPS || !multiply(levels, objective, width))
            return false;
        advance(levels, direction, x, b, width);
    }
    return true;
}
