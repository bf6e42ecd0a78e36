#include "table/levels.h"

#include "base/decimal.h"

#include <stdlib.h>

typedef struct {
    Text key, name;
} Spelling;

/* Leading zeros and long runs of digits mark a code, such as a postcode, which stays as written. */
static bool is_quantity(Text text, double value) {
    return fabs(value) < 1e15 && !(text.size > 1 && text.data[0] == '0' && is_digit(text.data[1]));
}

static Spelling spell(const Levels *levels, Text text, double value, Numeral *room) {
    static const char *const answers[] = {"yes", "no", "true", "false", NULL};
    if (levels->are_numbers && is_quantity(text, value)) {
        *room = lr_numeral(value);
        return (Spelling){{room->text, room->size}, {room->text, room->size}};
    }
    const char *answer = text.size <= 5 ? lr_find_word(text, answers) : NULL;
    return (Spelling){answer ? text_of(answer) : text, text};
}

uint32_t lr_level_find(const Levels *levels, Text text, double value) {
    Numeral room;
    const Text key = spell(levels, text, value, &room).key;
    const size_t index = dictionary_find(&levels->keys, key, hash_text(key));
    return index == NOT_FOUND ? CODE_UNSEEN : (uint32_t)(FIRST_CODE + index);
}

static const char **names_of(const Levels *levels) {
    return (const char **)(void *)levels->names.data;
}

uint32_t lr_level_add(Levels *levels, Text text, double value, size_t votes) {
    Numeral room;
    const Spelling spelling = spell(levels, text, value, &room);
    const uint64_t hash = hash_text(spelling.key);
    size_t index = dictionary_find(&levels->keys, spelling.key, hash);
    if (index == NOT_FOUND) {
        const char *key = lr_arena_text(&levels->arena, spelling.key.data, spelling.key.size);
        lr_buffer_add(&levels->names, (const void *)&key, sizeof key);
        if (key && !levels->names.failed)
            index = lr_dictionary_add(&levels->keys, (Text){key, spelling.key.size}, hash);
        if (index == NOT_FOUND)
            return CODE_UNSEEN;
    }
    /* Boyer and Moore's vote: a spelling that most cells have ends up as the name. */
    size_t *lead = &levels->keys.entries[index].count;
    const char **name = &names_of(levels)[index];
    if (text_equals(spelling.name, text_of(*name))) {
        *lead += votes;
    } else if (votes <= *lead) {
        *lead -= votes;
    } else {
        *lead = votes - *lead;
        *name = lr_arena_text(&levels->arena, spelling.name.data, spelling.name.size);
    }
    return *name ? (uint32_t)(FIRST_CODE + index) : CODE_UNSEEN;
}

const char *lr_level_name(const Levels *levels, uint32_t code) {
    return code == CODE_MISSING ? "(missing)" : names_of(levels)[code - FIRST_CODE];
}

const char *lr_level_key(const Levels *levels, uint32_t code) {
    return code == CODE_MISSING ? "" : levels->keys.entries[code - FIRST_CODE].text.data;
}

void lr_levels_free(Levels *levels) {
    lr_dictionary_free(&levels->keys);
    lr_buffer_free(&levels->names);
    lr_arena_free(&levels->arena);
}

static int compare_exactly(const void *left, const void *right) {
    const SortKey *a = left, *b = right;
    if (!isnan(a->number) != !isnan(b->number))
        return isnan(a->number) ? 1 : -1;
    if (a->number < b->number || a->number > b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->text, b->text);
}

static int compare_ignoring_case(const void *left, const void *right) {
    const SortKey *a = left, *b = right;
    const int order = lr_compare_folded(text_of(a->text), text_of(b->text));
    return order ? order : strcmp(a->text, b->text);
}

void lr_sort_keys(SortKey *keys, size_t count, bool ignore_case) {
    qsort(keys, count, sizeof *keys, ignore_case ? compare_ignoring_case : compare_exactly);
}
