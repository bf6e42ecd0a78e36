#include "table/digest.h"

static Tally *tally_of(Findings *findings) {
    if (!findings->has_tally)
        findings->tally = (Tally){};
    findings->has_tally = true;
    return &findings->tally;
}

static bool is_declared_number(const Reading *reading, double value, char mark) {
    for (size_t i = 0; i < reading->marker_count; i++) {
        const Cell *marker = &reading->markers[i].cell;
        const double own = cell_value(marker, mark),
                     other = cell_value(marker, mark == ',' ? '.' : ',');
        if (value == (isnan(own) ? other : own))
            return true;
    }
    return false;
}

static bool is_declared(const Reading *reading, Text text, double value, char mark) {
    for (size_t i = 0; i < reading->marker_count; i++)
        if (text_equals(text, reading->markers[i].text))
            return true;
    return is_declared_number(reading, value, mark);
}

static Sighting sighting_of(const Chunk *chunk, Text text, size_t count) {
    return (Sighting){count, chunk->offset + (uint64_t)(text.data - chunk->text),
                      (uint32_t)text.size, 0};
}

static void tally_width(Text text, Styles *styles) {
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    styles->widths |= 1U << (digits == text.size && digits < 32 ? digits : 0);
    styles->has_leading_zero |= digits > 1 && *text.data == '0';
}

static void tally_number(const Cell *cell, Text text, Sighting here, Tally *tally) {
    tally_width(text, &tally->styles);
    if (cell->unit)
        tally->units |= 1U << cell->unit;
    if (cell->unit || (cell->with_point != 0 && cell->with_comma != 0))
        add_sighting(cell->unit ? &tally->with_unit : &tally->without_unit, here);
}

static void tally_word(Text text, Sighting here, Tally *tally) {
    add_spelling(tally, hash_text(text));
    tally->short_codes += lr_is_short_code(text) ? here.count : 0;
    tally->has_two_letter_code |= text.size == 2;
    if (lr_summary_word(text))
        add_sighting(&tally->summaries, here);
}

/* A model has the last word on its own columns: a level of its is never missing, and an answer such
 * as True is a number where it wants one. */
static Cell as_the_model_reads(const Column *known, Text text, Cell cell, Sighting here,
                               Tally *tally) {
    if (known->is_category) {
        if (has_kind(MISSING_IN_NUMBERS, cell.kind) &&
            lr_level_find(&known->levels, text, NAN) != CODE_UNSEEN)
            cell.kind = CELL_WORD;
    } else if (cell.kind == CELL_WORD && !isnan(lr_truth_of(text))) {
        add_sighting(&tally->answers, here);
        cell = (Cell){CELL_WHOLE, lr_truth_of(text), lr_truth_of(text), 0, false};
    }
    return cell;
}

/* Reads and tallies a text that `count` cells of the column hold. */
static Value read_value(const Reading *reading, const Field *field, const Chunk *chunk, Text text,
                        size_t count, Tally *tally) {
    const Plan *plan = &field->plan;
    const Sighting here = sighting_of(chunk, text, count);
    if (!text.size) {
        add_sighting(&tally->kinds[CELL_BLANK], here);
        return (Value){.number = NAN, .is_missing = true};
    }
    Cell cell = lr_classify(text);
    if (is_declared(reading, text, cell_value(&cell, plan->mark), plan->mark))
        cell.kind = CELL_DECLARED;
    else if (field->known)
        cell = as_the_model_reads(field->known, text, cell, here, tally);
    add_sighting(&tally->kinds[cell.kind], here);
    const double number = is_number(cell.kind) ? cell_value(&cell, plan->mark) : (double)NAN;
    if (is_number(cell.kind)) {
        tally_number(&cell, text, here, tally);
        tally->has_fraction |= number > floor(number);
        tally->compact_dates += cell.is_compact_date && plan->method == READ_BY_VALUE ? count : 0;
    } else if (is_word(cell.kind)) {
        tally_word(text, here, tally);
    }
    return (Value){.number = number,
                   .is_missing = has_kind(plan->missing_kinds, cell.kind),
                   .is_gap = cell.kind == CELL_GAP};
}

