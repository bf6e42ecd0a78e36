/* What the readers of a model file's parts share. Each trusts none of it. */
#ifndef MODEL_LOADER_H
#define MODEL_LOADER_H

#include "base/json_read.h"
#include "model/model.h"

typedef struct {
    lrtrain_model *model;
    const char *name;
    lrtrain_error *error;
    double version;
} Loader;

static inline bool damaged(const Loader *loader, const char *part) {
    return BAD_DATA(loader->error, "%s: the model is damaged: \"%s\" is missing or wrong",
                    loader->name, part);
}

static inline bool get(const Loader *loader, const Json *object, const char *key, JsonType type,
                       const Json **member) {
    *member = lr_json_member(object, key, type);
    return *member || damaged(loader, key);
}

static inline bool get_number(const Loader *loader, const Json *object, const char *key,
                              double *number) {
    const Json *member;
    return get(loader, object, key, JSON_NUMBER, &member) && (*number = member->number, true);
}

static inline bool keep_string(const Loader *loader, const Json *string, const char **copy) {
    *copy = lr_arena_string(&loader->model->arena, string->string);
    return *copy || out_of_memory(loader->error);
}

static inline bool get_name(const Loader *loader, const Json *object, const char **name) {
    const Json *member;
    return get(loader, object, "name", JSON_STRING, &member) && keep_string(loader, member, name);
}

/* load.c: fills in the schema's features, and the design's. Inputs to a formula have no scale. */
bool lr_load_features(const Loader *loader, const Json *list, bool are_inputs, Schema *schema,
                      Design *design);
/* A level's name as a number, or NaN. */
double lr_level_value(const char *name);
bool lr_load_unit(const Loader *loader, const Json *object, unsigned char *unit);
/* load_formula.c: reads the columns into the model's schema, and `features` into the formula's. */
bool lr_load_formula(const Loader *loader, const Json *object, const Json *features);

#endif
