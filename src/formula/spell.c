#include "formula/syntax.h"

#include "base/decimal.h"

bool lr_is_name_byte(char c) {
    return (c & 0x80) || is_digit(c) || (lower_case(c) >= 'a' && lower_case(c) <= 'z') ||
           c == '.' || c == '_';
}

static void put_name(Buffer *out, const char *name) {
    bool is_plain = *name && !is_digit(*name) && !(*name == '.' && (!name[1] || is_digit(name[1])));
    for (const char *at = name; *at; at++)
        is_plain &= lr_is_name_byte(*at);
    lr_buffer_put(out, is_plain ? "" : "`");
    for (; *name; name++)
        lr_buffer_format(out, "%s%c", strchr("`\\", *name) ? "\\" : "", *name);
    lr_buffer_put(out, is_plain ? "" : "`");
}

static void put_node(Buffer *out, const Node *node) {
    if (node->kind == NODE_NUMBER) {
        lr_buffer_number(out, node->number);
    } else if (node->kind == NODE_NAME) {
        put_name(out, node->name);
    } else if (node->kind == NODE_DOT) {
        lr_buffer_put(out, ".");
    } else if (node->kind == NODE_NEGATE) {
        lr_buffer_put(out, "-");
        put_node(out, node->left);
    } else if (node->kind == NODE_CALL || node->kind == NODE_BRACKETS) {
        lr_buffer_format(out, "%s(",
                         node->kind == NODE_CALL ? lr_function_names[node->function] : "");
        for (const Node *argument = node->left; argument; argument = argument->next) {
            if (argument->keyword)
                lr_buffer_format(out, "%s = ", argument->keyword);
            put_node(out, argument);
            lr_buffer_put(out, argument->next ? ", " : ")");
        }
    } else {
        const char *space = node->kind < NODE_DIVIDE ? " " : "";
        put_node(out, node->left);
        lr_buffer_format(out, "%s%s%s", space, operator_of(node->kind)->sign, space);
        put_node(out, node->right);
    }
}

const char *lr_spell(const Node *node, Arena *arena) {
    Buffer text = {};
    put_node(&text, node);
    arena->failed |= text.failed;
    const char *spelling = arena->failed ? nullptr : lr_arena_text(arena, text.data, text.size);
    lr_buffer_free(&text);
    return spelling ? spelling : "";
}
