/* Running sums of a table's rows, against which a row can be checked for being their total. */
#ifndef TABLE_LEDGER_H
#define TABLE_LEDGER_H

#include "base/memory.h"

typedef struct {
    double sum, count, least, greatest;
} Account;

/* Totals nest. Tier 0 has the rows since any total, tier 1 those since a total of totals, and so
 * on; the last has all. */
enum { TIERS = 4 };

typedef struct {
    size_t width;
    Account *tiers[TIERS];
    size_t closed; /* the tiers that totals have covered since the last row of data */
} Ledger;

/* In rising order. A total of one row, or of zeros, agrees with them but proves nothing. */
typedef enum { DIFFERS, AGREES, ADDS_UP } Match;

void lr_ledger_open(Ledger *ledger, size_t width, Arena *arena);
/* If the row is a total, says how surely. Otherwise enters it as data. A row with a label such as
 * Total may hold means too, and may be off by the rounding of what it adds up. */
Match lr_ledger_enter(Ledger *ledger, const double *row, bool has_label);
/* Whether a labelled row that was entered as data is the total of all the others. */
bool lr_ledger_is_total_of_rest(Ledger *ledger, const double *row);

#endif
