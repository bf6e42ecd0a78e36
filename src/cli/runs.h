/* The runs that the options ask for: one for train, or a grid for compare. */
#ifndef CLI_RUNS_H
#define CLI_RUNS_H

#include "cli/session.h"
#include "fit/method.h"

enum { MOST_RUNS = 10000 };

typedef struct {
    size_t count;
    lrtrain_settings *settings;
    const char **names;
    lrtrain_result **results;
    const lrtrain_table_info *data;
    lrtrain_missing missing;

    /* What the runs are ranked by. */
    const char *measure, *measured_on;
    const lrtrain_result *best; /* NULL if all diverged */
    const char *best_name;
} Runs;

/* Every combination of the options' values, which is all that can be known before the data. */
bool list_runs(Session *session, Runs *runs);
/* Keeps, once each, the combinations that suit the table, and names them. */
bool settle_runs(Session *session, Runs *runs, const lrtrain_table *table,
                 const lrtrain_table *test);
/* By a measure that all the runs have, since their costs may differ in kind. */
void rank_runs(Runs *runs);

/* From rows that the run did not train on, where there are any. Cross-validation comes first,
 * so that held-out rows can judge its choice. */
static inline const lrtrain_metrics *judged_metrics(const lrtrain_result *result) {
    return &(result->cv.rows        ? &result->cv
             : result->holdout.rows ? &result->holdout
                                    : &result->training)
                ->metrics;
}

/* "mistakes" for a perceptron. */
const char *loss_name(const lrtrain_settings *settings);

/* report.c, comparison.c, json.c and summary.c */
void write_report(Session *session, const Runs *runs);
void write_comparison(Session *session, const Runs *runs);
void write_runs_json(Session *session, const Runs *runs);
void write_summary(const Runs *runs, Buffer *out);

#endif
