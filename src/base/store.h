/* A long run of bytes: the first in memory, and any more in a temporary file. */
#ifndef BASE_STORE_H
#define BASE_STORE_H

#include "base/memory.h"

/* Vector loads may read this far past the bytes that they need. */
constexpr int STORE_SLACK = 64;

typedef struct {
    Buffer memory;
    size_t resident; /* how many bytes memory takes */
    FILE *overflow;  /* byte i lies at offset i, so that all of it can move here */
    uint64_t size;
} Store;

/* Memory that is never written is only reserved, so `resident` may be generous. */
bool lr_store_open(Store *store, size_t resident, lrtrain_error *error);
void lr_store_close(Store *store);

/* Lengthens the store. Threads may then fill distinct parts of it at once. */
bool lr_store_extend(Store *store, uint64_t size, lrtrain_error *error);
bool lr_store_write(const Store *store, uint64_t offset, const void *bytes, size_t size,
                    lrtrain_error *error);
bool lr_store_append(Store *store, const void *bytes, size_t size, lrtrain_error *error);
bool lr_store_read(const Store *store, uint64_t offset, void *into, size_t size,
                   lrtrain_error *error);

/* Ends the writing. A store that overflowed gives up its memory, so it is all in one place. */
bool lr_store_settle(Store *store, lrtrain_error *error);
/* Some of the bytes, in place or read into `room`; or nullptr. */
const char *lr_store_view(const Store *store, uint64_t offset, size_t size, Buffer *room,
                          lrtrain_error *error);

#endif
