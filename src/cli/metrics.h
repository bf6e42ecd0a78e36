/* The metrics by name, for every format that lists them. */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include "base/json_write.h"

typedef struct {
    const char *name;
    size_t offset;
} Metric;

/* The first SCORE_METRICS apply to any rows, and the rest only to a fit's own, with --stats. */
constexpr int SCORE_METRICS = 11;
constexpr int METRIC_COUNT = 18;
extern const Metric metric_table[METRIC_COUNT];

static inline double metric_value(const lrtrain_metrics *metrics, size_t index) {
    return *(const double *)(const void *)((const char *)metrics + metric_table[index].offset);
}

/* An object of those that apply. */
void write_metrics_json(JsonWriter *json, const char *key, const lrtrain_metrics *metrics);

#endif
