#include "design/split.h"

#include "base/random.h"

/* Past this total, most of each count is shared out in proportion, as drawing would take long. */
constexpr double MOST_DRAWS = 0x1p26;
/* Doubles count exactly up to here. */
constexpr double GREATEST_TOTAL = 0x1p53;

/* Each class draws its rows' parts from an urn of its own, without replacement, so the rows need
 * be seen only in order. An urn's first count is of held-out rows, and the rest are the folds. */
typedef struct {
    const Rows *all;
    const lrtrain_settings *settings;
    lrtrain_context *context;
    bool has_counts;
    size_t classes, parts;
    double total, *class_totals;
    size_t most_pieces;
    double *left; /* in each urn */
    double *urns;
    double *dealt; /* of the current row, to each part */
    Random random;
} Dealer;

static size_t class_of(const Dealer *dealer, const void *record) {
    const double target = number_of(record, 0, &dealer->all->table->layout);
    return dealer->classes > 1 ? (size_t)response_of(dealer->all->response, target) : 0;
}

static double count_of(const Dealer *dealer, const void *record) {
    const Layout *layout = &dealer->all->table->layout;
    return dealer->has_counts ? number_of(record, layout->weight_slot, layout) : 1;
}

static bool count_classes(Dealer *dealer) {
    if (dealer->all->table->group_count) {
        *dealer->class_totals = dealer->total = (double)dealer->all->table->group_count;
        return true;
    }
    Cursor cursor = {.table = dealer->all->table, .error = &dealer->context->error};
    for (const void *record; (record = lr_next_record(&cursor));) {
        const double count = count_of(dealer, record);
        dealer->class_totals[class_of(dealer, record)] += count;
        dealer->total += count;
        dealer->most_pieces += count < (double)dealer->parts ? (size_t)count : dealer->parts;
    }
    return lr_cursor_close(&cursor);
}

/* Roundings carry on from class to class, to keep the totals even. Returns the rows held out. */
static double fill_urns(Dealer *dealer) {
    const size_t folds = dealer->parts - 1;
    double seen = 0, held = 0;
    size_t next_fold = 0;
    for (size_t c = 0; c < dealer->classes; c++) {
        double *urn = dealer->urns + c * dealer->parts;
        const double count = dealer->left[c] = dealer->class_totals[c];
        seen += count;
        urn[0] = fmax(fmin(floor(dealer->settings->holdout * seen + 0.5) - held, count - 1), 0);
        held += urn[0];
        const double training = count - urn[0], rest = fmod(training, (double)folds);
        for (size_t fold = 0; fold < folds; fold++)
            urn[1 + (next_fold + fold) % folds] =
                (training - rest) / (double)folds + ((double)fold < rest);
        next_fold = (next_fold + (size_t)rest) % folds;
    }
    dealer->random = (Random){scramble(dealer->settings->seed)};
    return held;
}

static size_t draw(Dealer *dealer, size_t class_index) {
    double *urn = dealer->urns + class_index * dealer->parts;
    double ball = (double)random_below(&dealer->random, (size_t)dealer->left[class_index]--);
    size_t part = 0;
    while (ball >= urn[part])
        ball -= urn[part++];
    urn[part]--;
    return part;
}

static uint16_t name_part(size_t part) {
    return part ? (uint16_t)part : PART_HELD_OUT;
}

static bool deal_rows(Dealer *dealer, Rows *rows, Arena *arena) {
    uint16_t *parts = NEW(arena, uint16_t, rows->table->rows);
    uint16_t *of_groups = NEW(arena, uint16_t, rows->table->group_count);
    for (size_t group = 0; of_groups && group < rows->table->group_count; group++)
        of_groups[group] = name_part(draw(dealer, 0));
    Cursor cursor = {.table = rows->table, .error = &dealer->context->error};
    for (const void *record; parts && of_groups && (record = lr_next_record(&cursor));)
        parts[cursor.next - 1] = rows->table->group_count
                                     ? of_groups[group_of(record, &rows->table->layout)]
                                     : name_part(draw(dealer, class_of(dealer, record)));
    rows->parts = parts;
    return lr_cursor_close(&cursor) && arena_ok(arena, cursor.error);
}

static void deal_count(Dealer *dealer, size_t class_index, double count) {
    double *urn = dealer->urns + class_index * dealer->parts;
    const double share = dealer->total > MOST_DRAWS ? count / dealer->left[class_index] : 0;
    for (size_t part = 0; part < dealer->parts; part++) {
        const double bulk = dealer->dealt[part] = fmin(floor(share * urn[part]), count);
        urn[part] -= bulk;
        dealer->left[class_index] -= bulk;
        count -= bulk;
    }
    for (size_t draws = (size_t)count; draws; draws--)
        dealer->dealt[draw(dealer, class_index)]++;
}

