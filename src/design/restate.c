#include "design/restate.h"

#include "base/decimal.h"

/* A count this near to a whole number is one: a proportion is seldom written to all its digits. */
constexpr double COUNT_ROUNDING = 1e-9;

typedef struct {
    const lrtrain_table *old;
    lrtrain_table *new;
    const Node *left;
    bool splits;          /* each row in two */
    bool has_odd_weights; /* that are not whole */
    const Column *cluster, *weights;
    Dictionary clusters; /* by the bytes of their values */
    Arena keys;
    Buffer records;
    Flaw *flaw;
} Restatement;

static double value_of(const Node *node, const void *record, const Layout *layout) {
    double value;
    lr_calculate(node, &(Block){.count = 1, .records = &record, .layout = layout}, nullptr, &value);
    return value;
}

static bool has_gap(const Node *node, const void *record, const Layout *layout) {
    return node &&
           (node->kind == NODE_NAME
                ? isnan(value_of(node, record, layout)) || has_gap(node->next, record, layout)
                : has_gap(node->left, record, layout) || has_gap(node->right, record, layout) ||
                      has_gap(node->next, record, layout));
}

/* Even of a label that is kept as its spelling. */
static double target_number(const Schema *schema, const Node *left, const void *record,
                            const Layout *layout) {
    const double y = left ? value_of(left, record, layout) : number_of(record, 0, layout);
    return !left && schema->target.is_category
               ? level_of(&schema->target.levels, (uint32_t)y)->number
               : y;
}

/* The rows outside 0 to 1, and those strictly between. */
static void count_shares(const Request *, const Block *block, const Reply *reply, double *) {
    const Node *left = block->schema->formula ? block->schema->formula->left : nullptr;
    for (size_t i = 0; i < block->count; i++) {
        const double y = target_number(block->schema, left, block->records[i], block->layout);
        reply->sums[0] += !(y >= 0 && y <= 1) && !has_gap(left, block->records[i], block->layout);
        reply->sums[1] += y > 0 && y < 1;
    }
}

static Needs needs_of_shares(const Request *, const Rows *rows) {
    const Formula *formula = rows->table->schema->formula;
    return (Needs){.reply.sums = 2,
                   .is_absurd =
                       rows->table->is_restated ||
                       (formula && formula->left && is_call_of(formula->left, CALL_CBIND))};
}

const Question lr_shares_question = {"whether the target is a proportion", count_shares,
                                     needs_of_shares, NEEDS_NO_DESIGN};

static bool may_hold_proportions(const lrtrain_table *table) {
    const Column *target = &table->schema->target;
    const Labels *labels = &table->labels;
    if (table->schema->formula && table->schema->formula->left)
        return !is_call_of(table->schema->formula->left, CALL_CBIND);
    for (size_t i = 0; i < labels->count; i++) {
        const double y = target->is_category
                             ? level_of(&target->levels, (uint32_t)labels->values[i])->number
                             : labels->values[i];
        if (!(y >= 0 && y <= 1))
            return false;
    }
    return !is_zero_and_one(labels);
}

bool lr_holds_proportions(const lrtrain_table *table, bool *holds, lrtrain_context *context) {
    *holds = may_hold_proportions(table);
    if (!*holds)
        return true;
    Executor executor;
    const Reply *reply = lr_executor_open(&executor, context, table, 1)
                             ? lr_pass(&executor, &(Rows){table, .response = &lr_any_number},
                                       &(Request){.question = &lr_shares_question})
                             : nullptr;
    *holds = reply && reply->sums[0] == 0 && reply->sums[1] > 0;
    lr_executor_close(&executor);
    return reply != nullptr;
}

static uint32_t find_cluster(Restatement *self, const void *record) {
    const Column *column = self->cluster;
    const Layout *layout = &self->old->layout;
    const double value = column->is_category ? codes_of(record, layout)[column->slot]
                                             : number_of(record, column->slot, layout) + 0.0;
    if (column->is_category ? value == CODE_MISSING : isnan(value))
        lr_phrase_add(&self->flaw->cause,
                      "the cluster, %s, is missing; --missing drop leaves such rows out",
                      lr_excerpt(text_of(column->name)).text);
    Text key = {(const char *)&value, sizeof value};
    const size_t index = dictionary_find(&self->clusters, key, hash_text(key));
    if (index != NOT_FOUND)
        return (uint32_t)index;
    key.data = lr_arena_text(&self->keys, key.data, key.size);
    self->keys.failed |=
        !key.data || lr_dictionary_add(&self->clusters, key, hash_text(key)) == NOT_FOUND;
    return (uint32_t)self->clusters.count - 1;
}

static void put_record(Restatement *self, const void *record, double y, double weight,
                       uint32_t group) {
    const Layout *from = &self->old->layout, *to = &self->new->layout;
    char *copy = lr_buffer_room(&self->records, to->size);
    if (!copy || weight == 0)
        return;
    memset(copy, 0, to->size);
    if (self->left || self->splits || self->weights) {
        for (size_t slot = 0; slot < to->numbers; slot++)
            set_number(copy, slot,
                       !slot                     ? y
                       : slot == to->weight_slot ? weight
                                                 : number_of(record, slot, from),
                       to);
        memcpy(copy + to->code_offset, codes_of(record, from),
               self->old->schema->codes * sizeof(uint32_t));
    } else {
        memcpy(copy, record, from->size);
    }
    if (self->cluster || self->splits)
        set_group(copy, group, to);
    self->records.size += to->size;
}

static void put_classes(Restatement *self, const void *record, const double shares[2],
                        double weight, uint32_t group) {
    for (int y = 1; y >= 0; y--) {
        const double count = weight * shares[y];
        const bool is_whole = fabs(count - round(count)) <= COUNT_ROUNDING * count;
        self->new->has_fractions |= !is_whole;
        put_record(self, record, y, is_whole ? round(count) : count, group);
    }
}

