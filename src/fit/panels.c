#include "fit/panels.h"

#include "base/team.h"

constexpr int PANELS_PER_THREAD = 2; /* that repay waking it */

typedef struct {
    PanelWork *work;
    const void *state;
    size_t count, cells;
    double *room; /* two panels for each workspace */
} PanelJob;

static bool do_panel(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const PanelJob *job = state;
    const size_t first = task * PANEL_WIDTH;
    double *x = memset(job->room + 2 * job->cells * workspace, 0, job->cells * sizeof *x);
    job->work(job->state,
              &(Panel){first, smaller(job->count - first, PANEL_WIDTH), x, x + job->cells});
    return true;
}

bool lr_for_each_panel(const Executor *executor, size_t count, size_t size, PanelWork *work,
                       const void *state) {
    const size_t tasks = divide_up(count, PANEL_WIDTH), cells = size * PANEL_WIDTH;
    const unsigned workspaces = workspaces_for(
        smaller(lr_affordable_threads(executor, 2 * cells), tasks / PANELS_PER_THREAD));
    lrtrain_error *error = &executor->context->error;
    Arena arena = {};
    PanelJob job = {work, state, count, cells, NEW(&arena, double, 2 * cells * workspaces)};
    const bool done =
        arena_ok(&arena, error) &&
        lr_run_job_with(executor->crew, &(Job){&job, tasks, workspaces, do_panel, nullptr, nullptr},
                        error);
    lr_arena_free(&arena);
    return done;
}
