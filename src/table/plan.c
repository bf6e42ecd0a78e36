/* From the tallies to each column's type, decimal mark, role and place in the record. */
#include "table/reading.h"

enum { MOST_LEVELS_ALWAYS_KEPT = 20, LONGEST_LIKELY_LEVEL = 64 };

size_t lr_count_numbers(const Tally *tally) {
    size_t count = 0;
    for (CellKind kind = CELL_WHOLE; is_number(kind); kind++)
        count += tally->kinds[kind].count;
    return count;
}

Sighting lr_missing_cells(const Field *field) {
    Sighting missing = field->tally.kinds[CELL_BLANK];
    add_sighting(&missing, field->tally.kinds[CELL_DECLARED]);
    if (field->plan.marks_are_missing)
        add_sighting(&missing, field->tally.kinds[CELL_MARKER]);
    return missing;
}

static bool is_share(size_t part, size_t whole, double share) {
    return (double)part >= share * (double)whole - 1e-9;
}

static bool is_requested(const Field *field) {
    return field->asked || field->is_categorical;
}

static FieldType type_of(const Field *field) {
    const Tally *tally = &field->tally;
    if (field->known)
        return field->known->is_category && !field->known->levels.are_numbers ? TYPE_TEXT
                                                                              : TYPE_NUMERIC;
    const size_t numbers = lr_count_numbers(tally) + tally->kinds[CELL_INFINITE].count;
    const size_t present = numbers + tally->kinds[CELL_DATE].count + tally->kinds[CELL_WORD].count;
    if (!present)
        return TYPE_EMPTY;
    if (is_share(numbers, present, 0.9))
        return tally->compact_dates == numbers ? TYPE_DATE : TYPE_NUMERIC;
    return is_share(tally->kinds[CELL_DATE].count + tally->compact_dates, present, 0.9) ? TYPE_DATE
                                                                                        : TYPE_TEXT;
}

static bool holds_numbers(const Field *field) {
    return field->type == TYPE_NUMERIC || field->type == TYPE_EMPTY ||
           (field->type == TYPE_DATE &&
            field->tally.compact_dates > field->tally.kinds[CELL_DATE].count);
}

/* Why the column cannot be a feature unless it is asked for, or NULL. */
static const char *reason_to_leave_out(const Field *field, bool is_first) {
    if (field->type == TYPE_EMPTY)
        return "empty";
    if (is_requested(field))
        return NULL;
    if (field->type == TYPE_DATE)
        return "date";
    const Sighting *kinds = field->tally.kinds;
    const size_t distinct = distinct_count(&field->distinct);
    const size_t cells = lr_count_numbers(&field->tally) + kinds[CELL_INFINITE].count +
                         kinds[CELL_DATE].count + kinds[CELL_WORD].count +
                         (field->type == TYPE_TEXT ? kinds[CELL_MARKER].count : 0);
    /* A price index is not the index of a data frame. */
    const bool is_measured = (field->kinds_seen & MARKED_KINDS) &&
                             lr_compare_folded(text_of(field->name), text_of("index")) == 0;
    if (field->is_named_like_id && !is_measured && is_share(distinct, cells, 0.95))
        return "identifier";
    if (field->type == TYPE_NUMERIC || distinct <= MOST_LEVELS_ALWAYS_KEPT || 2 * distinct <= cells)
        return NULL;
    /* In the first rows, a category with many levels is mostly distinct too. */
    const bool may_be_category = is_first && !is_share(distinct, cells, 0.99) &&
                                 field->tally.text_bytes < distinct * LONGEST_LIKELY_LEVEL;
    return may_be_category ? NULL : "free text";
}

static bool has_seen(unsigned kinds, CellKind kind) {
    return (kinds >> kind & 1) != 0;
}

/* The mark that these kinds of cell prove, if they prove just one. */
static char proven_mark(unsigned kinds) {
    if (has_seen(kinds, CELL_POINT) == has_seen(kinds, CELL_COMMA))
        return MARK_UNKNOWN;
    return has_seen(kinds, CELL_POINT) ? '.' : ',';
}

/* The column's own cells decide, else those of the other columns, else the delimiter. */
static char choose_mark(const Reading *reading, Field *field, char file_mark) {
    const unsigned seen = field->kinds_seen;
    const Sighting *kinds = field->tally.kinds;
    field->is_ambiguous = false;
    if (reading->options.decimal)
        return reading->options.decimal;
    if (proven_mark(seen) != MARK_UNKNOWN)
        return proven_mark(seen);
    if (has_seen(seen, CELL_POINT)) { /* both: an error, in which the first kind counts as right */
        if (field->plan.mark != MARK_UNKNOWN)
            return field->plan.mark;
        return kinds[CELL_COMMA].count > kinds[CELL_POINT].count ? ',' : '.';
    }
    if (file_mark != MARK_UNKNOWN)
        return file_mark;
    if (reading->dialect.delimiter == ',')
        return '.';
    /* What the training file did can confirm a decimal mark, or cast doubt on a point. */
    const int trained = reading->known ? reading->known->decimal : MARK_UNKNOWN;
    const bool has_points = has_seen(seen, CELL_POINT_OR_THOUSANDS),
               has_commas = has_seen(seen, CELL_COMMA_OR_THOUSANDS);
    if (has_commas && !has_points && trained == ',')
        return ',';
    field->is_ambiguous =
        has_commas ||
        (has_points && (trained ? trained == ',' : reading->dialect.delimiter == ';'));
    return has_points && !field->is_ambiguous ? '.' : MARK_UNKNOWN;
}