/* The draws are the same each time, so that `joins_folds` changes only how they are listed. */
static bool deal_counts(Dealer *dealer, bool joins_folds, lrtrain_table **table, Rows *rows,
                        Arena *arena) {
    lrtrain_error *error = &dealer->context->error;
    uint16_t *parts = NEW(arena, uint16_t, dealer->most_pieces);
    if (!arena_ok(arena, error) ||
        !(*table = lr_table_like(dealer->all->table, dealer->most_pieces, dealer->context)))
        return false;
    const Layout *layout = &(*table)->layout;
    Cursor cursor = {.table = dealer->all->table, .error = error};
    Buffer pieces = {};
    size_t count = 0;
    bool ok = true;
    fill_urns(dealer);
    for (const void *record; ok && (record = lr_next_record(&cursor));) {
        const double whole = count_of(dealer, record);
        deal_count(dealer, class_of(dealer, record), whole);
        if (joins_folds)
            dealer->dealt[1] = whole - dealer->dealt[0];
        for (size_t part = 0; part < (joins_folds ? 2 : dealer->parts); part++) {
            char *piece = dealer->dealt[part] > 0 ? lr_buffer_room(&pieces, layout->size) : nullptr;
            if (!piece)
                continue;
            set_number(memcpy(piece, record, layout->size), layout->weight_slot,
                       dealer->dealt[part], layout);
            pieces.size += layout->size;
            parts[count++] = name_part(part);
        }
        if (pieces.size > MIB || cursor.next == cursor.table->rows) {
            ok = buffer_ok(&pieces, error) &&
                 lr_store_append(&(*table)->store, pieces.data, pieces.size, error);
            pieces.size = 0;
        }
    }
    lr_buffer_free(&pieces);
    (*table)->rows = count;
    *rows = (Rows){.table = *table, .response = rows->response, .parts = parts};
    return lr_cursor_close(&cursor) && ok && lr_store_settle(&(*table)->store, error);
}

static bool deal(Dealer *dealer, Split *split) {
    const lrtrain_settings *settings = dealer->settings;
    lrtrain_error *error = &dealer->context->error;
    const char *unit = dealer->all->table->info.cluster ? "cluster" : "row";
    if (!count_classes(dealer))
        return false;
    if (dealer->total > GREATEST_TOTAL)
        return BAD_DATA(error,
                        "%s: the counts add up to too many rows to deal out; if they are not "
                        "counts, use --sampling-weights",
                        dealer->all->table->info.name);
    const double held = fill_urns(dealer);
    if (settings->holdout > 0 && held == 0)
        return BAD_USAGE(error, "--holdout takes none of the %.0f %ss; raise the fraction",
                         dealer->total, unit);
    if ((double)settings->folds > dealer->total - held)
        return BAD_USAGE(error, "--cv %zu needs a %s for each fold, and there are %.0f",
                         settings->folds, unit, dealer->total - held);
    if (dealer->has_counts)
        return (held == 0 ||
                deal_counts(dealer, true, &split->tables[0], &split->training, &split->arena)) &&
               (!settings->folds ||
                deal_counts(dealer, false, &split->tables[1], &split->folded, &split->arena));
    const bool dealt = deal_rows(dealer, &split->folded, &split->arena);
    if (held > 0)
        split->training = split->folded;
    return dealt;
}

bool lr_split(Split *split, const Rows *all, const lrtrain_settings *settings,
              lrtrain_context *context) {
    *split = (Split){.training = *all, .folded = *all};
    Arena *arena = &split->arena;
    if (settings->holdout == 0 && !settings->folds)
        return true;
    Dealer dealer = {all,
                     settings,
                     context,
                     all->table->info.weighting == LRTRAIN_COUNTS && !all->table->group_count,
                     .classes = all->table->group_count ? 1 : larger(all->response->class_count, 1),
                     .parts = 1 + larger(settings->folds, 1)};
    dealer.class_totals = NEW(arena, double, dealer.classes);
    dealer.left = NEW(arena, double, dealer.classes);
    dealer.urns = NEW(arena, double, dealer.classes *dealer.parts);
    dealer.dealt = NEW(arena, double, dealer.parts);
    if (!arena_ok(arena, &context->error) || !deal(&dealer, split))
        return false;
    split->held_out = split->training;
    split->held_out.part = PART_HELD_OUT;
    split->held_out.only = true;
    return true;
}

void lr_split_close(Split *split) {
    for (size_t i = 0; i < COUNT_OF(split->tables); i++)
        lrtrain_table_free(split->tables[i]);
    lr_arena_free(&split->arena);
}
