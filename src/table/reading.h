/* Turns a CSV file into records.
 *
 * A column's type may show itself on the last row, so reading is a loop: make a plan from what has
 * been seen, parse the file by it while tallying what the cells are, and go round again if the
 * tallies call for another plan. The first plan comes from the first rows, and usually holds.
 *
 * Several files have one such reading for the whole. In each round it opens a reading of each file,
 * which follows its plan and adds to its tallies. */
#ifndef TABLE_READING_H
#define TABLE_READING_H

#include "base/team.h"
#include "csv/cell.h"
#include "csv/footer.h"
#include "csv/scan.h"
#include "formula/syntax.h"
#include "table/distinct.h"
#include "table/table.h"

constexpr int MOST_FILE_NOTES = 12;
constexpr int FEW_VALUES = 20; /* a column with no more distinct ones may well be a category */
/* Of the words in a column that has more numbers than that. */
constexpr int MOST_STRAY_SPELLINGS = 3;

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

/* Sets of kinds of cell, as bits. The marked ones hold a decimal mark or thousands separator. */
constexpr int MARKED_KINDS =
    1 << CELL_POINT | 1 << CELL_COMMA | 1 << CELL_POINT_OR_THOUSANDS | 1 << CELL_COMMA_OR_THOUSANDS;
constexpr int MISSING_ANYWHERE = 1 << CELL_BLANK | 1 << CELL_DECLARED | 1 << CELL_MARKER;
constexpr int MISSING_IN_TEXT = MISSING_ANYWHERE | 1 << CELL_NA;
constexpr int MISSING_IN_NUMBERS = MISSING_IN_TEXT | 1 << CELL_GAP;

static inline bool has_kind(unsigned kinds, CellKind kind) {
    return (kinds >> kind & 1) != 0;
}

typedef enum { TYPE_EMPTY, TYPE_NUMERIC, TYPE_DATE, TYPE_TEXT } FieldType;
typedef enum { ROLE_NONE, ROLE_FEATURE, ROLE_TARGET, ROLE_WEIGHTS } Role;
typedef enum { STORE_NOTHING, STORE_NUMBER, STORE_CODE } Storage;

/* How a cell is looked at: not at all, by the number kernel, or once for each distinct text. */
typedef enum { READ_NOT, READ_DIRECTLY, READ_BY_VALUE } CellMethod;

constexpr int MARK_UNKNOWN = 0;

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
typedef struct Field {
    const char *name;
    bool is_unnamed, is_named_like_id;

    /* What the user, or the schema that is being matched, asks of it. */
    Role asked;
    bool is_dropped, is_categorical, is_ordered;
    bool is_on_left, is_cluster_only; /* read as a feature, though it is none */
    const Column *known;
    struct Field *whole; /* in one of several files, the column of them all; else nullptr */

    /* What has been seen. */
    Tally tally;
    Styles seen;
    bool has_many_numbers;
    Distinct distinct;
    size_t distinct_in_files; /* the sum of each file's own count, if it is named like an id */
    Levels levels;
    bool has_too_many_levels;

    /* What follows from that. */
    FieldType type;
    Sighting ambiguous; /* cells whose mark may be a decimal one or not */
    bool is_code;       /* numbers of one width, such as postcodes */
    const char *left_out;
    Plan plan;
} Field;

typedef struct Reading Reading;

/* The records made of one chunk, less the rows that were dropped. */
typedef struct {
    const Chunk *chunk;
    char *records;
    size_t rows;
    size_t width; /* of the chunk's rows */
    const uint32_t
        *origins;          /* for each record, its row in the chunk; nullptr if they are the same */
    const size_t *columns; /* likewise, for each of the whole's fields */
    uint32_t file;
} Batch;

static inline Sighting start_of_row(const Batch *batch, size_t row) {
    const size_t origin = batch->origins ? batch->origins[row] : row;
    return (Sighting){1, batch->chunk->offset + batch->chunk->cells[origin * batch->width].start, 0,
                      batch->file};
}

typedef bool BatchStep(void *state, unsigned workspace, const Batch *batch, lrtrain_error *error);

/* Where records go. `begin` starts each pass afresh. The steps are those of a Scan, and any may be
 * nullptr; in `prepare`, codes are final only if a schema is being matched. */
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

/* What is kept of one of several files, while it is closed. */
typedef struct {
    const char *name;
    FileState state;
    Source *stream; /* which stays open instead, or nullptr */
    Styles *seen;   /* for each column, once it has been probed */
    char *marks;
    const uint64_t *omitted;
    size_t omitted_count;
    bool is_audited;
} File;

/* Where a sighting was. The line is 0 if that cannot be found. */
typedef struct {
    const char *file;
    size_t line;
    Excerpt text;
} Place;

/* Finds places in files that are elsewhere. */
typedef struct Locator {
    Place (*locate)(struct Locator *self, lrtrain_context *context, Sighting sighting);
} Locator;