/* The target that was asked for, else the last column with data that has no other use. */
static size_t find_target(const Reading *reading) {
    size_t last = NOT_FOUND;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        const Field *field = &reading->fields[i];
        if (field->asked == ROLE_TARGET)
            return i;
        if (!reading->known && !field->asked && !field->is_dropped && field->type != TYPE_EMPTY)
            last = i;
    }
    return last;
}

static Role choose_role(const Reading *reading, Field *field, bool is_target, bool is_first) {
    field->left_out = NULL;
    if (is_target)
        return ROLE_TARGET;
    if (reading->known || field->asked == ROLE_WEIGHTS)
        return field->asked;
    if (field->is_dropped || (reading->lists_features && !field->asked))
        return ROLE_NONE;
    field->left_out = reason_to_leave_out(field, is_first);
    return field->left_out ? ROLE_NONE : ROLE_FEATURE;
}

static Storage choose_storage(const Field *field, Role role) {
    if (!role)
        return STORE_NOTHING;
    if (field->known)
        return field->known->is_category ? STORE_CODE : STORE_NUMBER;
    const bool is_category =
        !holds_numbers(field) || (field->is_categorical && role == ROLE_FEATURE);
    return is_category && role != ROLE_WEIGHTS ? STORE_CODE : STORE_NUMBER;
}

static Method choose_method(const Field *field, Plan plan, bool is_watched) {
    if (!plan.role && !field->left_out && !is_watched)
        return READ_NOT;
    const bool needs_distinct = field->is_named_like_id && !is_requested(field);
    return field->type == TYPE_NUMERIC && plan.storage != STORE_CODE && !needs_distinct
               ? READ_DIRECTLY
               : READ_BY_VALUE;
}

static bool would_serve(const Reading *reading, const Field *field, Plan old, Plan wanted) {
    if (old.method == READ_NOT || (old.method == READ_DIRECTLY && field->type != TYPE_NUMERIC))
        return wanted.method == old.method;
    if (!wanted.role) /* a slot may go unused, unless its gaps have dropped rows */
        return !old.role ||
               (old.role == ROLE_FEATURE && reading->options.missing != LRTRAIN_MISSING_DROP);
    const bool has_marks = (field->kinds_seen & MARKED_KINDS) || old.method == READ_DIRECTLY;
    return old.role == wanted.role && old.storage == wanted.storage &&
           old.marks_are_missing == wanted.marks_are_missing &&
           ((old.mark == ',') == (wanted.mark == ',') || !has_marks || !holds_numbers(field));
}

static void lay_out(Reading *reading) {
    bool has_weights = false;
    reading->numbers = reading->known ? reading->known->numbers : 1;
    reading->codes = reading->known ? reading->known->codes : 0;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        Field *field = &reading->fields[reading->order[i]];
        Plan *plan = &field->plan;
        has_weights |= plan->role == ROLE_WEIGHTS;
        if (plan->role != ROLE_FEATURE)
            plan->slot = 0;
        else if (field->known)
            plan->slot = field->known->slot;
        else
            plan->slot = plan->storage == STORE_CODE ? reading->codes++ : reading->numbers++;
    }
    reading->layout = layout_of(reading->numbers, reading->codes, has_weights);
    for (size_t i = 0; i < reading->dialect.width; i++)
        if (reading->fields[i].plan.role == ROLE_WEIGHTS)
            reading->fields[i].plan.slot = reading->layout.weight_slot;
}

bool lr_make_plan(Reading *reading, bool is_first) {
    unsigned numeric_kinds = 0;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        Field *field = &reading->fields[i];
        for (CellKind kind = 0; kind < CELL_KINDS; kind++)
            field->kinds_seen |= (field->tally.kinds[kind].count ? 1U : 0U) << kind;
        field->type = type_of(field);
        const bool is_wanted =
            !field->is_dropped && (field->asked || !(reading->known || reading->lists_features));
        /* Between commas, a "1,2" in a column that nobody wants is likelier a list than a number.
         */
        if (field->type == TYPE_NUMERIC && (is_wanted || reading->dialect.delimiter != ','))
            numeric_kinds |= field->kinds_seen;
    }
    const size_t target = find_target(reading);
    const bool target_may_move = !reading->known && !reading->options.target;
    bool holds = !is_first;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        Field *field = &reading->fields[i];
        Plan plan = {.role = choose_role(reading, field, i == target, is_first),
                     .slot = field->plan.slot};
        plan.storage = choose_storage(field, plan.role);
        plan.mark = choose_mark(reading, field, proven_mark(numeric_kinds));
        plan.marks_are_missing = holds_numbers(field) || plan.role > ROLE_FEATURE;
        plan.method = choose_method(
            field, plan,
            reading->purpose == FOR_INSPECTION ||
                (target_may_move && (target == NOT_FOUND || i > target) && !field->is_dropped));
        holds = holds && would_serve(reading, field, field->plan, plan);
        field->plan = plan;
    }
    if (!holds)
        lay_out(reading);
    return holds;
}
