/* What makes a file unfit to use, said with its line, column and value. */
#include "table/reading.h"

Phrase lr_cite(const Reading *reading, const Field *field, Sighting sighting) {
    const Place place = lr_locate(reading, sighting);
    Phrase phrase = {};
    lr_phrase_add(&phrase, "%s", place.file);
    lr_phrase_add(&phrase, ", line %zu, column %s: \"%s\"", place.line,
                  lr_excerpt(text_of(field->name)).text, place.text.text);
    return phrase;
}

static bool refuse(const Reading *reading, const Field *field, Sighting sighting,
                   const char *problem, const char *remedy, lrtrain_error *error) {
    Phrase others = {};
    if (sighting.count > 1)
        lr_phrase_add(&others, " (the first of %zu such cells)", sighting.count);
    return BAD_DATA(error, "%s %s%s; %s", lr_cite(reading, field, sighting).text, problem,
                    others.text, remedy);
}

bool lr_too_many_levels(const Reading *reading, const Field *field, lrtrain_error *error) {
    return BAD_DATA(error, "%s: column %s passes the limit of %d levels; %s", reading->name,
                    lr_excerpt(text_of(field->name)).text, MAX_LEVELS,
                    field->plan.role == ROLE_TARGET ? "choose another target with --target"
                                                    : "leave it out with --drop");
}

static const char *remedy_for_word(const Dialect *dialect, Sighting word) {
    if (word.file || word.offset >= dialect->start + dialect->row_bytes)
        return "correct it, make it a missing value with --na, or make the column a category with "
               "--categorical";
    return dialect->has_header
               ? "correct it, make it a missing value with --na, make the column a category with "
                 "--categorical or, if the row gives units, remove it"
               : "correct it, make it a missing value with --na, make the column a category with "
                 "--categorical or, if the row names the columns, pass --header";
}

static bool check_numbers(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Tally *tally = &field->tally;
    Sighting words = tally->kinds[CELL_WORD];
    add_sighting(&words, tally->kinds[CELL_DATE]);
    const bool has_comma = field->plan.mark == ',';
    const Sighting foreign = tally->kinds[has_comma ? CELL_POINT : CELL_COMMA];
    if (words.count)
        return refuse(reading, field, words, "is not a number",
                      remedy_for_word(&reading->dialect, words), error);
    if (tally->kinds[CELL_INFINITE].count)
        return refuse(reading, field, tally->kinds[CELL_INFINITE], "is infinite",
                      "correct it, or make it a missing value with --na", error);
    if (foreign.count)
        return refuse(reading, field, foreign,
                      reading->files ? "has another decimal mark than the rest of its file"
                      : has_comma    ? "is not a number with a decimal comma"
                                     : "is not a number with a decimal point",
                      "a column has one decimal mark, which --decimal names", error);
    if (field->ambiguous.count)
        return refuse(reading, field, field->ambiguous,
                      "may have a decimal mark or a thousands separator",
                      "say which with --decimal . or --decimal ,", error);
    return !tally->negative.count ||
           refuse(reading, field, tally->negative, "is negative", "a weight is 0 or more", error);
}

/* 12 beside 12% could be 12 or 0.12. A currency's sign changes no value, and a few cells may lack
 * it. */
static bool check_units(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Tally *tally = &field->tally;
    const unsigned char unit = lr_unit_of(tally);
    const size_t bare = tally->without_unit.count;
    if (tally->units & (tally->units - 1) ||
        (unit && bare > (unit == UNIT_PERCENT ? 0 : lr_count_numbers(tally) / 10)))
        return refuse(reading, field, tally->with_unit,
                      "has a currency or percent sign that other cells of the column do not share",
                      "write them all in one unit", error);
    const unsigned char trained = field->known ? field->known->unit : UNIT_UNKNOWN;
    const Sighting cells = unit ? tally->with_unit : tally->without_unit;
    if (trained == UNIT_UNKNOWN || unit == trained || !cells.count ||
        !((unit && trained) || unit == UNIT_PERCENT || trained == UNIT_PERCENT))
        return true;
    Phrase problem = {};
    lr_phrase_add(&problem, "has %s%s, where the training rows had %s", unit ? "" : "no ",
                  lr_unit_signs[unit ? unit : trained],
                  !unit     ? "one"
                  : trained ? lr_unit_signs[trained]
                            : "none");
    return refuse(reading, field, cells, problem.text, "write the column as it was in training",
                  error);
}

