/* Learns what a formula needs from the training rows: fills for gaps, and the knots of splines. */
#include "design/formula.h"
#include "design/ranked.h"
#include "design/survey.h"

bool lr_learn_inputs(Design *inputs, Executor *executor, const Rows *rows, Arena *arena) {
    Rows plain = *rows;
    plain.response = &lr_any_number;
    plain.class_weight = nullptr;
    *inputs = (Design){.schema = rows->table->schema, .response = &lr_any_number, .has_bias = true};
    return lr_survey(inputs, executor, &plain, true, arena);
}

static void list_values(const Request *request, const Block *block, const Reply *,
                        double *scratch) {
    const Expansion *expansion = request->expansion;
    const Node *node = expansion->formula->variables[*request->indices].node;
    Ranked *rows = (Ranked *)request->row_results + block->first_row;
    for (size_t first = 0; first < block->count; first += FORMULA_RUN) {
        const Block run = run_from(block, first);
        lr_calculate(node, &run, &expansion->inputs, scratch);
        for (size_t i = 0; i < run.count; i++)
            rows[first + i] = (Ranked){scratch[i], block->weight[first + i]};
    }
}

static Needs needs_of_values(const Request *, const Rows *) {
    return (Needs){.scratch = FORMULA_RUN};
}

static const Question values_question = {"values", list_values, needs_of_values, NEEDS_NO_DESIGN};

/* R's default quantiles, at even steps from 0 to 1, of the rows written out. */
static void find_quantiles(const Ranked *rows, size_t count, size_t steps, double *quantiles) {
    double total = 0, passed = rows->weight;
    for (size_t i = 0; i < count; i++)
        total += rows[i].weight;
    for (size_t step = 0, i = 0; step <= steps; step++) {
        const double place = (total - 1) * (double)step / (double)steps, below = floor(place);
        while (i + 1 < count && passed <= below)
            passed += rows[++i].weight;
        const double next = rows[i + (i + 1 < count && passed <= below + 1)].z;
        quantiles[step] = rows[i].z + (place - below) * (next - rows[i].z);
    }
}

static bool learn_spline(Expansion *expansion, size_t index, Executor *executor, const Rows *rows,
                         Arena *arena) {
    const Variable *variable = &expansion->formula->variables[index];
    lrtrain_error *error = &executor->context->error;
    const lrtrain_table *table = rows->table;
    const bool has_counts = table->info.weighting == LRTRAIN_COUNTS && !table->has_fractions;
    Arena scratch = {};
    Ranked *values = NEW(&scratch, Ranked, 2 * table->rows);
    double *knots = NEW(&scratch, double, variable->degrees + 1);
    Rows plain = *rows;
    plain.class_weight = nullptr;
    bool done =
        arena_ok(&scratch, error) && lr_pass(executor, &plain,
                                             &(Request){&values_question, .expansion = expansion,
                                                        .indices = &index, .row_results = values});
    size_t count = 0;
    for (size_t i = 0; done && i < table->rows; i++)
        if (values[i].weight > 0 && isfinite(values[i].z))
            values[count++] = (Ranked){values[i].z, has_counts ? values[i].weight : 1};
    if (done) {
        lr_sort_ranked(values, values + count, count);
        find_quantiles(values, count, variable->degrees, knots);
        done =
            lr_spline_from_knots(&expansion->splines[index], knots, variable->degrees, arena) ||
            BAD_DATA(error,
                     "%s: so many values of %s tie at one end that a spline of %zu terms has no "
                     "room for its knots; ask for fewer",
                     table->info.name, lr_excerpt(text_of(lr_spell(variable->node, &scratch))).text,
                     variable->degrees);
    }
    lr_arena_free(&scratch);
    return done && arena_ok(arena, error);
}

bool lr_learn_expansion(Expansion *expansion, const Formula *formula, Executor *executor,
                        const Rows *rows, Arena *arena) {
    *expansion =
        (Expansion){formula, formula->whole.inputs, NEW(arena, Spline, formula->variable_count)};
    bool done = arena_ok(arena, &executor->context->error) &&
                (!rows->parts || lr_learn_inputs(&expansion->inputs, executor, rows, arena));
    for (size_t v = 0; done && v < formula->variable_count; v++)
        done = !formula->variables[v].degrees || learn_spline(expansion, v, executor, rows, arena);
    return done;
}
