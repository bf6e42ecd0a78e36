#include "design/shuffle.h"

/* Rows on their way to their heaps. Each heap has a tray, which is written out when it fills. */
typedef struct {
    char *trays;
    size_t tray_rows;
    size_t *in_tray, *written;
} Scatter;

static bool empty_tray(const Shuffler *shuffler, const Scatter *scatter, size_t heap,
                       lrtrain_error *error) {
    const size_t size = shuffler->rows->table->layout.size, count = scatter->in_tray[heap];
    const uint64_t offset = (uint64_t)(shuffler->heap_starts[heap] + scatter->written[heap]) * size;
    scatter->written[heap] += count;
    scatter->in_tray[heap] = 0;
    return lr_store_write(&shuffler->scattered, offset,
                          scatter->trays + heap * scatter->tray_rows * size, count * size, error);
}

static bool fill_heaps(Shuffler *shuffler, const Scatter *scatter, lrtrain_error *error) {
    const lrtrain_table *table = shuffler->rows->table;
    const size_t size = table->layout.size;
    for (size_t first = 0; first < table->rows; first += window_rows(table)) {
        const size_t count = smaller(window_rows(table), table->rows - first);
        const char *records = lr_table_records(table, first, count, &shuffler->room, error);
        if (!records)
            return false;
        for (size_t i = 0; i < count; i++) {
            if (!is_chosen(shuffler->rows, first + i))
                continue;
            const size_t heap = random_below(&shuffler->random, shuffler->heap_count);
            memcpy(scatter->trays + (heap * scatter->tray_rows + scatter->in_tray[heap]) * size,
                   records + i * size, size);
            if (++scatter->in_tray[heap] == scatter->tray_rows &&
                !empty_tray(shuffler, scatter, heap, error))
                return false;
        }
    }
    for (size_t heap = 0; heap < shuffler->heap_count; heap++)
        if (!empty_tray(shuffler, scatter, heap, error))
            return false;
    return true;
}

/* The draws are made twice: first on a copy of the generator, to learn each heap's size. */
static bool scatter_rows(Shuffler *shuffler, lrtrain_error *error) {
    const lrtrain_table *table = shuffler->rows->table;
    const size_t heaps = shuffler->heap_count;
    Arena arena = {};
    Scatter scatter = {.tray_rows =
                           smaller(divide_up(shuffler->heap_rows, heaps), window_rows(table))};
    scatter.trays = lr_arena_array(&arena, heaps * scatter.tray_rows, table->layout.size);
    scatter.in_tray = NEW(&arena, size_t, heaps);
    scatter.written = NEW(&arena, size_t, heaps);
    size_t *starts = shuffler->heap_starts = NEW(&shuffler->arena, size_t, heaps + 1);
    bool done = arena_ok(&arena, error) && arena_ok(&shuffler->arena, error);
    Random preview = shuffler->random;
    for (size_t row = 0; done && row < table->rows; row++)
        if (is_chosen(shuffler->rows, row))
            starts[random_below(&preview, heaps) + 1]++;
    for (size_t heap = 0; done && heap < heaps; heap++) {
        shuffler->heap_rows = larger(shuffler->heap_rows, starts[heap + 1]);
        starts[heap + 1] += starts[heap];
    }
    done = done && lr_store_open(&shuffler->scattered, 0, error) &&
           lr_store_extend(&shuffler->scattered, (uint64_t)starts[heaps] * table->layout.size,
                           error) &&
           fill_heaps(shuffler, &scatter, error);
    lr_arena_free(&arena);
    return done;
}

bool lr_shuffler_open(Shuffler *shuffler, const Rows *rows, const lrtrain_settings *settings,
                      size_t memory, lrtrain_error *error) {
    const lrtrain_table *table = rows->table;
    *shuffler = (Shuffler){.rows = rows, .shuffles = settings->shuffle, .random = {settings->seed}};
    /* A heap that fits the cache is faster to shuffle than one that only fits the memory. */
    const size_t heap_bytes =
        smaller(memory / 2, larger(8 * MIB, (size_t)(table->store.size / 256)));
    shuffler->heap_rows =
        is_in_memory(table) ? table->rows : larger(heap_bytes / table->layout.size, 256);
    shuffler->heap_count = divide_up(table->rows, shuffler->heap_rows);
    if (!is_in_memory(table) && shuffler->shuffles && !scatter_rows(shuffler, error))
        return false;
    shuffler->order = NEW(&shuffler->arena, uint32_t, shuffler->heap_rows);
    shuffler->heap_order = NEW(&shuffler->arena, uint32_t, shuffler->heap_count);
    for (uint32_t heap = 0; shuffler->heap_order && heap < shuffler->heap_count; heap++)
        shuffler->heap_order[heap] = heap;
    return arena_ok(&shuffler->arena, error);
}

void lr_shuffler_close(Shuffler *shuffler) {
    lr_store_close(&shuffler->scattered);
    lr_buffer_free(&shuffler->room);
    lr_arena_free(&shuffler->arena);
}

static bool load_heap(Shuffler *shuffler, size_t index, lrtrain_error *error) {
    const lrtrain_table *table = shuffler->rows->table;
    const size_t *starts = shuffler->heap_starts;
    const size_t first = starts ? starts[index] : index * shuffler->heap_rows;
    const size_t count =
        starts ? starts[index + 1] - first : smaller(shuffler->heap_rows, table->rows - first);
    Heap *heap = &shuffler->heap;
    *heap = (Heap){lr_store_view(starts ? &shuffler->scattered : &table->store,
                                 (uint64_t)first * table->layout.size, count * table->layout.size,
                                 &shuffler->room, error),
                   shuffler->order, 0};
    for (uint32_t i = 0; i < count; i++)
        if (starts || is_chosen(shuffler->rows, first + i))
            shuffler->order[heap->count++] = i;
    return heap->records != nullptr;
}

const Heap *lr_shuffler_heap(Shuffler *shuffler, size_t turn, lrtrain_error *error) {
    if (shuffler->shuffles && turn == 0)
        random_shuffle(&shuffler->random, shuffler->heap_order, shuffler->heap_count);
    const bool is_loaded = shuffler->heap_count == 1 && shuffler->heap.records;
    if (!is_loaded && !load_heap(shuffler, shuffler->heap_order[turn], error))
        return nullptr;
    if (shuffler->shuffles)
        random_shuffle(&shuffler->random, shuffler->order, shuffler->heap.count);
    return &shuffler->heap;
}
