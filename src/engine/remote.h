/* A table whose files are wherever an engine finds them. */
#ifndef ENGINE_REMOTE_H
#define ENGINE_REMOTE_H

#include "engine/exchange.h"
#include "engine/messages.h"

/* It lies in its table's arena. */
typedef struct {
    Remote remote;
    Engine engine;
    Text options, plan; /* as every request has them; the second has the levels too */
    double *typical;
} RemoteTable;

/* lrtrain_read_by_engine, with another way to run the command. */
lrtrain_table *lr_read_remotely(lrtrain_context *context, const char *path,
                                const lrtrain_read_options *options, const char *command,
                                Runner *run);

/* passes.c */
Wire lr_start_task(const RemoteTable *self, Task task, Buffer *body);
Remote lr_remote_passes(void);

#endif
