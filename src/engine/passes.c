/* The passes over a table that an engine has described. */
#include "engine/remote.h"

#include "design/restate.h"

Wire lr_start_task(const RemoteTable *self, Task task, Buffer *body) {
    Wire wire = lr_start_request(&self->engine, body);
    wire_choice(&wire, task, TASK_PASS);
    lr_buffer_add(body, self->options.data, self->options.size);
    if (task >= TASK_RESTATE)
        lr_buffer_add(body, self->plan.data, self->plan.size);
    return wire;
}

/* How far dataset.c has got with the table: the columns that are left, whether its rows have been
 * restated, and what its formula's terms were made from. */
static void write_stage(Wire *wire, const lrtrain_table *table, bool checks_domains) {
    const Schema *schema = table->schema;
    wire_flag(wire, checks_domains);
    lr_wire_length(wire, schema->feature_count, SIZE_MAX);
    for (size_t f = 0; f < schema->feature_count; f++)
        lr_wire_string(wire, schema->features[f].name);
    wire_flag(wire, schema->has_proportions);
    wire_flag(wire, table->is_restated);
    wire_flag(wire, schema->formula != nullptr);
    if (schema->formula) {
        Design inputs = schema->formula->first_inputs;
        lr_wire_design(wire, &inputs);
    }
}

typedef struct {
    lrtrain_context *context;
    const Reply *total;
    Buffer room;
} Merger;

static bool merge_reply(void *state, size_t, Wire *wire) {
    Merger *merger = state;
    Reply part;
    if (!lr_reply_start(&part, merger->total->shape, &merger->room))
        return out_of_memory(&merger->context->error);
    lr_read_numbers(wire, part.sums, reply_size(part.shape));
    lr_reply_merge(merger->total, &part, lr_kernels(merger->context));
    return true;
}

static bool do_pass(Remote *remote, lrtrain_context *context, const Rows *rows,
                    const Request *requests, size_t count, const Reply *total) {
    RemoteTable *self = (RemoteTable *)remote;
    Inquiry inquiry = {*rows, .count = count};
    Buffer body = {};
    Wire wire = lr_start_task(self, TASK_PASS, &body);
    memcpy(inquiry.requests, requests, count * sizeof *requests);
    /* The survey of a formula's terms is the first to work them out. */
    write_stage(&wire, rows->table, requests->expansion && !rows->table->is_restated);
    lr_wire_inquiry(&wire, &inquiry);
    if (!is_sound(&wire)) {
        lr_buffer_free(&body);
        return BAD_USAGE(
            &context->error,
            "an engine cannot find %s: that needs the rows in one place, or a reply of over %d MiB",
            requests->question->topic, MAX_MESSAGE_MIB);
    }
    Merger merger = {context, .total = total};
    const bool done =
        lr_exchange(&self->engine, context, &body,
                    &(Errand){requests->question->topic, ALL_FILES, merge_reply, &merger});
    lr_buffer_free(&merger.room);
    return done;
}

typedef struct {
    RemoteTable *self;
    lrtrain_table *table;
    size_t kept; /* rows, before any are split */
    lrtrain_weighting weighting;
} Restated;

static bool add_restated(void *state, size_t, Wire *wire) {
    Restated *sum = state;
    lrtrain_table *table = sum->table;
    const Column *target = &table->schema->target;
    const bool has_codes = target->is_category && !table->schema->has_proportions;
    uint32_t *codes = has_codes ? NEW(wire->arena, uint32_t, code_count(&target->levels)) : nullptr;
    for (uint32_t code = 0; codes && code < code_count(&target->levels); code++)
        codes[code] = code;
    table->rows += wire_count(wire, 0);
    sum->kept += wire_count(wire, 0);
    table->has_fractions |= wire_flag(wire, false);
    sum->weighting =
        (lrtrain_weighting)larger(sum->weighting, wire_choice(wire, 0, LRTRAIN_SAMPLING_WEIGHTS));
    const double typical = lr_wire_number(wire, 0);
    *sum->self->typical = isfinite(*sum->self->typical) ? *sum->self->typical : typical;
    lr_read_labels(wire, &table->labels, codes, code_count(&target->levels));
    wire_require(wire, sum->kept <= table->info.rows && (table->labels.count || !table->rows));
    return true;
}

static bool restate(Remote *remote, lrtrain_context *context, lrtrain_table *table) {
    RemoteTable *self = (RemoteTable *)remote;
    Restated sum = {self, table, 0, LRTRAIN_UNWEIGHTED};
    Buffer body = {};
    Wire wire = lr_start_task(self, TASK_RESTATE, &body);
    write_stage(&wire, table, true);
    table->rows = 0;
    table->labels = (Labels){.count = 0};
    *self->typical = NAN;
    if (!lr_exchange(&self->engine, context, &body,
                     &(Errand){"the target", ALL_FILES, add_restated, &sum}))
        return false;
    table->is_restated = true;
    table->info.dropped_rows += table->info.rows - sum.kept;
    table->info.rows = sum.kept;
    table->info.weighting = table->info.weighting ? table->info.weighting : sum.weighting;
    table->layout = layout_of(table->schema->numbers, table->schema->codes,
                              table->info.weighting != LRTRAIN_UNWEIGHTED);
    table->group_count = has_pairs_of_rows(table) ? sum.kept : 0;
    return true;
}

Remote lr_remote_passes(void) {
    return (Remote){do_pass, restate, nullptr};
}
