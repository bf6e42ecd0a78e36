/* Parses JSON into a tree. */
#ifndef BASE_JSON_READ_H
#define BASE_JSON_READ_H

#include "base/text.h"

typedef enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonType;

typedef struct Json {
    JsonType type;
    const char *key; /* as a member of an object */
    const struct Json *next;
    union {
        double number; /* a bool is 0 or 1 */
        const char *string;
        struct {
            const struct Json *first;
            size_t count;
        };
    };
} Json;

/* `name` stands for the text in messages. */
const Json *lr_json_parse(Text text, const char *name, Arena *arena, lrtrain_error *error);

/* nullptr unless `object` is one, and has such a member of that type. */
const Json *lr_json_member(const Json *object, const char *key, JsonType type);

#endif
