/* Several runs side by side, for people. */
#include "cli/report.h"

#include "base/bounds.h"
#include "base/decimal.h"

/* What all the runs have in common, since their names give only how they differ. */
static void put_common_method(const Page *page, const Runs *runs) {
    const lrtrain_settings *first = &runs->results[0]->settings;
    bool same_mode = true, same_rate = first->lr > 0, same_schedule = true, same_optimizer = true;
    for (size_t i = 1; i < runs->count; i++) {
        const lrtrain_settings *settings = &runs->results[i]->settings;
        same_mode &= settings->mode == first->mode;
        same_rate &= settings->lr == first->lr;
        same_schedule &= settings->schedule == first->schedule;
        same_optimizer &=
            settings->optimizer == first->optimizer && settings->momentum == first->momentum;
    }
    Phrase method = {};
    lr_phrase_add(&method, "%s %s", same_mode ? lrtrain_mode_names[first->mode] : "several modes",
                  scaling_phrase(first));
    if (same_optimizer)
        list_optimizer(&method, first);
    if (same_rate)
        lr_phrase_list(&method, "lr %s", lr_rounded_numeral(first->lr, 6).text);
    if (same_schedule && first->schedule)
        lr_phrase_add(&method, "%s%s", same_rate ? "" : ", several rates", schedule_phrase(first));
    put_fact(page, "Method", method.text);
}

/* With its standard deviation, where there are several seeds. */
static void sheet_tally(Sheet *sheet, Tally tally, int digits) {
    Phrase text = {};
    if (!isnan(tally.mean))
        lr_phrase_add(&text, "%s", lr_rounded_numeral(tally.mean, digits).text);
    if (tally_deviation(tally) > 0)
        lr_phrase_add(&text, " (%s)", lr_rounded_numeral(tally_deviation(tally), 1).text);
    sheet_text(sheet, text.text);
}

static void add_group(Sheet *sheet, const Runs *runs, const Group *group,
                      const bool is_shown[RANKINGS]) {
    lrtrain_result *const *results = runs->results + group->first;
    Tally epochs = {}, cost = {};
    size_t counts[LRTRAIN_STOPPED_EARLY + 1] = {};
    for (size_t i = 0; i < group->count; i++) {
        tally_add(&epochs, (double)results[i]->epochs);
        tally_add(&cost, results[i]->cost);
        counts[results[i]->status]++;
    }
    Phrase status = {};
    for (size_t s = 0; s < COUNT_OF(counts); s++)
        if (counts[s] == group->count)
            lr_phrase_add(&status, "%s", lrtrain_status_names[s]);
        else if (counts[s])
            lr_phrase_list(&status, "%zu %s", counts[s], lrtrain_status_names[s]);
    sheet_text(sheet, group->name);
    sheet_text(sheet, status.text);
    for (Ranking ranking = 0; ranking < RANKINGS; ranking++)
        if (is_shown[ranking])
            sheet_tally(sheet, group_merit(runs, group, ranking), 4);
    sheet_count(sheet, (size_t)round(epochs.mean));
    sheet_tally(sheet, cost, 5);
}

/* On its own rows each loss wins by its own measure, so no one measure is a fair judge. */
static bool needs_every_winner(const Runs *runs) {
    bool differ = false;
    for (size_t i = 1; i < runs->count; i++)
        differ |= runs->results[i]->settings.loss != runs->results[0]->settings.loss ||
                  runs->results[i]->settings.model != runs->results[0]->settings.model;
    return differ && judged_metrics(runs->results[0]) == &runs->results[0]->training.metrics;
}

static void add_winner(Phrase *text, const Runs *runs, Ranking ranking) {
    size_t ties;
    const Group *winner = best_group(runs, ranking, &ties);
    lr_phrase_add(text, "%sby %s, %s", text->size ? "; " : "", ranking_names[ranking],
                  ties ? "a tie" : lr_excerpt(text_of(winner->name)).text);
}

static void put_verdict(const Page *page, const Runs *runs) {
    const lrtrain_result *first = runs->results[0];
    Phrase best = {};
    size_t ties;
    if (!runs->best) {
        put_fact(page, "Best", "none: every run diverged");
        return;
    }
    for (Ranking ranking = 0; needs_every_winner(runs) && ranking < RANKINGS; ranking++)
        if (all_have(runs, ranking))
            add_winner(&best, runs, ranking);
    if (!best.size)
        lr_phrase_add(&best, "%s, by %s",
                      lr_excerpt(text_of(best_group(runs, runs->ranking, &ties)->name)).text,
                      ranking_names[runs->ranking]);
    lr_phrase_add(
        &best, " (measures are from %s%s)",
        first->cv.rows        ? "cross-validation"
        : first->holdout.rows ? "the held-out rows"
                              : "the training rows",
        runs->groups.count < runs->count ? ", as the mean and standard deviation over seeds" : "");
    put_fact(page, "Best", best.text);
}

void write_comparison(const Page *page, const Runs *runs) {
    bool has_probabilities = false;
    for (size_t i = 0; i < runs->count; i++)
        has_probabilities |= runs->results[i]->settings.model == LRTRAIN_LOGISTIC;
    const bool is_shown[RANKINGS] = {[BY_CROSS_ENTROPY] = has_probabilities,
                                     [BY_MSE] = true,
                                     [BY_ERROR_RATE] = runs->results[0]->class_count > 0};
    Sheet sheet = {.left_columns = 2, .spare_columns = 2};
    sheet_text(&sheet, "run");
    sheet_text(&sheet, "status");
    for (Ranking ranking = 0; ranking < RANKINGS; ranking++)
        if (is_shown[ranking])
            sheet_text(&sheet, ranking_names[ranking]);
    sheet_text(&sheet, "epochs");
    sheet_text(&sheet, "own cost");
    sheet_end_row(&sheet);
    for (size_t g = 0; g < runs->groups.count; g++)
        add_group(&sheet, runs, &runs->groups.items[g], is_shown);
    put_data_facts(page, runs);
    put_common_method(page, runs);
    sheet_print(&sheet, page);
    put_remark(page, "");
    put_verdict(page, runs);
}
