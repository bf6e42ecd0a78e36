/* Turns the cells of one chunk into records, and tallies them. Chunks are digested side by side. */
#ifndef TABLE_DIGEST_H
#define TABLE_DIGEST_H

#include "table/reading.h"

/* What one workspace has found of one column in its current chunk. */
typedef struct {
    size_t plain;   /* numbers that the kernel converted */
    bool has_tally; /* of any other cells. In a wide table, clearing them all would be dear. */
    Tally tally;
    Dictionary texts;
    Buffer values; /* a Value for each of the texts */
} Findings;

typedef struct {
    double number; /* NaN if it is none */
    uint32_t code;
    bool is_missing, is_gap;
} Value;

typedef struct {
    const Kernels *kernels;
    Findings *findings; /* for each column */
    Buffer records, scratch;
    Batch batch;
    Dropped dropped;
    char apart[64]; /* from the next workspace's cache lines */
} Parser;

/* parse.c: workspaces that several files use in turn, as fresh memory is much of a file's time. */
typedef struct {
    Parser *items;
    struct Reader *readers;
    unsigned count;
    size_t width;
    Arena arena;
} Parsers;

/* Close them even after a failure. */
bool lr_parsers_open(Parsers *parsers, const Reading *reading, unsigned count);
void lr_parsers_close(Parsers *parsers);
/* As lr_parse, for a sink that has begun. */
bool lr_parse_with(Reading *reading, uint64_t limit, const Sink *sink, const Parsers *parsers);

/* Leaves the records in the parser's batch. False if memory runs out. */
bool lr_digest(const Reading *reading, Parser *parser, const Chunk *chunk);

static inline Value *values_of(const Findings *findings) {
    return (Value *)(void *)findings->values.data;
}

static inline uint32_t *code_in(char *records, size_t row, const Layout *layout, size_t slot) {
    return (uint32_t *)(void *)(records + row * layout->size + layout->code_offset) + slot;
}

static inline double *number_in(char *records, size_t row, const Layout *layout, size_t slot) {
    return (double *)(void *)(records + row * layout->size) + slot;
}

#endif
