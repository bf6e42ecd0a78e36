/* Several runs on one table, side by side. */
#include "base/team.h"
#include "table/table.h"

typedef struct {
    lrtrain_context context;
    Buffer notes; /* each ends with a NUL; they are passed on in the order of the runs */
    const lrtrain_context *outer;
    size_t index, count;
    bool shows_progress;
} Run;

typedef struct {
    const lrtrain_table *table;
    const lrtrain_settings *settings;
    lrtrain_result **results;
    Run *runs;
} Grid;

static void keep_note(void *user, const char *text) {
    lr_buffer_add(&((Run *)user)->notes, text, strlen(text) + 1);
}

static void pass_on_progress(void *user, const char *stage, double fraction) {
    const Run *run = user;
    if (run->shows_progress)
        lr_progress(run->outer, stage, ((double)run->index + fraction) / (double)run->count);
}

/* A failure does not stop the others, so that the one reported does not depend on timing. */
static bool train_one(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Grid *grid = state;
    (void)error;
    grid->runs[task].shows_progress = workspace == 0;
    grid->results[task] =
        lrtrain_train(&grid->runs[task].context, grid->table, &grid->settings[task]);
    return true;
}

static bool report_run(lrtrain_context *context, const Run *run, const lrtrain_result *result) {
    for (size_t at = 0; at < run->notes.size; at += strlen(run->notes.data + at) + 1)
        lr_note(context, "%s", run->notes.data + at);
    if (!result)
        context->error = run->context.error;
    return result && buffer_ok(&run->notes, &context->error);
}

bool lrtrain_train_many(lrtrain_context *context, const lrtrain_table *table,
                        const lrtrain_settings *settings, size_t count, lrtrain_result **results) {
    Arena arena = {0};
    Grid grid = {table, settings, results, NEW(&arena, Run, count)};
    memset((void *)results, 0, count * sizeof(lrtrain_result *));
    if (!grid.runs)
        return out_of_memory(&context->error);
    const unsigned threads =
        is_in_memory(table) ? (unsigned)larger(smaller(context->threads, count), 1) : 1;
    for (size_t i = 0; i < count; i++) {
        Run *run = &grid.runs[i];
        *run = (Run){.context = *context, .outer = context, .index = i, .count = count};
        run->context.threads = (unsigned)divide_up(context->threads, threads);
        run->context.note = keep_note;
        run->context.progress = pass_on_progress;
        run->context.user = run;
    }
    bool done = lr_run_job(&(Job){&grid, count, workspaces_for(threads), train_one, NULL, NULL},
                           &context->error);
    for (size_t i = 0; i < count; i++) {
        done = done && report_run(context, &grid.runs[i], results[i]);
        lr_buffer_free(&grid.runs[i].notes);
    }
    for (size_t i = 0; !done && i < count; i++) {
        lrtrain_result_free(results[i]);
        results[i] = NULL;
    }
    lr_arena_free(&arena);
    return done;
}
