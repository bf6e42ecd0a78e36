/* The arithmetic inside a formula's calls. */
#include "design/formula.h"

#include "base/decimal.h"

bool lr_check_arithmetic(const Syntax *syntax, const Node *node, lrtrain_error *error) {
    if (node->height > MAX_FORMULA_DEPTH)
        return lr_formula_fault(syntax, node->at, error,
                                "the arithmetic passes the limit of %d operations in a row",
                                MAX_FORMULA_DEPTH);
    if (node->kind == NODE_DOT || node->kind == NODE_INTERACT ||
        (node->kind == NODE_CALL && node->function > CALL_I))
        return lr_formula_fault(syntax, node->at, error,
                                "this makes terms, and here one number is needed");
    if (node->kind == NODE_CALL && node->left->next)
        return lr_formula_fault(syntax, node->left->next->at, error, "%s takes one argument",
                                lr_function_names[node->function]);
    if (node->kind == NODE_NAME && (!node->column || node->column->is_category))
        return lr_formula_fault(syntax, node->at, error, "%s is %s, and here a number is needed",
                                lr_excerpt(text_of(node->name)).text,
                                node->column ? "a category" : "not in use");
    return (!node->left || lr_check_arithmetic(syntax, node->left, error)) &&
           (!node->right || lr_check_arithmetic(syntax, node->right, error));
}

bool lr_check_left_side(const Syntax *syntax, lrtrain_error *error) {
    const Node *left = syntax->left;
    if (!is_call_of(left, CALL_CBIND))
        return plain_target(syntax) || lr_check_arithmetic(syntax, left, error);
    if (!left->left->next || left->left->next->next)
        return lr_formula_fault(syntax, left->at, error,
                                "cbind takes the successes and then the failures");
    return lr_check_arithmetic(syntax, left->left, error) &&
           lr_check_arithmetic(syntax, left->left->next, error);
}

static double combine(NodeKind kind, double a, double b) {
    switch (kind) {
    case NODE_ADD:
        return a + b;
    case NODE_SUBTRACT:
        return a - b;
    case NODE_MULTIPLY:
        return a * b;
    case NODE_DIVIDE:
        return a / b;
    case NODE_POWER:
        return pow(a, b);
    default:
        break;
    }
    const bool truths[] = {a <= b, a >= b, a == b, a != b, (a < b), (a > b)};
    return isunordered(a, b) ? (double)NAN : truths[kind - NODE_AT_MOST];
}

void lr_calculate(const Node *node, const Block *run, const Design *inputs, double *values) {
    const size_t count = run->count;
    static double (*const functions[])(double) = {log, log2, log10, log1p, exp, sqrt, fabs};
    double others[FORMULA_RUN];
    if (node->kind == NODE_NAME) {
        read_numbers(run, node->column->slot,
                     inputs ? inputs->features[node->column - inputs->schema->features].spread.mean
                            : (double)NAN,
                     values);
        return;
    }
    for (size_t i = 0; !node->left && i < count; i++)
        values[i] = node->number;
    if (!node->left)
        return;
    lr_calculate(node->left, run, inputs, values);
    if (node->kind == NODE_POWER && node->right->kind == NODE_NUMBER && node->right->number == 2) {
        for (size_t i = 0; i < count; i++)
            values[i] *= values[i];
        return;
    }
    if (node->right)
        lr_calculate(node->right, run, inputs, others);
    const NodeKind kind = node->kind;
    for (size_t i = 0; node->right && i < count; i++)
        values[i] = combine(kind, values[i], others[i]);
    for (size_t i = 0; kind == NODE_CALL && node->function != CALL_I && i < count; i++)
        values[i] = functions[node->function](values[i]);
    for (size_t i = 0; kind == NODE_NEGATE && i < count; i++)
        values[i] = -values[i];
}

static void list_inputs(Phrase *list, const Node *node, const void *record, const Layout *layout) {
    for (; node; node = node->left) {
        list_inputs(list, node->next, record, layout);
        list_inputs(list, node->right, record, layout);
        if (node->kind != NODE_NAME)
            continue;
        const double value = number_of(record, node->column->slot, layout);
        Phrase item = {};
        lr_phrase_add(&item, "%s is %s", lr_excerpt(text_of(node->name)).text,
                      isnan(value) ? "missing" : lr_numeral(value).text);
        if (!strstr(list->text, item.text))
            lr_phrase_list(list, "%s", item.text);
    }
}

Phrase lr_describe_undefined(const Node *node, const void *record, const Layout *layout) {
    Arena arena = {};
    Phrase inputs = {}, text = {};
    list_inputs(&inputs, node, record, layout);
    lr_phrase_add(&text, "%s has no valid value%s%.300s",
                  lr_excerpt(text_of(lr_spell(node, &arena))).text, inputs.size ? " where " : "",
                  inputs.text);
    lr_arena_free(&arena);
    return text;
}
