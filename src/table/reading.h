/* Turns a CSV file into records.
 *
 * A column's type may show itself on the last row, so reading is a loop: make a plan from what has
 * been seen, parse the file by it while tallying what the cells are, and go round again if the
 * tallies call for another plan. The first plan comes from the first rows, and usually holds. */
#ifndef TABLE_READING_H
#define TABLE_READING_H

#include "csv/cell.h"
#include "csv/footer.h"
#include "csv/scan.h"
#include "formula/syntax.h"
#include "table/distinct.h"
#include "table/table.h"

enum {
    FEW_VALUES = 20,         /* a column with no more distinct ones may well be a category */
    MOST_STRAY_SPELLINGS = 3 /* of the words in a column that has more numbers than that */
};

/* How cells are written. Unlike counts, these hold from pass to pass. */
typedef struct {
    unsigned kinds;  /* a bit for each CellKind */
    uint32_t widths; /* a bit for each width of a number that is only digits; bit 0 for any other */
    bool has_leading_zero;
} Styles;

typedef struct {
    Sighting kinds[CELL_KINDS]; /* numbers that the kernel converts count as CELL_WHOLE */
    Sighting with_unit, without_unit, unseen, negative;
    Sighting answers;   /* words such as True, read as 1 or 0 for a model's column of numbers */
    Sighting summaries; /* words such as Total */
    unsigned units;     /* a bit for each that was seen */
    size_t compact_dates, short_codes;
    bool has_two_letter_code;
    size_t text_bytes;
    Styles styles;
    bool has_fraction; /* not looked for in what the kernel converts, weights aside */
    uint64_t spellings[MOST_STRAY_SPELLINGS + 1]; /* hashes of the first distinct words */
    size_t spelling_count;
} Tally;

static inline void add_spelling(Tally *tally, uint64_t hash) {
    size_t i = 0;
    while (i < tally->spelling_count && tally->spellings[i] != hash)
        i++;
    if (i == tally->spelling_count && i < COUNT_OF(tally->spellings))
        tally->spellings[tally->spelling_count++] = hash;
}

static inline void add_styles(Styles *total, Styles more) {
    *total = (Styles){total->kinds | more.kinds, total->widths | more.widths,
                      total->has_leading_zero || more.has_leading_zero};
}

/* Sets of kinds of cell, as bits. */
enum {
    MARKED_KINDS = 1 << CELL_POINT | 1 << CELL_COMMA | 1 << CELL_POINT_OR_THOUSANDS |
                   1 << CELL_COMMA_OR_THOUSANDS, /* hold a decimal mark or thousands separator */
    MISSING_ANYWHERE = 1 << CELL_BLANK | 1 << CELL_DECLARED | 1 << CELL_MARKER,
    MISSING_IN_TEXT = MISSING_ANYWHERE | 1 << CELL_NA,
    MISSING_IN_NUMBERS = MISSING_IN_TEXT | 1 << CELL_GAP
};

static inline bool has_kind(unsigned kinds, CellKind kind) {
    return (kinds >> kind & 1) != 0;
}

typedef enum { TYPE_EMPTY, TYPE_NUMERIC, TYPE_DATE, TYPE_TEXT } FieldType;
typedef enum { ROLE_NONE, ROLE_FEATURE, ROLE_TARGET, ROLE_WEIGHTS } Role;
typedef enum { STORE_NOTHING, STORE_NUMBER, STORE_CODE } Storage;

/* How a cell is looked at: not at all, by the number kernel, or once for each distinct text. */
typedef enum { READ_NOT, READ_DIRECTLY, READ_BY_VALUE } CellMethod;

enum { MARK_UNKNOWN = 0 };

typedef struct {
    Role role;
    Storage storage;
    CellMethod method;
    size_t slot;
    char mark;
    unsigned missing_kinds;
    bool watches_widths; /* the numbers so far have one width, and may yet turn out to be codes */
} Plan;

/* A column of the file. */
typedef struct {
    const char *name;
    bool is_unnamed, is_named_like_id;

    /* What the user, or the schema that is being matched, asks of it. */
    Role asked;
    bool is_dropped, is_categorical, is_ordered;
    bool is_on_left, is_cluster_only; /* read as a feature, though it is none */
    const Column *known;

    /* What has been seen. */
    Tally tally;
    Styles seen;
    bool has_many_numbers;
    Distinct distinct;
    Levels levels;
    bool has_too_many_levels;

    /* What follows from that. */
    FieldType type;
    bool is_ambiguous;
    bool is_code; /* numbers of one width, such as postcodes */
    const char *left_out;
    Plan plan;
} Field;

