#include "base/text.h"

#include "base/bounds.h"

bool lr_text_take(Text *text, const char *prefix) {
    size_t size = 0;
    for (; prefix[size]; size++)
        if (size == text->size || text->data[size] != prefix[size])
            return false;
    *text = (Text){text->data + size, text->size - size};
    return true;
}

Text lr_text_trim(Text text) {
    while (text.size && is_padding(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_padding(*text.data))
        text.data++, text.size--;
    return text;
}

int lr_compare_folded(Text a, Text b) {
    for (size_t i = 0; i < smaller(a.size, b.size); i++) {
        const int difference =
            (unsigned char)lower_case(a.data[i]) - (unsigned char)lower_case(b.data[i]);
        if (difference)
            return difference;
    }
    return (a.size > b.size) - (a.size < b.size);
}

const char *lr_find_word(Text text, const char *const *words) {
    constexpr int CASE_BIT = 'a' - 'A';
    const int first = text.size ? *text.data | CASE_BIT : 0;
    for (; first && *words; words++)
        if (first == (**words | CASE_BIT) && lr_compare_folded(text, text_of(*words)) == 0)
            return *words;
    return nullptr;
}

size_t lr_utf8_next(Text text, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)*text.data;
    *code_point = lead;
    if (lead < 0x80)
        return 1;
    const size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || size > text.size)
        return 0;
    uint32_t code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    *code_point = code;
    return code < least[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : size;
}

size_t lr_utf8_span(Text text) {
    const uint64_t ones = 0x0101010101010101U;
    size_t at = 0;
    while (at < text.size) {
        uint64_t word = 0;
        if (text.size - at >= sizeof word)
            memcpy(&word, text.data + at, sizeof word);
        if (((word | (word - ones)) & ones << 7) == 0) {
            at += sizeof word; /* eight ASCII characters, none of them NUL */
            continue;
        }
        uint32_t code_point;
        const size_t size = lr_utf8_next((Text){text.data + at, text.size - at}, &code_point);
        if (!size || !code_point)
            break;
        at += size;
    }
    return at;
}

Excerpt lr_excerpt(Text text) {
    Excerpt excerpt;
    size_t size = smaller(text.size, sizeof excerpt.text - 8);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
        size--;
    snprintf(excerpt.text, sizeof excerpt.text, "%.*s%s", (int)size, text.data,
             size < text.size ? "..." : "");
    return excerpt;
}

constexpr int LONGEST_COMPARED = 64;

/* Levenshtein's distance, ignoring case and counting a swap of neighbours as one edit. */
static size_t edit_distance(Text a, Text b) {
    a.size = smaller(a.size, LONGEST_COMPARED);
    b.size = smaller(b.size, LONGEST_COMPARED);
    unsigned char edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{}};
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            size_t best = i + j;
            if (i && j) {
                const bool differ = lower_case(a.data[i - 1]) != lower_case(b.data[j - 1]);
                best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                               (size_t)edits[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a.size][b.size];
}

void lr_suggest(Suggestion *suggestion, const char *candidate) {
    const Text typed = suggestion->typed;
    const Text whole = text_of(candidate);
    const bool abbreviates = typed.size >= 3 && typed.size < whole.size &&
                             lr_compare_folded(typed, (Text){candidate, typed.size}) == 0;
    const size_t distance = abbreviates ? 1 : edit_distance(typed, whole);
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void lr_buffer_printable(Buffer *buffer, Text text) {
    while (text.size) {
        uint32_t code;
        const size_t size = lr_utf8_next(text, &code);
        const bool reorders =
            (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (!size || is_control(code) || reorders || code == 0xfffe || code == 0xffff)
            lr_buffer_format(buffer, size > 1 ? "\\u%04x" : "\\x%02x",
                             size ? (unsigned)code : (unsigned char)*text.data);
        else
            lr_buffer_add(buffer, text.data, size);
        text = (Text){text.data + larger(size, 1), text.size - larger(size, 1)};
    }
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

/* A sign starts a formula only if what follows is more than a number. */
static bool is_formula(Text text) {
    if (!text.size || !is_one_of(*text.data, "=@+-\t\r"))
        return false;
    if (!is_one_of(*text.data, "+-"))
        return true;
    for (size_t i = 1; i < text.size; i++) {
        const bool signs_exponent =
            is_one_of(text.data[i], "+-") && lower_case(text.data[i - 1]) == 'e';
        const bool starts_exponent = lower_case(text.data[i]) == 'e' && i > 1;
        if (!is_one_of(text.data[i], "0123456789., %$'") && !(text.data[i] & 0x80) &&
            !signs_exponent && !starts_exponent)
            return true;
    }
    return false;
}

void lr_buffer_cell(Buffer *buffer, Text text) {
    char *const start = lr_buffer_room(buffer, 2 * text.size + 3);
    if (!start)
        return;
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= text.data[i] < '0' ? is_one_of(text.data[i], ",\"\n\r\t") : text.data[i] == ';';
    char *out = start;
    if (quoted)
        *out++ = '"';
    if (is_formula(text))
        *out++ = '\'';
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            *out++ = '"';
        *out++ = text.data[i];
    }
    if (quoted)
        *out++ = '"';
    *out = '\0';
    buffer->size += (size_t)(out - start);
}
