/* The levels of a category, each with a code. Spellings of one value share a level. */
#ifndef TABLE_LEVELS_H
#define TABLE_LEVELS_H

#include "table/dictionary.h"

constexpr int CODE_MISSING = 0;
constexpr int CODE_UNSEEN = 1;
constexpr int FIRST_CODE = 2;

typedef enum {
    LEVELS_OF_TEXT,    /* yes, no, true and false match in any case */
    LEVELS_OF_NUMBERS, /* 1 and 1.0 are one level too, and levels sort as numbers */
    LEVELS_OF_VALUES   /* so are 3.1 and 3.10, as in a model of format 1 */
} LevelKind;

typedef struct {
    const char *name; /* its commonest spelling */
    size_t votes;     /* for that spelling */
    double number;    /* NaN if it is none */
} Level;

/* Zero has no levels. */
typedef struct {
    LevelKind kind;
    Dictionary keys;      /* an entry counts the cells that are spelled as the key is */
    Dictionary spellings; /* likewise, for the others */
    Buffer list;          /* of Level */
    Arena arena;
} Levels;

/* In both, `value` is the text as a number, or NaN. */
uint32_t lr_level_find(const Levels *levels, Text text, double value);
/* Counts `votes` for this spelling as the level's name. CODE_UNSEEN if memory runs out. */
uint32_t lr_level_add(Levels *levels, Text text, double value, size_t votes);
/* If there are two levels, and they mean true and false: the one that means what the text does. */
uint32_t lr_level_of_same_truth(const Levels *levels, Text text);
const char *lr_level_name(const Levels *levels, uint32_t code);
void lr_levels_free(Levels *levels);

static inline size_t code_count(const Levels *levels) {
    return FIRST_CODE + levels->keys.count;
}

static inline const Level *level_of(const Levels *levels, uint32_t code) {
    return (const Level *)(const void *)levels->list.data + (code - FIRST_CODE);
}

/* A level or a label, ready to be sorted by its number if it has one, else by its text. */
typedef struct {
    const char *text;
    double number;
    uint32_t code;
} SortKey;

void lr_sort_keys(SortKey *keys, size_t count, bool ignore_case);

#endif
