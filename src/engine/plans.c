/* How a table is to be read, on the wire. */
#include "engine/messages.h"

#include <limits.h>

/* A long sum leans to the left, so that way is a loop. */
static const Node *find_spline(const Node *node) {
    for (const Node *found; node; node = node->left) {
        if (is_call_of(node, CALL_NS))
            return node;
        if ((found = find_spline(node->right)))
            return found;
    }
    return nullptr;
}

bool lr_check_engine_formula(const Syntax *syntax, lrtrain_error *error) {
    const Node *spline = find_spline(syntax->right);
    return !spline || lr_formula_fault(syntax, spline->at, error,
                                       "a spline's knots need the rows in one place, so it does "
                                       "not go with --engine; poly does");
}

lrtrain_read_options lr_wire_options(Wire *wire, lrtrain_read_options options) {
    const char **const strings[] = {&options.target, &options.weights, &options.encoding,
                                    &options.formula};
    lrtrain_list *const lists[] = {&options.features, &options.drop, &options.categorical,
                                   &options.na};
    bool *const flags[] = {&options.sampling_weights, &options.literal, &options.classes,
                           &options.proportions};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = lr_wire_optional_string(wire, *strings[i]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = lr_wire_list(wire, *lists[i]);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *flags[i] = wire_flag(wire, *flags[i]);
    options.delimiter = wire_character(wire, options.delimiter);
    options.decimal = wire_character(wire, options.decimal);
    options.header = wire_choice(wire, options.header, LRTRAIN_HEADER_NO);
    options.skip = wire_count(wire, options.skip);
    options.missing = wire_choice(wire, options.missing, LRTRAIN_MISSING_ERROR);
    return options;
}

void lr_wire_heading(Wire *wire, Dialect *dialect) {
    dialect->delimiter = wire_character(wire, dialect->delimiter);
    dialect->has_header = wire_flag(wire, dialect->has_header);
    dialect->skipped_lines = wire_count(wire, dialect->skipped_lines);
    dialect->row_bytes = larger(wire_count(wire, dialect->row_bytes), 1);
    dialect->width = lr_wire_length(wire, dialect->width, MAX_COLUMNS);
    if (is_reading(wire))
        dialect->names = NEW(wire->arena, const char *, dialect->width);
    for (size_t i = 0;
         wire_require(wire, dialect->width > 0) && dialect->has_header && i < dialect->width; i++)
        dialect->names[i] = lr_wire_string(wire, dialect->names[i]);
}

Plan lr_wire_plan(Wire *wire, Plan plan) {
    plan.role = wire_choice(wire, plan.role, ROLE_WEIGHTS);
    plan.storage = wire_choice(wire, plan.storage, STORE_CODE);
    plan.method = wire_choice(wire, plan.method, READ_BY_VALUE);
    plan.missing_kinds = wire_choice(wire, plan.missing_kinds, MISSING_IN_NUMBERS);
    plan.watches_widths = wire_flag(wire, plan.watches_widths);
    plan.mark = '.';
    wire_require(wire, !plan.role == !plan.storage && (plan.method || !plan.role) &&
                           (plan.storage != STORE_CODE ||
                            (plan.method == READ_BY_VALUE && plan.role != ROLE_WEIGHTS)) &&
                           has_kind(plan.missing_kinds, CELL_BLANK));
    return plan;
}

void lr_wire_plans(Wire *wire, Reading *reading, bool has_levels) {
    size_t roles[ROLE_WEIGHTS + 1] = {}, count;
    for (Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        field->type = wire_choice(wire, field->type, TYPE_TEXT);
        field->plan = lr_wire_plan(wire, field->plan);
        roles[field->plan.role]++;
        if (has_levels && field->plan.storage == STORE_CODE && is_reading(wire))
            lr_read_levels(wire, &field->levels, &count);
        else if (has_levels && field->plan.storage == STORE_CODE)
            lr_write_levels(wire, &field->levels);
    }
    if (wire_require(wire, roles[ROLE_TARGET] <= 1 && roles[ROLE_TARGET] >= has_levels &&
                               roles[ROLE_WEIGHTS] <= 1))
        lr_lay_out_records(reading);
}

/* The number of the level that a spelling such as 7.0 or 7,0 belongs to. */
static double number_spelled(const Levels *levels, Text text) {
    const Cell cell = lr_classify(text);
    uint32_t code = lr_level_find(levels, text, cell.with_point);
    code = code == CODE_UNSEEN ? lr_level_find(levels, text, cell.with_comma) : code;
    return code == CODE_UNSEEN ? (double)NAN : level_of(levels, code)->number;
}

/* Each key in the order of the codes, and then the other spellings. */
void lr_write_levels(Wire *wire, const Levels *levels) {
    const size_t keys = levels->keys.count, count = keys + levels->spellings.count;
    wire_choice(wire, levels->kind, LEVELS_OF_NUMBERS);
    lr_wire_length(wire, count, SIZE_MAX);
    for (size_t i = 0; i < count; i++) {
        const Entry *entry =
            i < keys ? &levels->keys.entries[i] : &levels->spellings.entries[i - keys];
        lr_wire_text(wire, entry->text);
        wire_count(wire, entry->count);
        if (levels->kind)
            lr_wire_number(wire, i < keys ? level_of(levels, (uint32_t)(FIRST_CODE + i))->number
                                          : number_spelled(levels, entry->text));
    }
}

const uint32_t *lr_read_levels(Wire *wire, Levels *levels, size_t *count) {
    const LevelKind kind = wire_choice(wire, 0, LEVELS_OF_NUMBERS);
    *count = FIRST_CODE + lr_wire_length(wire, 0, INT_MAX);
    uint32_t *codes = NEW(wire->arena, uint32_t, *count);
    levels->kind = levels->keys.count ? levels->kind : kind;
    for (size_t code = FIRST_CODE; is_sound(wire) && code < *count; code++) {
        const Text text = lr_wire_text(wire, text_of(""));
        const size_t votes = wire_count(wire, 0);
        const double number = kind ? lr_wire_number(wire, 0) : (double)NAN;
        if (!wire_require(wire, text.size && lr_utf8_span(text) == text.size))
            break;
        /* Past the limit the column is refused or left out, so any code will do. */
        codes[code] = levels->keys.count > MAX_LEVELS ? FIRST_CODE
                                                      : lr_level_add(levels, text, number, votes);
        wire->arena->failed |= codes[code] == CODE_UNSEEN;
    }
    return codes;
}

Sighting lr_wire_sighting(Wire *wire, Sighting sighting) {
    sighting.count = wire_count(wire, sighting.count);
    if (!sighting.count)
        return (Sighting){};
    sighting.offset = lr_wire_whole(wire, sighting.offset, INT64_MAX);
    sighting.size = wire_choice(wire, sighting.size, UINT_MAX);
    return sighting;
}
