/* Predictions for the rows of a file, made as they are parsed, or of arrays. */
#include "model/distributions.h"
#include "model/intervals.h"
#include "model/scorecard.h"
#include "table/reading.h"

#include "base/decimal.h"

#include <errno.h>

struct lrtrain_predictions {
    Store text;
    Arena arena;
};

static void allocate_block(Block *block, const lrtrain_model *model, const Layout *layout,
                           const lrtrain_context *context, Arena *arena) {
    const size_t capacity =
        smaller(64, 4 + 16 * KIB / larger(layout->size, model->design.width * sizeof(double)));
    lr_block_allocate(block, capacity, &model->schema, model->response.outputs, lr_kernels(context),
                      arena);
    block->layout = layout;
}

/* Leaves z and h in the block for the first of the records, as many as it holds. */
static void apply_model(const lrtrain_model *model, const char *records, size_t count,
                        Block *block) {
    block->count = smaller(count, block->capacity);
    for (size_t i = 0; i < block->count; i++)
        block->records[i] = record_at(records, i, block->layout);
    lr_block_encode(block, &model->design);
    lr_block_apply(block, model->theta, model->loss, model->threshold, nullptr);
}

/* The first of the block's rows from `*row` that is outside the formula's domain, if there is one.
 */
static const Node *find_undefined(const lrtrain_model *model, const Block *block, size_t *row) {
    if (model->design.expansion)
        return lr_find_undefined(model->design.expansion, block, row);
    *row = block->count;
    return nullptr;
}

typedef struct {
    Block block;
    double *forms; /* xᵀVx for its rows */
    Buffer text, printable;
    uint64_t offset;
    Sighting flawed; /* the first row that has no prediction */
    Phrase flaw;     /* why not; blank if there is none */
    char apart[64];  /* from the next workspace's cache lines */
} Writer;

typedef struct {
    const lrtrain_model *model;
    lrtrain_apply_options options;
    Reading reading;
    Buffer kept;     /* indices of columns */
    double critical; /* standard errors to each end of an interval */
    Writer *writers;
    Store *text;
    Sighting flawed; /* as in a Writer. It waits until the cells are known to be read rightly. */
    Phrase flaw;
} Predictor;

static void put_cell(const Predictor *predictor, Writer *writer, Text text, const char *after) {
    if (predictor->options.printable && text.size) {
        writer->printable.size = 0;
        lr_buffer_printable(&writer->printable, text);
        writer->text.failed |= writer->printable.failed;
        text = (Text){writer->printable.data, writer->printable.size};
    }
    lr_buffer_cell(&writer->text, text);
    lr_buffer_put(&writer->text, after);
}

static const size_t *kept_columns(const Predictor *predictor, size_t *count) {
    *count = predictor->kept.size / sizeof(size_t);
    return (const size_t *)(const void *)predictor->kept.data;
}

static void put_header(Predictor *predictor, Writer *writer) {
    const Response *response = &predictor->model->response;
    size_t count;
    const size_t *kept = kept_columns(predictor, &count);
    for (size_t i = 0; i < count; i++)
        put_cell(predictor, writer, text_of(predictor->reading.fields[kept[i]].name), ",");
    lr_buffer_put(&writer->text, "prediction");
    for (size_t k = 0; predictor->model->loss->link == LINK_LOGISTIC && k < response->outputs;
         k++) {
        const char *name =
            response->outputs == 1
                ? "probability"
                : lr_arena_format(&predictor->reading.arena, "probability_%s", response->names[k]);
        lr_buffer_put(&writer->text, ",");
        put_cell(predictor, writer, text_of(name ? name : ""), "");
    }
    lr_buffer_put(&writer->text, predictor->options.interval > 0 ? ",lower,upper\n" : "\n");
}

/* z ± t √(xᵀVx + σ²), and then through the sigmoid for a probability. */
static void put_interval(const Predictor *predictor, Writer *writer, size_t row) {
    const lrtrain_model *model = predictor->model;
    const double sigma = model->covariance.sigma, variance = writer->forms[row] + sigma * sigma;
    for (int side = -1; side <= 1; side += 2) {
        const double z =
            writer->block.z[row] + side * predictor->critical * sqrt(fmax(variance, 0));
        lr_buffer_add(&writer->text, ",", 1);
        lr_buffer_number(&writer->text, model->loss->link == LINK_LOGISTIC ? 1 / (1 + exp(-z)) : z);
    }
}

