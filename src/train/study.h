/* One run on one table: its rows divided, and each fit made on them. */
#ifndef TRAIN_STUDY_H
#define TRAIN_STUDY_H

#include "design/split.h"
#include "train/driver.h"

typedef struct {
    lrtrain_context *context;
    lrtrain_settings settings;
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
    Design design;
    Objective held_out;
    Problem problem;
    Driver driver;
    Arena arena;
} Trial;

/* Poses the problem, for lr_drive. --init lists the terms of `whole`, or of this design if that is
 * NULL. Close it even after a failure. */
bool lr_trial_open(Trial *trial, Study *study, Rows rows, const Design *whole);
void lr_trial_close(Trial *trial);
/* For measuring the trial's θ on rows as they are, with no balancing and no penalty. */
Objective lr_trial_measure(const Trial *trial, Rows rows);

/* settings.c: gives the mode's settings their defaults, and unsets those that it does not use. */
void lr_settle_settings(lrtrain_settings *settings);
/* remarks.c: notes on what was decided for the user. */
void lr_remark_on_design(const Study *study, const lrtrain_settings *asked, const Design *design);
bool lr_remark_on_fit(const Study *study, const lrtrain_settings *asked, Driver *driver);

#endif
