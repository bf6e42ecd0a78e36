/* A pass, on the wire: which question it is, of what design, and with what arguments. */
#include "engine/messages.h"

extern const Question lr_survey_question, lr_classes_question, lr_shares_question,
    lr_profile_question, lr_cost_question, lr_gradient_question, lr_subset_question,
    lr_subset_gram_question, lr_subset_rest_question, lr_hessian_question,
    lr_squared_hessian_question, lr_scatter_question, lr_leverage_question, lr_factor_question,
    lr_absorbed_hessian_question, lr_absorbed_rows_question, lr_crossings_question,
    lr_class_blocks_question, lr_overlap_question, lr_margins_question, lr_product_question,
    lr_norms_question, lr_residuals_question, lr_magnitudes_question, lr_sure_levels_question,
    lr_scores_question, lr_absorbed_factor_question, lr_confusion_question, lr_contrasts_question,
    lr_root_leverage_question;

static const Question *const questions[] = {&lr_survey_question,
                                            &lr_classes_question,
                                            &lr_shares_question,
                                            &lr_profile_question,
                                            &lr_cost_question,
                                            &lr_gradient_question,
                                            &lr_subset_question,
                                            &lr_subset_gram_question,
                                            &lr_subset_rest_question,
                                            &lr_hessian_question,
                                            &lr_squared_hessian_question,
                                            &lr_scatter_question,
                                            &lr_leverage_question,
                                            &lr_factor_question,
                                            &lr_absorbed_hessian_question,
                                            &lr_absorbed_rows_question,
                                            &lr_crossings_question,
                                            &lr_class_blocks_question,
                                            &lr_overlap_question,
                                            &lr_margins_question,
                                            &lr_product_question,
                                            &lr_norms_question,
                                            &lr_residuals_question,
                                            &lr_magnitudes_question,
                                            &lr_sure_levels_question,
                                            &lr_scores_question,
                                            &lr_absorbed_factor_question,
                                            &lr_confusion_question,
                                            &lr_contrasts_question,
                                            &lr_root_leverage_question};

static const Question *wire_question(Wire *wire, const Question *question) {
    unsigned index = 0;
    while (!is_reading(wire) && index < COUNT_OF(questions) && questions[index] != question)
        index++;
    index = wire_choice(wire, index, COUNT_OF(questions) - 1);
    return questions[wire_require(wire, index < COUNT_OF(questions)) ? index : 0];
}

static const Response *wire_response(Wire *wire, const Response *sent) {
    Response response = sent ? *sent : (Response){};
    response.kind = wire_choice(wire, response.kind, RESPONSE_CLASSES);
    const size_t count = response.class_count =
        (size_t)lr_wire_whole(wire, response.class_count, MAX_CLASSES);
    response.outputs = (size_t)lr_wire_whole(wire, response.outputs, MAX_CLASSES);
    response.positive = lr_wire_number(wire, response.positive);
    wire_require(wire, response.kind == RESPONSE_CLASSES
                           ? count > 2 && (response.outputs == count || response.outputs == 1)
                           : response.outputs == 1 &&
                                 count == (response.kind == RESPONSE_BINARY ? 2 : 0));
    ClassValue *classes = is_reading(wire) ? NEW(wire->arena, ClassValue, count) : nullptr;
    for (size_t i = 0; is_sound(wire) && response.kind == RESPONSE_CLASSES && i < count; i++) {
        ClassValue entry = sent ? sent->by_value[i] : (ClassValue){};
        entry.value = lr_wire_number(wire, entry.value);
        entry.index = (size_t)lr_wire_whole(wire, entry.index, count - 1);
        if (classes)
            classes[i] = entry;
    }
    response.by_value = classes;
    return sent ? sent : lr_arena_copy(wire->arena, &response, sizeof response);
}

static void wire_category(Wire *wire, Feature *feature) {
    const size_t codes = code_count(&feature->column->levels);
    feature->level_count = lr_wire_length(wire, feature->level_count, codes);
    feature->fallback =
        (size_t)lr_wire_whole(wire, feature->fallback, larger(feature->level_count, 1) - 1);
    feature->has_baseline = wire_flag(wire, feature->has_baseline);
    feature->is_indicator = wire_flag(wire, feature->is_indicator);
    wire_require(wire, feature->is_constant == (feature->level_count < 2) &&
                           (!feature->is_indicator || feature->level_count == 2));
    if (is_reading(wire))
        feature->levels = NEW(wire->arena, uint32_t, feature->level_count + 1);
    for (size_t level = 0; is_sound(wire) && level < feature->level_count; level++) {
        const uint32_t code = wire_choice(wire, feature->levels[level], (unsigned)codes - 1);
        if (wire_require(wire, code != CODE_UNSEEN) && is_reading(wire))
            feature->levels[level] = code;
    }
}

