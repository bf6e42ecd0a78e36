#include "csv/scan.h"

#include "base/bounds.h"
#include "base/team.h"

constexpr size_t SMALL_FILE = 512 * KIB;

typedef enum { SOUND, BAD_QUOTE_OR_LENGTH, WRONG_FIELD_COUNT, BAD_TEXT } Flaw;

typedef struct Reader {
    Lexer lexer;
    Buffer cells;
    Chunk chunk;
    uint64_t start, stop; /* of the rows read */
    Skipped skipped;
    Flaw flaw;
    RowStatus status;
    Span flawed; /* the row, or the text, at fault */
    size_t field_count;
    char apart[64]; /* from the next workspace's cache lines */
} Reader;

typedef struct {
    const lrtrain_context *context;
    const Scan *scan;
    size_t chunk_bytes;
    Reader *readers;
    uint64_t next_row; /* where the chunks accepted so far stop */
    Skipped *skipped;
} Scanner;

/* A small file takes small chunks, because fresh memory is then much of the time. */
static size_t chunk_bytes(const Dialect *dialect) {
    const size_t usual = dialect->end - dialect->start < SMALL_FILE ? 16 * KIB : 128 * KIB;
    return smaller(larger(usual, 24 * dialect->row_bytes), 2 * MIB);
}

static size_t chunk_count(const Dialect *dialect, uint64_t limit) {
    return (size_t)((limit - dialect->start + chunk_bytes(dialect) - 1) / chunk_bytes(dialect));
}

unsigned lr_scan_workspaces(const lrtrain_context *context, const Dialect *dialect,
                            uint64_t limit) {
    const size_t affordable = context->memory / (16 * chunk_bytes(dialect)) + 2;
    if (limit - dialect->start < SMALL_FILE)
        return workspaces_for(1);
    return workspaces_for(
        smaller(smaller(context->threads, affordable), chunk_count(dialect, limit) / 2));
}

static bool is_empty(const char *text, const Row *row) {
    for (size_t i = 0; i < smaller(row->count, row->capacity); i++)
        if (field_text(text, row->fields[i]).size)
            return false;
    return !row->overflowed;
}

/* Files joined with cat repeat their header.  */
static bool is_header(const Dialect *dialect, const char *text, const Row *row) {
    if (!dialect->header_may_repeat || row->count < dialect->width)
        return false;
    for (size_t i = dialect->width; i-- > 0;) {
        Text cell = field_text(text, row->fields[i]);
        if (i == 0)
            lr_text_take(&cell, "\xef\xbb\xbf");
        if ((cell.size && *cell.data != *dialect->names[i]) ||
            !text_equals(cell, text_of(dialect->names[i])))
            return false;
    }
    return true;
}

static bool is_omitted(const Dialect *dialect, uint64_t start, uint64_t end) {
    const uint64_t *last_before = dialect->omitted;
    for (size_t count = dialect->omitted_count; count > 1; count -= count / 2)
        last_before += last_before[count / 2] < end ? count / 2 : 0;
    return dialect->omitted_count && *last_before >= start && *last_before < end;
}

/* Keeps, skips or refuses the row just read. */
static void sort_row(const Dialect *dialect, Reader *reader, const Row *row, Span extent) {
    const Lexer *lexer = &reader->lexer;
    const Sighting here = {1, lexer->offset + extent.start, 0, 0};
    if (is_empty(lexer->text, row) &&
        (here.offset >= dialect->keeps_empty_until || row->count < dialect->width)) {
        if (row->count > 1 || dialect->width == 1)
            add_sighting(&reader->skipped.empty_rows, here);
    } else if (row->count < dialect->width || row->overflowed) {
        reader->flaw = WRONG_FIELD_COUNT;
        reader->flawed = extent;
        reader->field_count = row->count;
    } else if (is_header(dialect, lexer->text, row)) {
        add_sighting(&reader->skipped.repeated_headers, here);
    } else if (!is_omitted(dialect, here.offset, lexer->offset + extent.end)) {
        reader->cells.size += dialect->width * sizeof(Span);
        reader->chunk.rows++;
    }
}

/* Splits the rows from the lexer's position that start before `end`. */
static bool split_rows(const Scan *scan, Reader *reader, uint64_t end) {
    Lexer *lexer = &reader->lexer;
    const uint32_t first = lexer->position;
    reader->start = lexer->offset + first;
    reader->cells.size = reader->chunk.rows = 0;
    reader->skipped = (Skipped){};
    reader->flaw = SOUND;
    reader->status = ROW_READ;
    while (!reader->flaw && lexer->offset + lexer->position < end) {
        const uint32_t start = lexer->position;
        Row row = {.capacity = scan->dialect->width};
        row.fields = lr_buffer_room(&reader->cells, row.capacity * sizeof(Span));
        if (!row.fields)
            return false;
        reader->status = lr_lex_row(lexer, &row);
        if (reader->status == ROW_READ)
            sort_row(scan->dialect, reader, &row, (Span){start, lexer->position});
        else
            reader->flaw = BAD_QUOTE_OR_LENGTH;
    }
    reader->stop = lexer->offset + lexer->position;
    if (!lr_lexer_check_text(lexer, scan->source, (Span){first, lexer->position}, nullptr)) {
        reader->flaw = BAD_TEXT;
        reader->flawed = (Span){first, lexer->position};
    }
    reader->chunk =
        (Chunk){lexer->text, lexer->offset, (Span *)(void *)reader->cells.data, reader->chunk.rows};
    return true;
}

/* Reads the rows that start before `end`, from `from` and `lines` line ends after it. The window
 * grows until it holds the last of them, if they are sure to be rows. */
