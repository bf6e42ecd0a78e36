/* How the library speaks to its caller: errors, notes and progress. */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include "lrtrain.h"

[[gnu::format(printf, 3, 4)]]
void lr_set_error(lrtrain_error *error, lrtrain_fault fault, const char *format, ...);

/* Each is false, so that a caller can `return BAD_DATA(...)`. */
#define BAD_DATA(error, ...) (lr_set_error(error, LRTRAIN_BAD_DATA, __VA_ARGS__), false)
#define BAD_USAGE(error, ...) (lr_set_error(error, LRTRAIN_BAD_USAGE, __VA_ARGS__), false)
#define NO_FIT(error, ...) (lr_set_error(error, LRTRAIN_NO_FIT, __VA_ARGS__), false)

static inline bool out_of_memory(lrtrain_error *error) {
    return BAD_DATA(
        error,
        "out of memory; --memory and --threads lower what a run holds, and so do fewer terms");
}

[[gnu::format(printf, 2, 3)]] void lr_note(const lrtrain_context *context, const char *format, ...);
void lr_progress(const lrtrain_context *context, const char *stage, double fraction);

/* One line of a message that is built in pieces. What does not fit becomes "...". */
typedef struct {
    char text[640];
    size_t size;
} Phrase;

[[gnu::format(printf, 2, 3)]] void lr_phrase_add(Phrase *phrase, const char *format, ...);
/* The same, after a comma unless it is the first piece. */
[[gnu::format(printf, 2, 3)]] void lr_phrase_list(Phrase *phrase, const char *format, ...);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
