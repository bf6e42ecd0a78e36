/* Threads that are kept between jobs. */
#include "check.h"

#include "base/team.h"

constexpr int TASKS = 12;

static bool count_work(void *state, unsigned, size_t task, lrtrain_error *) {
    ((size_t *)state)[task]++;
    return true;
}

static void each_task_is_done_once_as_helpers_come_and_go(void) {
    constexpr int JOBS = 300;
    constexpr int JOBS_PER_REST = 100;
    Crew crew = {};
    size_t counts[TASKS] = {};
    for (size_t job = 1; job <= JOBS; job++) {
        CHECK(lr_run_job_with(
            &crew, &(Job){counts, TASKS, workspaces_for(1 + job % 4), count_work, nullptr, nullptr},
            &context.error));
        for (size_t task = 0; task < TASKS; task++)
            CHECK(counts[task] == job);
        const Helper *first = crew.helpers;
        for (unsigned attempts = 0;
             job % JOBS_PER_REST == 0 && first->has_started && !first->has_left; attempts++)
            lr_system_pause(attempts);
    }
    lr_crew_dismiss(&crew);
}

void crew_tests(void) {
    RUN(each_task_is_done_once_as_helpers_come_and_go);
}
