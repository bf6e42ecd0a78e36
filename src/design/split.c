#include "design/rows.h"

#include "base/random.h"

/* Each class draws its rows' parts from an urn of its own, without replacement, so the rows need
 * be seen only in order. An urn's first count is of held-out rows, and the rest are the folds. */
typedef struct {
    const Rows *rows;
    size_t classes, parts;
    size_t *left; /* in each urn */
    size_t *urns;
    uint16_t *dealt;
    Random random;
} Dealer;

static void deal_row(Dealer *dealer, size_t row, size_t class_index) {
    size_t *urn = dealer->urns + class_index * dealer->parts;
    size_t ball = random_below(&dealer->random, dealer->left[class_index]--), part = 0;
    while (ball >= urn[part])
        ball -= urn[part++];
    urn[part]--;
    dealer->dealt[row] = part ? (uint16_t)part : PART_HELD_OUT;
}

/* Counts the classes or, once there is somewhere to put them, deals the rows. */
static bool visit_rows(Dealer *dealer, lrtrain_error *error) {
    const lrtrain_table *table = dealer->rows->table;
    Buffer room = {0};
    const char *records = "";
    for (size_t first = 0; records && first < table->rows; first += window_rows(table)) {
        const size_t count = smaller(window_rows(table), table->rows - first);
        records = lr_table_records(table, first, count, &room, error);
        for (size_t i = 0; records && i < count; i++) {
            const double y =
                response_of(dealer->rows->response,
                            number_of(record_at(records, i, &table->layout), 0, &table->layout));
            const size_t class_index = dealer->classes > 1 ? (size_t)y : 0;
            if (dealer->dealt)
                deal_row(dealer, first + i, class_index);
            else
                dealer->left[class_index]++;
        }
    }
    lr_buffer_free(&room);
    return records != NULL;
}

/* Roundings carry on from class to class, to keep the totals even. Returns the rows held out. */
static size_t fill_urns(const Dealer *dealer, double fraction) {
    const size_t folds = dealer->parts - 1;
    size_t seen = 0, held = 0, next_fold = 0;
    for (size_t c = 0; c < dealer->classes; c++) {
        size_t *urn = dealer->urns + c * dealer->parts;
        const size_t count = dealer->left[c];
        seen += count;
        urn[0] = count ? smaller((size_t)(fraction * (double)seen + 0.5) - held, count - 1) : 0;
        held += urn[0];
        const size_t training = count - urn[0];
        for (size_t fold = 0; fold < folds; fold++)
            urn[1 + (next_fold + fold) % folds] = training / folds + (fold < training % folds);
        next_fold = (next_fold + training) % folds;
    }
    return held;
}

static bool deal(Dealer *dealer, const lrtrain_settings *settings, Arena *arena,
                 lrtrain_error *error) {
    const size_t rows = dealer->rows->table->rows;
    if (!visit_rows(dealer, error))
        return false;
    const size_t held = fill_urns(dealer, settings->holdout);
    if (settings->holdout > 0 && !held)
        return BAD_USAGE(error, "--holdout takes none of the %zu rows; raise the fraction", rows);
    if (settings->folds > rows - held)
        return BAD_USAGE(error, "--cv %zu needs a row for each fold, and there are %zu",
                         settings->folds, rows - held);
    dealer->dealt = NEW(arena, uint16_t, rows);
    return arena_ok(arena, error) && visit_rows(dealer, error);
}

const uint16_t *lr_split(const Rows *all, const lrtrain_settings *settings, Arena *arena,
                         lrtrain_error *error) {
    Arena scratch = {0};
    Dealer dealer = {.rows = all,
                     .classes = larger(all->response->class_count, 1),
                     .parts = 1 + larger(settings->folds, 1),
                     .random = {scramble(settings->seed)}};
    dealer.left = NEW(&scratch, size_t, dealer.classes);
    dealer.urns = NEW(&scratch, size_t, dealer.classes * dealer.parts);
    const bool dealt = arena_ok(&scratch, error) && deal(&dealer, settings, arena, error);
    lr_arena_free(&scratch);
    return dealt ? dealer.dealt : NULL;
}
