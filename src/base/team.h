/* Work shared among threads in a way that cannot change its result. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "lrtrain.h"

/* `worker` is below the job's count of workers, and picks that thread's own workspace. */
typedef bool Step(void *state, unsigned worker, size_t task, lrtrain_error *error);

/* One worker takes a task through all three steps. `work` and `finish` run beside other tasks;
 * `merge` runs alone and in the order of the tasks. The last two may be NULL. */
typedef struct {
    void *state;
    size_t tasks;
    unsigned workers;
    Step *work, *merge, *finish;
} Job;

/* Stops at the first step that fails. */
bool lr_run_job(const Job *job, lrtrain_error *error);

#endif
