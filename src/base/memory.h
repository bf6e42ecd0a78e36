/* Arenas and growing buffers. Both remember a failed allocation, so that a caller can make several
 * requests and check once. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/context.h"

#include <stdarg.h>
#include <string.h>

/* Allocations that are freed together. Zero is an empty arena. */
typedef struct {
    struct ArenaBlock *blocks;
    char *spare;
    size_t spare_size;
    bool failed;
} Arena;

/* Zeroed memory, or nullptr. Arrays of a cache line or more start on one. */
void *lr_arena_array(Arena *arena, size_t count, size_t size);
#define NEW(arena, type, count) ((type *)lr_arena_array(arena, count, sizeof(type)))

/* `bytes` may be nullptr if there are none. */
void *lr_arena_copy(Arena *arena, const void *bytes, size_t size);
char *lr_arena_text(Arena *arena, const char *text, size_t size);
char *lr_arena_string(Arena *arena, const char *string);
[[gnu::format(printf, 2, 3)]] char *lr_arena_format(Arena *arena, const char *format, ...);
void lr_arena_free(Arena *arena);

/* A zeroed struct that lies in its own member `arena`, so that freeing that frees all; or nullptr.
 */
void *lr_new_owner(size_t size, size_t arena_offset, lrtrain_error *error);
#define NEW_OWNER(type, error) ((type *)lr_new_owner(sizeof(type), offsetof(type, arena), error))

static inline bool arena_ok(const Arena *arena, lrtrain_error *error) {
    return !arena->failed || out_of_memory(error);
}

/* Zero is an empty buffer. What is appended is always followed by a NUL. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} Buffer;

/* Room for `size` more bytes, which the buffer does not count as its own yet; or nullptr. */
void *lr_buffer_room(Buffer *buffer, size_t size);
/* Likewise for doubles, starting on a cache line. */
double *lr_buffer_numbers(Buffer *buffer, size_t count);
void lr_buffer_repeat(Buffer *buffer, const char *string, size_t times);
[[gnu::format(printf, 2, 3)]] void lr_buffer_format(Buffer *buffer, const char *format, ...);
void lr_buffer_free(Buffer *buffer);

/* Inline, as most of what is added is a few bytes whose count is known when compiling. */
static inline void lr_buffer_add(Buffer *buffer, const void *bytes, size_t size) {
    char *end = !buffer->failed && size < buffer->capacity - buffer->size
                    ? buffer->data + buffer->size
                    : lr_buffer_room(buffer, size);
    if (!end)
        return;
    if (size)
        memcpy(end, bytes, size);
    end[size] = '\0';
    buffer->size += size;
}

static inline void lr_buffer_put(Buffer *buffer, const char *string) {
    lr_buffer_add(buffer, string, strlen(string));
}

static inline bool buffer_ok(const Buffer *buffer, lrtrain_error *error) {
    return !buffer->failed || out_of_memory(error);
}

#endif