static void put_row(const Predictor *predictor, Writer *writer, const Batch *batch, size_t row,
                    size_t in_block) {
    const lrtrain_model *model = predictor->model;
    const Block *block = &writer->block;
    const size_t outputs = model->response.outputs;
    size_t count;
    const size_t *kept = kept_columns(predictor, &count);
    for (size_t i = 0; i < count; i++)
        put_cell(
            predictor, writer,
            field_text(batch->chunk->text,
                       batch->chunk->cells[row * batch->width +
                                           (batch->columns ? batch->columns[kept[i]] : kept[i])]),
            ",");
    if (model->loss->link == LINK_IDENTITY)
        lr_buffer_number(&writer->text, block->h[in_block]);
    else
        put_cell(predictor, writer,
                 text_of(model->response.names[predicted_class(block, in_block, outputs,
                                                               predictor->options.threshold)]),
                 "");
    for (size_t k = 0; model->loss->link == LINK_LOGISTIC && k < outputs; k++) {
        lr_buffer_add(&writer->text, ",", 1);
        lr_buffer_number(&writer->text, block->h[k * block->stride + in_block]);
    }
    if (predictor->options.interval > 0)
        put_interval(predictor, writer, in_block);
    lr_buffer_add(&writer->text, "\n", 1);
}

static bool begin_predictions(void *state, const Reading *reading, unsigned workspaces,
                              lrtrain_error *error) {
    Predictor *predictor = state;
    Arena *arena = &predictor->reading.arena;
    for (Writer *writer = predictor->writers; writer < predictor->writers + workspaces; writer++) {
        allocate_block(&writer->block, predictor->model, &reading->layout, reading->context, arena);
        writer->forms = NEW(arena, double, writer->block.capacity);
    }
    Buffer *header = &predictor->writers->text;
    header->size = predictor->flaw.size = 0;
    put_header(predictor, predictor->writers);
    lr_store_close(predictor->text);
    return arena_ok(arena, error) && buffer_ok(header, error) &&
           lr_store_open(predictor->text, smaller(reading->context->memory, 16 * MIB), error) &&
           lr_store_append(predictor->text, header->data, header->size, error);
}

static bool predict_batch(void *state, unsigned workspace, const Batch *batch,
                          lrtrain_error *error) {
    const Predictor *predictor = state;
    Writer *writer = &predictor->writers[workspace];
    writer->text.size = writer->flaw.size = 0;
    for (size_t first = 0; first < batch->rows; first += writer->block.count) {
        apply_model(predictor->model, batch->records + first * writer->block.layout->size,
                    batch->rows - first, &writer->block);
        if (predictor->options.interval > 0)
            lr_variances_of_scores(&predictor->model->covariance, &writer->block, writer->forms,
                                   writer->block.curvature);
        size_t row = 0;
        const Node *undefined =
            writer->flaw.size ? nullptr : find_undefined(predictor->model, &writer->block, &row);
        if (undefined) {
            writer->flaw =
                lr_describe_undefined(undefined, writer->block.records[row], writer->block.layout);
            writer->flawed = start_of_row(batch, first + row);
        }
        for (size_t i = 0; i < writer->block.count; i++)
            put_row(predictor, writer, batch, first + i, i);
    }
    return buffer_ok(&writer->text, error);
}

static bool place_batch(void *state, unsigned workspace, const Batch *, lrtrain_error *error) {
    Predictor *predictor = state;
    if (!predictor->flaw.size) {
        predictor->flaw = predictor->writers[workspace].flaw;
        predictor->flawed = predictor->writers[workspace].flawed;
    }
    predictor->writers[workspace].offset = predictor->text->size;
    return lr_store_extend(predictor->text, predictor->writers[workspace].text.size, error);
}

static bool store_batch(void *state, unsigned workspace, const Batch *, lrtrain_error *error) {
    const Predictor *predictor = state;
    const Writer *writer = &predictor->writers[workspace];
    return lr_store_write(predictor->text, writer->offset, writer->text.data, writer->text.size,
                          error);
}

static bool report_flaw(const Predictor *predictor) {
    const Place place = lr_locate(&predictor->reading, predictor->flawed);
    return BAD_DATA(&predictor->reading.context->error, "%s, line %zu: %s", place.file, place.line,
                    predictor->flaw.text);
}

static bool predict_file(Predictor *predictor, const char *path) {
    Reading *reading = &predictor->reading;
    lrtrain_error *error = &reading->context->error;
    if (predictor->options.read.missing == LRTRAIN_MISSING_DROP)
        return BAD_USAGE(
            error, "--missing drop does not go with predict, which writes a row for every row");
    const Covariance *covariance = &predictor->model->covariance;
    const double level = predictor->options.interval;
    if (!(level >= 0 && level < 1))
        return BAD_USAGE(error, "--interval needs a level between 0 and 1");
    if (level > 0 && !covariance->cells)
        return BAD_USAGE(
            error,
            "--interval needs standard errors, which this model lacks; train it again with "
            "--stats, which saves them for one output and up to %d terms",
            MOST_SAVED_TERMS);
    predictor->critical = level > 0 ? lr_critical_value(1 - level, covariance->degrees) : 0;
    if (!lr_reading_open(reading, path, &predictor->options.read) ||
        !lr_find_fields(reading, "--keep", predictor->options.keep, &predictor->kept))
        return false;
    const unsigned workspaces = most_workspaces(reading);
    predictor->writers = NEW(&reading->arena, Writer, workspaces);
    if (!predictor->writers)
        return out_of_memory(error);
    const bool done = lr_reading_run(reading, &(Sink){predictor, begin_predictions, predict_batch,
                                                      place_batch, store_batch}) &&
                      lr_check_cells(reading, error) &&
                      (!predictor->flaw.size || report_flaw(predictor)) &&
                      lr_note_decisions(reading);
    for (unsigned i = 0; i < workspaces; i++) {
        lr_buffer_free(&predictor->writers[i].text);
        lr_buffer_free(&predictor->writers[i].printable);
    }
    return done;
}

