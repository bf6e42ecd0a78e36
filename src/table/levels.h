/* The levels of a category, each with a code. Spellings of one value share a level. */
#ifndef TABLE_LEVELS_H
#define TABLE_LEVELS_H

#include "table/dictionary.h"

enum { CODE_MISSING, CODE_UNSEEN, FIRST_CODE };

/* Zero has no levels. */
typedef struct {
    bool are_numbers; /* so 1, 1.0 and 1e0 are one level */
    Dictionary keys;
    Buffer names;
    Arena arena;
} Levels;

/* In both, `value` is the text as a number, or NaN. */
uint32_t lr_level_find(const Levels *levels, Text text, double value);
/* Counts `votes` for this spelling as the level's name. CODE_UNSEEN if memory runs out. */
uint32_t lr_level_add(Levels *levels, Text text, double value, size_t votes);
const char *lr_level_name(const Levels *levels, uint32_t code);
/* What the level is matched and sorted by. */
const char *lr_level_key(const Levels *levels, uint32_t code);
void lr_levels_free(Levels *levels);

static inline size_t code_count(const Levels *levels) {
    return FIRST_CODE + levels->keys.count;
}

/* A level or a label, ready to be sorted by its number if it has one, else by its text. */
typedef struct {
    const char *text;
    double number;
    uint32_t code;
} SortKey;

void lr_sort_keys(SortKey *keys, size_t count, bool ignore_case);

#endif
