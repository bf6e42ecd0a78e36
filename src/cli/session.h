/* One invocation of the command, and the subcommands that carry it out. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/values.h"

typedef struct {
    Arguments arguments;
    lrtrain_context context;
    lrtrain_read_options read;
    Console console;
    Terminal terminal;
    Outputs outputs;
    Arena arena;
} Session;

bool run_training(Session *session); /* train and compare */
bool run_predict(Session *session);
bool run_eval(Session *session);
bool run_plot(Session *session);
bool run_inspect(Session *session);

/* Writes everything that the session has made. */
static inline bool deliver(Session *session) {
    console_clear_progress(&session->console);
    return arena_ok(&session->arena, &session->context.error) &&
           outputs_commit(&session->outputs, &session->context);
}

#endif
