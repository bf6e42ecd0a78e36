#include "design/design.h"

static Scaling new_scaling(const Design *design, bool is_raw, Arena *arena) {
    const Scaling scaling = {NEW(arena, double, design->width), NEW(arena, double, design->width),
                             NEW(arena, double, design->width)};
    if (arena->failed)
        return scaling;
    for (size_t slot = 0; slot < design->width; slot++)
        scaling.center[slot] = NAN;
    scaling.blank[0] = design->has_bias;
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        if (!is_numeric_term(term))
            continue;
        const size_t slot = term->parameter;
        scaling.center[slot] = is_raw ? 0 : term->feature->center;
        scaling.factor[slot] = is_raw ? 1 : 1 / term->feature->scale;
        scaling.blank[slot] = (term->feature->fill - scaling.center[slot]) * scaling.factor[slot];
    }
    return scaling;
}

Scaling lr_design_raw_scaling(const Design *design, Arena *arena) {
    return new_scaling(design, true, arena);
}

static void lay_out_category(Design *design, Feature *feature, Arena *arena) {
    const size_t codes = code_count(&feature->column->levels), first = design->parameters;
    feature->parameter_of = NEW(arena, uint32_t, codes);
    if (!feature->parameter_of)
        return;
    for (size_t code = 0; code < codes; code++)
        feature->parameter_of[code] = (uint32_t)(first + feature->fallback);
    for (size_t level = 0; level < feature->level_count; level++) {
        feature->parameter_of[feature->levels[level]] = (uint32_t)(first + level);
        if (level)
            design->terms[design->term_count++] = (Term){first + level, feature, level};
    }
    design->parameters += feature->level_count;
    design->categories[design->category_count++] = feature;
}

bool lr_design_lay_out(Design *design, Arena *arena, lrtrain_error *error) {
    const Schema *schema = design->schema;
    size_t most_terms = 1;
    for (size_t i = 0; i < schema->feature_count; i++)
        most_terms += larger(design->features[i].level_count, 1);
    if (most_terms > MAX_COEFFICIENTS / design->response->outputs)
        return BAD_DATA(error,
                        "%zu terms for each of %zu output%s pass the limit of %d coefficients; "
                        "leave columns out with --drop",
                        most_terms, design->response->outputs, plural(design->response->outputs),
                        MAX_COEFFICIENTS);
    design->width = design->parameters = round_up(schema->numbers, VECTOR_WIDTH);
    design->terms = NEW(arena, Term, most_terms);
    design->categories = NEW(arena, const Feature *, schema->codes);
    if (!arena_ok(arena, error))
        return false;
    design->term_count = design->has_bias;
    for (Feature *feature = design->features; feature < design->features + schema->feature_count;
         feature++) {
        if (feature->is_constant)
            continue;
        if (feature->column->is_category)
            lay_out_category(design, feature, arena);
        else
            design->terms[design->term_count++] = (Term){feature->column->slot, feature, 0};
    }
    design->parameters = round_up(design->parameters, VECTOR_WIDTH);
    design->scaling = new_scaling(design, false, arena);
    return arena_ok(arena, error);
}

const char *lr_term_name(const Term *term, Arena *arena) {
    if (!term->feature)
        return "(bias)";
    const Column *column = term->feature->column;
    if (!column->is_category)
        return column->name;
    const char *name =
        lr_arena_format(arena, "%s=%s", column->name,
                        lr_level_name(&column->levels, term->feature->levels[term->level]));
    return name ? name : "";
}

/* The bias is often a small difference of large terms, so it is summed with care. */
static double shift_bias(const Design *design, double bias, const double *raw, double sign) {
    Twofold sum = {bias, 0};
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++)
        if (is_numeric_term(term))
            sum = twofold_add_product(sum, sign * raw[term->parameter], term->feature->center);
    return isfinite(sum.high) ? sum.high + sum.low : sum.high;
}

void lr_theta_to_file_units(const Design *design, const double *theta, double *raw) {
    for (size_t j = 1; j < design->parameters; j++)
        raw[j] = j < design->width ? theta[j] * design->scaling.factor[j] : theta[j];
    raw[0] = shift_bias(design, theta[0], raw, -1);
}

void lr_theta_from_file_units(const Design *design, const double *raw, double *theta) {
    theta[0] = shift_bias(design, raw[0], raw, 1);
    for (size_t j = 1; j < design->parameters; j++) {
        const double factor = j < design->width ? design->scaling.factor[j] : 1;
        theta[j] = factor == 0 ? 0 : raw[j] / factor;
    }
}
