/* From the tallies to each column's type, decimal mark, role and place in the record. */
#include "table/reading.h"

#include "base/bits.h"

constexpr int LONGEST_LIKELY_LEVEL = 64;
constexpr int SHORTEST_CODE = 4;

size_t lr_count_numbers(const Tally *tally) {
    size_t count = 0;
    for (CellKind kind = CELL_WHOLE; is_number(kind); kind++)
        count += tally->kinds[kind].count;
    return count;
}

unsigned char lr_unit_of(const Tally *tally) {
    return (unsigned char)(tally->units ? trailing_zeros(tally->units) : 0);
}

Sighting lr_missing_cells(const Field *field) {
    Sighting missing = {};
    for (CellKind kind = 0; kind < CELL_KINDS; kind++)
        if (has_kind(field->plan.missing_kinds, kind))
            add_sighting(&missing, field->tally.kinds[kind]);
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
        return field->known->is_category && field->known->levels.kind == LEVELS_OF_TEXT
                   ? TYPE_TEXT
                   : TYPE_NUMERIC;
    const size_t numbers = lr_count_numbers(tally) + tally->kinds[CELL_INFINITE].count;
    const size_t present = numbers + tally->kinds[CELL_DATE].count + tally->kinds[CELL_WORD].count;
    if (!present)
        return TYPE_EMPTY;
    if (is_share(numbers, present, 0.9))
        return tally->compact_dates == numbers ? TYPE_DATE : TYPE_NUMERIC;
    if (is_share(tally->kinds[CELL_DATE].count + tally->compact_dates, present, 0.9))
        return TYPE_DATE;
    return field->has_many_numbers && tally->spelling_count <= MOST_STRAY_SPELLINGS ? TYPE_NUMERIC
                                                                                    : TYPE_TEXT;
}

static bool has_one_width(const Field *field) {
    const uint32_t widths = field->seen.widths;
    return !field->known && widths >= 1U << SHORTEST_CODE && !(widths & (widths - 1));
}

/* Adds the last pass's tally to what holds over all passes. */
static void remember_styles(Field *field) {
    const Tally *tally = &field->tally;
    add_styles(&field->seen, tally->styles);
    for (CellKind kind = 0; kind < CELL_KINDS; kind++)
        field->seen.kinds |= (tally->kinds[kind].count ? 1U : 0U) << kind;
}

static void settle_type(Field *field) {
    const Tally *tally = &field->tally;
    remember_styles(field);
    field->has_many_numbers |=
        tally->spelling_count <= MOST_STRAY_SPELLINGS &&
        distinct_count(&field->distinct) > FEW_VALUES + tally->spelling_count;
    field->type = type_of(field);
    field->is_code =
        field->type == TYPE_NUMERIC && has_one_width(field) && field->seen.has_leading_zero;
}

static bool holds_numbers(const Field *field) {
    return field->type == TYPE_NUMERIC || field->type == TYPE_EMPTY ||
           (field->type == TYPE_DATE &&
            field->tally.compact_dates > field->tally.kinds[CELL_DATE].count);
}

/* Whether the values of a text column are like DE and ZA, among which NA is one more. For a model,
 * it is one only if training saw it. */
static bool holds_short_codes(const Field *field) {
    const Tally *tally = &field->tally;
    return !field->known && tally->has_two_letter_code &&
           tally->short_codes == tally->kinds[CELL_WORD].count + tally->kinds[CELL_GAP].count &&
           !tally->kinds[CELL_DATE].count && !lr_count_numbers(tally);
}

static unsigned choose_missing_kinds(const Field *field, Role role) {
    if (holds_numbers(field) || role == ROLE_WEIGHTS)
        return MISSING_IN_NUMBERS;
    return holds_short_codes(field) ? MISSING_ANYWHERE : MISSING_IN_TEXT;
}

