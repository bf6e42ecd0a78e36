/* What the text of one cell says, before its column has a type. */
#ifndef CSV_CELL_H
#define CSV_CELL_H

#include "base/text.h"

typedef enum {
    CELL_BLANK,
    CELL_DECLARED, /* missing, by the user's own marker */
    CELL_MARKER,   /* NA and the like */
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

enum { UNIT_PERCENT = 1, CELL_UNITS = 8 };

/* The text is already trimmed. Never gives CELL_DECLARED. */
Cell lr_classify(Text text);

static inline bool is_number(CellKind kind) {
    return kind >= CELL_WHOLE && kind <= CELL_COMMA_OR_THOUSANDS;
}

static inline double cell_value(const Cell *cell, char mark) {
    return mark == ',' ? cell->with_comma : cell->with_point;
}

/* A date, a time of day or both, in the usual spellings. */
bool lr_is_date(Text text);
bool lr_is_compact_date(Text text);

#endif
