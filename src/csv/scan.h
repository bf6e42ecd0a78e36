/* Reads the rows of a file in chunks, on several threads. */
#ifndef CSV_SCAN_H
#define CSV_SCAN_H

#include "csv/dialect.h"

/* How often something was seen, and where first. */
typedef struct {
    size_t count;
    uint64_t offset;
    uint32_t size;
    uint32_t file; /* among a table's */
} Sighting;

static inline void add_sighting(Sighting *total, Sighting more) {
    if (more.count && (!total->count || more.file < total->file ||
                       (more.file == total->file && more.offset < total->offset)))
        total->offset = more.offset, total->size = more.size, total->file = more.file;
    total->count += more.count;
}

typedef struct {
    Sighting empty_rows, repeated_headers;
} Skipped;

typedef struct {
    const char *text;
    uint64_t offset; /* of the text in the source */
    Span *cells;     /* row after row, the dialect's width each */
    size_t rows;
} Chunk;

typedef bool ChunkStep(void *state, unsigned workspace, const Chunk *chunk, lrtrain_error *error);

/* A chunk's first row is a guess until the chunk before has been read, so `digest` may be called
 * again for the same chunk and must change only its workspace's own state. `accept` is called in
 * the file's order, one at a time, and `finish` beside others again. Only `accept` is required. */
typedef struct {
    const Source *source;
    const Dialect *dialect;
    uint64_t limit;      /* rows that start here or later are left unread */
    unsigned workspaces; /* from lr_scan_workspaces */
    void *state;
    ChunkStep *digest, *accept, *finish;
    struct Reader *readers; /* one for each workspace, or nullptr for new ones */
} Scan;

unsigned lr_scan_workspaces(const lrtrain_context *context, const Dialect *dialect, uint64_t limit);
/* They keep their buffers from one scan to the next. */
struct Reader *lr_new_readers(unsigned count, Arena *arena);
void lr_free_readers(struct Reader *readers, unsigned count);
bool lr_scan(lrtrain_context *context, const Scan *scan, Skipped *skipped);

#endif
