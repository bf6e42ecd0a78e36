/* The CSV grammar: splits a window of the source into rows of fields. */
#ifndef CSV_LEXER_H
#define CSV_LEXER_H

#include "csv/source.h"
#include "kernel/kernel.h"

/* Start with only `kernels` and `delimiter` set. A space as the delimiter means any run of them. */
typedef struct {
    const Kernels *kernels;
    char delimiter;
    char *text;
    uint64_t offset; /* of the text in the source */
    uint32_t size;
    uint32_t position; /* where the next row starts */
    uint32_t trouble;  /* where the quote opened that made a row fail */
    bool is_last;      /* nothing follows the window */
    bool is_ascii;
    const uint32_t *next_mark;
    Buffer bytes, marks;
} Lexer;

typedef enum {
    ROW_READ,
    ROW_NONE_LEFT,
    ROW_CUT_SHORT, /* it goes on past the window */
    ROW_UNCLOSED_QUOTE,
    ROW_TEXT_AFTER_QUOTE
} RowStatus;

/* Loads up to `size` bytes at `offset`, of a source taken to stop at `end`. */
bool lr_lexer_load(Lexer *lexer, const Source *source, uint64_t offset, size_t size, uint64_t end,
                   lrtrain_error *error);
void lr_lexer_free(Lexer *lexer);

/* Moves past the next line end, whatever quotes there are. False if the window has none. */
bool lr_lexer_skip_line(Lexer *lexer);

typedef struct {
    Span *fields;
    size_t capacity;
    size_t count;    /* including those past the capacity */
    bool overflowed; /* one past the capacity is not blank */
} Row;

/* Fields come without their quotes, and doubled quotes are undone in the window's text. */
RowStatus lr_lex_row(Lexer *lexer, Row *row);

/* Explains a row that failed, and returns false. */
bool lr_lexer_fail(const Lexer *lexer, const Source *source, RowStatus status,
                   lrtrain_error *error);
/* Fails unless the text from `start` to `end` is UTF-8. With no `error` it only tells. */
bool lr_lexer_check_text(const Lexer *lexer, const Source *source, Span part, lrtrain_error *error);

static inline Text field_text(const char *text, Span field) {
    const Text whole = {text + field.start, field.end - field.start};
    const bool is_bare = !whole.size || (*whole.data > ' ' && whole.data[whole.size - 1] > ' ');
    return is_bare ? whole : lr_text_trim(whole);
}

#endif
