/* Runs as JSON. */
#include "cli/metrics.h"
#include "cli/runs.h"

#include <math.h>

static void write_if_set(JsonWriter *json, const char *key, double value) {
    if (value >= 0)
        lr_json_number(json, key, value);
}

static void write_settings(JsonWriter *json, const lrtrain_settings *settings) {
    if (settings->optimizer)
        lr_json_string(json, "optimizer", lrtrain_optimizer_names[settings->optimizer]);
    write_if_set(json, "momentum", settings->momentum);
    if (settings->patience)
        lr_json_number(json, "patience", (double)settings->patience);
    write_if_set(json, "lr", settings->lr);
    if (settings->schedule)
        lr_json_string(json, "schedule", lrtrain_schedule_names[settings->schedule]);
    write_if_set(json, "batch_size", (double)settings->batch_size);
    write_if_set(json, "tol", settings->tol);
    write_if_set(json, "max_epochs", (double)settings->epochs);
    lr_json_number(json, "l2", fmax(settings->l2, 0));
    lr_json_number(json, "l1", fmax(settings->l1, 0));
    lr_json_number(json, "seed", (double)settings->seed);
    lr_json_number(json, "threshold", settings->threshold);
    lr_json_bool(json, "bias", settings->bias);
    lr_json_bool(json, "scale", settings->scale);
    lr_json_bool(json, "shuffle", settings->shuffle);
    lr_json_bool(json, "balance", settings->balance);
    if (settings->firth == LRTRAIN_FIRTH_ALWAYS)
        lr_json_bool(json, "firth", true);
    if (settings->init_count)
        lr_json_numbers(json, "init", settings->init, settings->init_count);
    if (settings->holdout > 0)
        lr_json_number(json, "holdout_fraction", settings->holdout);
    if (settings->folds)
        lr_json_number(json, "cv_folds", (double)settings->folds);
}

static void write_term(JsonWriter *json, const lrtrain_term *term, bool has_odds) {
    lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
    lr_json_string(json, "term", term->name);
    if (term->class_name)
        lr_json_string(json, "class", term->class_name);
    lr_json_number(json, "value", term->value);
    if (!isnan(term->std_error)) {
        lr_json_number(json, "std_error", term->std_error);
        lr_json_number(json, "statistic", term->statistic);
        lr_json_number(json, "p_value", term->p_value);
        lr_json_number(json, "ci_low", term->ci_low);
        lr_json_number(json, "ci_high", term->ci_high);
    }
    if (has_odds && !isnan(term->std_error)) {
        lr_json_number(json, "odds_ratio", exp(term->value));
        lr_json_number(json, "odds_low", exp(term->ci_low));
        lr_json_number(json, "odds_high", exp(term->ci_high));
    }
    lr_json_close(json, '}');
}

static void write_data(JsonWriter *json, const Runs *runs, const lrtrain_result *result) {
    lr_json_string(json, "file", runs->data->name);
    if (runs->data->files > 1)
        lr_json_number(json, "files", (double)runs->data->files);
    lr_json_string(json, "target", result->target);
    if (runs->data->formula)
        lr_json_string(json, "formula", runs->data->formula);
    if (runs->data->cluster) {
        lr_json_string(json, "cluster", runs->data->cluster);
        lr_json_number(json, "clusters", (double)runs->data->clusters);
    }
    for (size_t i = 0; i < runs->data->column_count; i++)
        if (strcmp(runs->data->columns[i].role, "weights") == 0)
            lr_json_string(json, "weights", runs->data->columns[i].name);
    if (runs->data->weighting) {
        lr_json_string(json, "weighting",
                       runs->data->weighting == LRTRAIN_COUNTS ? "counts" : "sampling");
        lr_json_number(json, "weight_sum", result->weight);
    }
    lr_json_string(json, "missing",
                   options[OPT_MISSING].choices[runs->missing ? runs->missing - 1 : 0]);
    if (result->class_count)
        lr_json_strings(json, "classes", result->classes, result->class_count);
    lr_json_number(json, "rows", (double)result->training.rows);
    lr_json_number(json, "skipped_rows", (double)runs->data->skipped_rows);
    lr_json_number(json, "dropped_rows", (double)runs->data->dropped_rows);
    lr_json_number(json, "filled_cells", (double)result->filled_cells);
}

