/* A table: what its columns are, and its rows as fixed-size records of the numbers as read. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/bounds.h"
#include "base/store.h"
#include "kernel/kernel.h"
#include "table/levels.h"

typedef struct Column {
    const char *name;
    bool is_category;
    size_t slot;         /* among a record's numbers or, for a category, its codes */
    Levels levels;       /* for a target of numbers, their spellings, if any is unusual */
    unsigned char unit;  /* as in a Cell, or UNIT_UNKNOWN */
    bool is_zero_or_one; /* known only of a model's columns */
    uint32_t baseline;   /* the code of the level that was asked for, or 0 */
    bool is_on_left;     /* of a formula, and only there */
    const char *group;   /* the crossing in a formula that made it, or nullptr */
} Column;

constexpr int UNIT_UNKNOWN = 0xff;

/* What a model and the tables that it is applied to have in common. */
typedef struct {
    Column target; /* always in number slot 0, a text label as its code */
    Column *features;
    size_t feature_count;
    size_t numbers, codes; /* slots in a record */
    lrtrain_list na;
    char decimal;                  /* the mark of the training file, or 0 if it had none */
    bool has_proportions;          /* as its target */
    const struct Formula *formula; /* or nullptr */
} Schema;

void lr_schema_free(Schema *schema);
/* Among the features, or nullptr. */
const Column *lr_find_column(const Schema *schema, const char *name);

/* A record is the schema's numbers, a weight if the table has them, and then 32-bit codes. Numbers
 * are doubles, with NaN for a missing one, unless they are packed. */
typedef struct {
    size_t size;
    size_t numbers;     /* the weight included */
    size_t weight_slot; /* or 0 */
    size_t code_offset; /* in bytes */
    const Packing *packing;
    bool has_group; /* or at least the room for one */
} Layout;

static inline Layout layout_of(size_t numbers, size_t codes, bool has_weights) {
    const size_t code_offset = (numbers + has_weights) * sizeof(double);
    return (Layout){code_offset + round_up(codes * sizeof(uint32_t), sizeof(double)),
                    numbers + has_weights,
                    has_weights ? numbers : 0,
                    code_offset,
                    nullptr,
                    false};
}

static inline Layout with_group(Layout layout) {
    layout.size += layout.has_group ? 0 : sizeof(double);
    layout.has_group = true;
    return layout;
}

static inline const void *record_at(const char *records, size_t index, const Layout *layout) {
    return records + index * layout->size;
}

static inline double number_of(const void *record, size_t slot, const Layout *layout) {
    if (!layout->packing)
        return ((const double *)record)[slot];
    const int32_t whole = ((const int32_t *)record)[slot];
    return whole == INT32_MIN ? (double)NAN : whole / layout->packing->multiplier[slot];
}

/* In a packed record, the number must fit the slot. */
static inline void set_number(void *record, size_t slot, double number, const Layout *layout) {
    if (layout->packing)
        ((int32_t *)record)[slot] = (int32_t)(number * layout->packing->multiplier[slot]);
    else
        ((double *)record)[slot] = number;
}

static inline const uint32_t *codes_of(const void *record, const Layout *layout) {
    return (const uint32_t *)(const void *)((const char *)record + layout->code_offset);
}

/* In a table that has groups, a record ends with the number of its own, from 0. */
static inline uint32_t group_of(const void *record, const Layout *layout) {
    return *(const uint32_t *)(const void *)((const char *)record + layout->size -
                                             sizeof(uint32_t));
}

static inline void set_group(char *record, uint32_t group, const Layout *layout) {
    memcpy(record + layout->size - sizeof group, &group, sizeof group);
}

/* The distinct values of the target, until there are too many for classes. */
typedef struct {
    double values[MAX_CLASSES + 1];
    size_t count;
    uint16_t slots[4096];
} Labels;

/* While there is room. */
void lr_add_label(Labels *labels, double value);

static inline bool is_zero_and_one(const Labels *labels) {
    const double *values = labels->values;
    return labels->count == 2 &&
           ((values[0] == 0 && values[1] == 1) || (values[0] == 1 && values[1] == 0));
}

