/* Parses by precedence climbing. */
#include "formula/syntax.h"

#include "base/decimal.h"

#include <stdarg.h>

const Operator lr_operators[] = {{"<=", 1}, {">=", 1}, {"==", 1}, {"!=", 1}, {"<", 1}, {">", 1},
                                 {"+", 2},  {"-", 2},  {"*", 3},  {"/", 3},  {":", 4}, {"^", 6}};
constexpr int LOWEST_PRECEDENCE = 1;
constexpr int SIGN_PRECEDENCE = 5;

const char *const lr_function_names[] = {"log", "log2", "log10", "log1p",  "exp", "sqrt",  "abs",
                                         "I",   "poly", "ns",    "factor", "C",   "cbind", nullptr};

bool lr_formula_fault(const Syntax *syntax, size_t at, lrtrain_error *error, const char *format,
                      ...) {
    constexpr int CONTEXT = 30;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    size_t start = at > CONTEXT ? at - CONTEXT : 0;
    while (start && (syntax->text[start] & 0xc0) == 0x80) /* to the start of a character */
        start--;
    return BAD_USAGE(error, "--formula, at the arrow in \"%s%.*s-->%s\": %s", start ? "..." : "",
                     (int)(at - start), syntax->text + start,
                     lr_excerpt(text_of(syntax->text + at)).text, cause);
}

typedef struct {
    Syntax *syntax;
    size_t at, depth;
    Node **last_name;
    Arena *arena;
    lrtrain_error *error;
} FormulaParser;

static Node *fault(const FormulaParser *parser, size_t at, const char *cause) {
    lr_formula_fault(parser->syntax, at, parser->error, "%s", cause);
    return nullptr;
}

static const char *rest_of(FormulaParser *parser) {
    parser->at += strspn(parser->syntax->text + parser->at, " \t\r\n");
    return parser->syntax->text + parser->at;
}

static bool take(FormulaParser *parser, const char *sign) {
    const bool is_next = strncmp(rest_of(parser), sign, strlen(sign)) == 0;
    parser->at += is_next ? strlen(sign) : 0;
    return is_next;
}

static size_t word_size(const char *text) {
    size_t size = 0;
    while (lr_is_name_byte(text[size]))
        size++;
    return size;
}

static Node *new_node(const FormulaParser *parser, Node content) {
    Node *node = NEW(parser->arena, Node, 1);
    if (!arena_ok(parser->arena, parser->error))
        return nullptr;
    *node = content;
    for (const Node *child = node->left; child;
         child = child == node->left && node->right ? node->right : child->next)
        node->height = larger(node->height, child->height + 1);
    return node;
}

static Node *new_name(FormulaParser *parser, size_t at, const char *name) {
    Node *node = new_node(parser, (Node){NODE_NAME, at, .name = name});
    if (node) {
        *parser->last_name = node;
        parser->last_name = &node->next_name;
    }
    return node;
}

static Node *parse_quoted_name(FormulaParser *parser) {
    const char *text = parser->syntax->text;
    const size_t start = parser->at++;
    size_t end = parser->at, size = 0;
    while (text[end] && text[end] != '`')
        end += text[end] == '\\' && text[end + 1] ? 2 : 1;
    if (!text[end])
        return fault(parser, start, "this backtick is never closed");
    char *name = NEW(parser->arena, char, end - start);
    for (; name && parser->at < end; parser->at++) {
        parser->at += text[parser->at] == '\\';
        name[size++] = text[parser->at];
    }
    parser->at = end + 1;
    return new_name(parser, start, name);
}

static Node *parse_number(FormulaParser *parser) {
    const char *text = rest_of(parser);
    size_t size = word_size(text);
    if (lower_case(text[size - 1]) == 'e' && (text[size] == '-' || text[size] == '+'))
        size += 1 + word_size(text + size + 1);
    const double number = lr_parse_double((Text){text, size});
    if (!isfinite(number))
        return fault(parser, parser->at,
                     "this is not a number; a name that starts with a digit goes in `backticks`");
    parser->at += size;
    return new_node(parser, (Node){NODE_NUMBER, parser->at - size, .number = number});
}

static Node *parse_above(FormulaParser *parser, int precedence);

/* Takes `word =` if it is next. */
static const char *parse_keyword(FormulaParser *parser) {
    const char *text = rest_of(parser), *after = text + word_size(text);
    after += strspn(after, " ");
    if (!word_size(text) || *after != '=' || after[1] == '=')
        return nullptr;
    parser->at += (size_t)(after + 1 - text);
    return lr_arena_text(parser->arena, text, word_size(text));
}

static Node *parse_call(FormulaParser *parser, size_t at, const char *name) {
    Suggestion suggestion = {.typed = text_of(name)};
    Node call = {NODE_CALL, at, .function = CALL_LOG}, **last = &call.left;
    for (; lr_function_names[call.function] && strcmp(name, lr_function_names[call.function]) != 0;
         call.function++)
        lr_suggest(&suggestion, lr_function_names[call.function]);
    if (!lr_function_names[call.function]) {
        Phrase all = {};
        for (const char *const *function = lr_function_names; *function; function++)
            lr_phrase_list(&all, "%s", *function);
        lr_formula_fault(parser->syntax, at, parser->error,
                         "there is no function \"%s\"; the nearest is %s, of %s",
                         lr_excerpt(suggestion.typed).text, suggestion.best, all.text);
        return nullptr;
    }
    do {
        const char *keyword = parse_keyword(parser);
        if (keyword && strcmp(keyword, "raw") == 0 && call.left &&
            (take(parser, "TRUE") || take(parser, "T")))
            continue; /* which it always is */
        if (keyword && strcmp(keyword, call.function == CALL_NS ? "df" : "degree") != 0)
            return fault(
                parser, at,
                "the only named arguments are df, for ns, and degree and raw = TRUE, for poly");
        if (!(*last = parse_above(parser, LOWEST_PRECEDENCE)))
            return nullptr;
        (*last)->keyword = keyword;
        last = &(*last)->next;
    } while (take(parser, ","));
    return take(parser, ")") ? new_node(parser, call)
                             : fault(parser, parser->at, "a comma or a closing bracket is needed");
}

