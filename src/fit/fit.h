/* A fit as it ended: the problem that was solved at last, after any remedy, and its solution. */
#ifndef FIT_FIT_H
#define FIT_FIT_H

#include "fit/method.h"

typedef struct {
    Problem problem; /* its settings hold what was chosen */
    Solution solution;
    const char **aliases; /* for each term, why it was left out, or nullptr */
    bool is_optimal;      /* whatever its status says of the problem that was asked */
} Fit;

#endif
