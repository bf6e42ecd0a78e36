/* Writes a model file, as docs/formats.md defines it. */
#include "model/model.h"

#include "base/json_write.h"
#include "csv/cell.h"

/* The terms from `first` that belong to one feature, or the bias. */
static size_t end_of_feature(const Design *design, size_t first) {
    size_t end = first + 1;
    while (end < design->term_count && design->terms[end].feature == design->terms[first].feature)
        end++;
    return end;
}

/* A column whose terms were all left out is not asked of a file that is predicted. */
static bool is_needed(const Fit *fit, size_t first, size_t end) {
    while (first < end && fit->aliases[first])
        first++;
    return first < end;
}

static void write_unit(JsonWriter *json, const Column *column) {
    if (column->unit)
        lr_json_string(json, "unit", lr_unit_signs[column->unit]);
}

/* What each class is as a number, since its spelling need not be JSON's. */
static void write_class_values(JsonWriter *json, const Design *design) {
    const Column *target = &design->schema->target;
    const Response *response = design->response;
    lr_json_open(json, "values", '[', JSON_ONE_LINE);
    for (size_t c = 0; c < response->class_count; c++) {
        const ClassValue *found = response->by_value;
        while (found->index != c)
            found++;
        lr_json_number(json, nullptr,
                       target->is_category && !isnan(found->value)
                           ? level_of(&target->levels, (uint32_t)found->value)->number
                           : found->value);
    }
    lr_json_close(json, ']');
}

static void write_target(JsonWriter *json, const Design *design) {
    const Response *response = design->response;
    const Column *target = &design->schema->target;
    lr_json_open(json, "target", '{', JSON_ONE_LINE);
    lr_json_string(json, "name", target->name);
    lr_json_bool(json, "numeric", !target->is_category);
    lr_json_strings(json, "classes", response->names, response->class_count);
    if (response->class_count && (!target->is_category || target->levels.kind))
        write_class_values(json, design);
    lr_json_bool(json, "one_vs_rest", response->is_one_vs_rest);
    if (!target->is_category)
        write_unit(json, target);
    if (lr_input_design(design)->schema->has_proportions)
        lr_json_bool(json, "proportions", true);
    lr_json_close(json, '}');
}

static void write_column(JsonWriter *json, const Feature *feature) {
    const Column *column = feature->column;
    lr_json_string(json, "name", column->name);
    if (column->is_category) {
        lr_json_bool(json, "numeric", column->levels.kind != LEVELS_OF_TEXT);
        lr_json_open(json, "levels", '[', JSON_ONE_LINE);
        for (const uint32_t *code = feature->levels; code < feature->levels + feature->level_count;
             code++)
            lr_json_string(json, nullptr,
                           *code == CODE_MISSING ? nullptr : lr_level_name(&column->levels, *code));
        lr_json_close(json, ']');
        lr_json_number(json, "fallback", (double)feature->fallback);
        if (!feature->has_baseline)
            lr_json_bool(json, "baseline", false);
    } else {
        write_unit(json, column);
        if (feature->is_zero_or_one)
            lr_json_bool(json, "binary", true);
        lr_json_number(json, "fill", feature->spread.mean);
    }
}

