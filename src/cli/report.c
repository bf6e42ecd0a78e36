/* One run, for people. */
#include "cli/report.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "cli/metrics.h"
#include "design/restate.h"

/* A cost that is nearer its minimum has the same six digits. */
constexpr double LEAST_PERCENT_SHOWN = 5e-5;

static void put_line(const Page *page, const char *label, const Phrase *text) {
    put_fact(page, label, text->text);
}

void put_handling(const Page *page, Handling handling) {
    Phrase changes = {}, weights = {};
    if (handling.skipped_rows)
        lr_phrase_list(&changes, "%zu row%s skipped as not data", handling.skipped_rows,
                       plural(handling.skipped_rows));
    if (handling.dropped_rows)
        lr_phrase_list(&changes, "%zu row%s dropped as incomplete%s", handling.dropped_rows,
                       plural(handling.dropped_rows), handling.weighting ? " or of weight 0" : "");
    if (handling.filled_cells)
        lr_phrase_list(&changes, "%zu missing cell%s filled", handling.filled_cells,
                       plural(handling.filled_cells));
    if (changes.size)
        put_line(page, "", &changes);
    if (!handling.weighting)
        return;
    lr_phrase_add(
        &weights, "%s, with the sum %s",
        handling.weighting == LRTRAIN_COUNTS ? "counts" : "sampling weights",
        lr_rounded_numeral(handling.weight, handling.weighting == LRTRAIN_COUNTS ? 15 : 6).text);
    put_line(page, "Weights", &weights);
}

void put_data_facts(const Page *page, const Runs *runs) {
    const lrtrain_table_info *data = runs->data;
    const lrtrain_result *result = runs->results[0];
    size_t features = 0;
    Phrase read = {}, target = {};
    for (size_t i = 0; i < data->column_count; i++)
        features += strcmp(data->columns[i].role, "feature") == 0;
    lr_phrase_add(&read, "%.400s: %zu row%s, %zu feature%s%s", data->name, data->rows,
                  plural(data->rows), features, plural(features),
                  data->header ? "" : ", no header");
    /* Counts are shared out, and so their rows are in both. */
    if (result->holdout.rows &&
        result->training.rows + (result->settings.test ? 0 : result->holdout.rows) <= data->rows)
        lr_phrase_add(&read, "; %zu to train and %zu to test", result->training.rows,
                      result->holdout.rows);
    put_line(page, "Data", &read);
    put_handling(page, (Handling){data->skipped_rows, data->dropped_rows, result->filled_cells,
                                  data->weighting, result->weight});
    const size_t filled =
        result->settings.test ? lrtrain_table_describe(result->settings.test)->filled_cells : 0;
    Phrase test = {};
    lr_phrase_add(&test, "%zu missing cell%s filled in the test rows", filled, plural(filled));
    if (filled)
        put_line(page, "", &test);
    lr_phrase_add(&target, "%s", lr_excerpt(text_of(result->target)).text);
    if (splits_rows(runs->table->schema))
        lr_phrase_add(&target, ": the chance of a success");
    else if (result->class_count == 2)
        lr_phrase_add(&target, ": %s (positive) against %s",
                      lr_excerpt(text_of(result->classes[1])).text,
                      lr_excerpt(text_of(result->classes[0])).text);
    else if (result->class_count)
        lr_phrase_add(&target, ": %zu classes", result->class_count);
    if (result->class_count == 2 && result->settings.threshold != 0.5)
        lr_phrase_list(&target, "at the threshold %s", lr_numeral(result->settings.threshold).text);
    put_line(page, "Target", &target);
    if (data->formula)
        put_fact(page, "Formula", data->formula);
    Phrase baselines = {};
    for (size_t i = 0; i < result->baselines.count; i++)
        lr_phrase_list(&baselines, "%s%s", i ? "" : "against the baseline ",
                       lr_excerpt(text_of(result->baselines.items[i])).text);
    if (baselines.size)
        put_line(page, "Levels", &baselines);
}

const char *scaling_phrase(const lrtrain_settings *settings) {
    return !settings->scale ? "on unscaled features"
           : settings->bias ? "on standardised features"
                            : "on features scaled by their root mean square";
}

const char *schedule_phrase(const lrtrain_settings *settings) {
    static const char *const phrases[] = {
        "", " (constant)", " (decay: divided by the epoch's number)", " (falling in a line to 0)"};
    return phrases[settings->schedule];
}

void list_optimizer(Phrase *phrase, const lrtrain_settings *settings) {
    if (settings->optimizer == LRTRAIN_ACCELERATED)
        lr_phrase_list(phrase, "accelerated");
    else if (settings->momentum >= 0)
        lr_phrase_list(phrase, "%smomentum %s",
                       settings->optimizer == LRTRAIN_ADAM ? "Adam with " : "",
                       lr_numeral(settings->momentum).text);
}

static void add_gap(Phrase *ending, const lrtrain_result *result) {
    const double percent = 100 * (result->cost / result->optimum - 1);
    if (percent >= LEAST_PERCENT_SHOWN && percent < 1000)
        lr_phrase_list(ending, "%s%% above the minimum of %s",
                       lr_rounded_numeral(percent, percent < 99 ? 2 : 3).text,
                       lr_rounded_numeral(result->optimum, 6).text);
    else if (percent >= LEAST_PERCENT_SHOWN)
        lr_phrase_list(ending, "where the minimum is %s",
                       lr_rounded_numeral(result->optimum, 6).text);
    else if (!isnan(percent))
        lr_phrase_list(ending, "the minimum");
}

