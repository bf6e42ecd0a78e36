/* Reads a model's formula: its columns, its variables, and what each term is a product of. */
#include "model/loader.h"

#include "csv/cell.h"

constexpr int MOST_POWER = 1000;
constexpr int MOST_FACTORS = MAX_FORMULA_CROSSING * MAX_FORMULA_CROSSING;

/* A whole number below `end`. */
static bool get_index(const Loader *loader, const Json *object, const char *key, size_t end,
                      size_t *index) {
    double number;
    if (!get_number(loader, object, key, &number))
        return false;
    *index = number >= 0 && number < (double)end ? (size_t)number : 0;
    return (number == (double)*index && end) || damaged(loader, key);
}

static bool get_expression(const Loader *loader, const Json *object, const char *key, bool is_left,
                           Syntax *syntax) {
    const Schema *schema = &loader->model->schema;
    const Json *text;
    if (!get(loader, object, key, JSON_STRING, &text))
        return false;
    bool is_sound = lr_parse_expression(syntax, text->string, &loader->model->arena, loader->error);
    for (Node *node = syntax->names; is_sound && node; node = node->next_name) {
        node->column = is_left && strcmp(node->name, schema->target.name) == 0
                           ? &schema->target
                           : lr_find_column(schema, node->name);
        is_sound = node->column && (is_left || !node->column->is_on_left);
    }
    return arena_ok(&loader->model->arena, loader->error) && (is_sound || damaged(loader, key));
}

static bool read_left_side(const Loader *loader, const Json *object, Formula *formula) {
    Column *target = &loader->model->schema.target;
    const Json *column = lr_json_member(object, "target", JSON_OBJECT);
    Syntax syntax;
    formula->schema.target = *target;
    if (!column)
        return true;
    target->is_zero_or_one = false;
    if (!get_name(loader, column, &target->name) || !lr_load_unit(loader, column, &target->unit) ||
        !get_expression(loader, object, "left", true, &syntax))
        return false;
    syntax.left = syntax.right;
    formula->left = syntax.left;
    return (!target->is_category && lr_check_left_side(&syntax, loader->error)) ||
           damaged(loader, "left");
}

static bool read_knots(const Loader *loader, const Json *list, Variable *variable, Spline *spline) {
    Arena *arena = &loader->model->arena;
    double *knots = NEW(arena, double, list->count);
    size_t count = 0;
    for (const Json *knot = list->first; knots && knot && knot->type == JSON_NUMBER;
         knot = knot->next)
        knots[count++] = knot->number;
    variable->degrees = count - 1;
    const bool is_sound = count == list->count && count > 1 && count <= MOST_POWER &&
                          lr_spline_from_knots(spline, knots, variable->degrees, arena);
    return arena_ok(arena, loader->error) && (is_sound || damaged(loader, "knots"));
}

static bool read_variables(const Loader *loader, const Json *object, Formula *formula) {
    Arena *arena = &loader->model->arena;
    const Json *list;
    if (!get(loader, object, "variables", JSON_ARRAY, &list))
        return false;
    formula->variables = NEW(arena, Variable, list->count);
    formula->whole.splines = NEW(arena, Spline, list->count);
    bool ok = arena_ok(arena, loader->error);
    for (const Json *item = list->first; ok && item; item = item->next) {
        const Json *knots = lr_json_member(item, "knots", JSON_ARRAY);
        const size_t v = formula->variable_count++;
        Syntax syntax;
        if (!get_expression(loader, item, "expression", false, &syntax))
            return false;
        Variable *variable = &formula->variables[v];
        *variable = (Variable){syntax.right, 0, formula->value_count};
        ok = ((is_category_variable(variable) && !knots) ||
              lr_check_arithmetic(&syntax, syntax.right, loader->error) ||
              damaged(loader, "expression")) &&
             (!knots || read_knots(loader, knots, variable, &formula->whole.splines[v]));
        formula->value_count += larger(variable->degrees, 1);
    }
    return ok;
}

static bool read_factor(const Loader *loader, const Json *object, const Formula *formula,
                        Factor *factor) {
    size_t part = CODE_MISSING;
    if (!get_index(loader, object, "variable", formula->variable_count, &factor->variable))
        return false;
    const Variable *variable = &formula->variables[factor->variable];
    const Json *level = lr_json_member(object, "level", JSON_STRING);
    if (is_category_variable(variable) && level)
        part = lr_level_find(&variable->node->column->levels, text_of(level->string),
                             lr_level_value(level->string));
    const bool ok = is_category_variable(variable) ||
                    (variable->degrees ? get_index(loader, object, "term", variable->degrees, &part)
                                       : get_index(loader, object, "power", MOST_POWER, &part));
    factor->part = (uint32_t)part;
    return ok;
}

/* A category's codes are passed on as they are, so both sides must have the same. */
static bool passes_codes_on(const Formula *formula, const Product *product, const Column *column) {
    const Variable *variable = &formula->variables[product->factors->variable];
    return is_category_variable(variable) &&
           code_count(&variable->node->column->levels) == code_count(&column->levels);
}

static bool read_products(const Loader *loader, const Json *features, Formula *formula) {
    Arena *arena = &loader->model->arena;
    Product *product = formula->products = NEW(arena, Product, features->count);
    for (const Json *feature = features->first; feature; feature = feature->next, product++) {
        const Json *list;
        if (!get(loader, feature, "factors", JSON_ARRAY, &list))
            return false;
        Factor *factors = NEW(arena, Factor, list->count);
        if (!arena_ok(arena, loader->error))
            return false;
        product->factors = factors;
        for (const Json *item = list->first; item; item = item->next)
            if (!read_factor(loader, item, formula, &factors[product->count++]))
                return false;
        const Column *column = &formula->schema.features[product - formula->products];
        if (!list->count || list->count > MOST_FACTORS ||
            (column->is_category && !passes_codes_on(formula, product, column)))
            return damaged(loader, "factors");
    }
    return true;
}

bool lr_load_formula(const Loader *loader, const Json *object, const Json *features) {
    lrtrain_model *model = loader->model;
    Formula *formula = &model->formula;
    Design *inputs = &formula->whole.inputs;
    const Json *columns;
    formula->whole.formula = model->schema.formula = formula;
    *inputs = (Design){.schema = &model->schema, .response = &model->response};
    model->design.expansion = &formula->whole;
    return get(loader, object, "columns", JSON_ARRAY, &columns) &&
           lr_load_features(loader, columns, true, &model->schema, inputs) &&
           lr_load_features(loader, features, false, &formula->schema, &model->design) &&
           read_left_side(loader, object, formula) && read_variables(loader, object, formula) &&
           read_products(loader, features, formula);
}