static bool check_answers(const Reading *reading, const Field *field, lrtrain_error *error) {
    if (!field->tally.answers.count)
        return true;
    bool is_zero_or_one = field->known->is_zero_or_one;
    return (!reading->training || lr_holds_zeros_and_ones(reading->training, field->known->slot,
                                                          &is_zero_or_one, error)) &&
           (is_zero_or_one || refuse(reading, field, field->tally.answers, "is not a number",
                                     "correct it, or make it a missing value with --na", error));
}

/* Among few levels, or for most of a column, a new one is likelier a slip than a rarity. */
static bool check_unseen(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Sighting unseen = field->tally.unseen;
    const lrtrain_missing missing = reading->options.missing;
    if (!unseen.count || missing == LRTRAIN_MISSING_MEAN || field->plan.role != ROLE_FEATURE)
        return true;
    const Levels *levels = &field->known->levels;
    const bool is_constant = reading->training && levels->keys.count < 2;
    const bool is_rarity = levels->keys.count > FEW_VALUES &&
                           2 * unseen.count <= reading->rows - lr_missing_cells(field).count;
    if (is_constant || (is_rarity && missing != LRTRAIN_MISSING_ERROR))
        return true;
    const Excerpt typed = lr_locate(reading, unseen).text;
    Suggestion nearest = {text_of(typed.text), "", SIZE_MAX};
    for (uint32_t code = FIRST_CODE; code < code_count(levels); code++)
        lr_suggest(&nearest, lr_level_name(levels, code));
    Phrase remedy = {};
    lr_phrase_add(&remedy, "the nearest is \"%s\", and --missing mean treats it as missing",
                  lr_excerpt(text_of(nearest.best)).text);
    return refuse(reading, field, unseen, "is not a level that was trained on", remedy.text, error);
}

static bool check_target(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Excerpt name = lr_excerpt(text_of(field->name));
    const Dropped dropped = reading->dropped;
    if (dropped.without_target == reading->rows)
        return BAD_DATA(error, "%s: the target, %s, has no values", reading->name, name.text);
    if (dropped.without_target + dropped.weightless == reading->rows)
        return BAD_DATA(error, "%s: every row has the weight 0", reading->name);
    if (dropped.without_target + dropped.weightless + dropped.incomplete == reading->rows)
        return BAD_DATA(error,
                        "%s: every row has a missing cell, so dropping those leaves none; --drop "
                        "leaves out a column, and --missing mean fills cells",
                        reading->name);
    return true;
}

static bool check_field(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Plan *plan = &field->plan;
    const Sighting missing = lr_missing_cells(field);
    if (field->has_too_many_levels)
        return lr_too_many_levels(reading, field, error);
    if (plan->storage == STORE_NUMBER &&
        !(check_answers(reading, field, error) && check_numbers(reading, field, error) &&
          check_units(reading, field, error)))
        return false;
    if (!check_unseen(reading, field, error))
        return false;
    if (missing.count && plan->role == ROLE_WEIGHTS)
        return refuse(reading, field, missing, "is missing", "every row needs a weight", error);
    if (missing.count && reading->options.missing == LRTRAIN_MISSING_ERROR)
        return refuse(reading, field, missing, "is missing", "--missing error allows none", error);
    return true;
}

bool lr_check_cells(const Reading *reading, lrtrain_error *error) {
    const Field *target = nullptr;
    for (const Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        if (field->plan.role && !check_field(reading, field, error))
            return false;
        target = field->plan.role == ROLE_TARGET ? field : target;
    }
    if (reading->purpose == FOR_PREDICTION)
        return true;
    return target
               ? check_target(reading, target, error)
               : BAD_DATA(error, "%s: no column with data is left to be the target", reading->name);
}
