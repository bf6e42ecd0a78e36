/* Gets from a problem to a fit: solves it, diagnoses what stops the solver, applies the remedy, and
 * solves again. */
#ifndef TRAIN_DRIVER_H
#define TRAIN_DRIVER_H

#include "diagnosis/separation.h"
#include "fit/fit.h"

typedef struct {
    Fit fit;
    const Problem *asked;
    lrtrain_mode first_mode; /* the one asked for, or chosen for it */

    /* What was found of separation, and in which problem. */
    bool is_separated;
    Problem separated;
    Separators separators;
    SeparationMonitor monitor;
    Arena arena;
} Driver;

/* The problem needs no `free` or `penalised`, and must outlive the driver. Close it even after a
 * failure. */
bool lr_drive(Driver *driver, const Problem *asked);
void lr_driver_close(Driver *driver);
/* For an exact fit that has been found separated. */
bool lr_driver_explain(Driver *driver, Phrase *cause);

#endif