static void put_training_facts(const Page *page, const lrtrain_result *result) {
    static const char *const endings[] = {"converged after", "not converged after",
                                          "separated; this fit took", "diverged after",
                                          "stopped early after"};
    const lrtrain_settings *settings = &result->settings;
    const Method *used = lr_method_of(settings);
    /* Plain least squares has a formula for its answer, and nothing to say of epochs. */
    const bool is_closed_form = !used->iterates && used->is_exact && settings->l2 <= 0;
    Phrase model = {}, method = {}, ending = {};
    if (settings->model == LRTRAIN_PERCEPTRON)
        lr_phrase_add(&model, "%sperceptron", result->class_count > 2 ? "multiclass " : "");
    else if (!lr_has_choice_of_loss(settings->model))
        lr_phrase_add(&model, "%s regression by least squares",
                      lrtrain_model_names[settings->model]);
    else
        lr_phrase_add(&model, "%s regression%s, %s loss", lrtrain_model_names[settings->model],
                      result->class_count > 2 ? " (softmax)" : "", loss_name(settings));
    if (settings->l2 > 0)
        lr_phrase_list(&model, "l2 %s", lr_rounded_numeral(settings->l2, 4).text);
    if (settings->l1 > 0)
        lr_phrase_list(&model, "l1 %s", lr_rounded_numeral(settings->l1, 4).text);
    lr_phrase_add(&model, "%s%s", settings->bias ? "" : ", no bias",
                  settings->balance ? ", balanced classes" : "");
    put_line(page, "Model", &model);
    if (is_closed_form)
        return;
    lr_phrase_add(&method, "%s %s", (used->is_exact ? used : lr_method(settings->mode))->title,
                  scaling_phrase(settings));
    if (lr_method(settings->mode)->takes_batch_size)
        lr_phrase_list(&method, "batches of %lld", (long long)settings->batch_size);
    list_optimizer(&method, settings);
    if (settings->lr > 0)
        lr_phrase_list(&method, "lr %s%s", lr_rounded_numeral(settings->lr, 6).text,
                       schedule_phrase(settings));
    put_line(page, "Method", &method);
    lr_phrase_add(&ending, "%s %zu epoch%s", endings[result->status], result->epochs,
                  plural(result->epochs));
    if (result->best_epoch != result->epochs)
        lr_phrase_add(&ending, "; the best was epoch %zu", result->best_epoch);
    lr_phrase_add(&ending, "; cost %s", lr_rounded_numeral(result->cost, 6).text);
    add_gap(&ending, result);
    put_line(page, "Result", &ending);
}

static void put_choice_of_penalty(const Page *page, const lrtrain_result *result) {
    const lrtrain_penalty *best = &result->path[result->path_best],
                          *sparest = &result->path[result->path_sparest];
    const bool is_lasso = has_lasso_path(result);
    Phrase choice = {};
    lr_phrase_add(&choice, "the best of %zu by cross-validation", result->path_count);
    if (is_lasso)
        lr_phrase_list(&choice, "with %zu term%s", best->nonzero, plural(best->nonzero));
    lr_phrase_add(&choice, "; the largest within one standard error is %s",
                  lr_rounded_numeral(is_lasso ? sparest->l1 : sparest->l2, 4).text);
    if (is_lasso)
        lr_phrase_list(&choice, "with %zu", sparest->nonzero);
    put_line(page, "Penalty", &choice);
}

static void put_kind_of_errors(const Page *page, const lrtrain_table_info *data,
                               const lrtrain_result *result) {
    Phrase kind = {};
    if (data->cluster)
        lr_phrase_add(&kind, "clustered by %s, which has %zu values",
                      lr_excerpt(text_of(data->cluster)).text, data->clusters);
    else if (has_robust_errors(data, result))
        lr_phrase_add(&kind, "robust (HC1)%s",
                      result->settings.robust ? "" : ", as sampling weights need");
    if (kind.size && result->settings.stats && !result->no_stats)
        put_line(page, "Errors", &kind);
}

void put_scores(const Page *page, const lrtrain_score *const *scores, const char *const *names,
                size_t count) {
    Sheet sheet = {.left_columns = 1};
    sheet_text(&sheet, "metric");
    for (size_t s = 0; s < count; s++)
        if (scores[s]->rows)
            sheet_text(&sheet, names[s]);
    sheet_end_row(&sheet);
    for (size_t m = 0; m < METRIC_COUNT; m++) {
        bool applies = false;
        for (size_t s = 0; s < count; s++)
            applies |= scores[s]->rows && !isnan(metric_value(&scores[s]->metrics, m));
        if (!applies || metric_table[m].offset == offsetof(lrtrain_metrics, mean_residual))
            continue;
        sheet_text(&sheet, metric_table[m].name);
        for (size_t s = 0; s < count; s++)
            if (scores[s]->rows)
                sheet_number(&sheet, metric_value(&scores[s]->metrics, m),
                             m < SCORE_METRICS ? 4 : 6);
    }
    sheet_print(&sheet, page);
}

void write_report(const Page *page, const Runs *runs) {
    const lrtrain_result *result = runs->results[0];
    put_data_facts(page, runs);
    put_training_facts(page, result);
    if (result->path_count)
        put_choice_of_penalty(page, result);
    put_kind_of_errors(page, runs->data, result);
    put_scores(page,
               (const lrtrain_score *const[]){&result->training, &result->holdout, &result->cv},
               (const char *const[]){"training", "held-out", "cross-validated"}, 3);
    put_terms(page, result);
}