static Node *parse_operand(FormulaParser *parser) {
    const char *text = rest_of(parser);
    const size_t at = parser->at, size = word_size(text);
    if (take(parser, "+"))
        return parse_above(parser, SIGN_PRECEDENCE);
    if (take(parser, "-") || take(parser, "(")) {
        Node *inner = parse_above(parser, *text == '-' ? SIGN_PRECEDENCE : LOWEST_PRECEDENCE);
        if (inner && *text == '(' && !take(parser, ")"))
            return fault(parser, parser->at, "a closing bracket is needed");
        return inner ? new_node(parser, (Node){*text == '-' ? NODE_NEGATE : NODE_BRACKETS, at,
                                               .left = inner})
                     : nullptr;
    }
    if (*text == '`')
        return parse_quoted_name(parser);
    if (is_digit(text[*text == '.']))
        return parse_number(parser);
    if (*text == '"' || *text == '\'')
        return fault(parser, at,
                     "a formula holds no quoted text; a name goes in `backticks`, and --positive "
                     "or --baseline picks a level");
    if (!size)
        return fault(parser, at, "a column, a number or a function is needed");
    parser->at += size;
    if (size == 1 && *text == '.') {
        parser->syntax->has_dot = true;
        return new_node(parser, (Node){NODE_DOT, .at = at});
    }
    const char *name = lr_arena_text(parser->arena, text, size);
    return name && take(parser, "(") ? parse_call(parser, at, name) : new_name(parser, at, name);
}

/* An expression whose operators bind at least as tightly as this. */
static Node *parse_above(FormulaParser *parser, int precedence) {
    if (++parser->depth > MAX_FORMULA_DEPTH) {
        lr_formula_fault(parser->syntax, parser->at, parser->error,
                         "the nesting passes the limit of %d", MAX_FORMULA_DEPTH);
        return nullptr;
    }
    Node *left = parse_operand(parser);
    for (NodeKind kind = NODE_AT_MOST; left && kind <= NODE_POWER;) {
        const Operator *next = operator_of(kind);
        if (next->precedence < precedence || !take(parser, next->sign)) {
            kind++;
            continue;
        }
        const size_t at = parser->at - strlen(next->sign);
        Node *right = parse_above(parser, next->precedence + (kind != NODE_POWER));
        left = right ? new_node(parser, (Node){kind, at, .left = left, .right = right}) : nullptr;
        kind = NODE_AT_MOST;
    }
    parser->depth--;
    return left;
}

static void mark_names(Syntax *syntax, Node *node, bool is_among_terms, bool is_removed,
                       bool is_alone) {
    for (; node; node = node->left) {
        node->is_removed = is_removed;
        node->is_alone = is_alone;
        syntax->crosses_dot |= node->kind == NODE_DOT && !is_alone;
        mark_names(syntax, node->next, is_among_terms, is_removed, is_alone);
        is_among_terms &= node->kind != NODE_CALL;
        is_alone &= node->kind != NODE_CALL && node->kind < NODE_MULTIPLY;
        if (is_factor_call(node) && node->left)
            node->left->is_factor = true;
        mark_names(syntax, node->right, is_among_terms,
                   is_removed || (is_among_terms && node->kind == NODE_SUBTRACT), is_alone);
        is_removed |= is_among_terms && node->kind == NODE_NEGATE;
    }
}

static bool parse(Syntax *syntax, const char *text, bool has_two_sides, Arena *arena,
                  lrtrain_error *error) {
    FormulaParser parser = {syntax, .last_name = &syntax->names, .arena = arena, .error = error};
    *syntax = (Syntax){.text = lr_arena_string(arena, text), .arena = arena};
    if (strlen(text) > MAX_FORMULA_BYTES)
        return BAD_USAGE(error,
                         "--formula passes the limit of %d bytes; a dot stands for every column",
                         MAX_FORMULA_BYTES);
    if (!arena_ok(arena, error) ||
        (has_two_sides && !(syntax->left = parse_above(&parser, LOWEST_PRECEDENCE))))
        return false;
    for (Node *name = syntax->names; name; name = name->next_name)
        name->is_on_left = true;
    if (has_two_sides && !take(&parser, "~"))
        return lr_formula_fault(syntax, parser.at, error, "a ~ is needed%s",
                                strchr(text, '~')
                                    ? " here; a name with spaces or signs goes in `backticks`"
                                    : ", as in y ~ a + b");
    if (!(syntax->right = parse_above(&parser, LOWEST_PRECEDENCE)))
        return false;
    mark_names(syntax, syntax->left, false, false, true);
    mark_names(syntax, syntax->right, has_two_sides, false, true);
    return !*rest_of(&parser) ||
           lr_formula_fault(syntax, parser.at, error, "an operator such as + is needed; %s",
                            text[parser.at] == '|'
                                ? "fixed effects are added with + too, as categories"
                                : "a name with spaces or signs goes in `backticks`");
}

bool lr_parse_formula(Syntax *syntax, const char *text, Arena *arena, lrtrain_error *error) {
    return parse(syntax, text, true, arena, error);
}

bool lr_parse_expression(Syntax *syntax, const char *text, Arena *arena, lrtrain_error *error) {
    return parse(syntax, text, false, arena, error);
}
