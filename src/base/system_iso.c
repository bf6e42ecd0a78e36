/* system.h from the C library alone: one thread, no other encodings, no terminal. */
#include "base/system.h"

#include "base/bounds.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

Machine lr_system_machine(void) {
    return (Machine){1, 2047 * MIB};
}

void lr_system_prefer_huge_pages(void *, size_t) {
}

bool lr_system_start_thread(Thread *) {
    return false;
}

void lr_system_join_thread(const Thread *) {
}

void lr_system_pause(unsigned) {
}

bool lr_system_file_state(FILE *file, FileState *state) {
    if (file == stdin || fseek(file, 0, SEEK_END) != 0)
        return false;
    const long size = ftell(file);
    *state = (FileState){.size = (uint64_t)size};
    return fseek(file, 0, SEEK_SET) == 0 && size >= 0 && size < LONG_MAX;
}

FILE *lr_system_temporary_file(void) {
    return tmpfile();
}

static bool seek(FILE *file, uint64_t offset) {
    errno = offset > LONG_MAX ? ERANGE : 0;
    return !errno && fseek(file, (long)offset, SEEK_SET) == 0;
}

bool lr_system_read_at(FILE *file, uint64_t offset, void *into, size_t size) {
    return seek(file, offset) && fread(into, 1, size, file) == size;
}

bool lr_system_write_at(FILE *file, uint64_t offset, const void *bytes, size_t size) {
    return seek(file, offset) && fwrite(bytes, 1, size, file) == size && fflush(file) == 0;
}

size_t lr_system_read(FILE *stream, void *into, size_t size) {
    return fread(into, 1, size, stream);
}

bool lr_system_write(FILE *stream, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size;
}

Converter *lr_system_converter(const char *) {
    return nullptr;
}

Conversion lr_system_convert(Converter *, char **, size_t *, char **, size_t *) {
    return CONVERSION_INVALID;
}

void lr_system_converter_free(Converter *) {
}

static bool is_device(const char *path) {
    return strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0;
}

/* ISO C cannot tell which file a name leads to, so two files with the same bytes count as one:
 * that may refuse a copy, but never overwrites an input. */
bool lr_system_same_file(const char *first, const char *second) {
    FileState a_state, b_state;
    FILE *a = is_device(first) ? nullptr : fopen(first, "rb");
    FILE *b = is_device(second) ? nullptr : fopen(second, "rb");
    bool same = a && b && lr_system_file_state(a, &a_state) && lr_system_file_state(b, &b_state) &&
                a_state.size == b_state.size && a_state.size > 0;
    for (uint64_t i = 0; same && i < a_state.size; i++) {
        const int byte = getc(a);
        same = byte == getc(b);
        if (byte == EOF) /* files that both fail here may still be one */
            break;
    }
    if (a)
        fclose(a);
    if (b)
        fclose(b);
    return same;
}

FILE *lr_system_standard_stream(const char *path) {
    static const char *const names[][2] = {{"/dev/stdout", "/dev/stderr"},
                                           {"/dev/fd/1", "/dev/fd/2"},
                                           {"/proc/self/fd/1", "/proc/self/fd/2"}};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++)
        if (strcmp(path, names[i / 2][i % 2]) == 0)
            return i % 2 ? stderr : stdout;
    return nullptr;
}

bool lr_system_replaceable(const char *path, char target[PATH_CAPACITY]) {
    snprintf(target, PATH_CAPACITY, "%s", path);
    return !is_device(path);
}

FILE *lr_system_create_like(const char *path, const char *) {
    return fopen(path, "wbx");
}

bool lr_system_sync(FILE *file) {
    return fflush(file) == 0;
}

void lr_system_set_write_signals(void) {
}

/* Signals cannot be held here, so the write is allowed to finish. */
void lr_system_hold_interrupts(bool hold) {
    signal(SIGINT, hold ? SIG_IGN : SIG_DFL);
    signal(SIGTERM, hold ? SIG_IGN : SIG_DFL);
}

bool lr_system_interrupted(void) {
    return false;
}

size_t lr_system_terminal_width(FILE *) {
    return 0;
}

/* The C library's `system` can give a command neither files nor an environment. */
bool lr_system_run(const ShellCommand *, int *status) {
    *status = 0;
    errno = 0;
    return false;
}
