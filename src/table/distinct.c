#include "table/distinct.h"

#include "base/random.h"

#include <stdlib.h>

constexpr int FULL_CAPACITY = 1 << 17;

static bool is_sampled(const Distinct *distinct, uint64_t hash) {
    return hash && (hash & (((uint64_t)1 << distinct->zeros) - 1)) == 0;
}

static void insert(Distinct *distinct, uint64_t hash) {
    size_t slot = (size_t)(hash >> 40) & (distinct->capacity - 1);
    while (distinct->hashes[slot] && distinct->hashes[slot] != hash)
        slot = (slot + 1) & (distinct->capacity - 1);
    distinct->count += !distinct->hashes[slot];
    distinct->hashes[slot] = hash;
}

/* Doubles the table or, once it is full size, halves the sample. */
static bool make_room(Distinct *distinct, bool can_grow) {
    Distinct next = {.capacity = !distinct->capacity ? 64 : distinct->capacity << can_grow,
                     .zeros = distinct->zeros + !can_grow};
    next.hashes = calloc(next.capacity, sizeof *next.hashes);
    if (!next.hashes)
        return false;
    for (size_t slot = 0; slot < distinct->capacity; slot++)
        if (is_sampled(&next, distinct->hashes[slot]))
            insert(&next, distinct->hashes[slot]);
    free(distinct->hashes);
    *distinct = next;
    return true;
}

bool lr_distinct_merge(Distinct *distinct, uint64_t kept, unsigned zeros) {
    while (distinct->zeros < zeros)
        if (!make_room(distinct, false))
            return false;
    while (distinct->count >= distinct->capacity / 32 * 25)
        if (distinct->zeros > MOST_ZEROS ||
            !make_room(distinct, distinct->capacity < FULL_CAPACITY))
            return false;
    if (is_sampled(distinct, kept))
        insert(distinct, kept);
    return true;
}

bool lr_distinct_add(Distinct *distinct, uint64_t hash) {
    return lr_distinct_merge(distinct, scramble(hash + 1), 0);
}

void lr_distinct_free(Distinct *distinct) {
    free(distinct->hashes);
    *distinct = (Distinct){};
}