static bool read_rows(const Scan *scan, Reader *reader, uint64_t from, size_t lines, uint64_t end,
                      lrtrain_error *error) {
    const size_t most = lines ? MIB : MAX_ROW_MIB * MIB;
    for (size_t beyond = smaller(2 * scan->dialect->row_bytes + KIB, most);;
         beyond = smaller(beyond * 8, most)) {
        const size_t size = (from < end ? (size_t)(end - from) : 0) + beyond;
        if (!lr_lexer_load(&reader->lexer, scan->source, from, size, scan->dialect->end, error))
            return false;
        for (size_t i = 0; i < lines; i++)
            lr_lexer_skip_line(&reader->lexer);
        if (!split_rows(scan, reader, end))
            return out_of_memory(error);
        if (reader->status != ROW_CUT_SHORT || beyond == most)
            return true;
    }
}

static uint64_t chunk_start(const Scanner *scanner, size_t task) {
    const uint64_t start = scanner->scan->dialect->start + (uint64_t)task * scanner->chunk_bytes;
    return start < scanner->scan->limit ? start : scanner->scan->limit;
}

/* A row most likely starts after the first line end. If that was inside quotes, the next row is
 * most likely flawed, and a later line is tried. */
static bool guess_chunk(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    constexpr int GUESSES = 8;
    const Scanner *scanner = state;
    const Scan *scan = scanner->scan;
    Reader *reader = &scanner->readers[workspace];
    size_t lines = task > 0;
    do {
        if (!read_rows(scan, reader, chunk_start(scanner, task) - (task > 0), lines,
                       chunk_start(scanner, task + 1), error))
            return false;
    } while (reader->flaw && !reader->chunk.rows && reader->status != ROW_CUT_SHORT && task &&
             ++lines <= GUESSES);
    return reader->flaw || !scan->digest ||
           scan->digest(scan->state, workspace, &reader->chunk, error);
}

static bool explain_flaw(const Scan *scan, const Reader *reader, lrtrain_error *error) {
    const Lexer *lexer = &reader->lexer;
    if (reader->flaw == BAD_QUOTE_OR_LENGTH)
        return lr_lexer_fail(lexer, scan->source, reader->status, error);
    if (reader->flaw == BAD_TEXT)
        return lr_lexer_check_text(lexer, scan->source, reader->flawed, error);
    const char *row = lexer->text + reader->flawed.start;
    const size_t width = scan->dialect->width;
    return BAD_DATA(error, "%s, line %zu: %zu field%s where %s %zu%s: %s", scan->source->name,
                    lr_source_line(scan->source, lexer->offset + reader->flawed.start),
                    reader->field_count, plural(reader->field_count),
                    scan->dialect->has_header ? "the header has" : "other rows have", width,
                    reader->field_count <= width ? ""
                    : lexer->offset + reader->flawed.start == scan->dialect->start
                        ? " (a delimiter inside a value needs quotes; --skip 1 ignores a first "
                          "line that is no header)"
                        : " (a delimiter inside a value needs quotes)",
                    lr_excerpt((Text){row, strcspn(row, "\r\n")}).text);
}

static bool confirm_chunk(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    Scanner *scanner = state;
    const Scan *scan = scanner->scan;
    Reader *reader = &scanner->readers[workspace];
    if (reader->start != scanner->next_row || reader->flaw) {
        if (!read_rows(scan, reader, scanner->next_row, 0, chunk_start(scanner, task + 1), error))
            return false;
        if (reader->flaw)
            return explain_flaw(scan, reader, error);
        if (scan->digest && !scan->digest(scan->state, workspace, &reader->chunk, error))
            return false;
    }
    scanner->next_row = reader->stop;
    add_sighting(&scanner->skipped->empty_rows, reader->skipped.empty_rows);
    add_sighting(&scanner->skipped->repeated_headers, reader->skipped.repeated_headers);
    lr_progress(scanner->context, "reading", (double)reader->stop / (double)scan->source->size);
    return scan->accept(scan->state, workspace, &reader->chunk, error);
}

static bool finish_chunk(void *state, unsigned workspace, size_t, lrtrain_error *error) {
    const Scanner *scanner = state;
    const Scan *scan = scanner->scan;
    return !scan->finish ||
           scan->finish(scan->state, workspace, &scanner->readers[workspace].chunk, error);
}

Reader *lr_new_readers(unsigned count, Arena *arena) {
    return NEW(arena, Reader, count);
}

void lr_free_readers(Reader *readers, unsigned count) {
    for (unsigned i = 0; readers && i < count; i++) {
        lr_lexer_free(&readers[i].lexer);
        lr_buffer_free(&readers[i].cells);
    }
}

bool lr_scan(lrtrain_context *context, const Scan *scan, Skipped *skipped) {
    const Dialect *dialect = scan->dialect;
    Arena arena = {};
    Reader *own = scan->readers ? nullptr : lr_new_readers(scan->workspaces, &arena);
    Scanner scanner = {context,        scan,   chunk_bytes(dialect), own ? own : scan->readers,
                       dialect->start, skipped};
    if (!scanner.readers)
        return out_of_memory(&context->error);
    *skipped = (Skipped){};
    for (unsigned i = 0; i < scan->workspaces; i++) {
        scanner.readers[i].lexer.kernels = lr_kernels(context);
        scanner.readers[i].lexer.delimiter = dialect->delimiter;
    }
    const Job job = {&scanner,         chunk_count(dialect, scan->limit),
                     scan->workspaces, guess_chunk,
                     confirm_chunk,    finish_chunk};
    const bool done = lr_run_job(&job, &context->error);
    lr_free_readers(own, scan->workspaces);
    lr_arena_free(&arena);
    /* A change explains any other failure, so it is the one to report. */
    return lr_source_unchanged(scan->source, &context->error) && done;
}
