/* Helps to describe a figure. */
#ifndef PLOT_SKETCH_H
#define PLOT_SKETCH_H

#include "plot/figure.h"

/* A series with room for its points. Its count is 0 if the arena has failed. */
typedef struct {
    Series series;
    double *x, *y;
} Sketch;

static inline Sketch new_sketch(Mark mark, Style style, size_t room, Arena *arena) {
    double *x = NEW(arena, double, room), *y = NEW(arena, double, room);
    return (Sketch){{mark, style, x, y, .count = 0}, x, y};
}

static inline void sketch_to(Sketch *sketch, double x, double y) {
    if (!sketch->x || !sketch->y)
        return;
    sketch->x[sketch->series.count] = x;
    sketch->y[sketch->series.count++] = y;
}

/* A guide from one point to another. */
static inline Series guide_between(Range x, Range y, Arena *arena) {
    Sketch guide = new_sketch(MARK_GUIDE, (Style){}, 2, arena);
    sketch_to(&guide, x.low, y.low);
    sketch_to(&guide, x.high, y.high);
    return guide.series;
}

static inline double along(Range range, double share) {
    return range.low + share * (range.high - range.low);
}

/* contour.c: where the heights, over the panel's ranges, pass through 0. */
Series outline_of(const Relief *relief, const Panel *panel, Style style, Arena *arena);
/* axis.c: of the finite values; low is above high if there are none. */
Range range_of(const double *values, size_t count);
/* Sets the panel's ranges to hold its series, with a margin. That of y is this share of its range.
 */
void frame_series(Panel *panel, double y_margin);

#endif
