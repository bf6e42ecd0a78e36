#include "csv/lexer.h"

#include "base/bounds.h"

bool lr_lexer_load(Lexer *lexer, const Source *source, uint64_t offset, size_t size, uint64_t end,
                   lrtrain_error *error) {
    lexer->is_last = end - offset <= size;
    size = lexer->is_last ? (size_t)(end - offset) : size;
    char *bytes = lr_buffer_room(&lexer->bytes, size + 1 + 2 * (size_t)TEXT_SLACK);
    uint32_t *marks = lr_buffer_room(&lexer->marks, (size + 1 + TEXT_SLACK) * sizeof *marks);
    if (!bytes || !marks)
        return out_of_memory(error);
    lexer->text = bytes + TEXT_SLACK;
    if (!lr_source_read(source, offset, lexer->text, size, error))
        return false;
    /* A line end after the text stops every loop over the marks. */
    memset(bytes, 0, TEXT_SLACK);
    memset(lexer->text + size, 0, TEXT_SLACK);
    lexer->text[size] = '\n';
    lexer->is_ascii = lexer->kernels->find_marks(lexer->text, size + 1, lexer->delimiter, marks);
    lexer->next_mark = marks;
    lexer->offset = offset;
    lexer->size = (uint32_t)size;
    lexer->position = 0;
    return true;
}

void lr_lexer_free(Lexer *lexer) {
    lr_buffer_free(&lexer->bytes);
    lr_buffer_free(&lexer->marks);
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* `mark` is at a line end. False if the window stops before one can be sure of its extent. */
static bool end_line(Lexer *lexer, const uint32_t *mark) {
    const uint32_t at = *mark;
    const bool is_pair = lexer->text[at] == '\r' && lexer->text[at + 1] == '\n';
    if (at + is_pair >= lexer->size && !lexer->is_last)
        return false;
    lexer->position = (uint32_t)smaller(at + 1 + is_pair, lexer->size);
    lexer->next_mark = mark + 1 + is_pair;
    return true;
}

bool lr_lexer_skip_line(Lexer *lexer) {
    if (lexer->position == lexer->size)
        return false;
    const uint32_t *mark = lexer->next_mark;
    while (!is_line_end(lexer->text[*mark]))
        mark++;
    return end_line(lexer, mark);
}

static bool is_blank(const char *text, uint32_t start, uint32_t end) {
    while (start < end && is_padding(text[start]))
        start++;
    return start == end;
}

/* Spaces fill what the field gives up, so that the window stays valid UTF-8. */
static void undouble_quotes(char *text, Span *field) {
    uint32_t to = field->start;
    for (uint32_t from = to; from < field->end; from += text[to++] == '"' ? 2 : 1)
        text[to] = text[from];
    memset(text + to, ' ', field->end - to);
    field->end = to;
}

/* `*cursor` is at the opening quote, and ends at the mark after the closing one. */
static inline RowStatus lex_quoted(Lexer *lexer, const uint32_t **cursor, Span *field) {
    char *const text = lexer->text;
    const uint32_t *mark = *cursor;
    const uint32_t opening = *mark++;
    bool has_doubled = false;
    for (; text[*mark] != '"' || text[*mark + 1] == '"'; mark++) {
        if (*mark == lexer->size) {
            lexer->trouble = opening;
            return lexer->is_last ? ROW_UNCLOSED_QUOTE : ROW_CUT_SHORT;
        }
        if (text[*mark] == '"')
            has_doubled = true, mark++;
    }
    *field = (Span){opening + 1, *mark++};
    if (text[*mark] == '"' || !is_blank(text, field->end + 1, *mark)) {
        lexer->trouble = opening;
        return ROW_TEXT_AFTER_QUOTE;
    }
    if (has_doubled)
        undouble_quotes(text, field);
    *cursor = mark;
    return ROW_READ;
}

RowStatus lr_lex_row(Lexer *lexer, Row *row) {
    lexer->trouble = lexer->size;
    if (lexer->position == lexer->size)
        return lexer->is_last ? ROW_NONE_LEFT : ROW_CUT_SHORT;
    const char *const text = lexer->text;
    const char delimiter = lexer->delimiter;
    Span *const fields = row->fields;
    const size_t capacity = row->capacity;
    const size_t simple_fields = delimiter == ' ' ? 0 : capacity;
    const uint32_t *mark = lexer->next_mark;
    uint32_t start = lexer->position;
    row->overflowed = false;
    for (size_t count = 0;; start = *mark++ + 1) {
        /* The two commonest kinds of field first: bare, and quoted with nothing special inside. */
        for (; count < simple_fields; start = *mark++ + 1) {
            if (text[*mark] == delimiter) {
                fields[count++] = (Span){start, *mark};
            } else if (text[start] == '"' && text[mark[1]] == '"' &&
                       text[mark[1] + 1] == delimiter) {
                fields[count++] = (Span){start + 1, mark[1]};
                mark += 2;
            } else {
                break;
            }
        }

        Span field;
        const bool is_quoted = text[*mark] == '"' && is_blank(text, start, *mark);
        if (is_quoted) {
            const RowStatus status = lex_quoted(lexer, &mark, &field);
            if (status != ROW_READ)
                return status;
        } else {
            while (text[*mark] == '"')
                mark++;
            field = (Span){start, *mark};
        }
        const bool ends_row = is_line_end(text[*mark]);
        if (delimiter != ' ' || is_quoted || field.end > start || (ends_row && !count)) {
            if (count < capacity)
                fields[count] = field;
            else
                row->overflowed |= !is_blank(text, field.start, field.end);
            count++;
        }
        if (ends_row) {
            row->count = count;
            return end_line(lexer, mark) ? ROW_READ : ROW_CUT_SHORT;
        }
    }
}

bool lr_lexer_fail(const Lexer *lexer, const Source *source, RowStatus status,
                   lrtrain_error *error) {
    const bool in_quotes = lexer->trouble < lexer->size;
    const uint32_t place = in_quotes ? lexer->trouble : lexer->position;
    const size_t line = lr_source_line(source, lexer->offset + place);
    const Excerpt text =
        lr_excerpt((Text){lexer->text + place, strcspn(lexer->text + place, "\r\n")});
    if (status == ROW_CUT_SHORT)
        return BAD_DATA(error, "%s, line %zu: the row passes the limit of %d MiB%s", source->name,
                        line, MAX_ROW_MIB, in_quotes ? "; is a quote left unclosed?" : "");
    return BAD_DATA(
        error, "%s, line %zu: the quote that opens %s is %s", source->name, line, text.text,
        status == ROW_UNCLOSED_QUOTE
            ? "never closed"
            : "not closed at the end of its field; a quote inside a field is written twice");
}

bool lr_lexer_check_text(const Lexer *lexer, const Source *source, Span part,
                         lrtrain_error *error) {
    if (lexer->is_ascii)
        return true;
    const size_t at =
        part.start + lr_utf8_span((Text){lexer->text + part.start, part.end - part.start});
    if (at == part.end || !error)
        return at == part.end;
    return BAD_DATA(error,
                    "%s, line %zu: %sbyte 0x%02X is not UTF-8 text; name the file's encoding with "
                    "--encoding, such as %s",
                    source->name, lr_source_line(source, lexer->offset + at),
                    lexer->text[at] ? "" : "the NUL ", (unsigned char)lexer->text[at],
                    lexer->text[at] ? "windows-1252" : "utf-16le or utf-32le");
}
