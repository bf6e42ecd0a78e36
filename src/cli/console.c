#include "cli/console.h"

#include "base/bounds.h"
#include "base/system.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

constexpr int BAR_WIDTH = 24;
constexpr int PROGRESS_WIDTH = 44;

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void console_clear_progress(Console *console) {
    if (console->shows_bar)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    console->shows_bar = false;
}

void console_say(Console *console, const char *label, const char *text) {
    Buffer line = {};
    lr_buffer_printable(&line, text_of(text));
    console_clear_progress(console);
    fprintf(stderr, "%s: %s\n", label, line.data && !line.failed ? line.data : "out of memory");
    lr_buffer_free(&line);
}

static void show_note(void *user, const char *text) {
    Console *console = user;
    for (size_t at = 0; at < console->said.size; at += strlen(console->said.data + at) + 1)
        if (strcmp(console->said.data + at, text) == 0)
            return;
    lr_buffer_add(&console->said, text, strlen(text) + 1);
    if (!console->is_quiet)
        console_say(console, "note", text);
}

void console_list_notes(const Console *console, JsonWriter *json) {
    lr_json_open(json, "notes", '[', JSON_SPREAD);
    for (size_t at = 0; at < console->said.size; at += strlen(console->said.data + at) + 1)
        lr_json_string(json, nullptr, console->said.data + at);
    lr_json_close(json, ']');
    json->out->failed |= console->said.failed;
}

/* Only work that has already taken a while gets a bar. An engine's pass gets a line. */
static void show_progress(void *user, const char *stage, double fraction) {
    Console *console = user;
    if (!console->is_terminal && !isnan(fraction))
        return;
    const double time = now();
    if (isnan(fraction)) {
        fprintf(stderr, "[%5.1fs] %s\n", time - console->started, stage);
        console->has_engine = true;
    }
    if (console->has_engine || time < console->started + 0.5 || time < console->last_shown + 0.1)
        return;
    const int filled = (int)(BAR_WIDTH * (fraction < 1 ? fraction : 1));
    fprintf(stderr, "\r%-8s [%-*.*s] %5.1fs", stage, BAR_WIDTH, filled,
            "========================", time - console->started);
    console->last_shown = time;
    console->shows_bar = true;
}

void console_attach(Console *console, lrtrain_context *context, bool is_quiet) {
    console->is_quiet = is_quiet;
    console->started = now();
    context->user = console;
    context->note = show_note;
    console->is_terminal = lr_system_terminal_width(stderr) > 0;
    context->progress = is_quiet ? nullptr : show_progress;
}

void console_close(Console *console) {
    console_clear_progress(console);
    lr_buffer_free(&console->said);
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

Terminal describe_terminal(void) {
    const size_t actual = lr_system_terminal_width(stdout);
    const char *columns = setting("COLUMNS"), *kind = setting("TERM");
    const size_t asked = columns ? strtoul(columns, nullptr, 10) : 0;
    const char *locale = setting("LC_ALL");
    locale = locale ? locale : setting("LC_CTYPE");
    locale = locale ? locale : setting("LANG");
    /* What goes down a pipe is plain ASCII, so that it is the same whoever runs it. */
    return (Terminal){
        .width = smaller(larger(asked    ? asked
                                : actual ? actual
                                         : 80,
                                24),
                         400),
        .has_colour = actual && !setting("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0),
        .has_unicode =
            actual && locale &&
            (strstr(locale, "UTF-8") || strstr(locale, "utf8") || strstr(locale, "utf-8"))};
}
