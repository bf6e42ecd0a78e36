/* Counts distinct values in bounded memory: exactly up to 100,000, and beyond that to about 0.5%,
 * by keeping only the hashes that end in some number of zeros (Wegman's adaptive sampling). */
#ifndef TABLE_DISTINCT_H
#define TABLE_DISTINCT_H

#include <stddef.h>
#include <stdint.h>

constexpr int MOST_ZEROS = 40;

/* Zero has seen nothing. */
typedef struct {
    uint64_t *hashes;
    size_t capacity, count;
    unsigned zeros;
} Distinct;

bool lr_distinct_add(Distinct *distinct, uint64_t hash);
/* Adds one that another count has kept, by its own number of zeros. */
bool lr_distinct_merge(Distinct *distinct, uint64_t kept, unsigned zeros);
void lr_distinct_free(Distinct *distinct);

static inline size_t distinct_count(const Distinct *distinct) {
    return distinct->count << distinct->zeros;
}

#endif