void lr_wire_design(Wire *wire, Design *design) {
    const Schema *schema = design->schema;
    design->has_bias = wire_flag(wire, design->has_bias);
    design->has_counts = wire_flag(wire, design->has_counts);
    design->weight = lr_wire_number(wire, design->weight);
    design->observations = lr_wire_number(wire, design->observations);
    wire_require(wire, wire_count(wire, schema->feature_count) == schema->feature_count);
    if (is_reading(wire))
        design->features = NEW(wire->arena, Feature, schema->feature_count);
    for (size_t f = 0; design->features && is_sound(wire) && f < schema->feature_count; f++) {
        Feature feature = design->features[f];
        double *const numbers[] = {&feature.center, &feature.scale, &feature.spread.mean,
                                   &feature.spread.least, &feature.spread.greatest};
        feature.column = &schema->features[f];
        feature.is_constant = wire_flag(wire, feature.is_constant);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            *numbers[i] = lr_wire_number(wire, *numbers[i]);
        if (feature.column->is_category)
            wire_category(wire, &feature);
        if (is_reading(wire))
            design->features[f] = feature;
    }
    const bool is_in_file_units = wire_flag(wire, design->is_in_file_units);
    lrtrain_error ignored;
    if (is_reading(wire) && is_sound(wire) &&
        wire_require(wire, lr_design_lay_out(design, wire->arena, &ignored)) && is_in_file_units)
        *design = lr_design_in_file_units(design, wire->arena);
}

/* A table with a formula has one for each design, and for the survey that makes it. */
static const Expansion *wire_expansion(Wire *wire, const Expansion *sent, const Schema *schema) {
    if (!wire_flag(wire, sent != nullptr) || !wire_require(wire, schema->formula != nullptr))
        return nullptr;
    Expansion expansion =
        sent
            ? *sent
            : (Expansion){schema->formula, {.schema = schema, .response = &lr_any_number}, nullptr};
    lr_wire_design(wire, &expansion.inputs);
    return sent ? sent : lr_arena_copy(wire->arena, &expansion, sizeof expansion);
}

static const Design *wire_design_of(Wire *wire, const Design *sent, const Schema *schema) {
    Design design = sent ? *sent : (Design){.schema = schema_of_terms(schema)};
    design.response = wire_response(wire, design.response);
    design.expansion = wire_expansion(wire, design.expansion, schema);
    if (wire_require(wire, !design.expansion == !schema->formula))
        lr_wire_design(wire, &design);
    return sent ? sent : lr_arena_copy(wire->arena, &design, sizeof design);
}

static const size_t *wire_indices(Wire *wire, const size_t *sent, size_t count) {
    size_t *indices = is_reading(wire) ? NEW(wire->arena, size_t, count) : nullptr;
    for (size_t i = 0; is_sound(wire) && i < count; i++) {
        const size_t index = (size_t)lr_wire_whole(wire, indices ? 0 : sent[i], MAX_COEFFICIENTS);
        if (indices)
            indices[i] = index;
    }
    return indices ? indices : sent;
}

static void wire_arguments(Wire *wire, Request *request, const Needs *needs) {
    const Loss *loss = request->loss ? request->loss : lr_loss(LRTRAIN_LINEAR, LRTRAIN_LOSS_AUTO);
    const lrtrain_model_kind model = wire_choice(wire, loss->model, LRTRAIN_PERCEPTRON);
    request->loss = lr_loss(model, wire_choice(wire, loss->name, LRTRAIN_MSE));
    request->threshold = lr_wire_number(wire, request->threshold);
    request->origin = lr_wire_number(wire, request->origin);
    request->vector = lr_wire_numbers(wire, request->vector, needs->vector);
    request->matrix = lr_wire_numbers(wire, request->matrix, needs->matrix);
    wire_require(wire, request->loss != nullptr);
}

static bool is_within_limits(const Inquiry *inquiry) {
    const Needs *needs = &inquiry->needs;
    const Request *request = inquiry->requests;
    const double cells =
        (double)inquiry->count * (double)(reply_size(needs->reply) + needs->vector + needs->matrix);
    for (size_t i = 0; i < request->index_count; i++)
        if (request->indices[i] >= needs->index_bound)
            return false;
    return !needs->is_absurd &&
           fmax(cells, (double)needs->scratch) <=
               (double)MAX_MESSAGE_MIB * MIB / sizeof(double) / 2 &&
           (inquiry->count == 1 || request->question == &lr_gradient_question);
}

void lr_wire_inquiry(Wire *wire, Inquiry *inquiry) {
    Rows *rows = &inquiry->rows;
    Request *first = inquiry->requests;
    rows->response = wire_response(wire, rows->response);
    first->question = wire_question(wire, first->question);
    if (!is_sound(wire))
        return;
    if (wire_flag(wire, rows->class_weight != nullptr) &&
        wire_require(wire, rows->response->class_count > 0))
        rows->class_weight = lr_wire_numbers(wire, rows->class_weight, rows->response->class_count);
    if (first->question->view == NEEDS_NO_DESIGN)
        first->expansion = wire_expansion(wire, first->expansion, rows->table->schema);
    else
        first->design = wire_design_of(wire, first->design, rows->table->schema);
    first->index_count = lr_wire_length(wire, first->index_count, MAX_COEFFICIENTS);
    first->indices = wire_indices(wire, first->indices, first->index_count);
    inquiry->count = lr_wire_length(wire, inquiry->count, MOST_TOGETHER);
    if (!wire_require(wire, inquiry->count && !rows->parts && rows->stride <= 1))
        return;
    inquiry->needs = first->question->needs(first, rows);
    for (size_t i = 0; wire_require(wire, is_within_limits(inquiry)) && i < inquiry->count; i++) {
        if (is_reading(wire))
            inquiry->requests[i] = *first;
        wire_arguments(wire, &inquiry->requests[i], &inquiry->needs);
    }
}