/* Why the column cannot be a feature unless it is asked for, or nullptr. */
static const char *reason_to_leave_out(const Field *field, bool is_first) {
    if (field->type == TYPE_EMPTY)
        return "empty";
    if (is_requested(field))
        return nullptr;
    if (field->type == TYPE_DATE)
        return "date";
    const Sighting *kinds = field->tally.kinds;
    const size_t distinct = distinct_count(&field->distinct);
    const size_t cells = lr_count_numbers(&field->tally) + kinds[CELL_INFINITE].count +
                         kinds[CELL_DATE].count + kinds[CELL_WORD].count +
                         (field->type == TYPE_TEXT ? kinds[CELL_GAP].count : 0);
    /* A price index is not the index of a data frame. */
    const bool is_measured = field->type == TYPE_NUMERIC && field->tally.has_fraction;
    /* Row numbers start again in each file. */
    const size_t numbers =
        field->type == TYPE_NUMERIC && !field->is_code ? field->distinct_in_files : 0;
    if (field->is_named_like_id && !is_measured && is_share(larger(distinct, numbers), cells, 0.95))
        return "identifier";
    if ((field->type == TYPE_NUMERIC && !field->is_code) || distinct <= FEW_VALUES ||
        2 * distinct <= cells)
        return nullptr;
    /* In the first rows, a category with many levels is mostly distinct too. */
    const bool may_be_category = is_first && !is_share(distinct, cells, 0.99) &&
                                 field->tally.text_bytes < distinct * LONGEST_LIKELY_LEVEL;
    return may_be_category ? nullptr : field->is_code ? "identifier" : "free text";
}

/* The mark that these kinds of cell prove, if they prove just one. */
static char proven_mark(unsigned kinds) {
    if (has_kind(kinds, CELL_POINT) == has_kind(kinds, CELL_COMMA))
        return MARK_UNKNOWN;
    return has_kind(kinds, CELL_POINT) ? '.' : ',';
}

