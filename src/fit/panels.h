/* Shares work on many vectors among the threads, a panel of them at a time. */
#ifndef FIT_PANELS_H
#define FIT_PANELS_H

#include "design/pass.h"
#include "linalg/panel.h"

typedef struct {
    size_t first, count; /* of its vectors, among them all */
    double *x;           /* which starts at 0 */
    double *spare;       /* as large */
} Panel;

/* Runs beside those of other panels. */
typedef void PanelWork(const void *state, const Panel *panel);

/* For `count` vectors of `size` elements, which is 0 if the work needs no room. */
bool lr_for_each_panel(const Executor *executor, size_t count, size_t size, PanelWork *work,
                       const void *state);

#endif
