/* The range, scale and ticks of a panel's axes, and its lines as points within them. */
#ifndef PLOT_AXIS_H
#define PLOT_AXIS_H

#include "base/decimal.h"
#include "plot/sketch.h"

typedef enum { LINEAR, LOGARITHMIC, LOGARITHMIC_FROM_ZERO } Scale;

constexpr int MOST_TICKS = 24;

typedef struct {
    Scale scale;
    double low, high;
    size_t tick_count;
    double ticks[MOST_TICKS];
    Numeral labels[MOST_TICKS];
} Axis;

typedef struct {
    Axis x, y;
} Axes;

/* With about as many ticks as are wanted. */
Axes choose_axes(const Figure *figure, const Panel *panel, int x_ticks, int y_ticks);
/* 0 at the low end and 1 at the high end. */
double position_on(const Axis *axis, double value);

typedef struct {
    double x, y;    /* as positions */
    bool is_joined; /* to the point before */
} Vertex;

typedef void Pen(void *state, Vertex vertex);

/* Gives the pen the series, cut off at the panel's edges and thinned to its extremes within each of
 * `columns` strips. */
void trace_series(const Series *series, const Axes *axes, size_t columns, Pen *pen, void *state);

#endif
