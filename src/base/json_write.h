/* Writes JSON that people can read too. */
#ifndef BASE_JSON_WRITE_H
#define BASE_JSON_WRITE_H

#include "base/memory.h"

/* Start with only `out` set. Every call takes a key, which is nullptr outside an object. */
typedef struct {
    Buffer *out;
    unsigned depth;
    unsigned flat_depth; /* where the container being kept on one line began, or 0 */
    bool has_items;
} JsonWriter;

typedef enum { JSON_SPREAD, JSON_ONE_LINE } JsonLayout;

void lr_json_open(JsonWriter *json, const char *key, char bracket, JsonLayout layout);
void lr_json_close(JsonWriter *json, char bracket);
/* nullptr is written as null, and so is a number that is not finite. */
void lr_json_string(JsonWriter *json, const char *key, const char *value);
void lr_json_number(JsonWriter *json, const char *key, double value);
void lr_json_bool(JsonWriter *json, const char *key, bool value);
void lr_json_strings(JsonWriter *json, const char *key, const char *const *values, size_t count);
void lr_json_numbers(JsonWriter *json, const char *key, const double *values, size_t count);

#endif
