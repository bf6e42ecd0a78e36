/* One line for each thing that reading decided for the user. */
#include "table/reading.h"

static void note_skipped(const Reading *reading, Sighting rows, const char *what) {
    if (rows.count)
        lr_note(reading->context, "skipped %zu row%s %s, from line %zu", rows.count,
                plural(rows.count), what, lr_source_line(&reading->source, rows.offset));
}

static void note_mostly_numbers(const Reading *reading, const Field *field) {
    const Tally *tally = &field->tally;
    Sighting words = tally->kinds[CELL_WORD];
    add_sighting(&words, tally->kinds[CELL_DATE]);
    if (field->type == TYPE_TEXT && !field->is_categorical && lr_count_numbers(tally) > words.count)
        lr_note(reading->context,
                "%s is mostly numbers but is read as text: %zu cell%s not, such as \"%s\" on line "
                "%zu (--na makes a word missing)",
                lr_excerpt(text_of(field->name)).text, words.count,
                words.count == 1 ? " is" : "s are",
                lr_source_excerpt(&reading->source, words.offset, words.size).text,
                lr_source_line(&reading->source, words.offset));
}

static Text without_full_stop(const char *level) {
    const Text text = text_of(level);
    return (Text){level, text.size - (text.size > 1 && level[text.size - 1] == '.')};
}

/* An accent may be part of its letter (é) or follow it (e + ´), and the two look the same. */
static bool mixes_accent_forms(const SortKey *levels, size_t count) {
    bool has_joined = false, has_separate = false;
    for (size_t i = 0; i < count; i++) {
        has_joined |= strchr(levels[i].text, '\xc3') != NULL;
        has_separate |= strchr(levels[i].text, '\xcc') != NULL;
    }
    return has_joined && has_separate;
}

static bool note_similar_levels(const Reading *reading, const Field *field) {
    const size_t count = field->levels.keys.count;
    const Excerpt name = lr_excerpt(text_of(field->name));
    Arena arena = {0};
    SortKey *levels = NEW(&arena, SortKey, count);
    if (!levels)
        return out_of_memory(&reading->context->error);
    for (uint32_t i = 0; i < count; i++)
        levels[i].text = lr_level_name(&field->levels, FIRST_CODE + i);
    lr_sort_keys(levels, count, true);
    size_t twin = 1;
    while (twin < count && lr_compare_folded(without_full_stop(levels[twin - 1].text),
                                             without_full_stop(levels[twin].text)))
        twin++;
    if (twin < count)
        lr_note(reading->context,
                "%s has levels that differ only by case or a full stop, such as \"%s\" and \"%s\"; "
                "they stay apart",
                name.text, lr_excerpt(text_of(levels[twin - 1].text)).text,
                lr_excerpt(text_of(levels[twin].text)).text);
    if (mixes_accent_forms(levels, count))
        lr_note(
            reading->context,
            "%s writes accents in two Unicode forms, so levels that look the same may stay apart",
            name.text);
    lr_arena_free(&arena);
    return true;
}

typedef struct {
    Phrase left_out, units, thousands, filled;
} Lists;

static void list_field(const Reading *reading, const Field *field, Lists *lists) {
    const Excerpt name = lr_excerpt(text_of(field->name));
    const Tally *tally = &field->tally;
    const Plan *plan = &field->plan;
    if (field->left_out && !(field->is_unnamed && field->type == TYPE_EMPTY))
        lr_phrase_list(&lists->left_out, "%s (%s)", name.text, field->left_out);
    if (plan->storage == STORE_NUMBER && tally->units)
        lr_phrase_list(&lists->units, "%s", name.text);
    if (plan->storage == STORE_NUMBER && !reading->options.decimal &&
        tally->kinds[plan->mark == ',' ? CELL_POINT_OR_THOUSANDS : CELL_COMMA_OR_THOUSANDS].count)
        lr_phrase_list(&lists->thousands, "%s", name.text);
    if (!reading->known || plan->role != ROLE_FEATURE)
        return;
    if (lr_missing_cells(field).count && reading->options.missing == LRTRAIN_MISSING_MEAN)
        lr_phrase_list(&lists->filled, "%zu in %s", lr_missing_cells(field).count, name.text);
    if (tally->unseen.count)
        lr_note(reading->context,
                "%s has %zu cell%s with a level not seen in training, such as \"%s\" on line %zu; "
                "treated as missing",
                name.text, tally->unseen.count, plural(tally->unseen.count),
                lr_source_excerpt(&reading->source, tally->unseen.offset, tally->unseen.size).text,
                lr_source_line(&reading->source, tally->unseen.offset));
}

bool lr_note_decisions(const Reading *reading) {
    const lrtrain_context *context = reading->context;
    note_skipped(reading, reading->skipped.empty_rows, "with no values");
    note_skipped(reading, reading->skipped.repeated_headers, "repeating the header");
    Lists lists = {0};
    for (const Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        list_field(reading, field, &lists);
        if (field->plan.role == ROLE_TARGET && reading->rows_without_target)
            lr_note(context, "dropped %zu row%s where the target, %s, is missing",
                    reading->rows_without_target, plural(reading->rows_without_target),
                    lr_excerpt(text_of(field->name)).text);
        if (!reading->known && (field->plan.role || field->left_out))
            note_mostly_numbers(reading, field);
        if (!reading->known && field->plan.storage == STORE_CODE &&
            !note_similar_levels(reading, field))
            return false;
    }
    if (reading->incomplete_rows)
        lr_note(context, "dropped %zu row%s with a missing cell", reading->incomplete_rows,
                plural(reading->incomplete_rows));
    if (lists.left_out.size)
        lr_note(context, "left out %s", lists.left_out.text);
    if (lists.units.size)
        lr_note(context, "ignored the currency or percent sign in %s", lists.units.text);
    if (lists.thousands.size)
        lr_note(context, "read thousands separators in %s (--decimal overrides)",
                lists.thousands.text);
    if (lists.filled.size)
        lr_note(context, "filled missing cells of %s as in training: %s", reading->source.name,
                lists.filled.text);
    return true;
}
