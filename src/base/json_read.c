#include "base/json_read.h"

#include "base/bounds.h"
#include "base/decimal.h"

typedef struct {
    Text rest;
    Arena *arena;
    const char *problem;
} Parser;

static bool refuse(Parser *parser, const char *problem) {
    parser->problem = parser->rest.size ? problem : "it ends too soon";
    return false;
}

static size_t span_of(Text text, const char *set) {
    size_t size = 0;
    while (size < text.size && text.data[size] && strchr(set, text.data[size]))
        size++;
    return size;
}

static void advance(Text *text, size_t size) {
    *text = (Text){text->data + size, text->size - size};
}

/* The next byte that is not white space, or NUL at the end. */
static char peek(Parser *parser) {
    for (Text *rest = &parser->rest; rest->size; advance(rest, 1))
        if (!is_padding(*rest->data) && *rest->data != '\n' && *rest->data != '\r')
            return *rest->data;
    return '\0';
}

static bool take(Parser *parser, char token) {
    if (peek(parser) != token)
        return false;
    advance(&parser->rest, 1);
    return true;
}

/* The code unit after "\u", or 0 if there is none. */
static uint32_t take_code_unit(Text *text) {
    if (span_of(*text, "0123456789abcdefABCDEF") < 4)
        return 0;
    uint32_t unit = 0;
    for (size_t i = 0; i < 4; i++) {
        const char c = lower_case(text->data[i]);
        unit = unit * 16 + (uint32_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    advance(text, 4);
    return unit;
}

/* The character that an escape stands for, or 0. The backslash is already taken. */
static uint32_t take_escape(Text *text) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (span_of((Text){text->data, 1}, letters)) {
        const char meaning = meanings[strchr(letters, *text->data) - letters];
        advance(text, 1);
        return (uint32_t)meaning;
    }
    const uint32_t unit = lr_text_take(text, "u") ? take_code_unit(text) : 0;
    if (unit < 0xd800 || unit >= 0xe000)
        return unit;
    const uint32_t low = unit < 0xdc00 && lr_text_take(text, "\\u") ? take_code_unit(text) : 0;
    return low >= 0xdc00 && low < 0xe000 ? 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00) : 0;
}

static char *put_utf8(char *out, uint32_t code) {
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)((tail ? 0xff80U >> tail : 0) | code >> 6 * tail);
    for (int i = tail - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (code >> 6 * i & 0x3f));
    return out;
}

/* The opening quote is already taken. */
static bool parse_string(Parser *parser, const char **string) {
    const size_t plain = plain_json_span(parser->rest);
    size_t size = plain;
    while (size < parser->rest.size && parser->rest.data[size] != '"')
        size += parser->rest.data[size] == '\\' ? 2 : 1;
    Text body = {parser->rest.data, size};
    advance(&parser->rest, smaller(size, parser->rest.size));
    if (!parser->rest.size || (plain < size && lr_utf8_span(body) < size))
        return refuse(parser, "a string is not UTF-8");
    char *out = NEW(parser->arena, char, size + 1);
    *string = out;
    while (out && body.size) {
        if (*body.data != '\\') {
            *out++ = *body.data;
            advance(&body, 1);
            continue;
        }
        advance(&body, 1);
        const uint32_t code = take_escape(&body);
        if (!code)
            return refuse(parser, "a string has a bad escape");
        out = put_utf8(out, code);
    }
    return out && take(parser, '"');
}

static bool parse_value(Parser *parser, Json *value, int depth);

static bool parse_items(Parser *parser, Json *parent, int depth) {
    const char closer = parent->type == JSON_ARRAY ? ']' : '}';
    if (depth == MAX_JSON_DEPTH)
        return refuse(parser, "it is nested past the limit of 16 levels");
    if (take(parser, closer))
        return true;
    const Json **link = &parent->first;
    do {
        Json *item = NEW(parser->arena, Json, 1);
        if (!item)
            return false;
        if (parent->type == JSON_OBJECT &&
            !(take(parser, '"') && parse_string(parser, &item->key) && take(parser, ':')))
            return refuse(parser, "expected a quoted name and a colon");
        if (!parse_value(parser, item, depth + 1))
            return false;
        *link = item;
        link = &item->next;
        parent->count++;
    } while (take(parser, ','));
    return take(parser, closer) || refuse(parser, "expected a comma or a closing bracket");
}

static bool parse_word(Parser *parser, Json *value) {
    const bool is_true = lr_text_take(&parser->rest, "true");
    if (is_true || lr_text_take(&parser->rest, "false")) {
        value->type = JSON_BOOL;
        value->number = is_true;
        return true;
    }
    return lr_text_take(&parser->rest, "null") || refuse(parser, "expected a value");
}

static bool parse_value(Parser *parser, Json *value, int depth) {
    const bool is_array = take(parser, '[');
    if (is_array || take(parser, '{')) {
        value->type = is_array ? JSON_ARRAY : JSON_OBJECT;
        return parse_items(parser, value, depth);
    }
    if (take(parser, '"')) {
        value->type = JSON_STRING;
        return parse_string(parser, &value->string);
    }
    if (is_letter(peek(parser)))
        return parse_word(parser, value);
    value->type = JSON_NUMBER;
    value->number = lr_take_double(&parser->rest);
    return isfinite(value->number) || refuse(parser, "expected a value");
}

const Json *lr_json_parse(Text text, const char *name, Arena *arena, lrtrain_error *error) {
    Parser parser = {.rest = text, .arena = arena};
    lr_text_take(&parser.rest, "\xef\xbb\xbf");
    Json *root = NEW(arena, Json, 1);
    if (root && parse_value(&parser, root, 0) &&
        ((!peek(&parser) && !parser.rest.size) || refuse(&parser, "there is more after the end")))
        return root;
    size_t line = 1;
    for (const char *c = text.data; c < parser.rest.data; c++)
        line += *c == '\n';
    if (arena_ok(arena, error))
        lr_set_error(error, LRTRAIN_BAD_DATA, "%s, line %zu: not a whole JSON file: %s", name, line,
                     parser.problem);
    return nullptr;
}

const Json *lr_json_member(const Json *object, const char *key, JsonType type) {
    if (!object || object->type != JSON_OBJECT)
        return nullptr;
    for (const Json *member = object->first; member; member = member->next)
        if (*member->key == *key && strcmp(member->key, key) == 0)
            return member->type == type ? member : nullptr;
    return nullptr;
}
