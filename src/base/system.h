/* All that lrtrain asks of the operating system. system_posix.c provides it, or system_iso.c with
 * the C library alone. A failure leaves its cause in errno. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- The machine ---- */

typedef struct {
    size_t processors, memory;
} Machine;

/* The least of what the machine has, its container allows and the process's limits leave. */
Machine lr_system_machine(void);
/* Page faults are a large part of the time to fill a large allocation. Small ones are left alone.
 */
void lr_system_prefer_huge_pages(void *memory, size_t size);

typedef struct {
    void (*body)(void *);
    void *state;
    uintmax_t handle;
} Thread;

/* False if it cannot start. Otherwise it must stay where it is until it has been joined. */
bool lr_system_start_thread(Thread *thread);
void lr_system_join_thread(const Thread *thread);

/* Gives way while waiting for another thread, more readily the more `attempts` have failed. Past
 * this many, which take about a millisecond, it sleeps. */
constexpr int WAKEFUL_ATTEMPTS = 4000;
void lr_system_pause(unsigned attempts);

/* ---- Reading ---- */

typedef struct {
    uint64_t size;
    uint64_t stamp; /* differs once the file is modified */
} FileState;

/* False for a stream that can be read only once. */
bool lr_system_file_state(FILE *file, FileState *state);
/* A file without a name, which vanishes with the process. */
FILE *lr_system_temporary_file(void);
/* Safe on several threads at once. A file that ends too soon leaves errno 0. */
bool lr_system_read_at(FILE *file, uint64_t offset, void *into, size_t size);
bool lr_system_write_at(FILE *file, uint64_t offset, const void *bytes, size_t size);

/* As fread and fwrite, but these wait for a stream that is set not to block. */
size_t lr_system_read(FILE *stream, void *into, size_t size);
bool lr_system_write(FILE *stream, const void *bytes, size_t size);

typedef struct Converter Converter;
typedef enum { CONVERTED, CONVERSION_NEEDS_ROOM, CONVERSION_INVALID } Conversion;

/* To UTF-8. nullptr if the encoding is unknown. */
Converter *lr_system_converter(const char *encoding);
/* Converts what it can and advances both sides, as iconv does. With no input, it gives up what it
 * was holding back. */
Conversion lr_system_convert(Converter *converter, char **input, size_t *input_size, char **output,
                             size_t *output_size);
void lr_system_converter_free(Converter *converter);

/* ---- Other programs ---- */

typedef struct {
    const char *text;     /* for the shell */
    const char *variable; /* of its environment, which names a file that holds the next two */
    const char *contents;
    size_t size;
    FILE *input, *output; /* files, each at its start */
} ShellCommand;

/* Waits for it. The status is as the shell's own: 128 and up for a signal. */
bool lr_system_run(const ShellCommand *command, int *status);

/* ---- Writing, for the command ---- */

/* The difference leaves room for the name of a temporary file in the same folder. */
constexpr int PATH_CAPACITY = 4096;
constexpr int LONGEST_PATH = PATH_CAPACITY - 64;

/* Whether two paths, of which "-" is standard input, lead to one file that exists. */
bool lr_system_same_file(const char *first, const char *second);
/* Standard output or error, if the path is another name for it; else nullptr. */
FILE *lr_system_standard_stream(const char *path);
/* Follows links to the file that a write would make or replace. False for a device, a pipe or an
 * open descriptor, which is written in place. */
bool lr_system_replaceable(const char *path, char target[PATH_CAPACITY]);
/* Creates `path`, which must not exist, with the owner and permissions of `original` if that does.
 */
FILE *lr_system_create_like(const char *path, const char *original);
/* Returns once what was written is on the disk. */
bool lr_system_sync(FILE *file);

/* A closed pipe ends the process, as it does any filter. A limit on file size fails the write. */
void lr_system_set_write_signals(void);
/* While interrupts are held they wait, so that the holder can clean up first. */
void lr_system_hold_interrupts(bool hold);
bool lr_system_interrupted(void);

/* The width of the terminal behind a stream, or 0 if there is none. */
size_t lr_system_terminal_width(FILE *stream);

#endif