struct lrtrain_table {
    Arena arena;
    const Schema *schema; /* `own_schema`, or that of the table or model that it was read like */
    Schema own_schema;
    lrtrain_column *columns; /* those of `info` */
    Layout layout;
    Store store;
    struct Remote *remote; /* in place of that, or nullptr */
    size_t rows;
    Labels labels;
    bool target_is_categorical; /* a numeric target that was declared to be classes */
    const char *unseen_label; /* where a text label first came that the schema lacks, or nullptr */
    size_t group_count;       /* of rows that belong together, such as clusters; or 0 */
    bool is_restated;
    bool has_fractions; /* among its counts, which proportions can give */
    lrtrain_table_info info;
};

lrtrain_table *lr_table_new(lrtrain_error *error);
/* arrays.c: without their formula. */
lrtrain_table *lr_table_of_arrays(lrtrain_context *context, const lrtrain_arrays *arrays);
/* Takes a feature out of the table's own schema, and lists it with this role. Its slot stays. */
Column lr_remove_column(lrtrain_table *table, size_t feature, const char *role);
/* An empty table with room for so many rows, which borrows all else from the original. */
lrtrain_table *lr_table_like(const lrtrain_table *original, size_t rows, lrtrain_context *context);
/* Empties the table and makes room for what the memory allows of `likely_rows` to `most_rows`. */
bool lr_table_reset(lrtrain_table *table, const lrtrain_context *context, Layout layout,
                    uint64_t likely_rows, uint64_t most_rows, lrtrain_error *error);
/* Counts in records of doubles, which any thread may then write to the store at `*offset`. */
bool lr_table_admit(lrtrain_table *table, const char *records, size_t count, const Layout *layout,
                    uint64_t *offset, lrtrain_error *error);

/* packing.c. Passes over a large table wait on memory, so packing it, which loses nothing, about
 * halves their time. Returns the layout as it is unless these first records suggest that all will
 * fit. */
Layout lr_packed_layout(const char *records, size_t count, Layout layout, Arena *arena);
/* False if a number does not fit after all. `packed` needs STORE_SLACK to spare. */
bool lr_pack_records(char *records, size_t count, const Layout *from, const Layout *to,
                     char *packed, const Kernels *kernels);

static inline bool is_in_memory(const lrtrain_table *table) {
    return !table->store.overflow && !table->remote;
}

/* Of a record of a table in memory. */
static inline size_t row_index(const lrtrain_table *table, const void *record) {
    return (size_t)((const char *)record - table->store.memory.data) / table->layout.size;
}

/* How many records to take at a time so that they stay in the cache. Packing does not change it,
 * and so cannot change a sum. */
static inline size_t window_rows(const lrtrain_table *table) {
    const Layout *layout = &table->layout;
    return round_up(
        divide_up(256 * KIB, layout->numbers * sizeof(double) + layout->size - layout->code_offset),
        128);
}

/* A run of records, in place or read into `room`; or nullptr. */
const char *lr_table_records(const lrtrain_table *table, size_t first, size_t count, Buffer *room,
                             lrtrain_error *error);

/* Goes through the records one by one. Start with only `table` and `error` set. */
typedef struct {
    const lrtrain_table *table;
    lrtrain_error *error;
    size_t next, window_end;
    const char *record;
    Buffer room;
    bool failed;
} Cursor;

/* nullptr at the end, or after a failure, which closing the cursor tells of. */
const void *lr_next_record(Cursor *cursor);
bool lr_cursor_close(Cursor *cursor);

/* Copies one row's numbers. */
bool lr_table_numbers(const lrtrain_table *table, size_t row, double *numbers, size_t count,
                      lrtrain_error *error);

/* Whether every number in a slot, missing ones aside, is 0 or 1. */
bool lr_holds_zeros_and_ones(const lrtrain_table *table, size_t slot, bool *holds,
                             lrtrain_error *error);

#endif