lrtrain_predictions *lrtrain_predict(lrtrain_context *context, const lrtrain_model *model,
                                     const char *path, const lrtrain_apply_options *options) {
    lrtrain_predictions *predictions = NEW_OWNER(lrtrain_predictions, &context->error);
    if (!predictions)
        return nullptr;
    Predictor predictor = {
        .model = model,
        .reading = {.context = context, .purpose = FOR_PREDICTION, .known = &model->schema},
        .text = &predictions->text};
    if (options)
        predictor.options = *options;
    if (predictor.options.threshold <= 0)
        predictor.options.threshold = model->threshold;
    const bool done = predict_file(&predictor, path);
    lr_buffer_free(&predictor.kept);
    lr_reading_close(&predictor.reading);
    if (done)
        return predictions;
    lrtrain_predictions_free(predictions);
    return nullptr;
}

bool lrtrain_predictions_write(lrtrain_context *context, const lrtrain_predictions *predictions,
                               FILE *stream, const char *name) {
    char piece[1 << 16];
    for (uint64_t at = 0; at < predictions->text.size; at += sizeof piece) {
        const size_t size = predictions->text.size - at < sizeof piece
                                ? (size_t)(predictions->text.size - at)
                                : sizeof piece;
        if (!lr_store_read(&predictions->text, at, piece, size, &context->error))
            return false;
        if (!lr_system_write(stream, piece, size))
            return BAD_DATA(&context->error, "cannot write %s: %s", name, strerror(errno));
    }
    return true;
}

void lrtrain_predictions_free(lrtrain_predictions *predictions) {
    if (!predictions)
        return;
    lr_store_close(&predictions->text);
    lr_arena_free(&predictions->arena);
}

/* For each of the model's features, its column among the arrays'. */
static bool match_arrays(const Schema *schema, const lrtrain_arrays *arrays, size_t *columns,
                         lrtrain_error *error) {
    for (size_t f = 0, j = 0; f < schema->feature_count; f++) {
        if (schema->features[f].is_on_left)
            continue;
        size_t tries = 0;
        for (; tries < arrays->columns; tries++, j = (j + 1) % arrays->columns) {
            char numbered[32];
            snprintf(numbered, sizeof numbered, "col%zu", j + 1);
            if (strcmp(arrays->names ? arrays->names[j] : numbered, schema->features[f].name) == 0)
                break;
        }
        if (tries == arrays->columns || schema->features[f].is_category)
            return BAD_USAGE(error, "the model needs %s, \"%s\", which the arrays do not have",
                             schema->features[f].is_category ? "a category" : "a column",
                             lr_excerpt(text_of(schema->features[f].name)).text);
        columns[f] = j;
    }
    return true;
}

bool lrtrain_predict_arrays(lrtrain_context *context, const lrtrain_model *model,
                            const lrtrain_arrays *arrays, double *h) {
    const Schema *schema = &model->schema;
    const Layout layout = layout_of(schema->numbers, 0, false);
    const size_t outputs = model->response.outputs;
    Arena arena = {};
    Block block;
    allocate_block(&block, model, &layout, context, &arena);
    size_t *columns = NEW(&arena, size_t, schema->feature_count);
    double *records = NEW(&arena, double, block.capacity * schema->numbers + VECTOR_WIDTH);
    const bool is_ready =
        arena_ok(&arena, &context->error) && match_arrays(schema, arrays, columns, &context->error);
    for (size_t first = 0; is_ready && first < arrays->rows; first += block.count) {
        const size_t count = smaller(block.capacity, arrays->rows - first);
        for (size_t i = 0; i < count; i++)
            for (size_t f = 0; f < schema->feature_count; f++)
                records[i * schema->numbers + f + 1] =
                    arrays->x[(first + i) * arrays->columns + columns[f]];
        apply_model(model, (const char *)records, count, &block);
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < outputs; k++)
                h[(first + i) * outputs + k] = block.h[k * block.stride + i];
        for (size_t i = 0; find_undefined(model, &block, &i); i++)
            for (size_t k = 0; k < outputs; k++)
                h[(first + i) * outputs + k] = NAN;
    }
    lr_arena_free(&arena);
    return is_ready;
}
