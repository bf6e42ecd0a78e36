/* Deals rows into a held-out fraction and folds, at random but evenly within each class. A table
 * with groups has those dealt whole, whatever their classes. */
#ifndef DESIGN_SPLIT_H
#define DESIGN_SPLIT_H

#include "design/rows.h"

/* A count is dealt as that many rows would be. Its row then becomes one for each part that has some
 * of it, in a table of the split's own. */
typedef struct {
    Rows training, held_out;
    Rows folded; /* the training rows again, each with its fold as its part */
    lrtrain_table *tables[2];
    Arena arena;
} Split;

/* Close it even after a failure. */
bool lr_split(Split *split, const Rows *all, const lrtrain_settings *settings,
              lrtrain_context *context);
void lr_split_close(Split *split);

#endif