/* Where a column's numbers go: their slot in the records, or scratch space. */
static NumberColumn number_column(const Reading *reading, const Parser *parser, size_t column,
                                  size_t first, size_t count) {
    const Plan *plan = &reading->fields[column].plan;
    const Chunk *chunk = parser->batch.chunk;
    const size_t width = reading->dialect.width;
    const size_t stride = plan->storage ? reading->layout.size / sizeof(double) : 1;
    double *values =
        (double *)(void *)(plan->storage ? parser->batch.records : parser->scratch.data);
    return (NumberColumn){chunk->text,
                          chunk->cells + first * width + column,
                          values + first * stride + plan->slot * (plan->storage != 0),
                          count,
                          width,
                          stride,
                          plan->mark};
}

static size_t trim_cells(const Chunk *chunk, Span *cells, size_t count, size_t stride) {
    size_t trimmed = 0;
    for (Span *cell = cells; count--; cell += stride) {
        const Text text = field_text(chunk->text, *cell);
        trimmed += text.size != cell->end - cell->start;
        cell->start = (uint32_t)(text.data - chunk->text);
        cell->end = cell->start + (uint32_t)text.size;
    }
    return trimmed;
}

static void read_directly(const Reading *reading, Parser *parser, size_t column, size_t first,
                          size_t count) {
    const Chunk *chunk = parser->batch.chunk;
    const NumberColumn numbers = number_column(reading, parser, column, first, count);
    Findings *findings = &parser->findings[column];
    size_t failures = parser->kernels->parse_numbers(&numbers);
    if (2 * failures > count &&
        trim_cells(chunk, chunk->cells + first * numbers.cell_stride + column, count,
                   numbers.cell_stride))
        failures = parser->kernels->parse_numbers(&numbers);
    findings->plain += count;
    for (size_t i = 0; (failures || reading->marker_count) && i < count; i++) {
        double *value = &numbers.values[i * numbers.value_stride];
        if (isnan(*value) || is_declared_number(reading, *value, numbers.mark)) {
            const Text text = field_text(chunk->text, numbers.cells[i * numbers.cell_stride]);
            *value =
                read_value(reading, &reading->fields[column], chunk, text, 1, tally_of(findings))
                    .number;
            findings->plain--;
        }
    }
    for (size_t i = 0; reading->fields[column].plan.watches_widths && i < count; i++)
        if (!isnan(numbers.values[i * numbers.value_stride]))
            tally_width(field_text(chunk->text, numbers.cells[i * numbers.cell_stride]),
                        &tally_of(findings)->styles);
}

/* Gives each row the index of its text among the chunk's distinct ones. */
static bool index_texts(const Chunk *chunk, size_t column, size_t width, Dictionary *texts,
                        uint32_t *indices) {
    lr_dictionary_clear(texts);
    for (size_t row = 0; row < chunk->rows; row++) {
        const Text text = field_text(chunk->text, chunk->cells[row * width + column]);
        const uint64_t hash = hash_text(text);
        size_t index = dictionary_find(texts, text, hash);
        if (index == NOT_FOUND && (index = lr_dictionary_add(texts, text, hash)) == NOT_FOUND)
            return false;
        texts->entries[index].count++;
        indices[row] = (uint32_t)index;
    }
    return true;
}

static uint32_t known_code(const Levels *levels, Text text, double number) {
    const uint32_t code = lr_level_find(levels, text, number);
    return code == CODE_UNSEEN ? lr_level_of_same_truth(levels, text) : code;
}

/* Until the chunk is accepted, a level that no schema fixes has a code of the chunk's own. */
static bool read_by_value(const Reading *reading, Parser *parser, size_t column) {
    const Field *field = &reading->fields[column];
    const Plan plan = field->plan;
    const Layout layout = reading->layout;
    const Chunk *chunk = parser->batch.chunk;
    Findings *findings = &parser->findings[column];
    uint32_t *indices = (uint32_t *)(void *)parser->scratch.data;
    if (!index_texts(chunk, column, reading->dialect.width, &findings->texts, indices) ||
        !lr_buffer_room(&findings->values, findings->texts.count * sizeof(Value)))
        return false;
    Value *values = values_of(findings);
    for (size_t i = 0; i < findings->texts.count; i++) {
        const Entry *entry = &findings->texts.entries[i];
        values[i] =
            read_value(reading, field, chunk, entry->text, entry->count, tally_of(findings));
        findings->tally.text_bytes += entry->text.size;
        if (plan.storage == STORE_CODE && !values[i].is_missing)
            values[i].code = field->known
                                 ? known_code(&field->known->levels, entry->text, values[i].number)
                                 : (uint32_t)(FIRST_CODE + i);
        if (values[i].code == CODE_UNSEEN)
            add_sighting(&findings->tally.unseen, sighting_of(chunk, entry->text, entry->count));
    }
    char *records = parser->batch.records;
    for (size_t row = 0; plan.storage && row < chunk->rows; row++) {
        const Value *value = &values[indices[row]];
        if (plan.storage == STORE_NUMBER)
            *number_in(records, row, &layout, plan.slot) = value->number;
        else if (plan.role == ROLE_TARGET)
            *number_in(records, row, &layout, 0) = value->is_missing ? (double)NAN : value->code;
        else
            *code_in(records, row, &layout, plan.slot) = value->code;
    }
    return true;
}

