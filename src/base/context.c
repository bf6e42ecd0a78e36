#include "base/context.h"

#include "base/bounds.h"
#include "base/system.h"

#include <stdarg.h>
#include <string.h>

lrtrain_context lrtrain_default_context(void) {
    const Machine machine = lr_system_machine();
    return (lrtrain_context){.threads = (unsigned)smaller(machine.processors, MAX_THREADS),
                             .memory = machine.memory / 2};
}

void lr_set_error(lrtrain_error *error, lrtrain_fault fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->fault = fault;
}

void lr_note(const lrtrain_context *context, const char *format, ...) {
    if (!context->note)
        return;
    char text[sizeof context->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    context->note(context->user, text);
}

void lr_progress(const lrtrain_context *context, const char *stage, double fraction) {
    if (context->progress)
        context->progress(context->user, stage, fraction);
}

[[gnu::format(printf, 3, 0)]]
static void add_piece(Phrase *phrase, const char *separator, const char *format,
                      va_list arguments) {
    static const char more[] = " ...";
    const size_t full = sizeof phrase->text - sizeof more;
    if (phrase->size > full)
        return;
    char piece[sizeof phrase->text];
    vsnprintf(piece, sizeof piece, format, arguments);
    char *end = phrase->text + phrase->size;
    const size_t room = sizeof phrase->text - phrase->size;
    if (phrase->size + strlen(separator) + strlen(piece) <= full) {
        phrase->size += (size_t)snprintf(end, room, "%s%s", separator, piece);
    } else {
        memcpy(end, more, sizeof more);
        phrase->size = full + 1;
    }
}

void lr_phrase_add(Phrase *phrase, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(phrase, "", format, arguments);
    va_end(arguments);
}

void lr_phrase_list(Phrase *phrase, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_piece(phrase, phrase->size ? ", " : "", format, arguments);
    va_end(arguments);
}
