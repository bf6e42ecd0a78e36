/* What is inside a panel, as SVG. */
#ifndef PLOT_MARKS_H
#define PLOT_MARKS_H

#include "plot/axis.h"

/* In pixels. */
typedef struct {
    double left, top, width, height;
} Box;

/* marks.c */
void put_series(Buffer *out, const Series *series, const Axes *axes, Box box);
/* A short piece of what the key stands for. */
void put_specimen(Buffer *out, const Key *key, double x, double y, double length);

/* contour.c: bands that darken as the heights rise. */
void put_relief(Buffer *out, const Relief *relief, Box box);

#endif
