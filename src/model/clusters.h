/* The gradient of the rows, summed within each cluster. */
#ifndef MODEL_CLUSTERS_H
#define MODEL_CLUSTERS_H

#include "fit/objective.h"

typedef struct {
    const double *u; /* laid out as θ is */
    /* For one output: the places in it of the large categories' levels, but for some that are 0. */
    const uint32_t *levels;
    size_t level_count;
} ClusterSum;

typedef void ClusterTaker(void *state, const ClusterSum *sum);

typedef struct {
    const Objective *objective;
    const double *theta;
    const double *alpha; /* an absorption's, for the sums of x̃, which has no levels; or nullptr */
    ClusterTaker *take;
    void *state;
} ClusterTask;

/* In a table with no groups, each row is a cluster, and one with a count stands for so many. */
bool lr_sum_clusters(const ClusterTask *task);

#endif
