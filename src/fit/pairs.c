#include "fit/pairs.h"

#include "design/feeder.h"
#include "table/dictionary.h"

/* A list of the first length is always allowed. One past the second is no quicker than a pass.
 */
constexpr int FEW_PAIRS = 1 << 16;
constexpr int MOST_PAIRS = 1 << 22;
constexpr int BYTES_PER_PAIR = 256; /* with its weight in each reply, and room to spare */

typedef struct {
    Dictionary seen;
    size_t most;
    bool has_all;
} Collector;

static void collect(void *state, const Block *block) {
    Collector *self = state;
    const size_t count = block->x.sparse_count, first = block->design->small_parameters;
    for (size_t i = 0; self->has_all && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t a = block->design->small_categories; a < count; a++) {
            for (size_t b = a + 1; b < count; b++) {
                const uint64_t pair = key_of_pair(ones[a] - first, ones[b] - first);
                if (dictionary_find(&self->seen, PAIR_TEXT, pair) == NOT_FOUND)
                    self->has_all &= lr_dictionary_add(&self->seen, PAIR_TEXT, pair) < self->most;
            }
        }
    }
}

/* A stable counting sort by one half of each pair, which sets where each level starts. */
static void sort_by_half(const Pairs *pairs, size_t levels, const uint64_t *from, uint64_t *to,
                         int shift) {
    uint32_t *starts = memset(pairs->starts, 0, (levels + 1) * sizeof *starts);
    for (size_t p = 0; p < pairs->count; p++)
        starts[(uint32_t)(from[p] >> shift)]++;
    for (size_t level = 0; level < levels; level++)
        starts[level + 1] += starts[level];
    for (size_t p = pairs->count; p-- > 0;)
        to[--starts[(uint32_t)(from[p] >> shift)]] = from[p];
}

static void put_in_order(Pairs *pairs, size_t levels, const Dictionary *seen, Arena *arena) {
    Arena scratch = {};
    uint64_t *keys = NEW(&scratch, uint64_t, seen->count),
             *spare = NEW(&scratch, uint64_t, seen->count);
    arena->failed |= scratch.failed;
    *pairs =
        (Pairs){seen->count, NEW(arena, uint32_t, levels + 1), NEW(arena, uint32_t, seen->count)};
    if (!arena->failed) {
        for (size_t p = 0; p < seen->count; p++)
            keys[p] = seen->entries[p].hash;
        sort_by_half(pairs, levels, keys, spare, 0);
        sort_by_half(pairs, levels, spare, keys, FIRST_OF_PAIR_SHIFT);
        for (size_t p = 0; p < pairs->count; p++)
            pairs->partners[p] = (uint32_t)keys[p];
    }
    lr_arena_free(&scratch);
}

static bool list_pairs(Pairs *pairs, const Objective *objective, Arena *arena) {
    const Design *design = objective->design;
    lrtrain_context *context = objective->executor->context;
    const bool crosses = crosses_large_categories(design);
    Collector collector = {
        .most = smaller(larger(context->memory / BYTES_PER_PAIR, FEW_PAIRS), MOST_PAIRS),
        .has_all = !crosses || !design->is_remote};
    const bool done = !crosses || design->is_remote ||
                      lr_feed_in_order(context, &objective->rows, design, collect, &collector);
    *pairs = (Pairs){};
    if (done && collector.has_all)
        put_in_order(pairs, design->parameters - design->small_parameters, &collector.seen, arena);
    lr_dictionary_free(&collector.seen);
    return done && arena_ok(arena, error_of(objective));
}

bool lr_list_pairs(Pairs *pairs, const Objective *objective, Arena *arena) {
    KeptPairs *kept = objective->pairs;
    if (!kept)
        return list_pairs(pairs, objective, arena);
    kept->is_listed = kept->is_listed || list_pairs(&kept->pairs, objective, &kept->arena);
    *pairs = kept->pairs;
    return kept->is_listed;
}
