/* What the text of one cell says, before its column has a type. */
#ifndef CSV_CELL_H
#define CSV_CELL_H

#include "base/text.h"

typedef enum {
    CELL_BLANK,
    CELL_DECLARED, /* missing, by the user's own marker */
    CELL_MARKER,   /* N/A, NaN, null and the like */
    CELL_NA,       /* NA itself, which among codes such as DE and ZA is one too */
    CELL_GAP,      /* . and None, which are missing only among numbers */
    CELL_WHOLE,    /* the same number under either decimal mark */
    CELL_POINT,    /* a number only if the mark is a point: 1.5 or 1,234,567 */
    CELL_COMMA,
    CELL_POINT_OR_THOUSANDS, /* 1.234 */
    CELL_COMMA_OR_THOUSANDS, /* 1,234 */
    CELL_INFINITE,
    CELL_DATE,
    CELL_WORD,
    CELL_KINDS
} CellKind;

typedef struct {
    CellKind kind;
    double with_point, with_comma; /* the value under each decimal mark, or NaN */
    unsigned char unit;            /* 0, or which currency or percent sign stands by the number */
    bool is_compact_date;          /* a number such as 20240131 */
} Cell;

constexpr int UNIT_PERCENT = 1;
constexpr int CELL_UNITS = 8;

/* The sign of each unit. The first is blank. */
extern const char *const lr_unit_signs[CELL_UNITS];

/* The text is already trimmed. Never gives CELL_DECLARED. */
Cell lr_classify(Text text);

static inline bool is_number(CellKind kind) {
    return kind >= CELL_WHOLE && kind <= CELL_COMMA_OR_THOUSANDS;
}

static inline bool is_word(CellKind kind) {
    return kind == CELL_DATE || kind == CELL_WORD;
}

static inline double cell_value(const Cell *cell, char mark) {
    return mark == ',' ? cell->with_comma : cell->with_point;
}

/* 1 for true, t, yes, y and 1, and 0 for their opposites, in any case; else NaN. */
double lr_truth_of(Text text);
/* Two or three capitals, as a country or a state has, other than YES. */
bool lr_is_short_code(Text text);

typedef enum {
    NO_SUMMARY,
    SUMMARY_STATISTIC, /* Max or SD, which may follow a total but are none */
    SUMMARY_QUALIFIED, /* North total, Average */
    SUMMARY_TOTAL      /* Total or Sum, and no more */
} SummaryWord;

/* Whether the text could label a row of totals. Only the row's numbers can tell if it does. */
SummaryWord lr_summary_word(Text text);

/* A date, a time of day or both, in the usual spellings. */
bool lr_is_date(Text text);
bool lr_is_compact_date(Text text);

#endif
