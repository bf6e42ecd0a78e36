/* Several runs side by side, for people. */
#include "cli/report.h"

#include "base/bounds.h"
#include "base/decimal.h"

/* What all the runs have in common, since their names give only how they differ. */
static void put_common_method(Session *session, const Runs *runs) {
    const lrtrain_settings *first = &runs->results[0]->settings;
    bool same_mode = true, same_rate = first->lr > 0, same_schedule = true;
    for (size_t i = 1; i < runs->count; i++) {
        same_mode &= runs->results[i]->settings.mode == first->mode;
        same_rate &= runs->results[i]->settings.lr == first->lr;
        same_schedule &= runs->results[i]->settings.schedule == first->schedule;
    }
    Phrase method = {0};
    lr_phrase_add(&method, "%s %s", same_mode ? lrtrain_mode_names[first->mode] : "several modes",
                  scaling_phrase(first));
    if (same_rate)
        lr_phrase_list(&method, "lr %s", lr_rounded_numeral(first->lr, 6).text);
    if (same_schedule && first->schedule)
        lr_phrase_add(&method, "%s%s", same_rate ? "" : ", several rates", schedule_phrase(first));
    put_fact(&session->outputs.report, session->terminal.width, "Method", method.text);
}

void write_comparison(Session *session, const Runs *runs) {
    static const char *const headings[] = {"run",           "status", "epochs",    "own cost",
                                           "cross_entropy", "mse",    "error_rate"};
    enum { COMMON = 4 };
    bool has_probabilities = false;
    for (size_t i = 0; i < runs->count; i++)
        has_probabilities |= runs->results[i]->settings.model == LRTRAIN_LOGISTIC;
    const bool is_shown[] = {has_probabilities, true,
                             !isnan(runs->results[0]->training.metrics.accuracy)};
    Sheet sheet = {.left_columns = 2};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (i < COMMON || is_shown[i - COMMON])
            sheet_text(&sheet, headings[i]);
    sheet_end_row(&sheet);
    for (size_t i = 0; i < runs->count; i++) {
        const lrtrain_result *result = runs->results[i];
        const lrtrain_metrics *metrics = judged_metrics(result);
        const double measures[] = {metrics->cross_entropy, metrics->mse, 1 - metrics->accuracy};
        sheet_text(&sheet, runs->names[i]);
        sheet_text(&sheet, lrtrain_status_names[result->status]);
        sheet_count(&sheet, result->epochs);
        sheet_number(&sheet, result->cost, 5);
        for (size_t m = 0; m < COUNT_OF(measures); m++)
            if (is_shown[m])
                sheet_number(&sheet, measures[m], 4);
    }
    Buffer *out = &session->outputs.report;
    put_data_facts(session, runs);
    put_common_method(session, runs);
    sheet_print(&sheet, session->terminal.width, out);
    const lrtrain_result *first = runs->results[0];
    const char *rows = first->cv.rows        ? "cross-validation"
                       : first->holdout.rows ? "the held-out rows"
                                             : "the training rows";
    Phrase best = {0};
    if (runs->best)
        lr_phrase_add(&best, "%s, by %s (measures are from %s)",
                      lr_excerpt(text_of(runs->best_name)).text, runs->measure, rows);
    lr_buffer_put(out, "\n");
    put_fact(out, session->terminal.width, "Best",
             runs->best ? best.text : "none: every run diverged");
}
