#include "design/crossing.h"

/* Crossing two lists forms no more pairs than this, though most may then be repeats. */
constexpr int MOST_PAIRS = 100 * MAX_FORMULA_TERMS;

/* A list without repeats, whose entries' texts are Crossings. */
typedef Dictionary Set;

typedef struct {
    const Syntax *syntax;
    const Schema *schema;
    Dictionary names; /* of the atoms */
    Buffer atoms;
    bool has_bias;
    Arena *arena;
    lrtrain_error *error;
} Crosser;

static Text bytes_of(const Crossing *crossing) {
    return (Text){(const char *)crossing, sizeof *crossing};
}

static const Crossing *member(const Set *set, size_t index) {
    return (const Crossing *)(const void *)set->entries[index].text.data;
}

static bool contains(const Set *set, const Crossing *crossing) {
    return dictionary_find(set, bytes_of(crossing), hash_text(bytes_of(crossing))) != NOT_FOUND;
}

static bool too_many(const Crosser *crosser, const Node *node) {
    return lr_formula_fault(crosser->syntax, node->at, crosser->error,
                            "the terms pass the limit of %d", MAX_FORMULA_TERMS);
}

static bool add(const Crosser *crosser, const Node *node, Set *set, Crossing crossing) {
    if (contains(set, &crossing))
        return true;
    if (set->count == MAX_FORMULA_TERMS)
        return too_many(crosser, node);
    const Crossing *copy = lr_arena_copy(crosser->arena, &crossing, sizeof crossing);
    return (copy &&
            lr_dictionary_add(set, bytes_of(copy), hash_text(bytes_of(copy))) != NOT_FOUND) ||
           out_of_memory(crosser->error);
}

static bool add_atom(Crosser *crosser, const Node *node, Set *set) {
    const Node *inner = node->left && is_factor_call(node) ? node->left : node;
    if (inner != node && (inner->kind != NODE_NAME || inner->next))
        return lr_formula_fault(crosser->syntax, inner->at, crosser->error, "%s takes one column",
                                lr_function_names[node->function]);
    if (inner->kind == NODE_NAME && !inner->column)
        return true; /* it is only ever taken away */
    const Atom atom = {inner,
                       inner->kind == NODE_NAME ? inner->name : lr_spell(inner, crosser->arena)};
    const Text key = text_of(lr_spell(inner, crosser->arena));
    size_t index = dictionary_find(&crosser->names, key, hash_text(key));
    if (index == NOT_FOUND) {
        lr_buffer_add(&crosser->atoms, &atom, sizeof atom);
        index = lr_dictionary_add(&crosser->names, key, hash_text(key));
    }
    return index == NOT_FOUND ? out_of_memory(crosser->error)
                              : add(crosser, node, set, (Crossing){1, {(uint32_t)index}});
}

static bool add_every_column(Crosser *crosser, const Node *dot, Set *set) {
    const Schema *schema = crosser->schema;
    Node *names = NEW(crosser->arena, Node, schema->feature_count);
    bool ok = arena_ok(crosser->arena, crosser->error);
    for (size_t f = 0; ok && f < schema->feature_count; f++) {
        const Column *column = &schema->features[f];
        names[f] = (Node){NODE_NAME, dot->at, .name = column->name, .column = column};
        ok = column->is_on_left || add_atom(crosser, &names[f], set);
    }
    return ok;
}

static bool join(const Crosser *crosser, const Node *node, Crossing *a, const Crossing *b) {
    for (const uint32_t *atom = b->atoms; atom < b->atoms + b->count; atom++) {
        size_t place = 0;
        while (place < a->count && a->atoms[place] < *atom)
            place++;
        if (place < a->count && a->atoms[place] == *atom)
            continue;
        if (a->count == MAX_FORMULA_CROSSING)
            return lr_formula_fault(crosser->syntax, node->at, crosser->error,
                                    "an interaction passes the limit of %d variables",
                                    MAX_FORMULA_CROSSING);
        memmove(a->atoms + place + 1, a->atoms + place, (a->count++ - place) * sizeof *atom);
        a->atoms[place] = *atom;
    }
    return true;
}

/* Each of the first `count` of a, with each of b. `set` may be a. */
static bool add_pairs(const Crosser *crosser, const Node *node, const Set *a, size_t count,
                      const Set *b, Set *set) {
    bool ok = count * b->count <= MOST_PAIRS || too_many(crosser, node);
    for (size_t i = 0; ok && i < count; i++) {
        for (size_t j = 0; ok && j < b->count; j++) {
            Crossing pair = *member(a, i);
            ok = join(crosser, node, &pair, member(b, j)) && add(crosser, node, set, pair);
        }
    }
    return ok;
}

static bool add_all(const Crosser *crosser, const Node *node, const Set *from, const Set *unless,
                    Set *set) {
    bool ok = true;
    for (size_t i = 0; ok && i < from->count; i++)
        ok = (unless && contains(unless, member(from, i))) ||
             add(crosser, node, set, *member(from, i));
    return ok;
}

