/* Gets from a problem to a fit: solves it, diagnoses what stops the solver, applies the remedy, and
 * solves again. */
#ifndef TRAIN_DRIVER_H
#define TRAIN_DRIVER_H

#include "diagnosis/separation.h"
#include "fit/fit.h"
#include "fit/stopping.h"

/* What an exact fit has found of a descent's cost. */
typedef struct {
    bool was_sought, is_separated;
    double cost; /* or NaN */
} Optimum;

typedef struct {
    Monitor monitor;
    const Problem *problem;
    Optimum *optimum; /* sought when it is first needed */
} OptimumMonitor;

typedef struct {
    Fit fit;
    const Problem *asked;

    /* What was found of separation, and in which problem. */
    bool is_separated;
    Problem separated;
    Separators separators;
    Phrase parted_classes;
    LevelRanks ranks;
    SeparationMonitor monitor;
    double *sure_scores; /* a start at which the separated rows are sure; or nullptr */
    bool *is_sure;       /* a level with no other rows, which is held there */
    size_t sure_levels;  /* that have only one class */

    Optimum optimum;
    OptimumMonitor optimum_monitor;
    Arena arena;
} Driver;

/* The problem needs no `free` or `penalised`, and must outlive the driver. Close it even after a
 * failure. */
bool lr_drive(Driver *driver, const Problem *asked);
void lr_driver_close(Driver *driver);
/* What comes before and after the solver, for a descent that the caller runs beside others. */
bool lr_driver_prepare(Driver *driver, const Problem *asked);
bool lr_driver_conclude(Driver *driver);

/* Sets θ in the file's units, as lr_drive does, after a change to the solution. */
void lr_finish_fit(Fit *fit);

/* For an exact fit that has been found separated. */
bool lr_driver_explain(Driver *driver, Phrase *cause);
/* Only finds whether the problem has an optimum, and its cost. */
bool lr_drive_to_optimum(const Problem *asked, Optimum *optimum);

/* optimum.c */
OptimumMonitor lr_optimum_monitor(const Problem *problem, Optimum *optimum);
bool lr_find_optimum_if_cheap(Driver *driver);

#endif
