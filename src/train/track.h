/* The fits on one choice of rows, along a path of penalties. Each starts from the one before it. */
#ifndef TRAIN_TRACK_H
#define TRAIN_TRACK_H

#include "fit/quadratic.h"
#include "fit/row_space.h"
#include "fit/working_set.h"
#include "train/study.h"

typedef struct {
    Trial trial;
    double *latest;  /* θ */
    size_t siblings; /* tracks that share the memory, this one included */
    RowSpace row_space;
    Quadratic training_sums, held_out_sums;
    WorkingSet working_set; /* open while it takes the driver's place */
    bool needs_driver;
    Point held_out;
} Track;

typedef struct {
    double l1, l2;
} Penalties;

/* As lr_trial_open, but for an exact fit whatever the study's mode. */
bool lr_track_open(Track *track, Study *study, Rows rows, const Design *whole);
void lr_track_close(Track *track);
/* Leaves θ in the driver's solution, which lr_finish_fit can then complete. */
bool lr_track_fit(Track *track, Executor *executor, Penalties penalties, double tolerance);
/* On the fold that it leaves out. */
bool lr_track_measure(Track *track);

#endif
