#include "csv/dialect.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "csv/cell.h"

static bool refuse_other_formats(const Source *source, Text opening, lrtrain_error *error) {
    static const struct {
        Text magic;
        const char *advice;
    } formats[] = {
        {{"\xff\xfe\0\0", 4}, "is UTF-32 text; pass --encoding utf-32"},
        {{"\0\0\xfe\xff", 4}, "is UTF-32 text; pass --encoding utf-32"},
        {{"\xff\xfe", 2}, "is UTF-16 text; pass --encoding utf-16"},
        {{"\xfe\xff", 2}, "is UTF-16 text; pass --encoding utf-16"},
        {{"\x1f\x8b", 2}, "is compressed; pipe it through `gzip -dc` into `lrtrain -`"},
        {{"PK\x03\x04", 4}, "is a zip archive or a workbook; save the table as CSV"},
        {{"\xd0\xcf\x11\xe0", 4}, "is a workbook; save the table as CSV"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_equals((Text){opening.data, smaller(opening.size, formats[i].magic.size)},
                        formats[i].magic))
            return BAD_DATA(error, "%s: the file %s", source->name, formats[i].advice);
    return true;
}

static bool skip_lines(Lexer *lexer, const Source *source, size_t count, uint64_t *start,
                       lrtrain_error *error) {
    lexer->delimiter = ',';
    while (count && *start < source->size) {
        if (!lr_lexer_load(lexer, source, *start, 64 * KIB, source->size, error))
            return false;
        while (count && lr_lexer_skip_line(lexer))
            count--;
        *start += lexer->position ? lexer->position : lexer->size - 1; /* a CR may end the window */
    }
    return true;
}

/* Moves `start` past a byte-order mark, the lines to skip and a spreadsheet's "sep=" line. */
static bool read_preamble(Lexer *lexer, const Source *source, size_t skip, uint64_t *start,
                          char *delimiter, lrtrain_error *error) {
    char bytes[8];
    Text opening = {bytes, source->size < sizeof bytes ? (size_t)source->size : sizeof bytes};
    if (!lr_source_read(source, 0, bytes, opening.size, error) ||
        !refuse_other_formats(source, opening, error))
        return false;
    *start = lr_text_take(&opening, "\xef\xbb\xbf") ? 3 : 0;
    if (lr_text_take(&opening, "sep=") && opening.size && *opening.data &&
        strchr(",;\t|", *opening.data)) {
        *delimiter = (char)(*delimiter ? *delimiter : *opening.data);
        skip = larger(skip, 1);
    }
    return skip_lines(lexer, source, skip, start, error);
}

static bool has_decimal_point(const Sample *sample, const SampleRow *row) {
    for (size_t column = 0; column < row->width; column++)
        if (lr_classify(lr_sample_cell(sample, row, column)).kind == CELL_POINT)
            return true;
    return false;
}

/* R's write.table gives no name to its column of row names, which are all different. Between
 * commas, the extra field of a numbered row could also come from a decimal comma. */
static bool lacks_name_for_row_names(const Sample *sample, Heading heading) {
    bool is_sure = sample->lexer.delimiter != ',';
    for (size_t i = heading.body; i < sample->count; i++) {
        const SampleRow *row = &sample->rows[i];
        const Text name = lr_sample_cell(sample, row, 0);
        const bool is_quoted = sample->lexer.text[row->start - sample->lexer.offset] == '"';
        const CellKind kind = lr_classify(name).kind;
        if (row->count != sample->rows[heading.first].count + 1 ||
            !(is_quoted || kind == CELL_WHOLE || is_word(kind)))
            return false;
        is_sure = is_sure || is_quoted || is_word(kind) || has_decimal_point(sample, row);
        for (size_t earlier = heading.body; earlier < i; earlier++)
            if (text_equals(name, lr_sample_cell(sample, &sample->rows[earlier], 0)))
                return false;
    }
    /* A last field that is always blank is only a trailing delimiter. */
    bool fills_last = false;
    for (size_t i = heading.body; i < sample->count; i++)
        fills_last |= sample->rows[i].width == sample->rows[i].count;
    return is_sure && fills_last && heading.body + 1 < sample->count;
}

/* Blank fields that trail every row are not columns. */
static size_t find_width(const Sample *sample, Heading heading, const HeadingHints *hints) {
    const SampleRow *first = &sample->rows[heading.first];
    const size_t most = heading.has_header ? first->count : lr_sample_usual_count(sample);
    size_t width =
        heading.has_header ? first->width : larger(smaller(hints->last_position, most), 1);
    for (size_t i = heading.body; i < sample->count; i++)
        if (sample->rows[i].width <= most)
            width = larger(width, sample->rows[i].width);
    /* A last column may be sparse. If it stays blank and has no name, it is dropped later. */
    const bool sampled_all = sample->status == ROW_NONE_LEFT;
    return !sampled_all && width + 1 == most && !heading.has_header && sample->count > 1 ? most
                                                                                         : width;
}

static bool copy_names(const Sample *sample, const SampleRow *header, size_t unnamed, Arena *arena,
                       Dialect *dialect) {
    dialect->names = NEW(arena, const char *, dialect->width);
    for (size_t i = 0; dialect->names && i < dialect->width; i++) {
        Text name = i < unnamed ? text_of("") : lr_sample_cell(sample, header, i - unnamed);
        if (i == 0)
            lr_text_take(&name, "# "); /* as NumPy writes a header */
        dialect->names[i] = lr_arena_text(arena, name.data, name.size);
    }
    return !arena->failed;
}

static void note_heading(const lrtrain_context *context, const Source *source, const Sample *sample,
                         Heading heading) {
    const SampleRow *first = &sample->rows[heading.first];
    if (heading.first)
        lr_note(context, "skipped %zu title row%s above line %zu (--skip chooses the start)",
                heading.first, plural(heading.first), lr_source_line(source, first->start));
    if (heading.is_guess)
        lr_note(context, "took line %zu as the header (--no-header reads it as data)",
                lr_source_line(source, first->start));
    for (size_t row = heading.first + 1; row < heading.body; row++)
        lr_note(context,
                "skipped line %zu as units or question texts: it has words where the rows below "
                "have numbers",
                lr_source_line(source, sample->rows[row].start));
}

static bool describe(lrtrain_context *context, const Source *source, const Sample *sample,
                     const HeadingHints *hints, Arena *arena, Dialect *dialect) {
    const Heading heading = lr_find_heading(sample, hints);
    const SampleRow *first = &sample->rows[heading.first];
    const Lexer *lexer = &sample->lexer;
    const size_t unnamed = heading.has_header && lacks_name_for_row_names(sample, heading);
    *dialect = (Dialect){.delimiter = lexer->delimiter,
                         .has_header = heading.has_header,
                         .width = unnamed ? first->count + 1 : find_width(sample, heading, hints),
                         .start = heading.has_header ? sample->rows[heading.body - 1].end
                                  : heading.first    ? first->start
                                                     : lexer->offset,
                         .end = source->size,
                         .skipped_lines = lr_source_line(source, first->start) - 1,
                         .skipped_rows = heading.body - heading.has_header,
                         .row_bytes =
                             divide_up((size_t)(sample->rows[sample->count - 1].end - first->start),
                                       larger(sample->count - heading.first, 1))};
    if (larger(dialect->width, first->count) > MAX_COLUMNS)
        return BAD_DATA(&context->error, "%s, line %zu: the row passes the limit of %d columns",
                        source->name, dialect->skipped_lines + 1, MAX_COLUMNS);
    const Span heading_text = {(uint32_t)(first->start - lexer->offset),
                               (uint32_t)(first->end - lexer->offset)};
    if (!lr_lexer_check_text(lexer, source, heading_text, &context->error))
        return false;
    const char *first_text = lexer->text + heading_text.start;
    if (heading.is_unclear)
        return BAD_DATA(&context->error,
                        "%s, line %zu: %s could be the header or a row of data; say which with "
                        "--header or --no-header",
                        source->name, dialect->skipped_lines + 1,
                        lr_excerpt((Text){first_text, strcspn(first_text, "\r\n")}).text);
    note_heading(context, source, sample, heading);
    if (unnamed)
        lr_note(context, "the header is one name short, so the first column is taken as row names");
    dialect->header_may_repeat =
        heading.has_header && dialect->width > 1 && !hints->is_literal &&
        !is_number(lr_classify(lr_sample_cell(sample, first, first->width - 1)).kind);
    return !heading.has_header || copy_names(sample, first, unnamed, arena, dialect) ||
           out_of_memory(&context->error);
}

/* "1 3:0.5 7:1": a label, and then values with their rising indices. One time such as 12:30 is not.
 */
static bool is_libsvm(const Sample *sample) {
    size_t unlike_times = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const char *at = sample->lexer.text + (sample->rows[i].start - sample->lexer.offset);
        double previous = -1;
        if (*at == '#')
            continue;
        if (isnan(lr_parse_double((Text){at, strcspn(at, " \t\r\n")})))
            return false;
        for (at += strcspn(at, " \t\r\n"); *(at += strspn(at, " \t")) && !strchr("\r\n#", *at);) {
            const Text pair = {at, strcspn(at, " \t\r\n")}, index = {at, strcspn(at, ": \t\r\n")};
            const Text value = {at + index.size + 1, pair.size - index.size - 1};
            at += pair.size;
            if (text_equals(index, text_of("qid")))
                continue;
            if (index.size == pair.size || !(lr_parse_double(index) > previous) ||
                isnan(lr_parse_double(value)))
                return false;
            previous = lr_parse_double(index);
            unlike_times += value.size != 2 || (index.size == 1 && *index.data <= '2');
        }
    }
    return unlike_times > 0;
}

