#include "engine/part.h"

#include "engine/envelope.h"
#include "engine/messages.h"

typedef struct {
    lrtrain_context context; /* whose notes go into the reply */
    const char *path;
    Wire request, reply;
    Buffer notes;
    Reading reading;
    Syntax syntax;
    lrtrain_table *table;
} Part;

static void keep_note(void *user, const char *text) {
    lr_buffer_add(&((Part *)user)->notes, text, strlen(text) + 1);
}

static bool is_usable(Part *part) {
    return arena_ok(part->request.arena, &part->context.error) &&
           (!part->request.failed ||
            BAD_DATA(&part->context.error,
                     "%s: the request is not one that lrtrain makes for this file", part->path));
}

static bool write_checksum(Part *part) {
    const Source *source = &part->reading.source;
    char piece[1 << 16];
    uint64_t checksum = 0;
    for (uint64_t at = 0; at < source->size; at += sizeof piece) {
        const size_t size =
            source->size - at < sizeof piece ? (size_t)(source->size - at) : sizeof piece;
        if (!lr_source_read(source, at, piece, size, &part->context.error))
            return false;
        checksum = lr_checksum(checksum, (Text){piece, size});
    }
    lr_wire_bits(&part->reply, checksum);
    return lr_source_unchanged(source, &part->context.error);
}

static bool locate(Part *part, const lrtrain_read_options *options) {
    const Sighting sighting = lr_wire_sighting(&part->request, (Sighting){});
    if (!is_usable(part) ||
        !lr_source_open(&part->reading.source, part->path, options->encoding,
                        &part->context.error) ||
        !write_checksum(part))
        return false;
    const Place place = lr_locate(&part->reading, sighting);
    wire_count(&part->reply, place.line);
    lr_wire_string(&part->reply, place.text.text);
    return true;
}

/* By the plan of the whole table or, until there is one, by the file's own. */
static bool read_file(Part *part, const lrtrain_read_options *options, Task task) {
    Reading *reading = &part->reading;
    reading->has_levels = task != TASK_DESCRIBE;
    reading->has_plan = reading->has_levels || wire_flag(&part->request, false);
    if (reading->has_plan)
        lr_wire_heading(&part->request, &reading->dialect);
    reading->syntax = options->formula ? &part->syntax : nullptr;
    if (!is_usable(part) ||
        (options->formula && !(lr_parse_formula(&part->syntax, options->formula,
                                                &part->table->arena, &part->context.error) &&
                               lr_check_engine_formula(&part->syntax, &part->context.error))) ||
        !lr_reading_open(reading, part->path, options))
        return false;
    if (reading->has_plan)
        lr_wire_plans(&part->request, reading, reading->has_levels);
    return is_usable(part) && lr_fill_table(reading, part->table) && write_checksum(part);
}

static void describe(Part *part) {
    lr_wire_heading(&part->reply, &part->reading.dialect);
    lr_wire_text(&part->reply, text_in(&part->notes));
    lr_write_report(&part->reply, &part->reading, part->table);
}

/* Brings the table to where the whole has got: see write_stage. */
static bool take_stage(Part *part, Task task, bool *restates) {
    Wire *request = &part->request;
    Schema *schema = &part->table->own_schema;
    if (!lr_take_schema(&part->reading, part->table))
        return false;
    const size_t kept = lr_wire_length(request, 0, schema->feature_count);
    for (size_t f = 0; is_sound(request) && f <= kept; f++) {
        const Text name = f < kept ? lr_wire_text(request, text_of("")) : text_of("");
        while (f < schema->feature_count && !text_equals(name, text_of(schema->features[f].name)) &&
               wire_require(request, part->reading.syntax != nullptr))
            lr_leave_out_of_formula(part->table, part->reading.syntax, f);
    }
    schema->has_proportions = wire_flag(request, false);
    *restates = wire_flag(request, false) || task == TASK_RESTATE;
    if (!wire_flag(request, false))
        return is_usable(part);
    Design inputs = {.schema = schema, .response = &lr_any_number};
    if (wire_require(request, part->reading.syntax != nullptr))
        lr_wire_design(request, &inputs);
    return is_usable(part) && lr_give_formula_to_part(&part->reading, part->table, &inputs);
}

