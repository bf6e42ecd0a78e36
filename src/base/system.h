/* All that lrtrain asks of the operating system. system_posix.c provides it, or system_iso.c with
 * the C library alone. A failure leaves its cause in errno. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- The machine ---- */

size_t lr_system_processors(void);
/* The least of the machine's memory, its container's limit and the process's limits. */
size_t lr_system_memory(void);
/* Page faults are a large part of the time to fill a large allocation. Small ones are left alone.
 */
void lr_system_prefer_huge_pages(void *memory, size_t size);

/* Runs `body` on up to `count` threads, the caller's included, and waits for them. Those that
 * cannot start are left out. */
void lr_system_in_parallel(unsigned count, void (*body)(void *), void *state);
/* Gives way while waiting for another thread, more readily the more `attempts` have failed. */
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

typedef struct Converter Converter;
typedef enum { CONVERTED, CONVERSION_INVALID } Conversion;

/* To UTF-8. NULL if the encoding is unknown. */
Converter *lr_system_converter(const char *encoding);
/* Converts what it can and advances both sides, as iconv does. With no input, it gives up what it
 * was holding back. */
Conversion lr_system_convert(Converter *converter, char **input, size_t *input_size, char **output,
                             size_t *output_size);
void lr_system_converter_free(Converter *converter);

/* ---- Writing, for the command ---- */

enum { PATH_CAPACITY = 4096 };

/* Whether two paths, of which "-" is standard input, lead to one file that exists. */
bool lr_system_same_file(const char *first, const char *second);
/* Follows links to the file that a write would replace. False for a device or pipe, which is
 * written in place. */
bool lr_system_replaceable(const char *path, char target[PATH_CAPACITY]);
/* Creates `path`, which must not exist, with the permissions of `original` if that does. */
FILE *lr_system_create_like(const char *path, const char *original);

/* Turns the signals of a closed pipe and of a file size limit into failed writes. */
void lr_system_report_write_signals(void);
/* While interrupts are held they wait, so that the holder can clean up first. */
void lr_system_hold_interrupts(bool hold);
bool lr_system_interrupted(void);

/* The width of the terminal behind a stream, or 0 if there is none. */
size_t lr_system_terminal_width(FILE *stream);

#endif
