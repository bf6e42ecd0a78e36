/* One invocation of the command, and the subcommands that carry it out. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/page.h"
#include "cli/values.h"

typedef struct {
    Arguments arguments;
    lrtrain_context context;
    lrtrain_read_options read;
    Console console;
    Terminal terminal;
    Outputs outputs;
    Page page; /* standard output */
    Arena arena;
} Session;

bool run_training(Session *session); /* train and compare */
bool run_predict(Session *session);
bool run_eval(Session *session);
bool run_plot(Session *session);
bool run_inspect(Session *session);
bool run_part(Session *session);

static inline const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* --title, or else these words and the file's name. */
static inline const char *title_of(Session *session, const char *words, const char *path) {
    const char *title = value_of(&session->arguments, OPT_TITLE);
    return title ? title : lr_arena_format(&session->arena, "%s %s", words, base_name(path));
}

/* Writes everything that the session has made. */
static inline bool deliver(Session *session) {
    console_clear_progress(&session->console);
    return arena_ok(&session->arena, &session->context.error) &&
           outputs_commit(&session->outputs, &session->context);
}

#endif
