#define FAULTS_IMPLEMENTATION
#include "inject.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

int command_main(int count, char **words);

static const char *plan = "";
static atomic_long countdown, live_blocks;

bool fault_strikes(const char *kind) {
    if (strncmp(plan, kind, strlen(kind)) != 0)
        return false;
    const long left = --countdown;
    return left == 0 || (left < 0 && strcmp(kind, "thread") == 0);
}

bool write_fails(void) {
    if (fault_strikes("sigint"))
        raise(SIGINT);
    if (fault_strikes("sigterm"))
        raise(SIGTERM);
    if (!fault_strikes("write"))
        return false;
    errno = ENOSPC;
    return true;
}

void before_read(void) {
    const char *path = getenv("LRTRAIN_VICTIM");
    FILE *victim = path && fault_strikes("change") ? fopen(path, "ab") : nullptr;
    if (victim) {
        fputs("\n", victim);
        fclose(victim);
    }
}

void *track_block(void *block, bool is_new) {
    live_blocks += block && is_new;
    return block;
}

void *forget_block(void *block) {
    live_blocks -= block != nullptr;
    return block;
}

int main(int count, char **words) {
    const char *given = getenv("LRTRAIN_FAULT");
    plan = given ? given : "";
    countdown = strtol(plan + strcspn(plan, " "), nullptr, 10);
    /* A shell may have started this with the signal ignored. */
    signal(SIGINT, SIG_DFL);
    const int status = command_main(count, words);
    if (countdown > 0)
        fputs("fault: never reached\n", stderr);
    if (live_blocks)
        fprintf(stderr, "fault: %ld blocks leaked\n", (long)live_blocks);
    return status;
}