static void write_tests(JsonWriter *json, const lrtrain_table_info *data,
                        const lrtrain_result *result) {
    lr_json_string(json, "errors",
                   data->cluster                     ? "clustered"
                   : has_robust_errors(data, result) ? "robust"
                                                     : "classical");
    lr_json_open(json, "tests", '[', JSON_SPREAD);
    for (size_t i = 0; i < result->test_count; i++) {
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        lr_json_string(json, "term", result->tests[i].term);
        lr_json_number(json, "df", (double)result->tests[i].df);
        lr_json_number(json, "statistic", result->tests[i].statistic);
        lr_json_number(json, "p_value", result->tests[i].p_value);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
}

static void write_path(JsonWriter *json, const lrtrain_result *result) {
    lr_json_open(json, "path", '[', JSON_SPREAD);
    for (const lrtrain_penalty *point = result->path; point < result->path + result->path_count;
         point++) {
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        lr_json_number(json, "l1", point->l1);
        lr_json_number(json, "l2", point->l2);
        lr_json_number(json, "nonzero", (double)point->nonzero);
        lr_json_number(json, "cv_cost", point->cv_cost);
        lr_json_number(json, "cv_se", point->cv_se);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
}

static void write_run(JsonWriter *json, const Runs *runs, size_t index) {
    const lrtrain_result *result = runs->results[index];
    const lrtrain_settings *settings = &result->settings;
    lr_json_string(json, "name", runs->names[index]);
    lr_json_string(json, "model", lrtrain_model_names[settings->model]);
    lr_json_string(json, "loss", loss_name(settings));
    lr_json_string(json, "mode", lrtrain_mode_names[settings->mode]);
    lr_json_string(json, "status", lrtrain_status_names[result->status]);
    write_data(json, runs, result);
    lr_json_number(json, "epochs", (double)result->epochs);
    if (settings->model == LRTRAIN_PERCEPTRON || settings->patience)
        lr_json_number(json, "best_epoch", (double)result->best_epoch);
    lr_json_number(json, "cost", result->cost);
    write_if_set(json, "optimum", result->optimum);
    write_settings(json, settings);
    write_if_set(json, "safe_lr", result->safe_lr);
    lr_json_open(json, "theta", '[', JSON_SPREAD);
    for (size_t t = 0; t < result->term_count; t++)
        write_term(json, &result->terms[t],
                   settings->model == LRTRAIN_LOGISTIC &&
                       !(settings->bias && t % (result->term_count / outputs_of(result)) == 0));
    lr_json_close(json, ']');
    if (result->no_stats)
        lr_json_string(json, "no_stats", result->no_stats);
    else if (settings->stats)
        write_tests(json, runs->data, result);
    write_metrics_json(json, "metrics", &result->training.metrics);
    if (result->holdout.rows) {
        lr_json_number(json, "holdout_rows", (double)result->holdout.rows);
        write_metrics_json(json, "holdout", &result->holdout.metrics);
    }
    if (result->cv.rows)
        write_metrics_json(json, "cv", &result->cv.metrics);
    if (result->path_count)
        write_path(json, result);
    lr_json_open(json, "left_out", '[', JSON_SPREAD);
    for (size_t i = 0; i < result->left_out_count; i++) {
        lr_json_open(json, nullptr, '{', JSON_ONE_LINE);
        lr_json_string(json, "column", result->left_out[i].column);
        lr_json_string(json, "reason", result->left_out[i].reason);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
}

static void write_list(JsonWriter *json, const Runs *runs) {
    lr_json_string(json, "best", runs->best_name);
    lr_json_string(json, "best_by", ranking_names[runs->ranking]);
    lr_json_string(json, "best_on", runs->measured_on);
    lr_json_open(json, "runs", '[', JSON_SPREAD);
    for (size_t i = 0; i < runs->count; i++) {
        lr_json_open(json, nullptr, '{', JSON_SPREAD);
        write_run(json, runs, i);
        lr_json_close(json, '}');
    }
    lr_json_close(json, ']');
}

void write_runs_json(Session *session, const Runs *runs) {
    JsonWriter json = {.out = &session->outputs.report};
    lr_json_open(&json, nullptr, '{', JSON_SPREAD);
    if (session->arguments.command == COMPARE)
        write_list(&json, runs);
    else
        write_run(&json, runs, 0);
    console_list_notes(&session->console, &json);
    lr_json_close(&json, '}');
}
