/* A figure, described once and drawn as SVG or, if it has only curves, in a terminal. */
#ifndef PLOT_FIGURE_H
#define PLOT_FIGURE_H

#include "base/text.h"

typedef enum {
    MARK_CURVE,    /* x ascends, so that it can be thinned */
    MARK_HELD_OUT, /* a curve, dotted */
    MARK_GUIDE,    /* a thin grey line to measure others by */
    MARK_LINE,
    MARK_TRAIL,  /* a line from a ring to a dot */
    MARK_DOTS,   /* small, for many */
    MARK_POINTS, /* large, for few */
    MARK_ROWS,   /* a shape for each class, which is the style's colour */
    MARK_STAR
} Mark;

/* Both count from 0. Colours past the last come round again with other dashes. */
typedef struct {
    size_t colour, dash;
} Style;

constexpr int COLOURS = 7;
constexpr int BLACK = COLOURS - 1;
constexpr int DASHES = 5;

typedef struct {
    Mark mark;
    Style style;
    const double *x, *y; /* a y that is NaN leaves a gap */
    size_t count;
    const double *low, *high; /* of a band about a curve, or nullptr */
    bool may_overflow;        /* it runs off the panel rather than flatten the others */
} Series;

typedef struct {
    double low, high;
} Range;

/* Heights on a square grid that fills a panel, row by row from the bottom. */
typedef struct {
    const double *heights;
    size_t side;
} Relief;

typedef struct {
    const char *x_label, *y_label;
    const Series *series;
    size_t count;
    const char *heading; /* or nullptr */
    Range x, y;          /* each is chosen from the series if it is empty */
    Relief relief;
    lrtrain_list row_names; /* in place of y's ticks: at 0, 1, ... from the top */
} Panel;

typedef struct {
    const char *name;
    Mark mark;
    Style style;
} Key;

constexpr int MOST_PANELS = DASHES;

typedef struct {
    const char *title, *caption; /* the second may be nullptr */
    Panel panels[MOST_PANELS];
    size_t panel_count;
    Key *legend;
    size_t legend_count;
    bool counts_epochs; /* x is a whole number from 0 */
    bool shares_axes;   /* among the panels */
} Figure;

/* A narrow one has its panels one above another, for a phone. */
typedef enum { LAYOUT_WIDE, LAYOUT_NARROW } FigureLayout;

void draw_svg(const Figure *figure, FigureLayout layout, Buffer *out);
/* Appends the text as XML or HTML has it, and no wider than `width`. */
void put_escaped(Buffer *out, const char *text, size_t width);

typedef struct {
    size_t width;
    bool has_colour, has_unicode;
} Terminal;

void draw_in_terminal(const Figure *figure, const Terminal *terminal, Buffer *out);

/* The columns that printable text takes on a terminal. */
size_t display_width(Text text);
/* Appends the text made printable and, if it would pass `width` columns, cut in the middle. */
void put_fitted(Buffer *out, const char *text, size_t width);

#endif
