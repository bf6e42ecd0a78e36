/* What a file has shown of its columns, on the wire: counts, levels and samples of hashes. */
#include "engine/messages.h"

#include <limits.h>

/* For a column, which counts its distinct values to about 1%. */
constexpr int MOST_HASHES = 1 << 14;
constexpr int TYPICAL_ROWS = 256;

static Styles wire_styles(Wire *wire, Styles styles) {
    styles.kinds = wire_choice(wire, styles.kinds, UINT_MAX);
    styles.widths = wire_choice(wire, styles.widths, UINT_MAX);
    styles.has_leading_zero = wire_flag(wire, styles.has_leading_zero);
    return styles;
}

static void wire_tally(Wire *wire, Tally *tally) {
    Sighting *const others[] = {&tally->with_unit, &tally->without_unit, &tally->negative};
    for (CellKind kind = 0; kind < CELL_KINDS; kind++)
        tally->kinds[kind] = lr_wire_sighting(wire, tally->kinds[kind]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        *others[i] = lr_wire_sighting(wire, *others[i]);
    tally->units = wire_choice(wire, tally->units, (1U << CELL_UNITS) - 1);
    tally->compact_dates = wire_count(wire, tally->compact_dates);
    tally->short_codes = wire_count(wire, tally->short_codes);
    tally->text_bytes = wire_count(wire, tally->text_bytes);
    tally->has_two_letter_code = wire_flag(wire, tally->has_two_letter_code);
    tally->has_fraction = wire_flag(wire, tally->has_fraction);
    tally->styles = wire_styles(wire, tally->styles);
    tally->spelling_count = lr_wire_length(wire, tally->spelling_count, COUNT_OF(tally->spellings));
    for (size_t i = 0; i < tally->spelling_count; i++)
        tally->spellings[i] = lr_wire_bits(wire, tally->spellings[i]);
}

static void wire_field(Wire *wire, Field *field) {
    field->plan = lr_wire_plan(wire, field->plan);
    field->seen = wire_styles(wire, field->seen);
    field->has_many_numbers = wire_flag(wire, field->has_many_numbers);
    field->distinct_in_files = wire_count(wire, field->distinct_in_files);
    field->ambiguous = lr_wire_sighting(wire, field->ambiguous);
    wire_tally(wire, &field->tally);
}

static void wire_counts(Wire *wire, Reading *reading) {
    size_t *const counts[] = {&reading->rows, &reading->dropped.without_target,
                              &reading->dropped.incomplete, &reading->dropped.weightless,
                              &reading->dialect.skipped_rows};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = wire_count(wire, *counts[i]);
    reading->skipped.empty_rows = lr_wire_sighting(wire, reading->skipped.empty_rows);
    reading->skipped.repeated_headers = lr_wire_sighting(wire, reading->skipped.repeated_headers);
    reading->decimal = wire_character(wire, reading->decimal);
    wire_require(wire, (!reading->decimal || reading->decimal == '.' || reading->decimal == ',') &&
                           *counts[1] + *counts[2] + *counts[3] <= reading->rows);
}

/* A 0 ends them. */
static void write_hashes(Wire *wire, const Distinct *distinct) {
    unsigned zeros = distinct->zeros;
    while (distinct_count(distinct) >> zeros > MOST_HASHES)
        zeros++;
    wire_choice(wire, zeros, MOST_ZEROS);
    for (size_t slot = 0; slot < distinct->capacity; slot++)
        if (distinct->hashes[slot] && !(distinct->hashes[slot] & (((uint64_t)1 << zeros) - 1)))
            lr_wire_bits(wire, distinct->hashes[slot]);
    lr_wire_bits(wire, 0);
}

static void read_hashes(Wire *wire, Distinct *distinct) {
    const unsigned zeros = wire_choice(wire, 0, MOST_ZEROS);
    size_t count = 0;
    for (uint64_t hash;
         (hash = lr_wire_bits(wire, 0)) && wire_require(wire, ++count < 2 * (size_t)MOST_HASHES);)
        wire->arena->failed |= !lr_distinct_merge(distinct, hash, zeros);
}

double lr_typical_value(const lrtrain_table *table, size_t slot) {
    lrtrain_error ignored;
    Cursor cursor = {.table = table, .error = &ignored};
    double mean = 0, count = 0;
    for (const void *record; cursor.next < TYPICAL_ROWS && (record = lr_next_record(&cursor));) {
        const double x = number_of(record, slot, &table->layout);
        mean += isnan(x) ? 0 : (x - mean) / ++count;
    }
    lr_cursor_close(&cursor);
    return count > 0 ? mean : (double)NAN;
}

void lr_write_labels(Wire *wire, const lrtrain_table *table, bool wants_classes) {
    const Labels *labels = &table->labels;
    bool are_whole = labels->count <= FEW_VALUES;
    for (size_t i = 0; are_whole && i < labels->count; i++)
        are_whole = labels->values[i] == floor(labels->values[i]);
    if (wire_flag(wire, labels->count > (wants_classes || are_whole ? MAX_CLASSES : 2))) {
        lr_wire_number(wire, lr_typical_value(table, 0));
        return;
    }
    lr_wire_length(wire, labels->count, MAX_CLASSES);
    for (size_t i = 0; i < labels->count; i++)
        lr_wire_number(wire, labels->values[i]);
}

void lr_read_labels(Wire *wire, Labels *labels, const uint32_t *codes, size_t count) {
    const bool are_many = wire_flag(wire, false);
    for (size_t left = are_many ? 1 : lr_wire_length(wire, 0, MAX_CLASSES); left; left--) {
        double value = lr_wire_number(wire, 0);
        if (!wire_require(wire, isfinite(value) &&
                                    (!codes || (value >= FIRST_CODE && value < (double)count))))
            return;
        value = codes ? codes[(size_t)value] : value;
        if (labels->count <= MAX_CLASSES)
            lr_add_label(labels, value);
        while (are_many && labels->count <= MAX_CLASSES)
            labels->values[labels->count++] = value;
    }
}

void lr_write_report(Wire *wire, Reading *reading, const lrtrain_table *table) {
    wire_counts(wire, reading);
    for (Field *field = reading->fields; field < reading->fields + reading->dialect.width;
         field++) {
        const Plan *plan = &field->plan;
        const bool wants_classes =
            plan->storage == STORE_CODE || reading->options.classes || field->is_categorical;
        wire_field(wire, field);
        write_hashes(wire, &field->distinct);
        /* A target of numbers has their spellings as its levels, which only classes need. */
        const bool has_levels =
            plan->storage == STORE_CODE ||
            (plan->role == ROLE_TARGET && (wants_classes || table->labels.count <= 2));
        lr_write_levels(wire, has_levels ? &field->levels : &(Levels){});
        lr_wire_number(wire, plan->storage == STORE_NUMBER ? lr_typical_value(table, plan->slot)
                                                           : (double)NAN);
        if (plan->role == ROLE_TARGET && reading->rows)
            lr_write_labels(wire, table, wants_classes);
    }
}

static bool is_same_plan(Plan a, Plan b) {
    return a.role == b.role && a.storage == b.storage && a.missing_kinds == b.missing_kinds &&
           !a.method == !b.method;
}

void lr_read_report(Wire *wire, Reading *file, Summary *summary) {
    Reading *whole = summary->whole;
    wire_counts(wire, file);
    for (Field *field = file->fields; is_sound(wire) && field < file->fields + file->dialect.width;
         field++) {
        const size_t index = (size_t)(field->whole - whole->fields);
        size_t count;
        wire_field(wire, field);
        read_hashes(wire, &field->whole->distinct);
        const uint32_t *codes = lr_read_levels(wire, &field->whole->levels, &count);
        const double typical = lr_wire_number(wire, 0);
        if (field->plan.role == ROLE_TARGET && file->rows)
            lr_read_labels(wire, summary->labels,
                           field->plan.storage == STORE_CODE ? codes : nullptr, count);
        if (!file->rows)
            continue;
        field->whole->has_many_numbers |= field->has_many_numbers;
        field->whole->has_too_many_levels = field->whole->levels.keys.count > MAX_LEVELS;
        if (!isfinite(summary->typical[index]))
            summary->typical[index] = typical;
        summary->plans_differ |=
            summary->has_plans && !is_same_plan(summary->plans[index], field->plan);
        if (!summary->has_plans || field->plan.method == READ_DIRECTLY)
            summary->plans[index] = field->plan;
    }
    summary->has_plans |= file->rows > 0;
    if (is_sound(wire))
        lr_add_file(whole, file);
    whole->decimal = (char)(file->decimal == ',' ? ',' : whole->decimal);
}
