/* Hands out the rows as blocks, one at a time and in a new order for each epoch. */
#ifndef DESIGN_FEEDER_H
#define DESIGN_FEEDER_H

#include "base/team.h"
#include "design/block.h"
#include "design/shuffle.h"

/* While one thread takes the blocks, a second is enough to prepare them. */
constexpr int FEEDER_WORKSPACES = 2 * WORKSPACES_PER_THREAD;

typedef void BlockTaker(void *state, const Block *block);

typedef struct {
    lrtrain_context *context;
    const Rows *rows;
    Shuffler shuffler;
    Block blocks[FEEDER_WORKSPACES];
    const Heap *heap;
    BlockTaker *take;
    void *state;
    Arena arena;
} Feeder;

/* Close it even after a failure. */
bool lr_feeder_open(Feeder *feeder, lrtrain_context *context, const Rows *rows,
                    const Design *design, const lrtrain_settings *settings);
bool lr_feed_epoch(Feeder *feeder, BlockTaker *take, void *state);
void lr_feeder_close(Feeder *feeder);

/* All three, for one epoch in the table's own order. */
bool lr_feed_in_order(lrtrain_context *context, const Rows *rows, const Design *design,
                      BlockTaker *take, void *state);

#endif
