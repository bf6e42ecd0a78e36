/* One line for each thing that reading decided for the user. */
#include "table/reading.h"

/* What is said of single columns, of which a wide table may have thousands. */
typedef struct {
    const Reading *reading;
    size_t remarks;
    Phrase left_out, codes, currencies, percentages, thousands, filled;
    const Field *with_mark[2]; /* a point, and a comma */
} Notes;

constexpr int MOST_REMARKS = 12;

static bool has_room(Notes *notes) {
    return ++notes->remarks <= MOST_REMARKS;
}

static Excerpt name_of(const Field *field) {
    return lr_excerpt(text_of(field->name));
}

static Phrase example(const Reading *reading, Sighting sighting) {
    Phrase phrase = {};
    const Place place = lr_locate(reading, sighting);
    lr_phrase_add(&phrase, "\"%s\" on %s", place.text.text, lr_describe_line(reading, place).text);
    return phrase;
}

static void note_odd_cells(Notes *notes, const Field *field) {
    const Reading *reading = notes->reading;
    const Tally *tally = &field->tally;
    Sighting words = tally->kinds[CELL_WORD];
    add_sighting(&words, tally->kinds[CELL_DATE]);
    if (field->type == TYPE_TEXT && !field->is_categorical &&
        lr_count_numbers(tally) > words.count && has_room(notes))
        lr_note(reading->context,
                "%s is mostly numbers but is read as text: %zu cell%s not, such as %s (--na makes "
                "a word missing)",
                name_of(field).text, words.count, words.count == 1 ? " is" : "s are",
                example(reading, words).text);
}

static Text without_full_stop(const char *level) {
    const Text text = text_of(level);
    return (Text){level, text.size - (text.size > 1 && level[text.size - 1] == '.')};
}

/* An accent may be part of its letter or follow it, and the two look the same. */
static bool mixes_accent_forms(const SortKey *levels, size_t count) {
    bool has_joined = false, has_separate = false;
    for (size_t i = 0; i < count; i++) {
        has_joined |= strchr(levels[i].text, '\xc3') != nullptr;
        has_separate |= strchr(levels[i].text, '\xcc') != nullptr;
    }
    return has_joined && has_separate;
}

static bool note_similar_levels(Notes *notes, const Field *field) {
    lrtrain_context *context = notes->reading->context;
    const size_t count = field->levels.keys.count;
    Arena arena = {};
    SortKey *levels = NEW(&arena, SortKey, count);
    if (!levels)
        return out_of_memory(&context->error);
    for (uint32_t i = 0; i < count; i++)
        levels[i].text = lr_level_name(&field->levels, FIRST_CODE + i);
    lr_sort_keys(levels, count, true);
    size_t twin = 1;
    while (twin < count && lr_compare_folded(without_full_stop(levels[twin - 1].text),
                                             without_full_stop(levels[twin].text)))
        twin++;
    if (twin < count && has_room(notes))
        lr_note(context,
                "%s has levels that differ only by case or a full stop, such as \"%s\" and \"%s\"; "
                "they stay apart",
                name_of(field).text, lr_excerpt(text_of(levels[twin - 1].text)).text,
                lr_excerpt(text_of(levels[twin].text)).text);
    if (mixes_accent_forms(levels, count) && has_room(notes))
        lr_note(
            context,
            "%s writes accents in two Unicode forms, so levels that look the same may stay apart",
            name_of(field).text);
    lr_arena_free(&arena);
    return true;
}

static void list_number_style(Notes *notes, const Field *field) {
    const Tally *tally = &field->tally;
    const bool has_comma = field->plan.mark == ',';
    if (tally->units)
        lr_phrase_list(tally->units == 1 << UNIT_PERCENT ? &notes->percentages : &notes->currencies,
                       "%s", name_of(field).text);
    if (!notes->reading->options.decimal &&
        tally->kinds[has_comma ? CELL_POINT_OR_THOUSANDS : CELL_COMMA_OR_THOUSANDS].count)
        lr_phrase_list(&notes->thousands, "%s", name_of(field).text);
    if (field->seen.kinds & MARKED_KINDS)
        notes->with_mark[has_comma] = field;
}

