/* From a formula's crossings to its columns, with R's choice of levels and R's names. */
#include "design/crossing.h"

constexpr int MOST_DEGREE = 50;

/* One of an atom's columns. */
typedef struct {
    const char *name;
    Factor factors[MAX_FORMULA_CROSSING];
    size_t count;
} Part;

typedef struct {
    const Part *items;
    size_t count;
    bool is_category, is_made;
} Parts;

typedef struct {
    Formula *formula;
    const Syntax *syntax;
    Crossings crossings;
    Parts *parts; /* for each atom */
    Buffer variables, columns, products, found;
    size_t level_terms;
    bool has_constant; /* from the bias, or from all the levels of a category */
    Arena *arena, scratch;
    lrtrain_error *error;
} Maker;

static size_t add_variable(Maker *maker, const Node *node, size_t degrees) {
    const Variable variable = {node, degrees, maker->formula->value_count};
    maker->formula->value_count += larger(degrees, 1);
    lr_buffer_add(&maker->variables, &variable, sizeof variable);
    return maker->formula->variable_count++;
}

static void add_part(Maker *maker, Part part) {
    lr_buffer_add(&maker->found, &part, sizeof part);
}

static size_t parts_found(const Maker *maker) {
    return maker->found.size / sizeof(Part);
}

static bool too_many_terms(const Maker *maker, const Node *node) {
    return lr_formula_fault(
        maker->syntax, node->at, maker->error,
        "the terms pass the limit of %d; only a category on its own may have more",
        MAX_FORMULA_TERMS);
}

static void find_levels(Maker *maker, const Atom *atom) {
    const Design *inputs = &maker->formula->whole.inputs;
    const Feature *feature = &inputs->features[atom->node->column - inputs->schema->features];
    const size_t variable = add_variable(maker, atom->node, 0);
    for (size_t level = 0; level < smaller(feature->level_count, MAX_FORMULA_TERMS + 2); level++)
        add_part(maker, (Part){lr_level_term_name(feature, level, &maker->scratch),
                               {{variable, feature->levels[level]}},
                               1});
}

/* Every way to share out at most `left` among the first `count` powers, the first changing fastest.
 */
static void find_powers(Maker *maker, const Atom *atom, Part powers, size_t count, uint32_t left) {
    for (uint32_t power = 0; count && power <= left && parts_found(maker) <= MAX_FORMULA_TERMS;
         power++) {
        powers.factors[count - 1].part = power;
        find_powers(maker, atom, powers, count - 1, left - power);
    }
    if (count)
        return;
    Phrase suffix = {};
    Part part = {};
    for (size_t i = 0; i < powers.count; i++) {
        lr_phrase_add(&suffix, "%s%u", i ? "." : "", (unsigned)powers.factors[i].part);
        if (powers.factors[i].part)
            part.factors[part.count++] = powers.factors[i];
    }
    part.name = lr_arena_format(&maker->scratch, "%s%s", atom->name, suffix.text);
    if (part.count)
        add_part(maker, part);
}

/* poly and ns take arithmetic, and then their degree. */
static bool find_basis(Maker *maker, const Atom *atom) {
    const Node *call = atom->node, *last = call->left;
    const bool is_spline = call->function == CALL_NS;
    size_t count = 0;
    for (; last->next; last = last->next, count++)
        if (!lr_check_arithmetic(maker->syntax, last, maker->error))
            return false;
    if (!count || count > (is_spline ? 1 : MAX_FORMULA_CROSSING) || last->kind != NODE_NUMBER ||
        last->number != floor(last->number) || last->number < 1 || last->number > MOST_DEGREE)
        return lr_formula_fault(maker->syntax, last->at, maker->error,
                                "%s takes %s and then a whole number from 1 to %d",
                                lr_function_names[call->function],
                                is_spline ? "a column" : "up to 8 columns", MOST_DEGREE);
    const uint32_t degree = (uint32_t)last->number;
    Part part = {};
    for (const Node *argument = call->left; argument != last; argument = argument->next)
        part.factors[part.count++].variable = add_variable(maker, argument, is_spline ? degree : 0);
    if (!is_spline)
        find_powers(maker, atom, part, count, degree);
    for (uint32_t term = 0; is_spline && term < degree; term++) {
        part.name = lr_arena_format(&maker->scratch, "%s%u", atom->name, (unsigned)term + 1);
        part.factors->part = term;
        add_part(maker, part);
    }
    if (parts_found(maker) == 1) /* and so it needs no number */
        ((Part *)(void *)maker->found.data)->name = atom->name;
    return true;
}

static bool find_parts(Maker *maker, size_t index) {
    const Atom *atom = &maker->crossings.atoms[index];
    const Node *node = atom->node;
    Parts *parts = &maker->parts[index];
    if (parts->is_made)
        return true;
    maker->found.size = 0;
    parts->is_made = true;
    parts->is_category = node->kind == NODE_NAME && node->column->is_category;
    if (parts->is_category)
        find_levels(maker, atom);
    else if (is_call_of(node, CALL_POLY) || is_call_of(node, CALL_NS)
                 ? !find_basis(maker, atom)
                 : !lr_check_arithmetic(maker->syntax, node, maker->error))
        return false;
    else if (!parts_found(maker))
        add_part(maker, (Part){atom->name, {{add_variable(maker, node, 0), 1}}, 1});
    parts->count = parts_found(maker);
    parts->items = lr_arena_copy(&maker->scratch, maker->found.data, maker->found.size);
    return buffer_ok(&maker->found, maker->error) && arena_ok(&maker->scratch, maker->error);
}

