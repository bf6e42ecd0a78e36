#include "design/response.h"

#include "base/decimal.h"
#include "design/formula.h"

#include <stdlib.h>

const Response lr_any_number = {.outputs = 1};

static const Column *target_of(const lrtrain_table *table) {
    return &schema_of_terms(table->schema)->target;
}

static int compare_values(const void *left, const void *right) {
    const ClassValue *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

bool lr_response_index(Response *response, const double *values, Arena *arena,
                       lrtrain_error *error) {
    const size_t count = response->class_count;
    response->kind = count > 2 ? RESPONSE_CLASSES : RESPONSE_BINARY;
    response->outputs = count > 2 ? count : 1;
    response->positive = values[1];
    response->by_value = NEW(arena, ClassValue, count);
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < count; i++)
        response->by_value[i] = (ClassValue){values[i], i};
    if (!response->is_one_vs_rest)
        qsort(response->by_value, count, sizeof *response->by_value, compare_values);
    return true;
}

/* A number's name is its spelling in the file, where the reader has kept that. */
static const char *name_number(const Column *target, double value, Arena *arena) {
    for (uint32_t code = FIRST_CODE; code < code_count(&target->levels); code++)
        if (level_of(&target->levels, code)->number == value)
            return lr_level_name(&target->levels, code);
    return lr_arena_string(arena, lr_numeral(value).text);
}

/* The table's labels in order: as numbers, or as text ignoring case. A key's code is its index. */
static SortKey *sort_labels(const lrtrain_table *table, Arena *arena) {
    const Column *target = target_of(table);
    const Labels *labels = &table->labels;
    SortKey *keys = NEW(arena, SortKey, labels->count);
    for (uint32_t i = 0; keys && i < labels->count; i++) {
        const double value = labels->values[i];
        if (target->is_category) {
            const Level *level = level_of(&target->levels, (uint32_t)value);
            keys[i] = (SortKey){level->name, level->number, i};
        } else {
            keys[i] = (SortKey){name_number(target, value, arena), value, i};
        }
    }
    if (arena->failed)
        return nullptr;
    lr_sort_keys(keys, labels->count, target->is_category && target->levels.kind == LEVELS_OF_TEXT);
    return keys;
}

/* Labels that were read as numbers may hide two spellings of one, such as 3.1 and 3.10. */
static bool check_spellings(const lrtrain_table *table, lrtrain_error *error) {
    const Column *target = target_of(table);
    const Levels *levels = &target->levels;
    for (uint32_t code = FIRST_CODE; !target->is_category && code < code_count(levels); code++)
        for (uint32_t other = FIRST_CODE; other < code; other++)
            if (level_of(levels, other)->number == level_of(levels, code)->number)
                return BAD_DATA(
                    error,
                    "%s: the target, %s, spells one number as both \"%s\" and \"%s\"; spell it one "
                    "way, or keep them apart with --categorical",
                    table->info.name, lr_excerpt(text_of(target->name)).text,
                    lr_excerpt(text_of(lr_level_name(levels, other))).text,
                    lr_excerpt(text_of(lr_level_name(levels, code))).text);
    return true;
}

/* By its exact text, else as a number, else ignoring case. */
static bool find_positive(const lrtrain_table *table, const SortKey *labels, const char *positive,
                          size_t *index, lrtrain_error *error) {
    const Text wanted = text_of(positive);
    const double number = lr_parse_double(wanted);
    Suggestion suggestion = {.typed = wanted};
    *index = NOT_FOUND;
    for (size_t i = 0; i < table->labels.count; i++) {
        if (strcmp(labels[i].text, positive) == 0 ||
            (*index == NOT_FOUND && (labels[i].number == number ||
                                     lr_compare_folded(text_of(labels[i].text), wanted) == 0)))
            *index = i;
        lr_suggest(&suggestion, labels[i].text);
    }
    return *index != NOT_FOUND ||
           BAD_USAGE(error, "--positive: %s has no label \"%s\"; the nearest is \"%s\"",
                     lr_excerpt(text_of(target_of(table)->name)).text, lr_excerpt(wanted).text,
                     lr_excerpt(text_of(suggestion.best)).text);
}

bool lr_response_from_table(Response *response, const lrtrain_table *table, bool wants_classes,
                            const char *positive, Arena *arena, lrtrain_error *error) {
    const Column *target = target_of(table);
    const Excerpt name = lr_excerpt(text_of(target->name));
    const size_t count = table->labels.count;
    *response = lr_any_number;
    if ((wants_classes || count == 1) && !check_spellings(table, error))
        return false;
    if (!wants_classes && !positive && !target->is_category && !is_zero_and_one(&table->labels))
        return true;
    if (count > MAX_CLASSES)
        return BAD_DATA(
            error,
            "%s: the target, %s, passes the limit of %d classes; choose another with --target%s",
            table->info.name, name.text, MAX_CLASSES,
            target->is_category ? "" : ", or use --model linear");
    SortKey *labels = sort_labels(table, arena);
    double *values = NEW(arena, double, count);
    response->names = NEW(arena, const char *, count);
    if (!labels || !arena_ok(arena, error))
        return out_of_memory(error);
    if (count < 2)
        return BAD_DATA(
            error, "%s: the target, %s, is \"%s\" in every row; classes need two or more values",
            table->info.name, name.text, lr_excerpt(text_of(labels->text)).text);
    size_t chosen = 1;
    if (positive && !find_positive(table, labels, positive, &chosen, error))
        return false;
    response->class_count = positive ? 2 : count;
    response->is_one_vs_rest = response->class_count < count;
    if (positive) {
        const SortKey one = labels[chosen];
        labels[0] = response->is_one_vs_rest
                        ? (SortKey){lr_arena_format(arena, "not %s", one.text), NAN, 0}
                        : labels[1 - chosen];
        labels[1] = one;
    }
    for (size_t i = 0; i < response->class_count; i++) {
        response->names[i] = labels[i].text;
        values[i] =
            i || !response->is_one_vs_rest ? table->labels.values[labels[i].code] : (double)NAN;
    }
    return lr_response_index(response, values, arena, error);
}

bool lr_response_covers(const Response *response, const lrtrain_table *table,
                        lrtrain_error *error) {
    if (response->kind == RESPONSE_NUMBER || response->is_one_vs_rest)
        return true;

    const Column *target = target_of(table);
    for (size_t i = 0; i < table->labels.count; i++) {
        const double value = table->labels.values[i];
        if (target->is_category && value == CODE_UNSEEN)
            return BAD_DATA(error, "%s is not one of the classes that were trained on",
                            table->unseen_label);
        if (nearest_class(response, value)->value != value)
            return BAD_DATA(error,
                            "%s, column %s: \"%s\" is not one of the classes that were trained on",
                            table->info.name, lr_excerpt(text_of(target->name)).text,
                            lr_excerpt(text_of(target->is_category
                                                   ? lr_level_name(&target->levels, (uint32_t)value)
                                                   : lr_numeral(value).text))
                                .text);
    }
    return true;
}
