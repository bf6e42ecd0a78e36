/* Standard error: notes, progress and errors. And what standard output can show. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/json_write.h"
#include "plot/figure.h"

typedef struct {
    Buffer said; /* the notes so far, so that a grid of runs repeats none */
    double started, last_shown;
    bool is_quiet, is_terminal, has_engine, shows_bar;
} Console;

/* A quiet one only keeps the notes. */
void console_attach(Console *console, lrtrain_context *context, bool is_quiet);
void console_list_notes(const Console *console, JsonWriter *json);
void console_clear_progress(Console *console);
void console_say(Console *console, const char *label, const char *text);
void console_close(Console *console);

Terminal describe_terminal(void);

#endif
