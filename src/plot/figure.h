/* A figure of line charts, described once and drawn as SVG or in a terminal. */
#ifndef PLOT_FIGURE_H
#define PLOT_FIGURE_H

#include "base/text.h"

typedef struct {
    const double *x, *y; /* x ascends; a y that is not finite leaves a gap */
    size_t count;
    size_t style; /* its entry in the legend */
    bool is_held_out;
    bool may_overflow; /* it runs off the panel rather than flatten the others */
} Series;

typedef struct {
    const char *x_label, *y_label;
    const Series *series;
    size_t count;
} Panel;

enum { MOST_PANELS = 4 };

typedef struct {
    const char *title;
    Panel panels[MOST_PANELS];
    size_t panel_count;
    const char *const *legend;
    size_t legend_count;
    bool counts_epochs; /* x is a whole number from 0 */
    bool has_held_out;
} Figure;

void draw_svg(const Figure *figure, Buffer *out);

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
