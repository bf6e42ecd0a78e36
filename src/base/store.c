#include "base/store.h"

#include "base/bounds.h"
#include "base/system.h"

#include <errno.h>
#include <string.h>

static bool file_failed(const char *action, lrtrain_error *error) {
    return BAD_DATA(error, "cannot %s a temporary file: %s; TMPDIR sets its folder", action,
                    strerror(errno));
}

bool lr_store_open(Store *store, size_t resident, lrtrain_error *error) {
    *store = (Store){.resident = resident};
    return lr_buffer_room(&store->memory, resident + STORE_SLACK) || out_of_memory(error);
}

void lr_store_close(Store *store) {
    lr_buffer_free(&store->memory);
    if (store->overflow)
        fclose(store->overflow);
    *store = (Store){};
}

bool lr_store_extend(Store *store, uint64_t size, lrtrain_error *error) {
    store->size += size;
    if (store->size <= store->resident || store->overflow)
        return true;
    store->overflow = lr_system_temporary_file();
    return store->overflow || file_failed("create", error);
}

static size_t resident_part(const Store *store, uint64_t offset, size_t size) {
    return offset < store->resident ? smaller(size, store->resident - (size_t)offset) : 0;
}

bool lr_store_write(const Store *store, uint64_t offset, const void *bytes, size_t size,
                    lrtrain_error *error) {
    const size_t head = resident_part(store, offset, size);
    if (head)
        memcpy(store->memory.data + offset, bytes, head);
    return head == size ||
           lr_system_write_at(store->overflow, offset + head, (const char *)bytes + head,
                              size - head) ||
           file_failed("write", error);
}

bool lr_store_append(Store *store, const void *bytes, size_t size, lrtrain_error *error) {
    const uint64_t offset = store->size;
    return lr_store_extend(store, size, error) && lr_store_write(store, offset, bytes, size, error);
}

bool lr_store_read(const Store *store, uint64_t offset, void *into, size_t size,
                   lrtrain_error *error) {
    const size_t head = resident_part(store, offset, size);
    if (head)
        memcpy(into, store->memory.data + offset, head);
    return head == size ||
           lr_system_read_at(store->overflow, offset + head, (char *)into + head, size - head) ||
           file_failed("read", error);
}

bool lr_store_settle(Store *store, lrtrain_error *error) {
    if (!store->overflow) {
        memset(store->memory.data + store->size, 0, STORE_SLACK);
        return true;
    }
    if (!lr_system_write_at(store->overflow, 0, store->memory.data, store->resident))
        return file_failed("write", error);
    lr_buffer_free(&store->memory);
    store->resident = 0;
    return true;
}

const char *lr_store_view(const Store *store, uint64_t offset, size_t size, Buffer *room,
                          lrtrain_error *error) {
    if (!store->overflow)
        return store->memory.data + offset;
    char *bytes = lr_buffer_room(room, size + STORE_SLACK);
    if (!buffer_ok(room, error))
        return nullptr;
    memset(bytes + size, 0, STORE_SLACK);
    return lr_store_read(store, offset, bytes, size, error) ? bytes : nullptr;
}
