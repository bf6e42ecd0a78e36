/* lrtrain predict, and lrtrain eval. */
#include "cli/gallery.h"
#include "cli/metrics.h"
#include "cli/report.h"

#include "base/decimal.h"

static lrtrain_model *load_model(Session *session, lrtrain_apply_options *apply) {
    const Arguments *arguments = &session->arguments;
    const char *const *operands = arguments->operands.items;
    *apply = (lrtrain_apply_options){.read = session->read,
                                     .keep = arguments->values[OPT_KEEP],
                                     .printable = session->outputs.takes_stdout &&
                                                  lr_system_terminal_width(stdout)};
    const bool is_usable =
        parse_fraction(OPT_INTERVAL, value_of(arguments, OPT_INTERVAL), &apply->interval,
                       &session->context.error) &&
        parse_fraction(OPT_THRESHOLD, value_of(arguments, OPT_THRESHOLD), &apply->threshold,
                       &session->context.error) &&
        (strcmp(operands[0], "-") != 0 ||
         !reads_standard_input((lrtrain_list){operands + 1, arguments->operands.count - 1}) ||
         BAD_USAGE(&session->context.error,
                   "the model and the data cannot both be standard input"));
    return is_usable ? lrtrain_model_load(&session->context, operands[0]) : nullptr;
}

bool run_predict(Session *session) {
    lrtrain_apply_options apply;
    lrtrain_model *model = load_model(session, &apply);
    lrtrain_predictions *predictions =
        model ? lrtrain_predict(&session->context, model, session->arguments.operands.items[1],
                                &apply)
              : nullptr;
    output_for(&session->outputs, OPT_OUTPUT)->predictions = predictions;
    const bool done = predictions && deliver(session);
    lrtrain_predictions_free(predictions);
    lrtrain_model_free(model);
    return done;
}

static void write_evaluation_json(Session *session, const lrtrain_evaluation *evaluation) {
    const size_t classes = evaluation->class_count;
    JsonWriter json = {.out = &session->outputs.report};
    lr_json_open(&json, nullptr, '{', JSON_SPREAD);
    lr_json_number(&json, "rows", (double)evaluation->score.rows);
    lr_json_number(&json, "skipped_rows", (double)evaluation->skipped_rows);
    lr_json_number(&json, "dropped_rows", (double)evaluation->dropped_rows);
    lr_json_number(&json, "filled_cells", (double)evaluation->filled_cells);
    console_list_notes(&session->console, &json);
    write_metrics_json(&json, "metrics", &evaluation->score.metrics);
    if (classes) {
        lr_json_strings(&json, "classes", evaluation->classes, classes);
        lr_json_open(&json, "confusion", '[', JSON_SPREAD);
        for (size_t actual = 0; actual < classes; actual++)
            lr_json_numbers(&json, nullptr, evaluation->confusion + actual * classes, classes);
        lr_json_close(&json, ']');
    }
    lr_json_close(&json, '}');
}

static void write_evaluation(const Page *page, const char *path,
                             const lrtrain_evaluation *evaluation) {
    const size_t classes = evaluation->class_count;
    Phrase read = {};
    lr_phrase_add(&read, "%.400s: %zu row%s", path, evaluation->score.rows,
                  plural(evaluation->score.rows));
    put_fact(page, "Data", read.text);
    put_handling(page,
                 (Handling){evaluation->skipped_rows, evaluation->dropped_rows,
                            evaluation->filled_cells, evaluation->weighting, evaluation->weight});
    if (classes == 2 && evaluation->threshold != 0.5) {
        Phrase threshold = {};
        lr_phrase_add(&threshold, "positive from the threshold %s",
                      lr_numeral(evaluation->threshold).text);
        put_fact(page, "Target", threshold.text);
    }
    put_scores(page, (const lrtrain_score *const[]){&evaluation->score},
               (const char *const[]){"value"}, 1);
    Sheet sheet = {.left_columns = 1};
    sheet_text(&sheet, "actual \\ predicted");
    for (size_t c = 0; c < classes; c++)
        sheet_text(&sheet, evaluation->classes[c]);
    sheet_end_row(&sheet);
    for (size_t actual = 0; actual < classes; actual++) {
        sheet_text(&sheet, evaluation->classes[actual]);
        for (size_t c = 0; c < classes; c++)
            sheet_number(&sheet, evaluation->confusion[actual * classes + c], 10);
    }
    sheet_print(&sheet, page);
}

static void write_page(Session *session, const char *path, const lrtrain_evaluation *evaluation,
                       Buffer *out) {
    const Page page =
        open_html(out, title_of(session, "Evaluation on", path), session->arguments.words);
    put_notes(&page, &session->console.said);
    write_evaluation(&page, path, evaluation);
    draw_evaluation(session, evaluation, &page);
    close_html(&page);
}

bool run_eval(Session *session) {
    const char *path = session->arguments.operands.items[1];
    Output *report = output_for(&session->outputs, OPT_REPORT);
    lrtrain_apply_options apply;
    lrtrain_model *model = load_model(session, &apply);
    apply.sample_rows = report ? SAMPLED_ROWS : 0;
    lrtrain_evaluation *evaluation =
        model ? lrtrain_evaluate(&session->context, model, path, &apply) : nullptr;
    if (evaluation && is_given(&session->arguments, OPT_JSON))
        write_evaluation_json(session, evaluation);
    else if (evaluation)
        write_evaluation(&session->page, evaluation->name, evaluation);
    if (evaluation && report)
        write_page(session, evaluation->name, evaluation, &report->text);
    const bool done = evaluation && deliver(session);
    lrtrain_evaluation_free(evaluation);
    lrtrain_model_free(model);
    return done;
}
