#include "design/formula.h"

/* The kernel copies a record's numbers to the same places in the dense part. The target's place
 * gets a NaN center, which makes it x₀. */
static Scaling new_scaling(const Design *design, bool is_raw, Arena *arena) {
    const Scaling scaling = {NEW(arena, double, design->width), NEW(arena, double, design->width),
                             NEW(arena, double, design->width)};
    if (arena->failed)
        return scaling;
    for (size_t j = 0; j < design->width; j++)
        scaling.center[j] = NAN;
    scaling.blank[0] = design->has_bias;
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        const size_t j = term->parameter;
        if (term->kind != TERM_NUMBER && term->kind != TERM_INDICATOR)
            continue;
        scaling.center[j] = is_raw ? 0 : term->center;
        scaling.factor[j] = is_raw ? 1 : 1 / term->scale;
        scaling.blank[j] = (term->spread.mean - scaling.center[j]) * scaling.factor[j];
    }
    return scaling;
}

Design lr_design_in_file_units(const Design *design, Arena *arena) {
    Design raw = *design;
    raw.is_in_file_units = true;
    raw.scaling = new_scaling(design, true, arena);
    return raw;
}

void lr_index_levels(Feature *feature, Arena *arena) {
    const size_t codes = code_count(&feature->column->levels);
    feature->level_of = NEW(arena, uint32_t, codes);
    for (size_t code = 0; feature->level_of && code < codes; code++)
        feature->level_of[code] = (uint32_t)feature->fallback;
    for (uint32_t level = 0; feature->level_of && level < feature->level_count; level++)
        feature->level_of[feature->levels[level]] = level;
}

static void add_dense_term(Design *design, TermKind kind, Feature *feature, size_t parameter) {
    feature->parameter = parameter;
    design->terms[design->term_count++] =
        (Term){kind,           feature,        kind == TERM_INDICATOR, parameter, feature->center,
               feature->scale, feature->spread};
}

static bool is_sparse(const Feature *feature) {
    return feature->column->is_category && !feature->is_constant && !feature->is_indicator;
}

static void place_category(Design *design, Feature *feature) {
    feature->parameter = design->parameters;
    design->parameters += feature->level_count;
    design->categories[design->category_count++] = feature;
}

static void place_categories(Design *design) {
    Feature *const end = design->features + design->schema->feature_count, *largest = nullptr;
    for (Feature *feature = design->features; feature < end; feature++) {
        if (is_sparse(feature) && !is_large(feature))
            place_category(design, feature);
        else if (is_sparse(feature) && (!largest || feature->level_count > largest->level_count))
            largest = feature;
    }
    design->small_parameters = design->parameters = round_up(design->parameters, VECTOR_WIDTH);
    design->small_categories = design->category_count;
    if (largest)
        place_category(design, largest);
    for (Feature *feature = design->features; feature < end; feature++)
        if (is_sparse(feature) && is_large(feature) && feature != largest)
            place_category(design, feature);
    design->parameters = round_up(design->parameters, VECTOR_WIDTH);
}

static void add_terms(Design *design, Feature *feature, Arena *arena) {
    feature->terms = design->terms + design->term_count;
    if (!feature->column->is_category) {
        add_dense_term(design, TERM_NUMBER, feature, feature->column->slot);
        return;
    }
    lr_index_levels(feature, arena);
    if (feature->is_indicator) {
        add_dense_term(design, TERM_INDICATOR, feature,
                       design->schema->numbers + design->indicator_count);
        design->indicators[design->indicator_count++] = feature;
        return;
    }
    for (size_t level = feature->has_baseline; level < feature->level_count; level++)
        design->terms[design->term_count++] =
            (Term){TERM_LEVEL,
                   feature,
                   level,
                   feature->parameter + level,
                   0,
                   1,
                   spread_of_share(feature->shares ? feature->shares[level] : 0)};
}

bool lr_design_lay_out(Design *design, Arena *arena, lrtrain_error *error) {
    const Schema *schema = design->schema;
    size_t most_terms = 1, dense = schema->numbers;
    for (size_t i = 0; i < schema->feature_count; i++) {
        most_terms += larger(design->features[i].level_count, 1);
        dense += design->features[i].is_indicator;
    }
    if (most_terms > MAX_COEFFICIENTS / design->response->outputs)
        return BAD_DATA(error,
                        "%zu terms for each of %zu output%s pass the limit of %d coefficients; "
                        "leave columns out with --drop",
                        most_terms, design->response->outputs, plural(design->response->outputs),
                        MAX_COEFFICIENTS);
    design->width = design->parameters = round_up(dense, VECTOR_WIDTH);
    design->terms = NEW(arena, Term, most_terms);
    design->indicators = NEW(arena, const Feature *, schema->codes);
    design->categories = NEW(arena, const Feature *, schema->codes);
    if (!arena_ok(arena, error))
        return false;
    place_categories(design);
    if (design->has_bias)
        design->terms[design->term_count++] = (Term){TERM_BIAS, .scale = 1, .spread = {1, 0, 1, 1}};
    for (size_t i = 0; i < schema->feature_count; i++)
        if (!design->features[i].is_constant)
            add_terms(design, &design->features[i], arena);
    design->matrix_room = SIZE_MAX;
    design->scaling = new_scaling(design, false, arena);
    return arena_ok(arena, error);
}

const Design *lr_input_design(const Design *design) {
    return design->expansion ? &design->expansion->inputs : design;
}

size_t lr_filled_cells(const Design *design) {
    design = lr_input_design(design);
    size_t cells = 0;
    for (size_t f = 0; f < design->schema->feature_count; f++)
        cells += design->features[f].is_constant ? 0 : design->features[f].missing;
    return cells;
}

const char *lr_level_term_name(const Feature *feature, size_t level, Arena *arena) {
    const Column *column = feature->column;
    const Text first = text_of(column->name),
               second = text_of(lr_level_name(&column->levels, feature->levels[level]));
    char *name = NEW(arena, char, first.size + second.size + 2); /* sooner than by printf */
    if (!name)
        return "";
    memcpy(name, first.data, first.size);
    name[first.size] = '=';
    memcpy(name + first.size + 1, second.data, second.size);
    return name;
}

const char *lr_term_name(const Term *term, Arena *arena) {
    switch (term->kind) {
    case TERM_BIAS:
        return "(bias)";
    case TERM_NUMBER:
        return term->feature->column->name;
    case TERM_INDICATOR:
    case TERM_LEVEL:
        break;
    }
    return lr_level_term_name(term->feature, term->level, arena);
}

const char *lr_term_group(const Term *term) {
    const Column *column = term->feature ? term->feature->column : nullptr;
    return !column ? "(bias)" : column->group ? column->group : column->name;
}

const Term *lr_same_term(const Design *design, const Term *term) {
    if (term->kind == TERM_BIAS)
        return design->terms;
    const Feature *feature = &design->features[term->feature->column - design->schema->features];
    if (feature->is_constant)
        return nullptr;
    if (term->kind == TERM_NUMBER)
        return feature->terms;
    const uint32_t code = term->feature->levels[term->level], level = feature->level_of[code];
    return feature->levels[level] == code && level >= feature->has_baseline
               ? feature->terms + level - feature->has_baseline
               : nullptr;
}

/* The bias is often a small difference of large terms, so it is summed with care. */
static double shift_bias(const Design *design, double bias, const double *raw, double sign) {
    Twofold sum = {bias, 0};
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++)
        if (term->center != 0)
            sum = twofold_add_product(sum, sign * raw[term->parameter], term->center);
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
