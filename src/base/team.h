/* Work shared among threads in a way that cannot change its result. */
#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "base/crew.h"
#include "lrtrain.h"

/* `workspace` picks the workspace that the task has to itself, from its first step to its last. */
typedef bool Step(void *state, unsigned workspace, size_t task, lrtrain_error *error);

/* One thread takes a task through all three steps. `work` and `finish` run beside other tasks;
 * `merge` runs alone and in the order of the tasks. The last two may be nullptr. */
typedef struct {
    void *state;
    size_t tasks;
    unsigned workspaces; /* from workspaces_for, which also decides the number of threads */
    Step *work, *merge, *finish;
} Job;

/* A thread whose turn to merge has not come starts another task at its other workspace, so that a
 * fast processor is not held to a slow one's pace. */
constexpr int WORKSPACES_PER_THREAD = 2;

static inline unsigned workspaces_for(size_t threads) {
    return threads > 1 ? (unsigned)threads * WORKSPACES_PER_THREAD : 1;
}

/* Stops at the first step that fails. */
bool lr_run_job(const Job *job, lrtrain_error *error);
/* Likewise, for one of many short jobs. */
bool lr_run_job_with(Crew *crew, const Job *job, lrtrain_error *error);

#endif
