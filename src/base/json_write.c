#include "base/json_write.h"

#include "base/bounds.h"
#include "base/decimal.h"

/* Escapes the character that starts the text if it has to, and returns its size. */
static size_t put_character(Buffer *out, Text text) {
    uint32_t code_point;
    const size_t size = lr_utf8_next(text, &code_point);
    if (!size || is_control(code_point))
        lr_buffer_format(out, "\\u%04x", size ? (unsigned)code_point : 0xfffdU);
    else if (code_point == '"' || code_point == '\\')
        lr_buffer_format(out, "\\%c", *text.data);
    else
        lr_buffer_add(out, text.data, size);
    return larger(size, 1);
}

static void put_quoted(Buffer *out, const char *string) {
    lr_buffer_put(out, "\"");
    for (Text rest = text_of(string); rest.size;) {
        size_t size = plain_json_span(rest);
        if (size)
            lr_buffer_add(out, rest.data, size);
        else
            size = put_character(out, rest);
        rest = (Text){rest.data + size, rest.size - size};
    }
    lr_buffer_put(out, "\"");
}

static void new_line(const JsonWriter *json) {
    lr_buffer_put(json->out, "\n");
    lr_buffer_repeat(json->out, "  ", json->depth);
}

static void start_item(JsonWriter *json, const char *key) {
    if (json->has_items && json->flat_depth)
        lr_buffer_put(json->out, ", ");
    else if (json->has_items)
        lr_buffer_put(json->out, ",");
    if (json->depth && !json->flat_depth)
        new_line(json);
    if (key) {
        put_quoted(json->out, key);
        lr_buffer_put(json->out, ": ");
    }
    json->has_items = true;
}

void lr_json_open(JsonWriter *json, const char *key, char bracket, JsonLayout layout) {
    start_item(json, key);
    lr_buffer_add(json->out, &bracket, 1);
    json->depth++;
    json->has_items = false;
    if (layout == JSON_ONE_LINE && !json->flat_depth)
        json->flat_depth = json->depth;
}

void lr_json_close(JsonWriter *json, char bracket) {
    json->depth--;
    if (json->has_items && !json->flat_depth)
        new_line(json);
    if (json->flat_depth > json->depth)
        json->flat_depth = 0;
    lr_buffer_add(json->out, &bracket, 1);
    json->has_items = true;
    if (!json->depth)
        lr_buffer_put(json->out, "\n");
}

void lr_json_string(JsonWriter *json, const char *key, const char *value) {
    start_item(json, key);
    if (value)
        put_quoted(json->out, value);
    else
        lr_buffer_put(json->out, "null");
}

void lr_json_number(JsonWriter *json, const char *key, double value) {
    start_item(json, key);
    if (isfinite(value))
        lr_buffer_number(json->out, value);
    else
        lr_buffer_put(json->out, "null");
}

void lr_json_bool(JsonWriter *json, const char *key, bool value) {
    start_item(json, key);
    lr_buffer_put(json->out, value ? "true" : "false");
}

void lr_json_strings(JsonWriter *json, const char *key, const char *const *values, size_t count) {
    lr_json_open(json, key, '[', JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        lr_json_string(json, nullptr, values[i]);
    lr_json_close(json, ']');
}

void lr_json_numbers(JsonWriter *json, const char *key, const double *values, size_t count) {
    lr_json_open(json, key, '[', JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        lr_json_number(json, nullptr, values[i]);
    lr_json_close(json, ']');
}