static bool includes(const Crossing *whole, const Crossing *part, uint32_t ignored) {
    size_t found = 0;
    for (size_t i = 0; i < whole->count; i++)
        for (size_t j = 0; j < part->count; j++)
            found += whole->atoms[i] == part->atoms[j] && part->atoms[j] != ignored;
    return found + 1 == part->count;
}

/* A category leaves out its baseline if what the crossing would be without it is already there. The
 * first category of all keeps its baseline if there is no bias. */
static bool drops_baseline(Maker *maker, const Crossing *crossing, uint32_t atom) {
    const bool had_constant = maker->has_constant;
    maker->has_constant = true;
    for (const Crossing *earlier = maker->crossings.crossings; had_constant && earlier < crossing;
         earlier++)
        if (includes(earlier, crossing, atom))
            return true;
    return false;
}

static void add_column(Maker *maker, Column column, const Factor *factors, size_t count) {
    Schema *schema = &maker->formula->schema;
    const Product product = {lr_arena_copy(maker->arena, factors, count * sizeof *factors), count};
    column.slot = column.is_category ? schema->codes++ : schema->numbers++;
    lr_buffer_add(&maker->columns, &column, sizeof column);
    lr_buffer_add(&maker->products, &product, sizeof product);
    schema->feature_count++;
}

static const char *joined(Arena *arena, const char *before, const char *name) {
    return before ? lr_arena_format(arena, "%s:%s", before, name) : lr_arena_string(arena, name);
}

/* A column for each choice of a part from each atom, the first changing fastest. */
static bool add_products(Maker *maker, const Crossing *crossing) {
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): no crossing is empty */
    const Node *place = maker->crossings.atoms[crossing->atoms[crossing->count - 1]].node;
    const char *group = nullptr;
    Parts parts[MAX_FORMULA_CROSSING];
    size_t total = 1;
    bool has_levels = false;
    for (size_t a = 0; a < crossing->count; a++) {
        parts[a] = maker->parts[crossing->atoms[a]];
        if (parts[a].is_category && drops_baseline(maker, crossing, crossing->atoms[a]) &&
            parts[a].count)
            parts[a].items++, parts[a].count--;
        has_levels |= parts[a].is_category;
        group = joined(maker->arena, group, maker->crossings.atoms[crossing->atoms[a]].name);
        total = smaller(total * parts[a].count, MAX_FORMULA_TERMS + 1);
    }
    maker->level_terms += has_levels ? total : 0;
    if (maker->level_terms > MAX_FORMULA_LEVEL_TERMS)
        return lr_formula_fault(maker->syntax, place->at, maker->error,
                                "interactions with categories pass the limit of %d terms",
                                MAX_FORMULA_LEVEL_TERMS);
    if (maker->formula->schema.feature_count + total > MAX_FORMULA_TERMS)
        return too_many_terms(maker, place);
    for (size_t choice = 0; choice < total; choice++) {
        Factor factors[MAX_FORMULA_CROSSING * MAX_FORMULA_CROSSING];
        const char *name = nullptr;
        size_t count = 0;
        for (size_t a = 0, rest = choice; a < crossing->count; rest /= parts[a++].count) {
            const Part *part = &parts[a].items[rest % parts[a].count];
            memcpy(factors + count, part->factors, part->count * sizeof *factors);
            count += part->count;
            name =
                joined(a + 1 < crossing->count ? &maker->scratch : maker->arena, name, part->name);
        }
        add_column(maker, (Column){name, .group = group}, factors, count);
    }
    return true;
}

static bool add_crossing(Maker *maker, const Crossing *crossing) {
    for (size_t a = 0; a < crossing->count; a++)
        if (!find_parts(maker, crossing->atoms[a]))
            return false;
    const Parts *first = &maker->parts[*crossing->atoms];
    if (crossing->count > 1 || !first->is_category)
        return add_products(maker, crossing);
    /* The design picks its baseline, and its levels are the table's own. */
    add_column(maker, *maker->crossings.atoms[*crossing->atoms].node->column, first->items->factors,
               1);
    maker->has_constant = true;
    return true;
}

bool lr_make_terms(Formula *formula, const Syntax *syntax, Arena *arena, lrtrain_error *error) {
    Maker maker = {formula, syntax, .arena = arena, .error = error};
    bool ok = lr_cross(&maker.crossings, syntax, formula->whole.inputs.schema, arena, error);
    formula->has_bias = maker.has_constant = maker.crossings.has_bias;
    formula->schema.numbers = 1;
    maker.parts = NEW(&maker.scratch, Parts, maker.crossings.atom_count);
    for (size_t i = 0; ok && i < maker.crossings.count; i++)
        ok = arena_ok(&maker.scratch, error) && add_crossing(&maker, &maker.crossings.crossings[i]);
    formula->variables = lr_arena_copy(arena, maker.variables.data, maker.variables.size);
    formula->schema.features = lr_arena_copy(arena, maker.columns.data, maker.columns.size);
    formula->products = lr_arena_copy(arena, maker.products.data, maker.products.size);
    arena->failed |= maker.scratch.failed || maker.variables.failed || maker.columns.failed ||
                     maker.products.failed;
    lr_buffer_free(&maker.variables);
    lr_buffer_free(&maker.columns);
    lr_buffer_free(&maker.products);
    lr_buffer_free(&maker.found);
    lr_arena_free(&maker.scratch);
    return ok && arena_ok(arena, error);
}
