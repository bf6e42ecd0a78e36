/* One pass of an engine: a request goes out for every file, and their replies are checked and then
 * handed over in the order of the files, however they came. */
#ifndef ENGINE_EXCHANGE_H
#define ENGINE_EXCHANGE_H

#include "base/system.h"
#include "engine/wire.h"

#include <stdatomic.h>

/* As lr_system_run, which a test may stand in for. */
typedef bool Runner(const ShellCommand *command, int *status);

typedef struct {
    const char *command;
    Runner *run;
    lrtrain_list files;
    uint64_t *checksums; /* of each file, once `has_checksums` */
    bool has_checksums;
    atomic_uint passes;
} Engine;

/* False after setting an error. A wire that it leaves unsound is a damaged reply. */
typedef bool ReplyTaker(void *state, size_t file, Wire *reply);

constexpr size_t ALL_FILES = SIZE_MAX;

typedef struct {
    const char *topic; /* for progress */
    size_t only;       /* one file, or ALL_FILES */
    ReplyTaker *take;
    void *state;
} Errand;

/* Starts a request with a number that no other has. */
Wire lr_start_request(const Engine *engine, Buffer *body);
/* Frees the request's body. */
bool lr_exchange(Engine *engine, lrtrain_context *context, Buffer *body, const Errand *errand);

#endif
