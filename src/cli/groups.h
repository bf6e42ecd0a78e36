/* How runs are grouped and told apart. It goes by their names, which is all that a curve file has.
 */
#ifndef CLI_GROUPS_H
#define CLI_GROUPS_H

#include "plot/sketch.h"

#include <math.h>

/* Runs in a row that differ only by seed. */
typedef struct {
    const char *name;
    size_t first, count;
    Style style;
} Group;

typedef struct {
    Group *items;
    size_t count;
    /* Where the names form a grid, colour follows one of their words and the dash the others. Else
     * each group has a colour, and there are no dashes. */
    const char **colours, **dashes;
    size_t colour_count, dash_count;
} Groups;

/* Empty if the arena has failed. */
Groups group_runs(const char *const *names, size_t count, Arena *arena);
/* Gives the figure a key for each colour and dash, and room for `more`. */
void add_legend(Figure *figure, const Groups *groups, Mark mark, size_t more, Arena *arena);

static inline void add_key(Figure *figure, const char *name, Mark mark, size_t colour) {
    if (figure->legend)
        figure->legend[figure->legend_count++] = (Key){name, mark, {colour, 0}};
}

/* A mean and a spread, by Welford's method. */
typedef struct {
    double count, mean, squares;
} Tally;

static inline void tally_add(Tally *tally, double value) {
    const double step = value - tally->mean;
    tally->count++;
    if (isfinite(tally->mean))
        tally->mean += step / tally->count;
    tally->squares += step * (value - tally->mean);
}

static inline double tally_deviation(Tally tally) {
    return tally.count > 1 && tally.squares > 0 ? sqrt(tally.squares / (tally.count - 1)) : 0;
}

#endif
