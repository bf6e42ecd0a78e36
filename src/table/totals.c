/* Finds a totals row that has no label, by its numbers. */
#include "table/table.h"

#include <math.h>

enum { FEWEST_ROWS = 10 };

/* A sum outgrows all its terms, so an ordinary last row is ruled out within a few rows. */
static size_t add_record(const void *record, const Layout *layout, const double *last,
                         double *sums) {
    size_t candidates = 0;
    for (size_t slot = 0; slot < layout->numbers; slot++) {
        const double x = number_of(record, slot, layout);
        if (!isnan(x))
            sums[slot] += fabs(x) < fabs(last[slot]) ? x : (double)NAN;
        candidates += isnan(sums[slot]) ? 0 : 1;
    }
    return candidates;
}

bool lr_ends_with_sums(const lrtrain_table *table, bool *has_sums, lrtrain_error *error) {
    *has_sums = false;
    if (table->rows < FEWEST_ROWS)
        return true;
    const size_t count = table->layout.numbers, others = table->rows - 1;
    Arena arena = {0};
    Buffer room = {0};
    double *last = NEW(&arena, double, count), *sums = NEW(&arena, double, count);
    bool ok = arena_ok(&arena, error) && lr_table_numbers(table, others, last, count, error);
    size_t candidates = count, matches = 0, present = 0;
    for (size_t slot = 0; ok && slot < count; slot++)
        present += isnan(last[slot]) ? 0 : 1;
    /* One sum could be chance, unless it stands alone in its row. */
    const size_t fewest = present == 1 && count > 1 ? 1 : 2;
    for (size_t first = 0; ok && first < others && candidates >= fewest;
         first += window_rows(table)) {
        const size_t rows = smaller(window_rows(table), others - first);
        const char *records = lr_table_records(table, first, rows, &room, error);
        ok = records != NULL;
        for (size_t i = 0; ok && i < rows && candidates >= fewest; i++)
            candidates =
                add_record(record_at(records, i, &table->layout), &table->layout, last, sums);
    }
    for (size_t slot = 0; ok && slot < count; slot++)
        matches += fabs(sums[slot] - last[slot]) < 1e-6 * fabs(last[slot]);
    *has_sums = matches >= fewest && 2 * matches >= candidates;
    lr_buffer_free(&room);
    lr_arena_free(&arena);
    return ok;
}
