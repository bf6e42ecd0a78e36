#include "table/ledger.h"

#include "base/decimal.h"

#include <float.h>

/* The most that the rounding of its terms may move a total, as a share of it. */
#define MOST_ROUNDING 1e-3
/* A mean proves something only if its column spans this many of its last digit. */
#define LEAST_SPAN 20

static const Account empty = {0, 0, INFINITY, -INFINITY};

void lr_ledger_open(Ledger *ledger, size_t width, Arena *arena) {
    *ledger = (Ledger){.width = width};
    for (size_t tier = 0; tier < TIERS; tier++) {
        ledger->tiers[tier] = NEW(arena, Account, width);
        for (size_t j = 0; ledger->tiers[tier] && j < width; j++)
            ledger->tiers[tier][j] = empty;
    }
}

/* The value of the number's last digit: 1 if it is whole. */
static double last_place(double x) {
    int decimals = 0;
    while (decimals < EXACT_POWERS &&
           rint(x * lr_exact_power_of_ten[decimals]) / lr_exact_power_of_ten[decimals] != x)
        decimals++;
    return 1 / lr_exact_power_of_ten[decimals];
}

static Match match_number(double x, Account account, bool has_label) {
    const double largest = fmax(account.greatest, -account.least), place = last_place(x);
    const double slack = place / 2 + 4 * DBL_EPSILON * account.count * largest;
    const double miss = fabs(x - account.sum), mean = account.sum / account.count;
    /* In a column that doubles, each number is nearly the sum of those above. */
    if (!has_label)
        return !(miss < slack) ? DIFFERS : fabs(x) > 2 * largest ? ADDS_UP : AGREES;
    if (miss < slack + fmin(place * sqrt(account.count), MOST_ROUNDING * fabs(x)))
        return x != 0 && x != account.greatest && x != account.least ? ADDS_UP : AGREES;
    if (!(fabs(x - mean) <= slack))
        return DIFFERS;
    return account.greatest - account.least >= LEAST_SPAN * place ? ADDS_UP : AGREES;
}

/* A total may hold a ratio or a row number too, so it is enough that most of its numbers match.
 * Without a label, one sum alone could be chance. */
static Match match_row(const Ledger *ledger, const Account *accounts, const double *row,
                       bool has_label) {
    size_t counts[ADDS_UP + 1] = {0}, numbers = 0;
    for (size_t j = 0; j < ledger->width; j++) {
        if (isnan(row[j]) || accounts[j].count == 0)
            continue;
        numbers++;
        /* Most rows are told from a total without looking at their digits. */
        const bool is_near = has_label || fabs(row[j] - accounts[j].sum) <= 1 + 1e-9 * fabs(row[j]);
        counts[is_near ? match_number(row[j], accounts[j], has_label) : DIFFERS]++;
    }
    const size_t fewest = has_label || (numbers == 1 && ledger->width > 1) ? 1 : 2;
    if (counts[ADDS_UP] >= fewest && counts[ADDS_UP] > counts[DIFFERS])
        return ADDS_UP;
    return has_label && counts[AGREES] && !counts[DIFFERS] ? AGREES : DIFFERS;
}

static void add_row(Ledger *ledger, const double *row) {
    for (size_t tier = 0; tier < TIERS; tier++) {
        const bool starts_afresh = tier < ledger->closed && tier + 1 < TIERS;
        for (size_t j = 0; j < ledger->width; j++) {
            const Account old = starts_afresh ? empty : ledger->tiers[tier][j];
            const double x = row[j];
            ledger->tiers[tier][j] =
                isnan(x) ? old
                         : (Account){old.sum + x, old.count + 1, x < old.least ? x : old.least,
                                     x > old.greatest ? x : old.greatest};
        }
    }
    ledger->closed = 0;
}

Match lr_ledger_enter(Ledger *ledger, const double *row, bool has_label) {
    Match best = DIFFERS;
    size_t best_tier = 0;
    /* Below a total, the next tier up is the likeliest. */
    for (size_t turn = 0; turn < TIERS && best < ADDS_UP; turn++) {
        const size_t tier = (ledger->closed + turn) % TIERS;
        const Match match = match_row(ledger, ledger->tiers[tier], row, has_label);
        if (match > best)
            best = match, best_tier = tier;
    }
    if (best == DIFFERS)
        add_row(ledger, row);
    else if (best_tier >= ledger->closed)
        ledger->closed = best_tier + 1;
    return best;
}

bool lr_ledger_is_total_of_rest(Ledger *ledger, const double *row) {
    Account *rest = ledger->tiers[0];
    for (size_t j = 0; j < ledger->width; j++) {
        const Account all = ledger->tiers[TIERS - 1][j];
        rest[j] = (Account){all.sum - row[j], all.count - 1, all.least, all.greatest};
        if (all.count > 2 && row[j] == all.greatest) /* it was the row's own */
            rest[j].greatest = nextafter(all.greatest, 0);
    }
    return match_row(ledger, rest, row, true) == ADDS_UP;
}