typedef struct Reading Reading;

/* The records made of one chunk, less the rows that were dropped. */
typedef struct {
    const Chunk *chunk;
    char *records;
    size_t rows;
    size_t width;            /* of the chunk's rows */
    const uint32_t *origins; /* for each record, its row in the chunk; NULL if they are the same */
} Batch;

/* Where in the source a record's row starts. */
static inline uint64_t offset_of_row(const Batch *batch, size_t row) {
    return batch->chunk->offset +
           batch->chunk->cells[(batch->origins ? batch->origins[row] : row) * batch->width].start;
}

typedef bool BatchStep(void *state, unsigned workspace, const Batch *batch, lrtrain_error *error);

/* Where records go. `begin` starts each pass afresh. The steps are those of a Scan, and any may be
 * NULL; in `prepare`, codes are final only if a schema is being matched. */
typedef struct {
    void *state;
    bool (*begin)(void *state, const Reading *reading, unsigned workspaces, lrtrain_error *error);
    BatchStep *prepare, *accept, *finish;
} Sink;

typedef struct {
    size_t without_target, incomplete, weightless;
} Dropped;

typedef enum { FOR_TRAINING, FOR_INSPECTION, FOR_SCORING, FOR_PREDICTION } Purpose;

typedef struct {
    Text text;
    Cell cell;
} Marker;

struct Reading {
    lrtrain_context *context;
    lrtrain_read_options options;
    Purpose purpose;
    const Schema *known;           /* for scoring and prediction */
    const lrtrain_table *training; /* whose schema that is, unless it is a model's */
    const Syntax
        *syntax; /* of the options' formula, or NULL; its names get the columns' spelling */
    Arena arena;
    Source source;
    Dialect dialect;
    Footer footer;
    Marker *markers;
    size_t marker_count;

    Field *fields;
    Dictionary names;        /* of the fields, by index */
    Dictionary folded_names; /* in lower case; an entry's count is its field's index */
    size_t *order;           /* the fields that --features lists, and then the rest */
    size_t ordered;
    bool lists_features;
    const Field *cluster; /* or NULL */
    const Field *weights; /* if they are read as a formula's column; else NULL */
    size_t numbers, codes;
    Layout layout;

    size_t rows;
    Dropped dropped;
    Skipped skipped;
};

/* Start with `context`, `purpose` and `known` set. Close it even after a failure. */
bool lr_reading_open(Reading *reading, const char *path, const lrtrain_read_options *options);
/* Parses the file into the sink, as often as it takes. */
bool lr_reading_run(Reading *reading, const Sink *sink);
void lr_reading_close(Reading *reading);

/* names.c: finding columns. */
bool lr_name_fields(Reading *reading);
/* Applies the options that name columns, or matches the known schema. */
bool lr_assign_fields(Reading *reading);
/* Appends the index of each column in the list, as a size_t. */
bool lr_find_fields(Reading *reading, const char *option, lrtrain_list list, Buffer *indices);

/* plan.c. Returns whether records made by the old plan would do for the new one. */
bool lr_make_plan(Reading *reading, bool is_first);
size_t lr_count_numbers(const Tally *tally);
unsigned char lr_unit_of(const Tally *tally);
Sighting lr_missing_cells(const Field *field);

/* totals.c: finds the rows that add up others, and has the dialect omit them. */
bool lr_omit_totals(Reading *reading);

/* parse.c: one pass by the current plan, over the rows that start before `limit`. */
bool lr_parse(Reading *reading, uint64_t limit, const Sink *sink);

static inline bool fills_gaps(const Reading *reading) {
    return reading->options.missing == LRTRAIN_MISSING_AUTO ||
           reading->options.missing == LRTRAIN_MISSING_MEAN;
}

/* checks.c: once the plan stands, refuses what is wrong. */
bool lr_check_cells(const Reading *reading, lrtrain_error *error);
bool lr_too_many_levels(const Reading *reading, const Field *field, lrtrain_error *error);
/* "FILE, line N, column NAME: "VALUE"" */
Phrase lr_cite(const Reading *reading, const Field *field, Sighting sighting);

/* notes.c: tells what was decided for the user. */
bool lr_note_decisions(const Reading *reading);

/* load.c: opens the reading, and fills an empty table. That borrows the schema if it is known. */
bool lr_load(Reading *reading, const char *path, const lrtrain_read_options *options,
             lrtrain_table *table);
bool lr_line_of_row(Reading *reading, size_t row, size_t *line);

#endif
