/* Makes a formula's records. */
#include "design/formula.h"

/* A run of values for each of the variable's terms. A category's are the codes that stand in. */
static void find_values(const Expansion *expansion, size_t index, const Block *run,
                        double *values) {
    const Variable *variable = &expansion->formula->variables[index];
    const Design *inputs = &expansion->inputs;
    if (is_category_variable(variable)) {
        const Column *column = variable->node->column;
        const Feature *feature = &inputs->features[column - inputs->schema->features];
        for (size_t i = 0; i < run->count; i++)
            values[i] =
                feature->levels[feature->level_of ? feature->level_of[codes_of(
                                                        run->records[i], run->layout)[column->slot]]
                                                  : 0];
        return;
    }
    lr_calculate(variable->node, run->records, run->count, run->layout, inputs, values);
    for (size_t i = 0; variable->degrees && i < run->count; i++)
        lr_spline_at(&expansion->splines[index], values[i], values + i, FORMULA_RUN);
}

static void multiply_in(const Formula *formula, Factor factor, const double *all_values,
                        size_t count, double *product) {
    const Variable *variable = &formula->variables[factor.variable];
    const double *values =
        all_values + FORMULA_RUN * (variable->first_value + (variable->degrees ? factor.part : 0));
    const bool is_level = is_category_variable(variable);
    for (size_t i = 0; is_level && i < count; i++)
        product[i] = values[i] == factor.part ? product[i] : 0;
    for (uint32_t power = 0; !is_level && power < (variable->degrees ? 1 : factor.part); power++)
        for (size_t i = 0; i < count; i++)
            product[i] *= values[i];
}

static void expand_run(const Expansion *expansion, const Block *run, char *records) {
    const Formula *formula = expansion->formula;
    const Layout layout = run->formula.layout;
    double *values = run->formula.values, product[FORMULA_RUN];
    for (size_t v = 0; v < formula->variable_count; v++)
        find_values(expansion, v, run, values + FORMULA_RUN * formula->variables[v].first_value);
    for (size_t i = 0; i < run->count; i++)
        set_number(records + i * layout.size, 0, number_of(run->records[i], 0, run->layout),
                   &layout);
    for (size_t f = 0; f < formula->schema.feature_count; f++) {
        const Column *column = &formula->schema.features[f];
        const Product *recipe = &formula->products[f];
        if (column->is_category) {
            const size_t slot = formula->variables[recipe->factors->variable].node->column->slot;
            for (size_t i = 0; i < run->count; i++)
                memcpy(records + i * layout.size + layout.code_offset +
                           column->slot * sizeof(uint32_t),
                       codes_of(run->records[i], run->layout) + slot, sizeof(uint32_t));
            continue;
        }
        for (size_t i = 0; i < run->count; i++)
            product[i] = 1;
        for (size_t k = 0; k < recipe->count; k++)
            multiply_in(formula, recipe->factors[k], values, run->count, product);
        for (size_t i = 0; i < run->count; i++)
            set_number(records + i * layout.size, column->slot, product[i], &layout);
    }
}

Block lr_expand(const Block *block, const Expansion *expansion) {
    Block view = *block;
    if (!expansion)
        return view;
    view.upcoming = NULL;
    for (size_t first = 0; first < block->count; first += FORMULA_RUN) {
        view.records = block->records + first;
        view.count = smaller(FORMULA_RUN, block->count - first);

        expand_run(expansion, &view, block->formula.room + first * block->formula.layout.size);
    }
    view.records = block->formula.records;
    view.count = block->count;
    view.layout = &block->formula.layout;
    return view;
}

const Node *lr_find_undefined(const Expansion *expansion, const void *const *records, size_t *count,
                              const Layout *layout) {
    const Formula *formula = expansion->formula;
    const Node *undefined = NULL;
    double values[FORMULA_RUN];
    for (const Variable *variable = formula->variables;
         variable < formula->variables + formula->variable_count; variable++) {
        for (size_t first = 0; variable->node->kind != NODE_NAME && first < *count;
             first += FORMULA_RUN) {
            const size_t run = smaller(FORMULA_RUN, *count - first);
            lr_calculate(variable->node, records + first, run, layout, &expansion->inputs, values);
            for (size_t i = 0; i < run && first + i < *count; i++)
                if (!isfinite(values[i]))
                    *count = first + i, undefined = variable->node;
        }
    }
    return undefined;
}
