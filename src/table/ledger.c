#include "table/ledger.h"

#include "base/bounds.h"
#include "base/decimal.h"

#include <float.h>

/* The most that the rounding of its terms may move a total, as a share of it; and what is allowed
 * in any case, as six digits are all that is often printed. */
constexpr double MOST_ROUNDING = 0.01;
constexpr double LEAST_ROUNDING = 5e-6;
/* Evidence, in bits. A sum that outgrows its terms is no ordinary value, and neither is one that
 * stands alone in its row. Ordinary values crowd about the mean. A total may hold a ratio or a row
 * number too, so a number that differs only counts against it. */
constexpr double OUTGROWING_BITS = 3;
constexpr double LONE_BITS = 6;
constexpr double CROWDING_BITS = 2;
constexpr double DIFFERING_BITS = 3;
constexpr double LABELLED_BITS = 6;

static const Account empty = {0, 0, INFINITY, -INFINITY};

void lr_ledger_open(Ledger *ledger, size_t width, Arena *arena) {
    *ledger =
        (Ledger){width, .heading = NEW(arena, double, width), .below = NEW(arena, Account, width)};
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

typedef enum { NEITHER, TRIVIAL, SUM, MEAN, NUMBER_KINDS } NumberKind;

static NumberKind match_number(double x, Account account, bool has_label, double *bits) {
    const double largest = fmax(account.greatest, -account.least),
                 range = account.greatest - account.least;
    const double noise = 4 * DBL_EPSILON * account.count * largest, place = last_place(x);
    const double miss = fabs(x - account.sum), mean_miss = fabs(x - account.sum / account.count);
    /* In a column that doubles, each number is nearly the sum of those above, and twice the last.
     */
    const bool outgrows = fabs(x) > 2 * largest;
    const double rounding = place / 2 + fmin(place * sqrt(account.count), MOST_ROUNDING * fabs(x)) +
                            LEAST_ROUNDING * fabs(x);
    const bool is_sum = miss <= noise + (has_label || outgrows ? rounding : 0);
    if (!is_sum && mean_miss > noise + place / 2)
        return NEITHER;
    if (x == account.least || x == account.greatest || (is_sum && x == 0))
        return TRIVIAL;
    if (is_sum)
        *bits += log2(fmax(range, fabs(x)) / (place + 2 * miss + noise)) +
                 (outgrows ? OUTGROWING_BITS + 2 * log2(fabs(x) / largest) : 0);
    else
        *bits += fmax(log2(range / (place + noise)) - CROWDING_BITS, 0);
    return is_sum ? SUM : MEAN;
}

/* Most rows are told from a total without looking at their digits. */
static bool is_near(double x, Account account) {
    const double most = fmax(0.5, MOST_ROUNDING * fabs(x));
    return fabs(x - account.sum) <= 2 * most ||
           fabs(x * account.count - account.sum) <= 0.5 * account.count;
}

static Check check_row(const Ledger *ledger, const Account *accounts, const double *row,
                       bool has_label) {
    size_t counts[NUMBER_KINDS] = {}, numbers = 0, large = 0;
    Check check = {DIFFERS, 0, 0, false};
    for (size_t j = 0; j < ledger->width; j++) {
        if (isnan(row[j]) || accounts[j].count == 0)
            continue;
        numbers++;
        large += row[j] > accounts[j].greatest;
        check.rows = fmax(check.rows, accounts[j].count);
        counts[is_near(row[j], accounts[j])
                   ? match_number(row[j], accounts[j], has_label, &check.bits)
                   : NEITHER]++;
    }
    check.is_large = 2 * large > numbers;
    check.bits += (numbers == 1 && ledger->width > 1 && counts[SUM] ? LONE_BITS : 0) -
                  DIFFERING_BITS * (double)counts[NEITHER];
    /* A row of means but for one number is likelier the centre of a design, or filled in. */
    if (!counts[SUM] && counts[NEITHER] && !has_label)
        return check;
    if (check.bits >= (has_label ? LABELLED_BITS : CONVINCING_BITS) ||
        (has_label && counts[SUM] && !counts[NEITHER]))
        check.match = ADDS_UP;
    else if (has_label && numbers && !counts[NEITHER])
        check.match = AGREES;
    return check;
}

static void add_row(Account *accounts, bool starts_afresh, const double *row, size_t width) {
    for (size_t j = 0; j < width; j++) {
        const Account old = starts_afresh ? empty : accounts[j];
        const double x = row[j];
        accounts[j] = isnan(x)
                          ? old
                          : (Account){old.sum + x, old.count + 1, x < old.least ? x : old.least,
                                      x > old.greatest ? x : old.greatest};
    }
}

Check lr_ledger_enter(Ledger *ledger, const double *row, bool has_label) {
    Check best = {DIFFERS, 0, 0, false};
    size_t best_tier = 0;
    /* Below a total, the next tier up is the likeliest. */
    for (size_t turn = 0; turn < TIERS && best.match < ADDS_UP; turn++) {
        const size_t tier = (ledger->closed + turn) % TIERS;
        if (turn && tier && ledger->width &&
            ledger->tiers[tier]->count == ledger->tiers[tier - 1]->count &&
            ledger->tiers[tier]->sum == ledger->tiers[tier - 1]->sum)
            continue; /* the same rows again */
        const Check check = check_row(ledger, ledger->tiers[tier], row, has_label);
        if (!turn || check.match > best.match)
            best = check, best_tier = tier;
    }
    if (best.match) {
        ledger->closed = larger(ledger->closed, best_tier + 1);
        return best;
    }
    for (size_t tier = 0; tier < TIERS; tier++)
        add_row(ledger->tiers[tier], tier < smaller(ledger->closed, TIERS - 1), row, ledger->width);
    add_row(ledger->below, false, row, ledger->width);
    ledger->closed = 0;
    return best;
}

void lr_ledger_start_group(Ledger *ledger, const double *row) {
    for (size_t j = 0; j < ledger->width; j++) {
        ledger->heading[j] = row[j];
        ledger->below[j] = empty;
    }
}

Check lr_ledger_end_group(Ledger *ledger, bool has_label) {
    const Check check = check_row(ledger, ledger->below, ledger->heading, has_label);
    Account *all = ledger->tiers[TIERS - 1];
    for (size_t j = 0; check.match == ADDS_UP && j < ledger->width; j++) {
        all[j].sum -= isnan(ledger->heading[j]) ? 0 : ledger->heading[j];
        all[j].count -= !isnan(ledger->heading[j]);
    }
    return check;
}
