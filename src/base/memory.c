#include "base/memory.h"

#include "base/bounds.h"
#include "base/system.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

constexpr int CACHE_LINE = 64;
constexpr int FIRST_BLOCK = 256;
constexpr int SHARED_BLOCK = 8192;

struct ArenaBlock {
    struct ArenaBlock *next;
};

/* The alignment is a power of two. */
static size_t gap_to(const char *address, size_t alignment) {
    return (0 - (uintptr_t)address) & (alignment - 1);
}

static char *add_block(Arena *arena, size_t size) {
    struct ArenaBlock *block = calloc(1, sizeof *block + CACHE_LINE + size);
    if (!block) {
        arena->failed = true;
        return nullptr;
    }
    lr_system_prefer_huge_pages(block, size);
    block->next = arena->blocks;
    arena->blocks = block;
    char *start = (char *)(block + 1);
    return start + gap_to(start, CACHE_LINE);
}

void *lr_arena_array(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 2)
        arena->failed = true;
    if (arena->failed)
        return nullptr;
#ifdef __SANITIZE_ADDRESS__
    return add_block(arena, bytes); /* apart, so that an overrun is seen */
#else
    if (bytes > SHARED_BLOCK / 4)
        return add_block(arena, bytes);
    size_t gap = gap_to(arena->spare, bytes < CACHE_LINE ? alignof(max_align_t) : CACHE_LINE);
    if (gap + bytes >= arena->spare_size) {
        /* Small at first, since a wide table has an arena for every category. */
        const size_t block_size = arena->blocks ? SHARED_BLOCK : bytes + FIRST_BLOCK;
        char *block = add_block(arena, block_size);
        if (!block)
            return nullptr;
        arena->spare = block;
        arena->spare_size = block_size;
        gap = 0;
    }
    char *start = arena->spare + gap;
    arena->spare = start + bytes;
    arena->spare_size -= gap + bytes;
    return start;
#endif
}

void *lr_arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = NEW(arena, char, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *lr_arena_text(Arena *arena, const char *text, size_t size) {
    char *copy = NEW(arena, char, size + 1);
    return copy ? memcpy(copy, text, size) : nullptr;
}

char *lr_arena_string(Arena *arena, const char *string) {
    return lr_arena_text(arena, string, strlen(string));
}

[[gnu::format(printf, 1, 0)]] static size_t formatted_size(const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    const int size = vsnprintf(nullptr, 0, format, copy);
    va_end(copy);
    return size < 0 ? 0 : (size_t)size;
}

char *lr_arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = formatted_size(format, arguments);
    char *text = NEW(arena, char, size + 1);
    if (text)
        vsnprintf(text, size + 1, format, arguments);
    va_end(arguments);
    return text;
}

void lr_arena_free(Arena *arena) {
    /* The arena may lie in one of its own blocks, so it is cleared first. */
    struct ArenaBlock *block = arena->blocks;
    *arena = (Arena){};
    while (block) {
        struct ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}

void *lr_new_owner(size_t size, size_t arena_offset, lrtrain_error *error) {
    Arena arena = {};
    char *owner = lr_arena_array(&arena, 1, size);
    if (!owner) {
        out_of_memory(error);
        return nullptr;
    }
    memcpy(owner + arena_offset, &arena, sizeof arena);
    return owner;
}

void *lr_buffer_room(Buffer *buffer, size_t size) {
    if (buffer->failed)
        return nullptr;
    if (size >= buffer->capacity - buffer->size) {
        const size_t capacity = larger(buffer->size + size + CACHE_LINE, buffer->capacity / 2 * 3);
        char *data = size < SIZE_MAX / 2 ? realloc(buffer->data, capacity) : nullptr;
        if (!data) {
            buffer->failed = true;
            return nullptr;
        }
        lr_system_prefer_huge_pages(data, capacity);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

double *lr_buffer_numbers(Buffer *buffer, size_t count) {
    char *room = lr_buffer_room(buffer, count * sizeof(double) + CACHE_LINE);
    return room ? (double *)(void *)(room + gap_to(room, CACHE_LINE)) : nullptr;
}

void lr_buffer_repeat(Buffer *buffer, const char *string, size_t times) {
    for (size_t i = 0; i < times; i++)
        lr_buffer_put(buffer, string);
}

void lr_buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = formatted_size(format, arguments);
    char *end = lr_buffer_room(buffer, size);
    if (end) {
        vsnprintf(end, size + 1, format, arguments);
        buffer->size += size;
    }
    va_end(arguments);
}

void lr_buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){};
}
