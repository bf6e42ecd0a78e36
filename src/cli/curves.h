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

constexpr int TO_HOLDOUT = HOLDOUT_CROSS_ENTROPY - CROSS_ENTROPY;

typedef struct {
    const char *name, *file;
    size_t count;
    bool has_diverged;
    double optimum; /* of the cost, if it is known and above 0 */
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

/* curve_figure.c. A curve file has no status, so this goes by the cost alone. */
bool seems_to_diverge(const Curve *curve);

typedef struct {
    int measure;    /* or negative: then costs that differ in kind give way to a common measure */
    bool shows_all; /* or to every one */
    bool is_for_terminal;
} CurveChoice;

/* It has no title yet. */
bool curve_figure(Session *session, Curves curves, CurveChoice choice, Figure *figure);
/* landscape_figure.c */
bool landscape_figure(Session *session, const lrtrain_table *table,
                      const lrtrain_settings *settings, Figure *figure);

#endif
