/* Several runs on one table, side by side. */
#include "base/team.h"
#include "train/study.h"

/* A table of fewer bytes stays in the cache, so there is little to gain from sharing its passes. */
constexpr int SMALL_TABLE = 1 << 20;

typedef struct {
    lrtrain_context context;
    Buffer notes; /* each ends with a NUL; they are passed on in the order of the runs */
    const lrtrain_context *outer;
    size_t index, count;
    bool shows_progress;
} Entrant;

typedef struct {
    const lrtrain_table *table;
    const lrtrain_settings *settings;
    lrtrain_result **results;
    Entrant *runs;
    size_t *starts; /* of each group of runs that share their passes, and then the end */
    size_t groups;
} Grid;

static void keep_note(void *user, const char *text) {
    lr_buffer_add(&((Entrant *)user)->notes, text, strlen(text) + 1);
}

static void pass_on_progress(void *user, const char *stage, double fraction) {
    const Entrant *run = user;
    if (run->shows_progress)
        lr_progress(run->outer, stage, ((double)run->index + fraction) / (double)run->count);
}

static bool is_batch_descent(const lrtrain_table *table, lrtrain_settings settings) {
    return lrtrain_resolve(&(lrtrain_context){}, table, &settings) &&
           settings.mode == LRTRAIN_BATCH && lr_method_of(&settings)->solve == lr_descend;
}

static bool can_share_passes(const lrtrain_table *table, const lrtrain_settings *a,
                             const lrtrain_settings *b) {
    return (table->store.size > SMALL_TABLE || table->remote) && is_batch_descent(table, *a) &&
           is_batch_descent(table, *b) && a->model == b->model && a->positive == b->positive &&
           a->bias == b->bias && a->scale == b->scale && a->balance == b->balance &&
           a->holdout == b->holdout && (a->holdout == 0 || a->seed == b->seed);
}

static void train_together(const Grid *grid, size_t first, size_t count) {
    Arena arena = {};
    Run *runs = NEW(&arena, Run, count);
    const Problem *problems[MOST_TOGETHER];
    Solution *solutions[MOST_TOGETHER];
    size_t opened = 0;
    bool ok = arena_ok(&arena, &grid->runs[first].context.error);
    for (; ok && opened < count; opened++) {
        Trial *trial = &runs[opened].trial;
        ok = lr_run_open(&runs[opened], &grid->runs[first + opened].context, grid->table,
                         &grid->settings[first + opened]) &&
             lr_driver_prepare(&trial->driver, &trial->problem);
        problems[opened] = &trial->driver.fit.problem;
        solutions[opened] = &trial->driver.fit.solution;
    }
    const size_t failed =
        ok ? lr_descend_together(problems, solutions, count) : opened - (opened > 0);
    if (failed < count)
        grid->runs[first].context.error = grid->runs[first + failed].context.error;
    for (size_t i = 0; i < opened; i++)
        grid->results[first + i] =
            lr_run_close(&runs[i], failed == count && lr_driver_conclude(&runs[i].trial.driver));
    lr_arena_free(&arena);
}

/* A failure does not stop other groups, so that the one reported does not depend on timing. */
static bool train_group(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const Grid *grid = state;
    const size_t first = grid->starts[task], count = grid->starts[task + 1] - first;
    Entrant *leader = &grid->runs[first];
    leader->shows_progress = workspace == 0;
    leader->index = task;
    leader->count = grid->groups;
    if (count > 1)
        train_together(grid, first, count);
    else
        grid->results[first] = lrtrain_train(&leader->context, grid->table, &grid->settings[first]);
    return true;
}

static void form_groups(Grid *grid, size_t count) {
    for (size_t i = 0, first = 0; i < count; i++)
        if (!i || i - first == MOST_TOGETHER ||
            !can_share_passes(grid->table, &grid->settings[first], &grid->settings[i]))
            grid->starts[grid->groups++] = first = i;
    grid->starts[grid->groups] = count;
}

static bool report_run(lrtrain_context *context, const Entrant *run, const lrtrain_result *result) {
    for (size_t at = 0; at < run->notes.size; at += strlen(run->notes.data + at) + 1)
        lr_note(context, "%s", run->notes.data + at);
    if (!result)
        context->error = run->context.error;
    return result && buffer_ok(&run->notes, &context->error);
}

bool lrtrain_train_many(lrtrain_context *context, const lrtrain_table *table,
                        const lrtrain_settings *settings, size_t count, lrtrain_result **results) {
    Arena arena = {};
    Grid grid = {
        table, settings, results, NEW(&arena, Entrant, count), NEW(&arena, size_t, count + 1), 0};
    memset((void *)results, 0, count * sizeof(lrtrain_result *));
    if (arena.failed) {
        lr_arena_free(&arena);
        return out_of_memory(&context->error);
    }
    form_groups(&grid, count);
    /* Shared passes keep all the threads busy by themselves. */
    const unsigned threads = is_in_memory(table) && grid.groups == count
                                 ? (unsigned)larger(smaller(context->threads, count), 1)
                                 : 1;
    for (size_t i = 0; i < count; i++) {
        Entrant *run = &grid.runs[i];
        *run = (Entrant){.context = *context, .outer = context};
        run->context.threads = (unsigned)divide_up(context->threads, threads);
        run->context.note = keep_note;
        run->context.progress = pass_on_progress;
        run->context.user = run;
    }
    bool done = lr_run_job(
        &(Job){&grid, grid.groups, workspaces_for(threads), train_group, nullptr, nullptr},
        &context->error);
    for (size_t i = 0; i < count; i++) {
        done = done && report_run(context, &grid.runs[i], results[i]);
        lr_buffer_free(&grid.runs[i].notes);
    }
    for (size_t i = 0; !done && i < count; i++) {
        lrtrain_result_free(results[i]);
        results[i] = nullptr;
    }
    lr_arena_free(&arena);
    return done;
}
