/* Input as UTF-8 bytes that can be read at any offset, any number of times. */
#ifndef CSV_SOURCE_H
#define CSV_SOURCE_H

#include "base/store.h"
#include "base/system.h"
#include "base/text.h"

typedef struct {
    const char *name;
    uint64_t size;
    FILE *file;
    FileState state;
    bool is_stream;  /* which cannot be opened again */
    bool is_spooled; /* a pipe or another encoding is copied first */
    Store spool;
} Source;

/* The path "-" is standard input; `encoding` may be nullptr. Close it even after a failure. */
bool lr_source_open(Source *source, const char *path, const char *encoding, lrtrain_error *error);
/* Likewise, but fails unless the file is in the state that it first had. */
bool lr_source_reopen(Source *source, const char *path, const char *encoding, FileState first,
                      lrtrain_error *error);
void lr_source_close(Source *source);
bool lr_source_read(const Source *source, uint64_t offset, void *into, size_t size,
                    lrtrain_error *error);
/* Fails if the file has been modified since it was opened. */
bool lr_source_unchanged(const Source *source, lrtrain_error *error);

/* For messages. Reading keeps only offsets, and these go back for the line and the text. */
size_t lr_source_line(const Source *source, uint64_t offset);
Excerpt lr_source_excerpt(const Source *source, uint64_t offset, size_t size);

#endif
