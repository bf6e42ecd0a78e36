#include "table/levels.h"

#include "base/decimal.h"
#include "csv/cell.h"

#include <stdlib.h>

/* Leading zeros and long runs of digits mark a code, such as a postcode. */
static bool is_quantity(Text text, double value) {
    return fabs(value) < 1e15 && !(text.size > 1 && text.data[0] == '0' && is_digit(text.data[1]));
}

/* 7.0 and 7,00 are 7, but 7.000 may be seven thousand. */
static Text without_zero_decimals(Text text, double value) {
    size_t size = text.size;
    while (size && text.data[size - 1] == '0')
        size--;
    const Text whole = {text.data, size ? size - 1 : 0};
    const bool has_mark = size && (text.data[size - 1] == '.' || text.data[size - 1] == ',');
    return has_mark && lr_parse_double(whole) == value ? whole : text;
}

/* 1,5 in one file is 1.5 in another. */
static Text with_decimal_point(Text text, double value, Numeral *room) {
    const char *comma = memchr(text.data, ',', text.size);
    if (!comma || text.size > sizeof room->text)
        return text;
    memcpy(room->text, text.data, text.size);
    room->text[comma - text.data] = '.';
    const Text pointed = {room->text, text.size};
    return lr_parse_double(pointed) == value ? pointed : text;
}

/* What the spellings of one level have in common. */
static Text key_of(const Levels *levels, Text text, double value, Numeral *room) {
    static const char *const answers[] = {"yes", "no", "true", "false", nullptr};
    if (levels->kind == LEVELS_OF_VALUES && is_quantity(text, value)) {
        *room = lr_numeral(value);
        return (Text){room->text, room->size};
    }
    if (levels->kind == LEVELS_OF_NUMBERS && !isnan(value))
        return with_decimal_point(without_zero_decimals(text, value), value, room);
    const char *answer = text.size && text.size <= 5 && !is_digit(text.data[text.size - 1])
                             ? lr_find_word(text, answers)
                             : nullptr;
    return answer ? text_of(answer) : text;
}

uint32_t lr_level_find(const Levels *levels, Text text, double value) {
    Numeral room;
    const Text key = key_of(levels, text, value, &room);
    size_t index = dictionary_find(&levels->keys, key, hash_text(key));
    if (index == NOT_FOUND && key.data != text.data) /* a model does not say which mark 1,250 had */
        index = dictionary_find(&levels->keys, text, hash_text(text));
    return index == NOT_FOUND ? CODE_UNSEEN : (uint32_t)(FIRST_CODE + index);
}

static Entry *find_or_add(Dictionary *dictionary, Text text, Arena *arena) {
    const uint64_t hash = hash_text(text);
    size_t index = dictionary_find(dictionary, text, hash);
    const char *copy = index == NOT_FOUND ? lr_arena_text(arena, text.data, text.size) : nullptr;
    if (copy)
        index = lr_dictionary_add(dictionary, (Text){copy, text.size}, hash);
    return index == NOT_FOUND ? nullptr : &dictionary->entries[index];
}

uint32_t lr_level_add(Levels *levels, Text text, double value, size_t votes) {
    Numeral room;
    const Text key = key_of(levels, text, value, &room);
    Entry *entry = lr_buffer_room(&levels->list, sizeof(Level))
                       ? find_or_add(&levels->keys, key, &levels->arena)
                       : nullptr;
    if (!entry)
        return CODE_UNSEEN;
    const size_t index = (size_t)(entry - levels->keys.entries);
    Level *level = (Level *)(void *)levels->list.data + index;
    if (index * sizeof(Level) == levels->list.size) {
        *level = (Level){entry->text.data, 0, levels->kind ? value : (double)NAN};
        levels->list.size += sizeof(Level);
    }
    if (!text_equals(key, text) && !(entry = find_or_add(&levels->spellings, text, &levels->arena)))
        return CODE_UNSEEN;
    /* A tie goes by byte order, so that the order of the rows does not matter. */
    entry->count += votes;
    if (entry->count > level->votes ||
        (entry->count == level->votes && strcmp(entry->text.data, level->name) < 0))
        *level = (Level){entry->text.data, entry->count, level->number};
    return (uint32_t)(FIRST_CODE + index);
}

uint32_t lr_level_of_same_truth(const Levels *levels, Text text) {
    if (levels->keys.count != 2)
        return CODE_UNSEEN;
    const double first = lr_truth_of(levels->keys.entries[0].text),
                 second = lr_truth_of(levels->keys.entries[1].text), truth = lr_truth_of(text);
    return first + second == 1 && !isnan(truth) ? FIRST_CODE + (truth == second) : CODE_UNSEEN;
}

const char *lr_level_name(const Levels *levels, uint32_t code) {
    return code == CODE_MISSING ? "(missing)" : level_of(levels, code)->name;
}

void lr_levels_free(Levels *levels) {
    lr_dictionary_free(&levels->keys);
    lr_dictionary_free(&levels->spellings);
    lr_buffer_free(&levels->list);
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
