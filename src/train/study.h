/* One run on one table: its rows divided, and each fit made on them. */
#ifndef TRAIN_STUDY_H
#define TRAIN_STUDY_H

#include "design/formula.h"
#include "design/split.h"
#include "train/driver.h"

typedef struct {
    lrtrain_context *context;
    lrtrain_settings settings;
    bool chose_optimizer;
    bool keeps_scale; /* even for an exact fit, so that its θ can be set beside a descent's */
    Response response;
    Executor executor;
    Split split;
    Arena arena;
} Study;

/* Close it even after a failure. */
bool lr_study_open(Study *study, lrtrain_context *context, const lrtrain_table *table,
                   const lrtrain_settings *settings);
void lr_study_close(Study *study);

/* A design learnt from some rows, and a fit on them. */
typedef struct {
    Expansion expansion;
    Design design;
    KeptPairs pairs;
    Objective held_out;
    Problem problem;
    Driver driver;
    Arena arena;
} Trial;

/* Poses the problem, for lr_drive. `whole` is nullptr or, for a fold, the design whose terms --init
 * lists. Close it even after a failure. */
bool lr_trial_open(Trial *trial, Study *study, Rows rows, const Design *whole);
void lr_trial_close(Trial *trial);
/* For measuring the trial's θ on rows as they are, with no balancing and no penalty. */
Objective lr_trial_measure(const Trial *trial, Rows rows);

/* train.c: what lrtrain_train does before and after it drives the trial. */
typedef struct {
    lrtrain_settings asked;
    Study study;
    Trial trial;
    lrtrain_result *result;
} Run;

/* Close it even after a failure. */
bool lr_run_open(Run *run, lrtrain_context *context, const lrtrain_table *table,
                 const lrtrain_settings *settings);
/* The result, or nullptr. */
lrtrain_result *lr_run_close(Run *run, bool has_fit);

/* Where penalties have to be judged, and --cv does not say. */
constexpr int USUAL_FOLDS = 5;

static inline bool chooses_penalty(const lrtrain_settings *settings) {
    return settings->l1 == LRTRAIN_CHOSEN || settings->l2 == LRTRAIN_CHOSEN;
}

/* path.c: where that is so, sets the study's penalty and the result's path. */
bool lr_choose_penalty(Study *study, lrtrain_result *result, Arena *arena);

/* start.c */
bool lr_trial_start(Trial *trial, const Design *whole);
/* The parameter of the design's term with each name, or NO_TERM. */
size_t *lr_match_terms(const Design *design, const char *const *names, size_t count, Arena *arena);
constexpr size_t NO_TERM = SIZE_MAX;

/* settings.c: gives the mode's settings their defaults, and unsets those that it does not use. */
void lr_settle_settings(lrtrain_settings *settings);
/* Fails for what needs the rows in one place. */
bool lr_check_for_engine(const lrtrain_settings *settings, lrtrain_error *error);
/* For settings whose model is resolved; 0 if the target is a number. */
size_t lr_class_count(const lrtrain_table *table, const lrtrain_settings *settings);
/* For the optimum of the same rows and terms: of least squares if the model is linear, or else of
 * cross-entropy. It has no penalty. */
lrtrain_settings lr_exact_settings(const lrtrain_settings *settings);
/* remarks.c: notes on what was decided for the user. */
void lr_remark_on_design(const Study *study, const lrtrain_settings *asked, const Design *design);
bool lr_remark_on_fit(const Study *study, const lrtrain_settings *asked, Driver *driver);

#endif
