/* What makes a file unfit to use, said with its line, column and value. */
#include "table/reading.h"

Phrase lr_cite(const Reading *reading, const Field *field, Sighting sighting) {
    Phrase place = {0};
    lr_phrase_add(&place, "%s", reading->source.name);
    lr_phrase_add(&place, ", line %zu, column %s: \"%s\"",
                  lr_source_line(&reading->source, sighting.offset),
                  lr_excerpt(text_of(field->name)).text,
                  lr_source_excerpt(&reading->source, sighting.offset, sighting.size).text);
    return place;
}

static bool refuse(const Reading *reading, const Field *field, Sighting sighting,
                   const char *problem, const char *remedy, lrtrain_error *error) {
    Phrase others = {0};
    if (sighting.count > 1)
        lr_phrase_add(&others, " (the first of %zu such cells)", sighting.count);
    return BAD_DATA(error, "%s %s%s; %s", lr_cite(reading, field, sighting).text, problem,
                    others.text, remedy);
}

bool lr_too_many_levels(const Reading *reading, const Field *field, lrtrain_error *error) {
    return BAD_DATA(error, "%s: column %s passes the limit of %d levels; %s", reading->source.name,
                    lr_excerpt(text_of(field->name)).text, MAX_LEVELS,
                    field->plan.role == ROLE_TARGET ? "choose another target with --target"
                                                    : "leave it out with --drop");
}

static const char *remedy_for_word(const Dialect *dialect, Sighting word) {
    if (word.offset >= dialect->start + dialect->row_bytes)
        return "correct it, or make it a missing value with --na";
    return dialect->has_header ? "correct it, make it a missing value with --na or, if the row "
                                 "gives units, remove it"
                               : "correct it or, if the row names the columns, pass --header";
}

static bool check_numbers(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Tally *tally = &field->tally;
    Sighting words = tally->kinds[CELL_WORD], ambiguous = tally->kinds[CELL_POINT_OR_THOUSANDS];
    add_sighting(&words, tally->kinds[CELL_DATE]);
    add_sighting(&ambiguous, tally->kinds[CELL_COMMA_OR_THOUSANDS]);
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
                      has_comma ? "is not a number with a decimal comma"
                                : "is not a number with a decimal point",
                      "a column has one decimal mark, which --decimal names", error);
    if (field->is_ambiguous)
        return refuse(reading, field, ambiguous, "may have a decimal mark or a thousands separator",
                      "say which with --decimal . or --decimal ,", error);
    if (tally->units & (tally->units - 1) ||
        (tally->units && tally->with_unit.count * 10 < lr_count_numbers(tally) * 9))
        return refuse(reading, field, tally->with_unit,
                      "has a currency or percent sign that other cells of the column do not share",
                      "write them all in one unit", error);
    return !tally->negative.count ||
           refuse(reading, field, tally->negative, "is negative", "a weight is 0 or more", error);
}

static bool check_target(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Excerpt name = lr_excerpt(text_of(field->name));
    const Dropped dropped = reading->dropped;
    if (dropped.without_target == reading->rows)
        return BAD_DATA(error, "%s: the target, %s, has no values", reading->source.name,
                        name.text);
    if (dropped.without_target + dropped.weightless == reading->rows)
        return BAD_DATA(error, "%s: every row has the weight 0", reading->source.name);
    if (dropped.without_target + dropped.weightless + dropped.incomplete == reading->rows)
        return BAD_DATA(error, "%s: every row has a missing cell, so --missing drop leaves none",
                        reading->source.name);
    return true;
}

static bool check_field(const Reading *reading, const Field *field, lrtrain_error *error) {
    const Plan *plan = &field->plan;
    const Sighting missing = lr_missing_cells(field);
    if (field->has_too_many_levels)
        return lr_too_many_levels(reading, field, error);
    if (plan->storage == STORE_NUMBER && !check_numbers(reading, field, error))
        return false;
    if (missing.count && plan->role == ROLE_WEIGHTS)
        return refuse(reading, field, missing, "is missing", "every row needs a weight", error);
    if (missing.count && reading->options.missing == LRTRAIN_MISSING_ERROR)
        return refuse(reading, field, missing, "is missing", "--missing error allows none", error);
    return true;
}

bool lr_check_cells(const Reading *reading, lrtrain_error *error) {
    const Field *target = NULL;
    for (const Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        if (field->plan.role && !check_field(reading, field, error))
            return false;
        target = field->plan.role == ROLE_TARGET ? field : target;
    }
    if (reading->purpose == FOR_PREDICTION)
        return true;
    return target ? check_target(reading, target, error)
                  : BAD_DATA(error, "%s: no column with data is left to be the target",
                             reading->source.name);
}
