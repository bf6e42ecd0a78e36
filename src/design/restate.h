/* Writes a table's rows anew, where its target or its clusters have to be worked out. */
#ifndef DESIGN_RESTATE_H
#define DESIGN_RESTATE_H

#include "design/formula.h"

/* Where a row has no valid value. */
typedef struct {
    size_t row;
    Phrase cause; /* blank if there is no such row */
} Flaw;

/* Works out a formula's left side, and drops the rows in which that has a gap. A row of successes
 * and failures, or a proportion, becomes a row for each class, with its share as a count. With a
 * cluster column, each row is given its cluster's number. `weights` is a feature that is to be the
 * weights too. Does nothing if none of that applies. False after a failure other than a flaw. */
bool lr_restate(lrtrain_table *table, const Column *cluster, const Column *weights,
                lrtrain_context *context, Flaw *flaw);

static inline bool splits_rows(const Schema *schema) {
    const Node *left = schema->formula ? schema->formula->left : nullptr;
    return schema->has_proportions || (left && is_call_of(left, CALL_CBIND));
}

/* Unless they count trials, a row's two classes are one observation. */
static inline bool has_pairs_of_rows(const lrtrain_table *table) {
    return splits_rows(table->schema) &&
           (table->has_fractions || table->info.weighting != LRTRAIN_COUNTS);
}

/* Whether the target is from 0 to 1, and not always whole. */
bool lr_holds_proportions(const lrtrain_table *table, bool *holds, lrtrain_context *context);

#endif