/* The column's own cells decide, else those of the other columns, else the delimiter. */
static char choose_mark(const Reading *reading, Field *field, char file_mark) {
    const unsigned seen = field->seen.kinds;
    const Sighting *kinds = field->tally.kinds;
    if (reading->files)
        return '.';
    field->ambiguous = (Sighting){};
    if (reading->options.decimal)
        return reading->options.decimal;
    if (proven_mark(seen) != MARK_UNKNOWN)
        return proven_mark(seen);
    if (has_kind(seen, CELL_POINT)) { /* both: an error, in which the first kind counts as right */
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
    const bool has_points = has_kind(seen, CELL_POINT_OR_THOUSANDS),
               has_commas = has_kind(seen, CELL_COMMA_OR_THOUSANDS);
    if (has_commas && !has_points && trained == ',')
        return ',';
    if (!has_commas &&
        !(has_points && (trained ? trained == ',' : reading->dialect.delimiter == ';')))
        return has_points ? '.' : MARK_UNKNOWN;
    add_sighting(&field->ambiguous, kinds[CELL_POINT_OR_THOUSANDS]);
    add_sighting(&field->ambiguous, kinds[CELL_COMMA_OR_THOUSANDS]);
    return MARK_UNKNOWN;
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
    field->left_out = nullptr;
    if (is_target)
        return ROLE_TARGET;
    if (reading->known || field->asked == ROLE_WEIGHTS)
        return field->asked;
    if (field->is_dropped || (reading->lists_features && !field->asked))
        return ROLE_NONE;
    field->left_out = reason_to_leave_out(field, is_first);
    return field->left_out ? ROLE_NONE : ROLE_FEATURE;
}

/* Such as 001 or 3.10, which would not come back the same from their values. */
static bool has_odd_spellings(const Field *field) {
    return (field->seen.widths & 1) || field->seen.has_leading_zero;
}

/* Rather than one of several columns that make up the target, or a proportion. */
static bool may_be_labels(const Reading *reading, const Field *field) {
    return (!reading->syntax || plain_target(reading->syntax)) &&
           !(reading->options.proportions && field->has_many_numbers);
}

static Storage choose_storage(const Reading *reading, const Field *field, Role role) {
    if (!role)
        return STORE_NOTHING;
    if (field->known)
        return field->known->is_category ? STORE_CODE : STORE_NUMBER;
    /* Labels that are plain numbers are read faster as such. */
    const bool has_labels =
        role == ROLE_TARGET &&
        (field->is_categorical || (reading->options.classes && may_be_labels(reading, field))) &&
        has_odd_spellings(field);
    const bool is_category =
        !holds_numbers(field) || field->is_code || has_labels ||
        (field->is_categorical && (role == ROLE_FEATURE || field->tally.spelling_count));
    return is_category && role != ROLE_WEIGHTS ? STORE_CODE : STORE_NUMBER;
}

static CellMethod choose_method(const Field *field, Plan plan, bool is_watched) {
    if (!plan.role && !field->left_out && !is_watched)
        return READ_NOT;
    const size_t distinct = distinct_count(&field->distinct);
    const bool keeps_spellings =
        plan.role == ROLE_TARGET && !field->known && has_odd_spellings(field) &&
        (distinct <= FEW_VALUES || field->seen.has_leading_zero) && distinct <= MAX_CLASSES;
    const bool needs_texts = (field->is_named_like_id && !is_requested(field)) || field->is_code ||
                             keeps_spellings || field->tally.units ||
                             (field->known && field->known->unit == UNIT_PERCENT);
    return field->type == TYPE_NUMERIC && plan.storage != STORE_CODE && !needs_texts
               ? READ_DIRECTLY
               : READ_BY_VALUE;
}

static bool mark_serves(const Field *field, Plan old, Plan wanted) {
    const bool has_marks = (field->seen.kinds & MARKED_KINDS) || old.method == READ_DIRECTLY;
    return (old.mark == ',') == (wanted.mark == ',') || !has_marks ||
           !holds_numbers(field->whole ? field->whole : field);
}

bool lr_plan_serves(const Reading *reading, const Field *field, Plan old, Plan wanted) {
    if (old.method == READ_NOT || (old.method == READ_DIRECTLY && field->type != TYPE_NUMERIC))
        return wanted.method == old.method;
    if (old.method == READ_DIRECTLY && wanted.role && field->tally.units)
        return false; /* the kernel has not told which numbers lack the sign */
    if (!wanted.role) /* a slot may go unused, unless its gaps have dropped rows */
        return !old.role ||
               (old.role == ROLE_FEATURE && reading->options.missing != LRTRAIN_MISSING_DROP);
    return old.role == wanted.role && old.storage == wanted.storage &&
           !((old.missing_kinds ^ wanted.missing_kinds) & field->seen.kinds) &&
           (old.missing_kinds == MISSING_IN_NUMBERS) ==
               (wanted.missing_kinds == MISSING_IN_NUMBERS) &&
           mark_serves(field, old, wanted);
}

void lr_lay_out_records(Reading *reading) {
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
    if (reading->options.cluster)
        reading->layout = with_group(reading->layout);
    for (size_t i = 0; i < reading->dialect.width; i++)
        if (reading->fields[i].plan.role == ROLE_WEIGHTS)
            reading->fields[i].plan.slot = reading->layout.weight_slot;
}

static char mark_of_file(const Reading *file) {
    const Reading *whole = file->whole ? file->whole : file;
    unsigned kinds = 0;
    for (const Field *own = file->fields; own < file->fields + file->dialect.width; own++) {
        const Field *field = own->whole ? own->whole : own;
        const bool is_wanted =
            !field->is_dropped && (field->asked || !(whole->known || whole->lists_features));
        /* Between commas, a "1,2" in a column that nobody wants is likelier a list than a number.
         */
        if (field->type == TYPE_NUMERIC && (is_wanted || file->dialect.delimiter != ','))
            kinds |= own->seen.kinds;
    }
    return proven_mark(kinds);
}

bool lr_follow_plan(Reading *file) {
    bool holds = true;
    for (size_t i = 0; i < file->dialect.width; i++)
        remember_styles(&file->fields[i]);
    const char file_mark = mark_of_file(file);
    for (Field *field = file->fields; field < file->fields + file->dialect.width; field++) {
        Plan plan = field->whole->plan;
        plan.mark = choose_mark(file, field, file_mark);
        holds = holds && (!plan.role || mark_serves(field, field->plan, plan));
        field->plan = plan;
    }
    file->layout = file->whole->layout;
    return holds;
}

bool lr_make_plan(Reading *reading, bool is_first) {
    if (reading->has_plan)
        return true;
    for (size_t i = 0; i < reading->dialect.width; i++)
        settle_type(&reading->fields[i]);
    const char file_mark = mark_of_file(reading);
    const size_t target = find_target(reading);
    const bool target_may_move = !reading->known && !reading->options.target && !reading->syntax;
    bool holds = !is_first;
    for (size_t i = 0; i < reading->dialect.width; i++) {
        Field *field = &reading->fields[i];
        Plan plan = {.role = choose_role(reading, field, i == target, is_first),
                     .slot = field->plan.slot};
        plan.storage = choose_storage(reading, field, plan.role);
        plan.mark = choose_mark(reading, field, file_mark);
        plan.missing_kinds = choose_missing_kinds(field, plan.role);
        plan.watches_widths = has_one_width(field);
        plan.method = choose_method(
            field, plan,
            reading->purpose == FOR_INSPECTION ||
                (target_may_move && (target == NOT_FOUND || i > target) && !field->is_dropped));
        holds = holds && lr_plan_serves(reading, field, field->plan, plan);
        field->plan = plan;
    }
    if (!holds)
        lr_lay_out_records(reading);
    return holds;
}
