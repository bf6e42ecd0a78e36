/* Makes a formula's records. */
#include "design/formula.h"

static double *values_of(const Block *run, const Variable *variable) {
    return run->formula.values + FORMULA_RUN * variable->first_value;
}

/* A run of values for each of the variable's terms. A category's are the codes that stand in. */
static void find_values(const Expansion *expansion, const Variable *variable, const Block *run) {
    double *values = values_of(run, variable);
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
    lr_calculate(variable->node, run, inputs, values);
    for (size_t i = 0; variable->degrees && i < run->count; i++)
        lr_spline_at(&expansion->splines[variable - expansion->formula->variables], values[i],
                     values + i, FORMULA_RUN);
}

static void multiply_in(const Expansion *expansion, Factor factor, const Block *run,
                        double *restrict product) {
    const Variable *variable = &expansion->formula->variables[factor.variable];
    const double *values =
        values_of(run, variable) + (size_t)FORMULA_RUN * (variable->degrees ? factor.part : 0);
    const bool is_level = is_category_variable(variable);
    const size_t count = run->count;
    if (is_level && isnan(*values))
        find_values(expansion, variable, run);
    for (size_t i = 0; is_level && i < count; i++)
        product[i] = values[i] == factor.part ? product[i] : 0;
    for (uint32_t power = 0; !is_level && power < (variable->degrees ? 1 : factor.part); power++)
        for (size_t i = 0; i < count; i++)
            product[i] *= values[i];
}

static void write_numbers(const double *values, size_t count, size_t slot, char *records,
                          size_t size) {
    double *to = (double *)(void *)records + slot;
    const size_t stride = size / sizeof *to;
    for (size_t i = 0; i < count; i++)
        to[i * stride] = values[i];
}

/* A category that is a term alone is only copied. */
static void copy_codes(const Block *run, size_t slot, char *codes, size_t size) {
    const void *const *records = run->records;
    const Layout layout = *run->layout;
    for (size_t i = 0, count = run->count; i < count; i++)
        memcpy(codes + i * size, codes_of(records[i], &layout) + slot, sizeof(uint32_t));
}

static void expand_run(const Expansion *expansion, const Block *run, char *records) {
    const Formula *formula = expansion->formula;
    const Layout layout = run->formula.layout;
    double product[FORMULA_RUN];
    /* Most categories are in no product, so their values wait until one needs them. */
    for (size_t v = 0; v < formula->variable_count; v++)
        if (is_category_variable(&formula->variables[v]))
            *values_of(run, &formula->variables[v]) = NAN;
        else
            find_values(expansion, &formula->variables[v], run);
    read_numbers(run, 0, NAN, product);
    write_numbers(product, run->count, 0, records, layout.size);
    for (size_t f = 0; f < formula->schema.feature_count; f++) {
        const Column *column = &formula->schema.features[f];
        const Product *recipe = &formula->products[f];
        if (column->is_category) {
            const size_t slot = formula->variables[recipe->factors->variable].node->column->slot;
            copy_codes(run, slot, records + layout.code_offset + column->slot * sizeof(uint32_t),
                       layout.size);
            continue;
        }
        const Variable *first = &formula->variables[recipe->factors->variable];
        if (recipe->count == 1 && recipe->factors->part == 1 && !first->degrees &&
            !is_category_variable(first)) {
            write_numbers(values_of(run, first), run->count, column->slot, records, layout.size);
            continue;
        }
        for (size_t i = 0; i < FORMULA_RUN; i++)
            product[i] = 1;
        for (size_t k = 0; k < recipe->count; k++)
            multiply_in(expansion, recipe->factors[k], run, product);
        write_numbers(product, run->count, column->slot, records, layout.size);
    }
}

Block lr_expand(const Block *block, const Expansion *expansion) {
    Block view = *block;
    if (!expansion)
        return view;
    view.upcoming = nullptr;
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

const Node *lr_find_undefined(const Expansion *expansion, const Block *block, size_t *row) {
    const Formula *formula = expansion->formula;
    const Node *undefined = nullptr;
    size_t end = block->count;
    double values[FORMULA_RUN];
    for (const Variable *variable = formula->variables;
         variable < formula->variables + formula->variable_count; variable++) {
        for (size_t first = *row; variable->node->kind != NODE_NAME && first < end;
             first += FORMULA_RUN) {
            const Block run = run_from(block, first);
            lr_calculate(variable->node, &run, &expansion->inputs, values);
            for (size_t i = 0; i < run.count && first + i < end; i++)
                if (!isfinite(values[i]))
                    end = first + i, undefined = variable->node;
        }
    }
    *row = end;
    return undefined;
}
