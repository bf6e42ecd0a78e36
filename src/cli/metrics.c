#include "cli/metrics.h"

#include <math.h>

#define METRIC(member) {#member, offsetof(lrtrain_metrics, member)}

const Metric metric_table[METRIC_COUNT] = {METRIC(cross_entropy),
                                           METRIC(mse),
                                           METRIC(rmse),
                                           METRIC(mae),
                                           METRIC(r2),
                                           METRIC(mean_residual),
                                           METRIC(accuracy),
                                           METRIC(precision),
                                           METRIC(recall),
                                           METRIC(f1),
                                           METRIC(auc),
                                           METRIC(adjusted_r2),
                                           METRIC(f_statistic),
                                           METRIC(deviance),
                                           METRIC(null_deviance),
                                           METRIC(log_likelihood),
                                           METRIC(aic),
                                           METRIC(sigma)};

void write_metrics_json(JsonWriter *json, const char *key, const lrtrain_metrics *metrics) {
    lr_json_open(json, key, '{', JSON_SPREAD);
    for (size_t i = 0; i < METRIC_COUNT; i++)
        if (!isnan(metric_value(metrics, i)))
            lr_json_number(json, metric_table[i].name, metric_value(metrics, i));
    lr_json_close(json, '}');
}
