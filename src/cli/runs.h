/* The runs that the options ask for: one for train, or a grid for compare. */
#ifndef CLI_RUNS_H
#define CLI_RUNS_H

#include "cli/groups.h"
#include "cli/session.h"
#include "fit/method.h"

typedef enum { BY_CROSS_ENTROPY, BY_MSE, BY_ERROR_RATE, RANKINGS } Ranking;
extern const char *const ranking_names[RANKINGS];

typedef struct {
    size_t count;
    lrtrain_settings *settings;
    const char **names;
    lrtrain_result **results;
    Groups groups;
    const lrtrain_table *table;
    const lrtrain_table_info *data;
    lrtrain_missing missing;

    /* What the runs are ranked by. */
    Ranking ranking;
    const char *measured_on;
    const lrtrain_result *best; /* nullptr if all diverged */
    const char *best_name;
} Runs;

/* Every combination of the options' values, which is all that can be known before the data. */
bool list_runs(Session *session, Runs *runs);
/* Keeps, once each, the combinations that suit the table, and names them. */
bool settle_runs(Session *session, Runs *runs, const lrtrain_table *table,
                 const lrtrain_table *test);

/* ranking.c: by a measure that all the runs have, since their costs may differ in kind. Of several
 * seeds, the best run is the best of the group with the best mean. */
void rank_runs(Runs *runs);
bool all_have(const Runs *runs, Ranking ranking);
Tally group_merit(const Runs *runs, const Group *group, Ranking ranking);
/* nullptr if every run diverged. `ties` counts the others that are as good. */
const Group *best_group(const Runs *runs, Ranking ranking, size_t *ties);

static inline const lrtrain_result *first_of_group(const Runs *runs, size_t group) {
    return runs->results[runs->groups.items[group].first];
}

static inline size_t outputs_of(const lrtrain_result *result) {
    return result->class_count > 2 ? result->class_count : 1;
}

static inline bool has_robust_errors(const lrtrain_table_info *data, const lrtrain_result *result) {
    return result->settings.robust || data->weighting == LRTRAIN_SAMPLING_WEIGHTS;
}

static inline bool has_lasso_path(const lrtrain_result *result) {
    return result->path[0].l1 != result->path[1].l1;
}

/* With its class, if it has one. Blank if the arena has failed. */
static inline const char *label_of(const lrtrain_term *term, Arena *arena) {
    const char *label = term->class_name
                            ? lr_arena_format(arena, "%s:%s", term->class_name, term->name)
                            : term->name;
    return label ? label : "";
}

static inline bool is_same_term(const lrtrain_term *a, const lrtrain_term *b) {
    return strcmp(a->name, b->name) == 0 &&
           (!a->class_name || !b->class_name || strcmp(a->class_name, b->class_name) == 0);
}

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

/* report.c, comparison.c, json.c, summary.c and trace_file.c */
void write_report(const Page *page, const Runs *runs);
void write_comparison(const Page *page, const Runs *runs);
void write_runs_json(Session *session, const Runs *runs);
void write_summary(const Runs *runs, Buffer *out);
void write_trace(const Runs *runs, Buffer *out, Arena *arena);
/* A comma, and the value if it applies and is a number. */
void put_csv_number(Buffer *out, double value, bool applies);

/* part_command.c: refuses, before any work, what needs the rows in one place. */
bool check_engine(Session *session, const Runs *runs);

#endif
