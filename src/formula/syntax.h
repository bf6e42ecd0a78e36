/* A formula in R's notation, as a tree. One grammar serves both for terms, where + lists them, and
 * for the arithmetic inside a call, where it adds. */
#ifndef FORMULA_SYNTAX_H
#define FORMULA_SYNTAX_H

#include "base/bounds.h"
#include "base/text.h"

typedef enum {
    NODE_NUMBER,
    NODE_NAME,
    NODE_DOT,
    NODE_CALL,
    NODE_BRACKETS,
    NODE_NEGATE,
    /* In the order of lr_operators. */
    NODE_AT_MOST,
    NODE_AT_LEAST,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_GREATER,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_INTERACT,
    NODE_POWER
} NodeKind;

typedef struct {
    const char *sign;
    int precedence;
} Operator;

extern const Operator lr_operators[];

static inline const Operator *operator_of(NodeKind kind) {
    return &lr_operators[kind - NODE_AT_MOST];
}

/* In the order of lr_function_names. Those up to I take one number and give one. */
typedef enum {
    CALL_LOG,
    CALL_LOG2,
    CALL_LOG10,
    CALL_LOG1P,
    CALL_EXP,
    CALL_SQRT,
    CALL_ABS,
    CALL_I,
    CALL_POLY,
    CALL_NS,
    CALL_FACTOR,
    CALL_C,
    CALL_CBIND
} Function;

extern const char *const lr_function_names[];

typedef struct Node {
    NodeKind kind;
    size_t at; /* in the text */
    size_t height;
    struct Node *left, *right; /* `left` is also a call's first argument */
    struct Node *next;         /* argument */
    const char *keyword;       /* of an argument, as in df = 4 */
    Function function;
    double number;

    /* A name. */
    const char *name;
    struct Node *next_name;
    bool is_on_left, is_factor;
    bool is_removed;             /* after a minus among the terms */
    bool is_alone;               /* in no call or crossing */
    const struct Column *column; /* once it has been found */
} Node;

typedef struct {
    const char *text;
    Node *left, *right;
    Node *names; /* in the order of the text */
    bool has_dot, crosses_dot;
    Arena *arena; /* that holds it */
} Syntax;

static inline bool is_call_of(const Node *node, Function function) {
    return node->kind == NODE_CALL && node->function == function;
}

static inline bool is_factor_call(const Node *node) {
    return is_call_of(node, CALL_FACTOR) || is_call_of(node, CALL_C);
}

/* The column that the left side simply is, or nullptr if that must be worked out. */
static inline const Node *plain_target(const Syntax *syntax) {
    const Node *node = is_factor_call(syntax->left) ? syntax->left->left : syntax->left;
    return node->kind == NODE_NAME ? node : nullptr;
}

/* parse.c. The second takes one side alone, as `right`. */
bool lr_parse_formula(Syntax *syntax, const char *text, Arena *arena, lrtrain_error *error);
bool lr_parse_expression(Syntax *syntax, const char *text, Arena *arena, lrtrain_error *error);
/* Sets a usage error that points at a place in the text, and returns false. */
[[gnu::format(printf, 4, 5)]]
bool lr_formula_fault(const Syntax *syntax, size_t at, lrtrain_error *error, const char *format,
                      ...);

/* spell.c: with R's spacing, so that it parses back the same. Blank if the arena has failed. */
const char *lr_spell(const Node *node, Arena *arena);
/* Whether this byte can be part of a name that has no backticks. */
bool lr_is_name_byte(char c);

#endif
