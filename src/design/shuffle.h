/* The order in which stochastic descent meets the rows.
 *
 * Rows come in heaps that fit in memory. A table in memory is one heap. One in a file is first
 * scattered at random among heaps, so that each is a fair sample even if the file is sorted. */
#ifndef DESIGN_SHUFFLE_H
#define DESIGN_SHUFFLE_H

#include "base/random.h"
#include "design/rows.h"

typedef struct {
    const char *records;
    const uint32_t *order; /* indices among the records */
    size_t count;
} Heap;

typedef struct {
    const Rows *rows;
    bool shuffles;
    Random random;
    size_t heap_count, heap_rows;
    uint32_t *heap_order;
    size_t *heap_starts; /* in `scattered`, or nullptr if the heaps are runs of the table itself */
    Store scattered;
    Heap heap;
    uint32_t *order;
    Buffer room;
    Arena arena;
} Shuffler;

/* Close it even after a failure. */
bool lr_shuffler_open(Shuffler *shuffler, const Rows *rows, const lrtrain_settings *settings,
                      size_t memory, lrtrain_error *error);
void lr_shuffler_close(Shuffler *shuffler);
/* The heaps of an epoch are taken in turn from 0. Valid until the next call; or nullptr. */
const Heap *lr_shuffler_heap(Shuffler *shuffler, size_t turn, lrtrain_error *error);

#endif
