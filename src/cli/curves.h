/* Cost curves: from runs, to and from curve files, and into figures. */
#ifndef CLI_CURVES_H
#define CLI_CURVES_H

#include "cli/runs.h"

/* In the order of measure_names. */
typedef enum {
    COST,
    CROSS_ENTROPY,
    MSE,
    ERROR_RATE,
    HOLDOUT_CROSS_ENTROPY,
    HOLDOUT_MSE,
    HOLDOUT_ERROR_RATE,
    MEASURE_COUNT
} Measure;

enum { TO_HOLDOUT = HOLDOUT_CROSS_ENTROPY - CROSS_ENTROPY };

typedef struct {
    const char *name, *file;
    size_t count;
    bool has_diverged;
    double *epochs;
    double *measures[MEASURE_COUNT]; /* NaN where one does not apply */
} Curve;

typedef struct {
    Curve *items;
    size_t count;
} Curves;

/* curve_file.c. Each leaves a failure to find memory in the arena. */
bool allocate_curve(Curve *curve, size_t count, Arena *arena);
Curves curves_of_runs(const Runs *runs, Arena *arena);
void write_curve_file(Curves curves, Buffer *out);
/* Appends each run in the file, as a Curve. */
bool read_curve_file(lrtrain_context *context, const char *path, Buffer *curves, Arena *arena);

/* figures.c. A curve file has no status, so this goes by the cost alone. */
bool seems_to_diverge(const Curve *curve);
/* `measure` may be negative. Then costs that differ in kind give way to a common measure
 * or, with `show_all`, are shown beside every one. */
bool curve_figure(Session *session, Curves curves, int measure, bool show_all, Figure *figure);
bool landscape_figure(Session *session, const lrtrain_table *table,
                      const lrtrain_settings *settings, Figure *figure);

static inline const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
