/* Threads that help the caller's own. Starting one takes as long as a short pass, so each stays
 * awake for a moment after its work, in case there is more. */
#ifndef BASE_CREW_H
#define BASE_CREW_H

#include "base/bounds.h"
#include "base/system.h"

#include <stdatomic.h>

typedef struct {
    Thread thread;
    struct Crew *crew;
    bool has_started;
    atomic_bool has_left;
} Helper;

/* Zero is a crew with no helpers yet. It must not move until it is dismissed. */
typedef struct Crew {
    void (*body)(void *);
    void *state;
    atomic_uint vacancies, finished;
    atomic_bool is_dismissed;
    Helper helpers[MAX_THREADS - 1];
} Crew;

/* Runs `body` on the caller's thread and on up to `threads` - 1 more, and waits for them. A helper
 * that cannot start, or comes too late, is left out. */
void lr_crew_run(Crew *crew, unsigned threads, void (*body)(void *), void *state);
void lr_crew_dismiss(Crew *crew);

#endif