static void tally_weights(const Reading *reading, Parser *parser, size_t column) {
    const Chunk *chunk = parser->batch.chunk;
    Tally *tally = tally_of(&parser->findings[column]);
    for (size_t row = 0; row < chunk->rows; row++) {
        const double weight =
            *number_in(parser->batch.records, row, &reading->layout, reading->layout.weight_slot);
        const Span cell = chunk->cells[row * reading->dialect.width + column];
        if (weight < 0)
            add_sighting(&tally->negative, sighting_of(chunk, field_text(chunk->text, cell), 1));
        tally->has_fraction |= weight > floor(weight);
    }
}

static bool is_complete(const Reading *reading, const double *record) {
    for (size_t i = 0; i < reading->dialect.width; i++) {
        const Plan *plan = &reading->fields[i].plan;
        if (plan->role == ROLE_FEATURE &&
            (plan->storage == STORE_CODE
                 ? codes_of(record, &reading->layout)[plan->slot] == CODE_MISSING
                 : isnan(record[plan->slot])))
            return false;
    }
    return true;
}

static void drop_rows(const Reading *reading, Parser *parser) {
    const size_t size = reading->layout.size;
    Batch *batch = &parser->batch;
    uint32_t *origins = (uint32_t *)(void *)parser->scratch.data;
    batch->origins = origins;
    size_t kept = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        const double *record = record_at(batch->records, row, &reading->layout);
        const size_t kept_before = kept;
        origins[kept] = (uint32_t)row;
        if (isnan(*record))
            parser->dropped.without_target++;
        else if (reading->layout.weight_slot && record[reading->layout.weight_slot] == 0)
            parser->dropped.weightless++;
        else if (reading->options.missing == LRTRAIN_MISSING_DROP && !is_complete(reading, record))
            parser->dropped.incomplete++;
        else if (kept++ < row)
            memcpy(batch->records + kept_before * size, record, size);
    }
    batch->rows = kept;
}

bool lr_digest(const Reading *reading, Parser *parser, const Chunk *chunk) {
    const size_t width = reading->dialect.width, size = chunk->rows * reading->layout.size;

    parser->batch = (Batch){chunk,        lr_buffer_room(&parser->records, size + STORE_SLACK),
                            chunk->rows,  width,
                            nullptr,      reading->columns,
                            reading->file};
    parser->dropped = (Dropped){};
    if (!parser->batch.records || !lr_buffer_room(&parser->scratch, chunk->rows * sizeof(double)))
        return false;
    memset(parser->batch.records + size, 0, STORE_SLACK);
    bool has_target = false;
    for (size_t column = 0; column < width; column++) {
        const Plan *plan = &reading->fields[column].plan;
        has_target |= plan->role == ROLE_TARGET;
        parser->findings[column].plain = 0;
        parser->findings[column].has_tally = false;
        if (plan->method == READ_BY_VALUE && !read_by_value(reading, parser, column))
            return false;
    }
    /* Column by column, for steady branches, but over few enough rows to stay in the cache. */
    constexpr int RUN = 64;
    for (size_t first = 0; first < chunk->rows; first += RUN)
        for (size_t column = 0; column < width; column++)
            if (reading->fields[column].plan.method == READ_DIRECTLY)
                read_directly(reading, parser, column, first, smaller(RUN, chunk->rows - first));
    for (size_t column = 0; reading->layout.weight_slot && column < width; column++)
        if (reading->fields[column].plan.role == ROLE_WEIGHTS)
            tally_weights(reading, parser, column);
    if (has_target)
        drop_rows(reading, parser);
    else
        for (size_t row = 0; row < chunk->rows; row++)
            *number_in(parser->batch.records, row, &reading->layout, 0) = 0;
    return true;
}