static bool take_sample(Sample *sample, const Source *source, const lrtrain_read_options *options,
                        lrtrain_error *error) {
    uint64_t start;
    char delimiter = options->delimiter;
    if (!read_preamble(&sample->lexer, source, options->skip, &start, &delimiter, error) ||
        !(delimiter ? lr_sample_take(sample, source, start, delimiter, error)
                    : lr_sample_best(sample, source, start, options->decimal, error)))
        return false;
    const Lexer *lexer = &sample->lexer;
    if (!lr_lexer_check_text(lexer, source, (Span){0, lexer->position}, error))
        return false;
    if (sample->status != ROW_READ && sample->status != ROW_NONE_LEFT && sample->count < 2)
        return lr_lexer_fail(lexer, source, sample->status, error);
    if (is_libsvm(sample))
        return BAD_DATA(error,
                        "%s: the file is in LIBSVM's index:value format, which lrtrain does not "
                        "read; convert it to CSV, with a column for each index",
                        source->name);
    return sample->count || BAD_DATA(error, "%s: the file is empty%s", source->name,
                                     options->skip ? " after --skip" : "");
}

bool lr_find_dialect(lrtrain_context *context, const Source *source,
                     const lrtrain_read_options *options, const HeadingHints *hints, Arena *arena,
                     Dialect *dialect) {
    Sample sample = {.lexer.kernels = lr_kernels(context)};
    const bool found = take_sample(&sample, source, options, &context->error) &&
                       describe(context, source, &sample, hints, arena, dialect);
    lr_sample_free(&sample);
    return found;
}