static void sum_up_restated(Part *part) {
    const lrtrain_table *table = part->table;
    wire_count(&part->reply, table->rows);
    wire_count(&part->reply, table->info.rows);
    wire_flag(&part->reply, table->has_fractions);
    wire_choice(&part->reply, table->info.weighting, LRTRAIN_SAMPLING_WEIGHTS);
    lr_wire_number(&part->reply, lr_typical_value(table, 0));
    lr_write_labels(&part->reply, table,
                    table->schema->target.is_category || part->reading.options.classes);
}

static bool do_pass(Part *part) {
    Inquiry inquiry = {.rows.table = part->table};
    lr_wire_inquiry(&part->request, &inquiry);
    if (!is_usable(part))
        return false;
    /* AVX-512 would add in another order than machines that lack it. */
    if (part->context.kernels == LRTRAIN_KERNELS_FASTEST)
        part->context.kernels = LRTRAIN_KERNELS_AVX2;
    const Design *design = inquiry.requests->design;
    Executor executor;
    const Reply *reply =
        lr_executor_open(&executor, &part->context, part->table,
                         design ? design->response->outputs : 1)
            ? lr_shared_pass(&executor, &inquiry.rows, inquiry.requests, inquiry.count)
            : nullptr;
    if (reply)
        lr_write_numbers(&part->reply, reply->sums, reply_size(reply->shape));
    lr_executor_close(&executor);
    return reply != nullptr;
}

static bool do_task(Part *part) {
    lr_wire_bits(&part->request, 0);
    const Task task = wire_choice(&part->request, 0, TASK_PASS);
    const lrtrain_read_options options = lr_wire_options(&part->request, (lrtrain_read_options){});
    bool restates;
    if (task == TASK_LOCATE)
        return locate(part, &options);
    if (!read_file(part, &options, task))
        return false;
    if (task == TASK_DESCRIBE) {
        describe(part);
        return true;
    }
    const bool checks = wire_flag(&part->request, false);
    if (!take_stage(part, task, &restates) ||
        !lr_finish_part(&part->reading, part->table, checks, restates))
        return false;
    if (task == TASK_RESTATE)
        sum_up_restated(part);
    return task == TASK_RESTATE || do_pass(part);
}

static bool write_body(lrtrain_context *context, const Envelope *request, const char *path,
                       Buffer *body) {
    Part part = {*context, path, .reply.out = body, .table = lr_table_new(&context->error)};
    part.context.note = keep_note;
    part.context.progress = nullptr;
    part.context.user = &part;
    part.context.error = context->error;
    part.reading = (Reading){&part.context, .purpose = FOR_TRAINING, .is_part = true};
    part.request =
        (Wire){.in = text_in(&request->body), .arena = part.table ? &part.table->arena : nullptr};
    lr_wire_bits(&part.reply, request->checksum);
    const size_t head = body->size;
    wire_choice(&part.reply, LRTRAIN_OK, LRTRAIN_NO_FIT);
    const bool done = part.table && do_task(&part) && buffer_ok(&part.notes, &part.context.error);
    if (!done) {
        context->error = part.context.error;
        body->size = head;
        wire_choice(&part.reply, context->error.fault, LRTRAIN_NO_FIT);
        lr_wire_string(&part.reply, context->error.message);
    }
    lr_reading_close(&part.reading);
    lrtrain_table_free(part.table);
    lr_buffer_free(&part.notes);
    return done;
}

bool lr_answer(lrtrain_context *context, Text request, const char *path, Buffer *out,
               bool *is_answer) {
    lrtrain_error *error = &context->error;
    Envelope envelope = {};
    Buffer body = {};
    bool replies = lr_open_envelope(&envelope, REQUEST_WORD, request) || out_of_memory(error);
    *is_answer = false;
    if (replies && envelope.condition == ENVELOPE_SOUND)
        *is_answer = write_body(context, &envelope, path, &body);
    else if (replies && envelope.condition == ENVELOPE_OF_OTHER_VERSION)
        lr_set_error(error, LRTRAIN_BAD_DATA, "the request is from lrtrain %s, and this is %s",
                     envelope.version.text, LRTRAIN_VERSION);
    else if (replies)
        replies = BAD_DATA(error,
                           "the request is damaged, or is not the file that LRTRAIN_REQUEST names");
    if (replies)
        lr_seal(out, REPLY_WORD, path, text_in(&body));
    replies = replies && buffer_ok(&body, error) && buffer_ok(out, error);
    lr_buffer_free(&body);
    lr_envelope_free(&envelope);
    return replies;
}
