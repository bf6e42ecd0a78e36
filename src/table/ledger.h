/* Running sums of a table's rows, against which a row can be checked for being their total. */
#ifndef TABLE_LEDGER_H
#define TABLE_LEDGER_H

#include "base/memory.h"

typedef struct {
    double sum, count, least, greatest;
} Account;

/* Totals nest. Tier 0 has the rows since any total, tier 1 those since a total of totals, and so
 * on; the last has all. */
constexpr int TIERS = 4;

typedef struct {
    size_t width;
    Account *tiers[TIERS];
    size_t closed;   /* the tiers that totals have covered since the last row of data */
    double *heading; /* a row that may be the total of those below it */
    Account *below;  /* those, so far */
} Ledger;

/* In rising order. A total of one row, or a mean of few digits, agrees but proves nothing. */
typedef enum { DIFFERS, AGREES, ADDS_UP } Match;

typedef struct {
    Match match;
    double bits;   /* of evidence: the chance of so close a match is about 2^-bits */
    double rows;   /* that it covers */
    bool is_large; /* most of its numbers are above all of theirs */
} Check;

/* The evidence that a row with no label needs. */
constexpr double CONVINCING_BITS = 16;

void lr_ledger_open(Ledger *ledger, size_t width, Arena *arena);
/* Checks the row against those above, and enters it as data unless it matches. A label such as
 * Total lowers the evidence that is needed. */
Check lr_ledger_enter(Ledger *ledger, const double *row, bool has_label);

/* Takes a row that has just been entered as data to be a heading. */
void lr_ledger_start_group(Ledger *ledger, const double *row);
/* Checks the heading against the rows since. If it adds up, it is taken out of the sums. */
Check lr_ledger_end_group(Ledger *ledger, bool has_label);

#endif
