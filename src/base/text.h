/* Text that is not NUL-terminated, compared and checked without the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Text;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline Text text_in(const Buffer *buffer) {
    return (Text){buffer->size ? buffer->data : "", buffer->size};
}

static inline bool text_equals(Text a, Text b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool is_letter(char c) {
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

static inline bool is_padding(char c) {
    return c == ' ' || c == '\t';
}

/* Moves past `prefix` if the text starts with it. */
bool lr_text_take(Text *text, const char *prefix);
Text lr_text_trim(Text text);
/* As strcmp, ignoring ASCII case. */
int lr_compare_folded(Text a, Text b);
/* The word that matches, ignoring ASCII case, in a list that ends with nullptr; or nullptr. */
const char *lr_find_word(Text text, const char *const *words);

/* The size of the UTF-8 character that starts the text, or 0 if it is malformed. */
size_t lr_utf8_next(Text text, uint32_t *code_point);
/* How many leading bytes are UTF-8 without a NUL. */
size_t lr_utf8_span(Text text);

static inline bool is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}

/* How many leading bytes are ASCII that stands for itself in a JSON string. */
static inline size_t plain_json_span(Text text) {
    size_t size = 0;
    while (size < text.size && text.data[size] >= ' ' && text.data[size] <= '~' &&
           text.data[size] != '"' && text.data[size] != '\\')
        size++;
    return size;
}

/* A value as a message quotes it: cut short, between characters, if it is long. */
typedef struct {
    char text[72];
} Excerpt;

Excerpt lr_excerpt(Text text);

/* Finds the candidate that a mistyped word most likely meant. Start with only `typed` set. */
typedef struct {
    Text typed;
    const char *best;
    size_t distance;
} Suggestion;

void lr_suggest(Suggestion *suggestion, const char *candidate);

/* Appends text that is safe on a terminal: control codes and bad bytes are spelled out. */
void lr_buffer_printable(Buffer *buffer, Text text);
/* Appends a CSV cell: quoted where needed, and never something that a spreadsheet would run. */
void lr_buffer_cell(Buffer *buffer, Text text);

#endif
