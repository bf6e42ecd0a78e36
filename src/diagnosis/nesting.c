/* Aliases among the levels of two categories, as when each person stays in one firm.
 *
 * Join two levels if they share a row. In each group that this makes, the levels of one category
 * cover the same rows as those of the other, so the last is a combination of the rest. The two
 * categories have no other relation. */
#include "design/feeder.h"
#include "diagnosis/relation.h"

/* Nodes are the levels of the earlier category, and then those of the later. Each leads to a later
 * node of its group, or is the last. */
typedef struct {
    const Feature *earlier, *later;
    size_t earlier_place, later_place; /* among the categories */
    uint32_t *next;
    size_t groups;
} Pairing;

typedef struct {
    Pairing *pairings;
    size_t count;
} Pairings;

static uint32_t last_of(const Pairing *pairing, size_t node) {
    uint32_t *next = pairing->next;
    for (; next[node] != node; node = next[node])
        next[node] = next[next[node]];
    return (uint32_t)node;
}

static void join_levels(Pairing *pairing, const Block *block) {
    const Feature *earlier = pairing->earlier, *later = pairing->later;
    for (size_t i = 0; pairing->groups > 1 && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i),
                       a = last_of(pairing, ones[pairing->earlier_place] - earlier->parameter),
                       b = last_of(pairing, earlier->level_count + ones[pairing->later_place] -
                                                later->parameter);
        pairing->next[smaller(a, b)] = (uint32_t)larger(a, b);
        pairing->groups -= a != b;
    }
}

static void join_all(void *state, const Block *block) {
    const Pairings *all = state;
    for (size_t p = 0; p < all->count; p++)
        join_levels(&all->pairings[p], block);
}

static Pairing new_pairing(const Design *design, size_t a, size_t b, Arena *arena) {
    const bool is_in_order = design->categories[a]->terms < design->categories[b]->terms;
    const size_t earlier = is_in_order ? a : b, later = is_in_order ? b : a,
                 nodes = design->categories[a]->level_count + design->categories[b]->level_count;
    const Pairing pairing = {design->categories[earlier],
                             design->categories[later],
                             earlier,
                             later,
                             NEW(arena, uint32_t, nodes),
                             nodes};
    for (uint32_t node = 0; pairing.next && node < nodes; node++)
        pairing.next[node] = node;
    return pairing;
}

/* A baseline has no term, and is the bias less the other levels. */
static void write_relation(const Pairing *pairing, uint32_t last, double *relation) {
    const Feature *earlier = pairing->earlier, *later = pairing->later;
    relation[0] = -(double)(earlier->has_baseline && last_of(pairing, 0) == last);
    for (size_t level = 0; level < earlier->level_count; level++)
        relation[earlier->parameter + level] =
            -(double)(last_of(pairing, level) == last) - relation[0];
    for (size_t level = 0; level < later->level_count; level++)
        relation[later->parameter + level] = last_of(pairing, earlier->level_count + level) == last;
}

/* The group of the later category's baseline has lost a level already. */
static void accept_groups(const Ranking *ranking, const Pairing *pairing) {
    const Design *design = ranking->objective.design;
    const Feature *later = pairing->later;
    const size_t first = pairing->earlier->level_count;
    for (size_t level = later->has_baseline; level < later->level_count; level++) {
        const uint32_t node = (uint32_t)(first + level);
        if (last_of(pairing, node) != node || ranking->free[later->parameter + level] == 0 ||
            (later->has_baseline && last_of(pairing, first) == node))
            continue;
        double *relation = memset(ranking->direction, 0, design->parameters * sizeof *relation);
        write_relation(pairing, node, relation);
        if (design->has_bias || relation[0] == 0)
            lr_accept_relation(ranking, relation, &later->terms[level - later->has_baseline]);
    }
}

bool lr_find_nested_levels(const Ranking *ranking) {
    const Objective *objective = &ranking->objective;
    const Design *design = objective->design;
    const size_t count = design->category_count;
    if (count < 2 || design->is_remote)
        return true;
    Arena arena = {};
    Pairings all = {NEW(&arena, Pairing, count * (count - design->small_categories)), 0};
    for (size_t large = design->small_categories; all.pairings && large < count; large++)
        for (size_t other = 0; other < large; other++)
            all.pairings[all.count++] = new_pairing(design, other, large, &arena);
    const bool done =
        arena_ok(&arena, error_of(objective)) &&
        lr_feed_in_order(objective->executor->context, &objective->rows, design, join_all, &all);
    for (size_t p = 0; done && p < all.count; p++)
        accept_groups(ranking, &all.pairings[p]);
    lr_arena_free(&arena);
    return done;
}