/* Training fills its own gaps, and says so. */
static void note_gaps(Notes *notes, const Field *field) {
    const Reading *reading = notes->reading;
    const Sighting unseen = field->tally.unseen;
    if (lr_missing_cells(field).count && fills_gaps(reading))
        lr_phrase_list(&notes->filled, "%zu in %s", lr_missing_cells(field).count,
                       name_of(field).text);
    if (unseen.count && has_room(notes))
        lr_note(
            reading->context,
            "%s has %zu cell%s with a level not seen in training, such as %s; treated as missing",
            name_of(field).text, unseen.count, plural(unseen.count), example(reading, unseen).text);
}

static bool note_field(Notes *notes, const Field *field) {
    const Reading *reading = notes->reading;
    const Plan *plan = &field->plan;
    const size_t without_target = reading->dropped.without_target;
    if (field->left_out && !(field->is_unnamed && field->type == TYPE_EMPTY))
        lr_phrase_list(&notes->left_out, "%s (%s)", name_of(field).text, field->left_out);
    if (plan->role && field->tally.kinds[CELL_NA].count &&
        !has_kind(plan->missing_kinds, CELL_NA) && has_room(notes))
        lr_note(
            reading->context,
            "took NA as a value of %s, whose others are codes like it (--na NA makes it missing)",
            name_of(field).text);
    if (field->is_code && plan->storage == STORE_CODE && !field->is_categorical)
        lr_phrase_list(&notes->codes, "%s", name_of(field).text);
    if (plan->role == ROLE_WEIGHTS && field->tally.has_fraction &&
        !reading->options.sampling_weights)
        lr_note(reading->context, "took %s as sampling weights, since counts would all be whole",
                name_of(field).text);
    if (plan->storage == STORE_NUMBER)
        list_number_style(notes, field);
    if (plan->role == ROLE_TARGET && without_target)
        lr_note(reading->context, "dropped %zu row%s where the target, %s, is missing",
                without_target, plural(without_target), name_of(field).text);
    if (reading->known && plan->role == ROLE_FEATURE)
        note_gaps(notes, field);
    if (!reading->known && (plan->role || field->left_out))
        note_odd_cells(notes, field);
    return reading->known || plan->storage != STORE_CODE || note_similar_levels(notes, field);
}

static void note_skipped(const Reading *reading, Sighting rows, const char *what) {
    if (rows.count)
        lr_note(reading->context, "skipped %zu row%s %s, from %s", rows.count, plural(rows.count),
                what, lr_describe_line(reading, lr_locate(reading, rows)).text);
}

static void note_dropped(const lrtrain_context *context, size_t rows, const char *why) {
    if (rows)
        lr_note(context, "dropped %zu row%s with %s", rows, plural(rows), why);
}

static void note_list(const lrtrain_context *context, const char *before, const Phrase *list,
                      const char *after) {
    if (list->size)
        lr_note(context, "%s %s%s", before, list->text, after);
}

bool lr_note_decisions(const Reading *reading) {
    const lrtrain_context *context = reading->context;
    if (!context->note)
        return true;
    if (reading->file_notes > MOST_FILE_NOTES)
        lr_note(context, "and %zu more such notes on other files",
                reading->file_notes - MOST_FILE_NOTES);
    note_skipped(reading, reading->skipped.empty_rows, "with no values");
    note_skipped(reading, reading->skipped.repeated_headers, "repeating the header");
    Notes notes = {.reading = reading};
    for (size_t i = 0; i < reading->dialect.width; i++)
        if (!note_field(&notes, &reading->fields[i]))
            return false;
    if (notes.remarks > MOST_REMARKS)
        lr_note(context, "and %zu more such notes on other columns", notes.remarks - MOST_REMARKS);
    note_dropped(context, reading->dropped.incomplete, "a missing cell");
    note_dropped(context, reading->dropped.weightless, "the weight 0");
    note_list(context, "left out", &notes.left_out, "");
    note_list(context, "read numbers of one width with leading zeros as categories in",
              &notes.codes, "");
    note_list(context, "ignored the currency sign in", &notes.currencies, "");
    note_list(context, "read percentages as fractions of 1 in", &notes.percentages, "");
    note_list(context, "read thousands separators in", &notes.thousands, " (--decimal overrides)");
    note_list(context, "filled missing cells as in training:", &notes.filled, "");
    if (notes.with_mark[0] && notes.with_mark[1])
        lr_note(context, "read a decimal point in %s, but a decimal comma in %s",
                name_of(notes.with_mark[0]).text, name_of(notes.with_mark[1]).text);
    return true;
}
