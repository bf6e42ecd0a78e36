/* Standard error: notes, progress and errors. And what standard output can show. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "plot/figure.h"

typedef struct {
    Buffer said; /* the notes so far, so that a grid of runs repeats none */
    double started, last_shown;
    bool shows_bar;
} Console;

void console_attach(Console *console, lrtrain_context *context);
void console_clear_progress(Console *console);
void console_say(Console *console, const char *label, const char *text);
void console_close(Console *console);

Terminal describe_terminal(void);

#endif
