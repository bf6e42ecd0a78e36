#include "base/team.h"

#include "base/system.h"

#include <stdatomic.h>

typedef struct {
    const Job *job;
    lrtrain_error *error;
    atomic_uint next_worker;
    atomic_size_t next_task, turn;
    atomic_bool failed;
} Team;

static bool merge_in_turn(Team *team, unsigned worker, size_t task, lrtrain_error *error) {
    for (unsigned attempts = 0; team->turn != task; attempts++) {
        if (team->failed)
            return false;
        lr_system_pause(attempts);
    }
    if (!team->job->merge(team->job->state, worker, task, error))
        return false;
    team->turn = task + 1;
    return true;
}

static void serve(void *state) {
    Team *team = state;
    const Job *job = team->job;
    const unsigned worker = team->next_worker++;
    lrtrain_error error;
    for (size_t task; !team->failed && (task = team->next_task++) < job->tasks;) {
        const bool done = job->work(job->state, worker, task, &error) &&
                          (!job->merge || merge_in_turn(team, worker, task, &error)) &&
                          (!job->finish || job->finish(job->state, worker, task, &error));
        if (!done && !atomic_exchange(&team->failed, true))
            *team->error = error;
    }
}

bool lr_run_job(const Job *job, lrtrain_error *error) {
    Team team = {.job = job, .error = error};
    lr_system_in_parallel(job->workers, serve, &team);
    return !team.failed;
}