static void restate_row(Restatement *self, const void *record, size_t row) {
    const Layout *layout = &self->old->layout;

    const Node *left = self->left;
    if (has_gap(left, record, layout)) {
        self->new->info.dropped_rows++;
        return;
    }
    const bool has_counts = left && is_call_of(left, CALL_CBIND);
    const uint32_t group =
        self->cluster ? find_cluster(self, record) : (uint32_t)self->new->group_count++;
    const size_t weight_slot = self->weights ? self->weights->slot : layout->weight_slot;
    const double weight = weight_slot ? number_of(record, weight_slot, layout) : 1;
    self->has_odd_weights |= weight > floor(weight);
    if (!(weight >= 0))
        lr_phrase_add(&self->flaw->cause, "the weight is %s",
                      isnan(weight) ? "missing" : "below 0");
    const double y =
        self->splits || left
            ? target_number(self->old->schema, has_counts ? left->left : left, record, layout)
            : number_of(record, 0, layout);
    const double shares[] = {has_counts ? value_of(left->left->next, record, layout) : 1 - y, y};
    const bool is_valid = isfinite(shares[0] + y) && (!self->splits || (shares[0] >= 0 && y >= 0));
    if (!is_valid && isfinite(y) && !has_counts)
        lr_phrase_add(&self->flaw->cause, "the target is %s, and a proportion is from 0 to 1",
                      lr_numeral(y).text);
    else if (!is_valid && left)
        self->flaw->cause = lr_describe_undefined(left, record, layout);
    self->flaw->row = row;
    if (self->splits)
        put_classes(self, record, shares, weight, group);
    else
        put_record(self, record, y, weight, group);
}

static bool restate_rows(Restatement *self, lrtrain_error *error) {
    lrtrain_table *table = self->new;
    Cursor cursor = {.table = self->old, .error = error};
    bool ok = true;
    for (const void *record; ok && !self->flaw->cause.size && (record = lr_next_record(&cursor));) {
        restate_row(self, record, cursor.next - 1);
        if (self->records.size < MIB / 4 && cursor.next < self->old->rows)
            continue;
        uint64_t offset;
        ok = buffer_ok(&self->records, error) && arena_ok(&self->keys, error) &&
             lr_table_admit(table, self->records.data, self->records.size / table->layout.size,
                            &table->layout, &offset, error) &&
             lr_store_write(&table->store, offset, self->records.data, self->records.size, error);
        self->records.size = 0;
    }
    return lr_cursor_close(&cursor) && ok && lr_store_settle(&table->store, error);
}

static void take_rows(lrtrain_table *table, Restatement *self) {
    lrtrain_table *new = self->new;
    const Store old = table->store;
    table->store = new->store;
    new->store = old;
    table->is_restated = true;
    table->layout = new->layout;
    table->rows = new->rows;
    table->labels = new->labels;
    table->has_fractions |= new->has_fractions;

    table->info.clusters = self->clusters.count;
    table->info.rows -= new->info.dropped_rows;
    table->info.dropped_rows += new->info.dropped_rows;
    if ((self->splits || self->weights) && !table->info.weighting)
        table->info.weighting = self->has_odd_weights ? LRTRAIN_SAMPLING_WEIGHTS : LRTRAIN_COUNTS;
    const bool has_pairs = has_pairs_of_rows(table);
    table->group_count = self->cluster ? self->clusters.count : has_pairs ? new->group_count : 0;
}

/* In place, where nothing else changes. */
static bool number_clusters(lrtrain_table *table, const Column *cluster, Flaw *flaw,
                            lrtrain_error *error) {
    Restatement self = {table, .cluster = cluster, .flaw = flaw};
    for (size_t row = 0; row < table->rows && !flaw->cause.size; row++) {
        char *record = table->store.memory.data + row * table->layout.size;
        set_group(record, find_cluster(&self, record), &table->layout);
        flaw->row = row;
    }
    table->is_restated = true;
    table->group_count = table->info.clusters = self.clusters.count;
    const bool done = arena_ok(&self.keys, error);
    lr_dictionary_free(&self.clusters);
    lr_arena_free(&self.keys);
    return done;
}

bool lr_restate(lrtrain_table *table, const Column *cluster, const Column *weights,
                lrtrain_context *context, Flaw *flaw) {
    const Schema *schema = table->schema;
    const Node *left = schema->formula ? schema->formula->left : nullptr;
    const bool splits = splits_rows(schema);
    if (!left && !splits && !cluster && !weights)
        return true;
    if (table->remote)
        return table->remote->restate(table->remote, context, table);
    if (!left && !splits && !weights && table->layout.has_group && is_in_memory(table))
        return number_clusters(table, cluster, flaw, &context->error);
    Restatement self = {
        table,       lr_table_new(&context->error), left, splits, .cluster = cluster, weights,
        .flaw = flaw};
    Layout layout = left || splits || weights
                        ? layout_of(schema->numbers, schema->codes,
                                    splits || weights || table->layout.weight_slot)
                        : table->layout;
    layout = cluster || splits ? with_group(layout) : layout;
    const uint64_t rows = (uint64_t)table->rows * (splits ? 2 : 1);
    const bool done = self.new &&
                      lr_table_reset(self.new, context, layout, rows, rows, &context->error) &&
                      restate_rows(&self, &context->error);
    if (done && !flaw->cause.size)
        take_rows(table, &self);

    lrtrain_table_free(self.new);
    lr_dictionary_free(&self.clusters);
    lr_arena_free(&self.keys);
    lr_buffer_free(&self.records);
    return done;
}
