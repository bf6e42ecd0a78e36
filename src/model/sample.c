#include "model/sample.h"

#include "design/formula.h"
#include "model/scorecard.h"

constexpr int KEPT = COUNT_OF((lrtrain_row){}.x);

static const Term *first_feature_term(const Design *design) {
    return design->terms + design->has_bias;
}

/* Under a formula, they are the table's own columns. */
static size_t count_inputs(const Design *design, const Column *columns[KEPT]) {
    if (!design->expansion)
        return design->term_count - design->has_bias;
    const Schema *schema = design->expansion->inputs.schema;
    size_t count = 0;
    for (const Column *column = schema->features; column < schema->features + schema->feature_count;
         column++) {
        if (column->is_category)
            return SIZE_MAX;
        if (!column->is_on_left && count++ < KEPT)
            columns[count - 1] = column;
    }
    return count;
}

static void keep_rows(const Request *request, const Block *block, const Reply *, double *scratch) {
    const Design *design = request->design;
    const size_t outputs = design->response->outputs, stride = *request->indices;
    lrtrain_row *rows = (lrtrain_row *)request->row_results + block->first_row / stride;
    const Column *columns[KEPT] = {};
    const size_t inputs = count_inputs(design, columns);
    lr_block_apply(block, request->vector, request->loss, request->threshold, nullptr);
    for (size_t i = 0; i < block->count; i++) {
        const size_t predicted = predicted_class(block, i, outputs, request->threshold),
                     at = (outputs > 1 ? predicted : 0) * block->stride + i;
        rows[i] = (lrtrain_row){
            .y = block->y[i], block->z[at], block->h[at], block->weight[i], predicted};
        lr_row_copy(block, i, scratch);
        for (size_t t = 0; inputs <= KEPT && t < inputs; t++) {
            const Term *term = first_feature_term(design) + t;
            rows[i].x[t] = columns[t]
                               ? number_of(block->records[i], columns[t]->slot, block->layout)
                               : scratch[term->parameter] * term->scale + term->center;
        }
    }
}

static Needs needs_of_sample(const Request *request, const Rows *) {
    return (Needs){.scratch = request->design->parameters};
}

static const Question sample_question = {"a sample", keep_rows, needs_of_sample, SEES_ROWS};

bool lr_sample_rows(const Objective *objective, const double *theta, size_t most,
                    lrtrain_score *score, Arena *arena) {
    if (!most || !score->rows)
        return true;
    const Design *design = objective->design;
    Rows chosen = objective->rows;
    chosen.stride = divide_up(score->rows, most);
    const size_t room = divide_up(chosen.table->rows, chosen.stride);
    lrtrain_row *rows = NEW(arena, lrtrain_row, room);
    const Column *columns[KEPT] = {};
    const size_t inputs = score->sample.inputs = count_inputs(design, columns);
    for (size_t t = 0; inputs <= KEPT && t < inputs; t++)
        score->sample.names[t] = lr_arena_string(
            arena,
            columns[t] ? columns[t]->name : lr_term_name(first_feature_term(design) + t, arena));
    const Request request = {&sample_question,        .design = design,
                             .loss = objective->loss, .threshold = objective->threshold,
                             .vector = theta,         .indices = &chosen.stride,
                             .row_results = rows};
    if (!arena_ok(arena, error_of(objective)) || !lr_pass(objective->executor, &chosen, &request))
        return false;
    score->sample.rows = rows;
    for (size_t i = 0; i < room; i++)
        if (rows[i].weight > 0)
            rows[score->sample.count++] = rows[i];
    return true;
}