/* R reads x^2 as x, which nobody means. */
static bool is_power_of_number(const Node *node) {
    const Node *base = node->left;
    return base->kind == NODE_NAME ? base->column && !base->column->is_category
                                   : base->kind == NODE_CALL && base->function <= CALL_I;
}

static bool add_power(Crosser *crosser, const Node *node, const Set *base, Set *set) {
    const double power = node->right && node->right->kind == NODE_NUMBER ? node->right->number : 0;
    if (power < 1 || power != floor(power))
        return lr_formula_fault(crosser->syntax, node->at, crosser->error,
                                "the power must be a whole number from 1");
    bool ok = add_all(crosser, node, base, nullptr, set);
    for (size_t times = 1, before = 0; ok && (double)times < power && set->count > before; times++)
        ok = add_pairs(crosser, node, set, before = set->count, base, set);
    return ok;
}

/* a / b is a + a:b, with all of a as one. */
static bool add_nested(const Crosser *crosser, const Node *node, const Set *outer, const Set *inner,
                       Set *set) {
    bool ok = add_all(crosser, node, outer, nullptr, set);
    for (size_t j = 0; ok && j < inner->count; j++) {
        Crossing nested = *member(inner, j);
        for (size_t i = 0; ok && i < outer->count; i++)
            ok = join(crosser, node, &nested, member(outer, i));
        ok = ok && add(crosser, node, set, nested);
    }
    return ok;
}

static bool combine(Crosser *crosser, const Node *node, const Set *left, const Set *right,
                    Set *set) {
    switch (node->kind) {
    case NODE_NEGATE:
        return true;
    case NODE_BRACKETS:
    case NODE_SUBTRACT:
        return add_all(crosser, node, left, right, set);
    case NODE_MULTIPLY:
        return add_all(crosser, node, left, nullptr, set) &&
               add_all(crosser, node, right, nullptr, set) &&
               add_pairs(crosser, node, left, left->count, right, set);
    case NODE_INTERACT:
        return add_pairs(crosser, node, left, left->count, right, set);
    case NODE_DIVIDE:
        return add_nested(crosser, node, left, right, set);
    case NODE_POWER:
        return add_power(crosser, node, left, set);
    default:
        return lr_formula_fault(crosser->syntax, node->at, crosser->error,
                                "a comparison goes inside I()");
    }
}

static bool add_terms(Crosser *crosser, const Node *node, Set *set) {
    if (node->kind == NODE_NUMBER) {
        crosser->has_bias = (node->number == 1) != node->is_removed;
        return node->number == 0 || node->number == 1 ||
               lr_formula_fault(
                   crosser->syntax, node->at, crosser->error,
                   "a number is no term, 0 and 1 aside; arithmetic and comparisons go inside I()");
    }
    if (node->kind == NODE_DOT)
        return add_every_column(crosser, node, set);
    if (node->kind == NODE_NAME || node->kind == NODE_CALL)
        return add_atom(crosser, node, set);
    if (node->kind == NODE_POWER && is_power_of_number(node)) {
        Node *call = NEW(crosser->arena, Node, 2);
        if (!call)
            return out_of_memory(crosser->error);
        call[1] = *node;
        call[0] = (Node){NODE_CALL, node->at, node->height + 1, &call[1], .function = CALL_I};
        return add_atom(crosser, call, set);
    }
    if (node->kind == NODE_ADD) /* the usual case copies no list */
        return add_terms(crosser, node->left, set) && add_terms(crosser, node->right, set);
    Set left = {}, right = {}, own = {};
    const bool ok =
        add_terms(crosser, node->left, &left) &&
        (!node->right || node->kind == NODE_POWER || add_terms(crosser, node->right, &right)) &&
        combine(crosser, node, &left, &right, &own) && add_all(crosser, node, &own, nullptr, set);
    lr_dictionary_free(&left);
    lr_dictionary_free(&right);
    lr_dictionary_free(&own);
    return ok;
}

bool lr_cross(Crossings *crossings, const Syntax *syntax, const Schema *schema, Arena *arena,
              lrtrain_error *error) {
    Crosser crosser = {syntax, schema, .has_bias = true, .arena = arena, .error = error};
    Set set = {};
    const bool ok = add_terms(&crosser, syntax->right, &set) && buffer_ok(&crosser.atoms, error);
    Crossing *sorted = NEW(arena, Crossing, set.count);
    const Atom *atoms = lr_arena_copy(arena, crosser.atoms.data, crosser.atoms.size);
    *crossings = (Crossings){atoms, crosser.names.count, sorted, 0, crosser.has_bias};
    for (uint32_t size = 1; sorted && size <= MAX_FORMULA_CROSSING; size++)
        for (size_t i = 0; i < set.count; i++)
            if (member(&set, i)->count == size)
                sorted[crossings->count++] = *member(&set, i);

    lr_dictionary_free(&set);
    lr_dictionary_free(&crosser.names);
    lr_buffer_free(&crosser.atoms);
    return ok && arena_ok(arena, error);
}