struct Reading {
    lrtrain_context *context;
    lrtrain_read_options options;
    Purpose purpose;
    const Schema *known;           /* for scoring and prediction */
    const lrtrain_table *training; /* whose schema that is, unless it is a model's */
    const Syntax
        *syntax; /* of the options' formula, or nullptr; its names get the columns' spelling */
    Arena arena;
    const char *name; /* of the file, or of them all */
    File *files;      /* or nullptr for one file that is read alone */
    size_t file_count;
    bool is_part;         /* of a table that an engine reads, so that it may have no rows */
    bool has_plan;        /* from the rest of that table, with its columns in `dialect` */
    bool has_levels;      /* likewise */
    bool must_repeat;     /* the round, as a file's marks or totals have been found */
    size_t file_notes;    /* that the files have made */
    char decimal;         /* the whole's, as in a Schema; its own tallies are as if it had points */
    Locator *locator;     /* or nullptr */
    const Reading *whole; /* or nullptr */
    const size_t *columns; /* as in a Batch */
    uint32_t file;
    uint64_t bytes; /* of all the rows */
    Source source;
    Dialect dialect;
    Footer footer;
    Marker *markers;
    size_t marker_count;
    lrtrain_list all_na; /* their texts */

    Field *fields;
    Dictionary names;        /* of the fields, by index */
    Dictionary folded_names; /* in lower case; an entry's count is its field's index */
    size_t *order;           /* the fields that --features lists, and then the rest */
    size_t ordered;
    bool lists_features;
    const Field *cluster; /* or nullptr */
    const Field *weights; /* if they are read as a formula's column; else nullptr */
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

/* The steps of those, for a file of several or a whole that is elsewhere. */
bool lr_check_read_options(const lrtrain_read_options *options, lrtrain_error *error);
/* Of the source, which is open. */
bool lr_find_table(Reading *reading);
bool lr_probe(Reading *reading);
bool lr_has_no_rows(const Reading *reading); /* sets that error */
bool lr_may_have_totals(const Reading *reading);

/* files.c. The first file is open already, and the others are looked at. */
bool lr_list_files(Reading *reading, const char *path);
void lr_name_whole(Reading *reading);
/* One round over them. */
bool lr_parse_files(Reading *reading, const Sink *sink);
/* Adds the counts of a file that has been parsed, whose fields point to the whole's. */
void lr_add_file(Reading *whole, const Reading *file);
/* Passes on a note of one file, unless there have been too many. */
void lr_note_of_file(Reading *whole, const char *text);
Place lr_locate(const Reading *reading, Sighting sighting);
/* "line 3", or "line 3 of b.csv". */
Phrase lr_describe_line(const Reading *reading, Place place);

/* names.c: finding columns. */
bool lr_name_fields(Reading *reading);
/* Points each field of a file to that of the same name in the whole, which has no others. */
bool lr_match_fields(Reading *file, const Reading *whole);
/* Applies the options that name columns, or matches the known schema. */
bool lr_assign_fields(Reading *reading);
/* Appends the index of each column in the list, as a size_t. */
bool lr_find_fields(Reading *reading, const char *option, lrtrain_list list, Buffer *indices);

/* plan.c. Returns whether records made by the old plan would do for the new one. */
bool lr_make_plan(Reading *reading, bool is_first);
/* For a file of several: the whole's plan, with the file's own marks. Likewise returns whether it
 * held. */
bool lr_follow_plan(Reading *file);
/* Whether a column that was read by the old plan need not be read again. */
bool lr_plan_serves(const Reading *reading, const Field *field, Plan old, Plan wanted);
/* Gives each stored field its slot. */
void lr_lay_out_records(Reading *reading);
size_t lr_count_numbers(const Tally *tally);
unsigned char lr_unit_of(const Tally *tally);
Sighting lr_missing_cells(const Field *field);

/* totals.c: finds the rows that add up others, and has the dialect omit them. */
bool lr_omit_totals(Reading *reading);

/* parse.c: one pass by the current plan, over the source's rows that start before `limit`. */
bool lr_parse(Reading *reading, uint64_t limit, const Sink *sink);
void lr_forget_last_pass(Reading *reading);
void lr_add_tally(Tally *total, const Tally *more);

static inline bool parse_all(Reading *reading, const Sink *sink) {
    return reading->files ? lr_parse_files(reading, sink)
                          : lr_parse(reading, reading->dialect.end, sink);
}

/* As many as one file of all their bytes would have. */
static inline unsigned most_workspaces(const Reading *reading) {
    Dialect all = reading->dialect;
    all.end = all.start + reading->bytes;
    return lr_scan_workspaces(reading->context, &all, all.end);
}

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
/* Its two halves, after the opening: the rows; and the checks, the notes and the schema. */
bool lr_fill_table(Reading *reading, lrtrain_table *table);
bool lr_finish_table(Reading *reading, lrtrain_table *table);
bool lr_take_schema(Reading *reading, lrtrain_table *table);
bool lr_locate_row(Reading *reading, size_t row, Place *place);

#endif
