#include "base/team.h"

typedef struct {
    const Job *job;
    lrtrain_error *error;
    atomic_uint next_workspace;
    atomic_size_t next_task, turn;
    atomic_bool failed;
} Team;

typedef struct {
    size_t task;
    unsigned workspace;
} Pending;

static void fail(Team *team, const lrtrain_error *error) {
    if (!atomic_exchange(&team->failed, true))
        *team->error = *error;
}

/* Waits for the task's turn, and takes it through its last two steps. */
static void complete(Team *team, Pending pending, lrtrain_error *error) {
    const Job *job = team->job;
    for (unsigned attempts = 0; job->merge && team->turn != pending.task && !team->failed;
         attempts++)
        lr_system_pause(attempts);
    if (team->failed)
        return;
    const bool merged =
        !job->merge || job->merge(job->state, pending.workspace, pending.task, error);
    if (merged)
        team->turn = pending.task + 1;
    if (!merged ||
        (job->finish && !job->finish(job->state, pending.workspace, pending.task, error)))
        fail(team, error);
}

static void serve(void *state) {
    Team *team = state;
    const Job *job = team->job;
    const unsigned first_workspace = atomic_fetch_add(&team->next_workspace, WORKSPACES_PER_THREAD);
    lrtrain_error error;
    Pending waiting = {0, 0};
    bool is_waiting = false;
    for (size_t task; !team->failed && (task = team->next_task++) < job->tasks;) {
        const Pending own = {task, first_workspace +
                                       (is_waiting && waiting.workspace == first_workspace)};
        if (!job->work(job->state, own.workspace, task, &error))
            fail(team, &error);
        if (is_waiting)
            complete(team, waiting, &error);
        waiting = own;
        is_waiting = job->merge && team->turn != task;
        if (!is_waiting)
            complete(team, own, &error);
    }
    if (is_waiting)
        complete(team, waiting, &error);
}

bool lr_run_job_with(Crew *crew, const Job *job, lrtrain_error *error) {
    Team team = {.job = job, .error = error};
    lr_crew_run(crew, job->workspaces / WORKSPACES_PER_THREAD, serve, &team);
    return !team.failed;
}

bool lr_run_job(const Job *job, lrtrain_error *error) {
    Crew crew = {};
    const bool done = lr_run_job_with(&crew, job, error);
    lr_crew_dismiss(&crew);
    return done;
}
