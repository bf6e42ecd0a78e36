/* Values as bytes, the same on every machine. Each call either writes its value and returns it, or
 * reads one in its place, so that one function describes both directions of a message.
 *
 * What is read is not trusted. A value past its limit, or the end of the input, marks the wire as
 * failed, and everything read after that is zero. */
#ifndef ENGINE_WIRE_H
#define ENGINE_WIRE_H

#include "base/text.h"

typedef struct {
    Buffer *out; /* or nullptr to read */
    Text in;
    Arena *arena; /* for what is read */
    bool failed;
} Wire;

static inline bool is_reading(const Wire *wire) {
    return !wire->out;
}

static inline bool is_sound(const Wire *wire) {
    return !wire->failed && !(wire->arena && wire->arena->failed);
}

/* Returns whether the wire is still sound. */
static inline bool wire_require(Wire *wire, bool holds) {
    wire->failed |= !holds;
    return is_sound(wire);
}

uint64_t lr_wire_whole(Wire *wire, uint64_t value, uint64_t most);
uint64_t lr_wire_bits(Wire *wire, uint64_t bits);
double lr_wire_number(Wire *wire, double number);
/* Of a list. Each item takes a byte or more, so a short message cannot claim a long list. */
size_t lr_wire_length(Wire *wire, size_t length, size_t most);
/* Text that is read lies in the input. */
Text lr_wire_text(Wire *wire, Text text);
const char *lr_wire_string(Wire *wire, const char *string);
const char *lr_wire_optional_string(Wire *wire, const char *string);
lrtrain_list lr_wire_list(Wire *wire, lrtrain_list list);

/* Both sides know the count. Runs of zeros, such as half of a Gram matrix, take no room. */
void lr_write_numbers(Wire *wire, const double *numbers, size_t count);
void lr_read_numbers(Wire *wire, double *numbers, size_t count);
const double *lr_wire_numbers(Wire *wire, const double *numbers, size_t count);

/* No count of rows or cells is so large that a million of them would overflow. */
static inline size_t wire_count(Wire *wire, size_t count) {
    return (size_t)lr_wire_whole(wire, count, SIZE_MAX >> (sizeof count > 4 ? 24 : 0));
}

static inline unsigned wire_choice(Wire *wire, unsigned choice, unsigned last) {
    return (unsigned)lr_wire_whole(wire, choice, last);
}

static inline bool wire_flag(Wire *wire, bool flag) {
    return lr_wire_whole(wire, flag, 1) != 0;
}

static inline char wire_character(Wire *wire, char character) {
    return (char)lr_wire_whole(wire, (unsigned char)character, 0x7f);
}

#endif
