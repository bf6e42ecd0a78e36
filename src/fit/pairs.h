/* The pairs of levels that share a row, among a design's large categories. Levels count from its
 * `small_parameters`. */
#ifndef FIT_PAIRS_H
#define FIT_PAIRS_H

#include "fit/objective.h"

typedef struct {
    size_t count;
    uint32_t *starts;   /* of each level's partners; nullptr if the pairs are not listed */
    uint32_t *partners; /* which come after it, in rising order */
} Pairs;

/* Zero has listed none yet. */
typedef struct KeptPairs {
    Pairs pairs;
    bool is_listed;
    Arena arena;
} KeptPairs;

/* Lists none if they are too many, or the rows are elsewhere. They last as long as the objective's
 * own do, or else the arena. */
bool lr_list_pairs(Pairs *pairs, const Objective *objective, Arena *arena);

/* For a pair that is listed. The search has no branch to mispredict but its length. */
static inline size_t place_of_pair(const Pairs *pairs, size_t level, size_t partner) {
    size_t place = pairs->starts[level];
    for (size_t left = pairs->starts[level + 1] - place; left > 1; left -= left / 2)
        place += pairs->partners[place + left / 2] <= partner ? left / 2 : 0;
    return place;
}

#endif
