/* Every step of the runs, as CSV. */
#include "cli/runs.h"

#include "base/decimal.h"

static size_t place_of(const lrtrain_term *term, const lrtrain_term *const *columns, size_t count) {
    size_t place = 0;
    while (place < count && !is_same_term(term, columns[place]))
        place++;
    return place;
}

static void put_steps(Buffer *out, const char *name, const lrtrain_result *result,
                      const size_t *places, double *cells, size_t count) {
    for (size_t i = 0; i < result->step_count; i++) {
        const lrtrain_step *step = &result->steps[i];
        lr_buffer_cell(out, text_of(name));
        put_csv_number(out, (double)step->epoch, true);
        put_csv_number(out, (double)i, true);
        put_csv_number(out, (double)step->row, step->row > 0);
        put_csv_number(out, step->z, true);
        put_csv_number(out, step->h, true);
        put_csv_number(out, step->error, true);
        for (size_t c = 0; c < count; c++)
            cells[c] = NAN;
        for (size_t t = 0; t < result->term_count; t++)
            cells[places[t]] = step->theta[t];
        for (size_t c = 0; c < count; c++)
            put_csv_number(out, cells[c], true);
        lr_buffer_put(out, "\n");
    }
}

/* Runs may have left out different terms, so there is a column for each that any of them has. */
void write_trace(const Runs *runs, Buffer *out, Arena *arena) {
    size_t all = 0, count = 0;
    for (size_t r = 0; r < runs->count; r++)
        all += runs->results[r]->term_count;
    const lrtrain_term **columns = NEW(arena, const lrtrain_term *, all);
    size_t *places = NEW(arena, size_t, all);
    double *cells = NEW(arena, double, all);
    if (arena->failed)
        return;
    lr_buffer_put(out, "run,epoch,step,row,z,h,error");
    for (size_t r = 0, i = 0; r < runs->count; r++) {
        for (size_t t = 0; t < runs->results[r]->term_count; t++, i++) {
            const lrtrain_term *term = &runs->results[r]->terms[t];
            places[i] = r ? place_of(term, columns, count) : count;
            if (places[i] < count)
                continue;
            columns[count++] = term;
            lr_buffer_put(out, ",");
            lr_buffer_cell(out, text_of(label_of(term, arena)));
        }
    }
    lr_buffer_put(out, "\n");
    for (size_t r = 0; r < runs->count; places += runs->results[r++]->term_count)
        put_steps(out, runs->names[r], runs->results[r], places, cells, count);
}
