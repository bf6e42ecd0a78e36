#include "base/crew.h"

static bool take_vacancy(Crew *crew) {
    unsigned vacancies = crew->vacancies;
    return vacancies && atomic_compare_exchange_strong(&crew->vacancies, &vacancies, vacancies - 1);
}

static void help(void *state) {
    Helper *helper = state;
    Crew *crew = helper->crew;
    for (unsigned attempts = 0; attempts < WAKEFUL_ATTEMPTS && !crew->is_dismissed; attempts++) {
        if (take_vacancy(crew)) {
            crew->body(crew->state);
            crew->finished++;
            attempts = 0;
        }
        lr_system_pause(attempts);
    }
    helper->has_left = true;
}

static void release(Helper *helper) {
    if (helper->has_started)
        lr_system_join_thread(&helper->thread);
    helper->has_started = false;
}

static void summon(Helper *helper, Crew *crew) {
    if (helper->has_started && !helper->has_left)
        return;
    release(helper);
    helper->thread = (Thread){help, helper, 0};
    helper->crew = crew;
    helper->has_left = false;
    helper->has_started = lr_system_start_thread(&helper->thread);
}

void lr_crew_run(Crew *crew, unsigned threads, void (*body)(void *), void *state) {
    const unsigned wanted = (unsigned)smaller(larger(threads, 1), MAX_THREADS) - 1;
    crew->body = body;
    crew->state = state;
    crew->finished = 0;
    crew->vacancies = wanted;
    for (unsigned i = 0; i < wanted; i++)
        summon(&crew->helpers[i], crew);
    body(state);
    const unsigned came = wanted - atomic_exchange(&crew->vacancies, 0);
    for (unsigned attempts = 0; crew->finished < came; attempts++)
        lr_system_pause(attempts);
}

void lr_crew_dismiss(Crew *crew) {
    crew->is_dismissed = true;
    for (size_t i = 0; i < COUNT_OF(crew->helpers); i++)
        release(&crew->helpers[i]);
}