static void write_factors(JsonWriter *json, const Formula *formula, const Column *column) {
    const Product *product = &formula->products[column - formula->schema.features];
    lr_json_open(json, "factors", '[', JSON_ONE_LINE);
    for (const Factor *factor = product->factors; factor < product->factors + product->count;
         factor++) {
        const Variable *variable = &formula->variables[factor->variable];
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        lr_json_number(json, "variable", (double)factor->variable);
        if (!is_category_variable(variable))
            lr_json_number(json, variable->degrees ? "term" : "power", factor->part);
        else if (!column->is_category)
            lr_json_string(json, "level",
                           factor->part == CODE_MISSING
                               ? nullptr
                               : lr_level_name(&variable->node->column->levels, factor->part));
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
}

static void write_feature(JsonWriter *json, const Design *design, const Feature *feature) {
    lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
    write_column(json, feature);
    if (!feature->column->is_category || feature->is_indicator) {
        lr_json_number(json, "center", feature->center);
        lr_json_number(json, "scale", feature->scale);
    }
    if (design->expansion)
        write_factors(json, design->expansion->formula, feature->column);
    lr_json_close(json, '}');
}

static void write_formula(JsonWriter *json, const Expansion *expansion, Arena *names) {
    const Formula *formula = expansion->formula;
    const Schema *schema = expansion->inputs.schema;
    lr_json_open(json, "formula", '{', JSON_SPREAD);
    lr_json_string(json, "text", formula->text);
    if (formula->left) {
        lr_json_string(json, "left", lr_spell(formula->left, names));
        lr_json_open(json, "target", '{', JSON_ONE_LINE);
        lr_json_string(json, "name", schema->target.name);
        write_unit(json, &schema->target);
        lr_json_close(json, '}');
    }
    lr_json_open(json, "columns", '[', JSON_SPREAD);
    for (size_t f = 0; f < schema->feature_count; f++) {
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        write_column(json, &expansion->inputs.features[f]);
        if (schema->features[f].is_on_left)
            lr_json_bool(json, "left", true);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
    lr_json_open(json, "variables", '[', JSON_SPREAD);
    for (size_t v = 0; v < formula->variable_count; v++) {
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        lr_json_string(json, "expression", lr_spell(formula->variables[v].node, names));
        if (formula->variables[v].degrees)
            lr_json_numbers(json, "knots", expansion->splines[v].knots,
                            expansion->splines[v].degrees + 1);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
    lr_json_close(json, '}');
}

/* The transpose of an upper triangle. */
static void write_triangle(JsonWriter *json, const char *key, const Fit *fit, const double *cells) {
    const Design *design = fit->problem.objective.design;
    size_t parameters[MOST_SAVED_TERMS], count = 0;
    for (size_t first = 0, end; first < design->term_count; first = end) {
        end = end_of_feature(design, first);
        for (size_t t = is_needed(fit, first, end) ? first : end; t < end; t++)
            parameters[count++] = design->terms[t].parameter;
    }
    lr_json_open(json, key, '[', JSON_SPREAD);
    for (size_t i = 0; i < count; i++) {
        lr_json_open(json, nullptr, '[', JSON_ONE_LINE);
        for (size_t j = 0; j <= i; j++)
            lr_json_number(json, nullptr,
                           cells[parameters[j] * design->parameters + parameters[i]]);
        lr_json_close(json, ']');
    }
    lr_json_close(json, ']');
}

static void write_covariance(JsonWriter *json, const Fit *fit, const Covariance *covariance) {
    lr_json_open(json, "covariance", '{', JSON_SPREAD);
    if (isfinite(covariance->degrees)) {
        lr_json_number(json, "degrees", covariance->degrees);
        lr_json_number(json, "sigma", covariance->sigma);
    }
    write_triangle(json, "rows", fit, covariance->cells);
    if (covariance->root)
        write_triangle(json, "root", fit, covariance->root);
    lr_json_close(json, '}');
}

static void write_theta(JsonWriter *json, const Fit *fit, size_t output, Arena *names) {
    const Design *design = fit->problem.objective.design;
    for (size_t first = 0, end; first < design->term_count; first = end) {
        end = end_of_feature(design, first);
        for (size_t t = is_needed(fit, first, end) ? first : end; t < end; t++) {
            const size_t j = output * design->parameters + design->terms[t].parameter;
            lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
            lr_json_string(json, "term", lr_term_name(&design->terms[t], names));
            if (design->response->outputs > 1)
                lr_json_string(json, "class", design->response->names[output]);
            lr_json_number(json, "value", fit->solution.raw[j]);
            lr_json_number(json, "scaled", fit->solution.at.theta[j]);
            lr_json_close(json, '}');
        }
    }
}

void lr_model_describe(const Fit *fit, const Covariance *covariance, Buffer *text) {
    Arena names = {};
    const Schema *schema = lr_input_design(fit->problem.objective.design)->schema;
    const Design *design = fit->problem.objective.design;
    JsonWriter json = {.out = text};
    lr_json_open(&json, nullptr, '{', JSON_SPREAD);
    lr_json_string(&json, "format", MODEL_FORMAT);
    lr_json_number(&json, "version", MODEL_VERSION);
    lr_json_string(&json, "model", lrtrain_model_names[fit->problem.settings.model]);
    write_target(&json, design);
    lr_json_number(&json, "threshold", fit->problem.settings.threshold);
    lr_json_bool(&json, "bias", design->has_bias);
    lr_json_strings(&json, "na", schema->na.items, schema->na.count);
    lr_json_string(&json, "decimal", (const char[]){schema->decimal, '\0'});
    if (design->expansion)
        write_formula(&json, design->expansion, &names);
    lr_json_open(&json, "features", '[', JSON_SPREAD);
    for (size_t first = design->has_bias, end; first < design->term_count; first = end) {
        end = end_of_feature(design, first);
        if (is_needed(fit, first, end))
            write_feature(&json, design, design->terms[first].feature);
    }
    lr_json_close(&json, ']');
    lr_json_open(&json, "theta", '[', JSON_SPREAD);
    for (size_t output = 0; output < design->response->outputs; output++)
        write_theta(&json, fit, output, &names);
    text->failed |= names.failed;
    lr_arena_free(&names);
    lr_json_close(&json, ']');
    if (covariance->cells)
        write_covariance(&json, fit, covariance);
    lr_json_open(&json, "training", '{', JSON_ONE_LINE);
    lr_json_string(&json, "status", lrtrain_status_names[fit->solution.status]);
    lr_json_number(&json, "rows", (double)design->rows);
    lr_json_number(&json, "cost", fit->solution.at.cost);
    lr_json_close(&json, '}');
    lr_json_close(&json, '}');
}
