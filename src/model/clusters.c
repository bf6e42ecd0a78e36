/* A cluster's sum has a dense part for the small parameters, and a chain of its levels. */
#include "model/clusters.h"

#include "design/feeder.h"
#include "fit/absorption.h"
#include "table/dictionary.h"

/* About the most doubles that the sums take at a time. More clusters take more passes. */
enum { MOST_SUMS = 1 << 23, DOUBLES_PER_LINK = 10 };

typedef struct {
    double sum;
    uint32_t parameter;
    uint32_t next; /* an index + 1, or 0 */
} LevelSum;

typedef struct {
    const ClusterTask *task;
    size_t passes, pass; /* each takes the clusters whose number leaves it as the remainder */
    Matrix small;        /* a row for each of those, with a run for each output */
    uint32_t *heads;     /* of their chains, as a link's `next` */
    bool *has_rows;
    Dictionary places; /* of the links, by cluster and parameter */
    Buffer links;
    double *u;
    uint32_t *levels;
} Summer;

static LevelSum *links_of(const Summer *self) {
    return (LevelSum *)(void *)self->links.data;
}

static void add_to_level(Summer *self, size_t cluster, uint32_t parameter, double slope) {
    const uint64_t pair = key_of_pair(cluster, parameter);
    const size_t place = dictionary_find(&self->places, PAIR_TEXT, pair);
    if (place != NOT_FOUND) {
        links_of(self)[place].sum += slope;
        return;
    }
    lr_buffer_add(&self->links, &(LevelSum){slope, parameter, self->heads[cluster]},
                  sizeof(LevelSum));
    self->links.failed =
        self->links.failed || lr_dictionary_add(&self->places, PAIR_TEXT, pair) == NOT_FOUND;
    self->heads[cluster] = (uint32_t)self->places.count;
}

static void add_row(Summer *self, const Block *block, size_t row, size_t cluster) {
    const Design *design = block->design;
    const uint32_t *ones = ones_of(block, row);
    double *sum = row_of(&self->small, cluster);
    if (self->task->alpha) {
        lr_absorbed_row(block, row, self->task->alpha, self->u);
        block->kernels->add_scaled(sum, block->slope[row], self->u, design->small_parameters);
        return;
    }
    for (size_t k = 0; k < design->response->outputs; k++, sum += design->small_parameters) {
        const double slope = block->slope[k * block->stride + row];
        block->kernels->add_scaled(sum, slope, row_of(&block->x.dense, row), design->width);
        for (size_t c = 0; c < design->small_categories; c++)
            sum[ones[c]] += slope;
        for (size_t c = design->small_categories; c < design->category_count; c++)
            add_to_level(self, cluster, (uint32_t)(k * design->parameters) + ones[c], slope);
    }
}

static void find_slopes(const ClusterTask *task, const Block *block) {
    lr_block_apply(block, task->theta, task->objective->loss, task->objective->threshold, NULL);
}

static void take_rows(void *state, const Block *block) {
    Summer *self = state;
    find_slopes(self->task, block);
    for (size_t i = 0; i < block->count; i++) {
        const size_t group = group_of(block->records[i], block->layout),
                     cluster = self->passes > 1 ? group / self->passes : group;
        if (cluster * self->passes + self->pass == group) {
            self->has_rows[cluster] = true;
            add_row(self, block, i, cluster);
        }
    }
}

/* Leaves the cluster empty, and the levels of u at 0. */
static void hand_over(const Summer *self, size_t cluster) {
    const Design *design = self->task->objective->design;
    double *small = row_of(&self->small, cluster);
    size_t count = 0;
    for (size_t k = 0; k < design->response->outputs; k++)
        memcpy(self->u + k * design->parameters, small + k * design->small_parameters,
               design->small_parameters * sizeof *small);
    for (uint32_t at = self->heads[cluster]; at; at = links_of(self)[at - 1].next) {
        const LevelSum *link = &links_of(self)[at - 1];
        self->u[link->parameter] = link->sum;
        self->levels[count++] = link->parameter;
    }
    self->task->take(self->task->state, &(ClusterSum){self->u, self->levels, count});
    while (count)
        self->u[self->levels[--count]] = 0;
    memset(small, 0, self->small.width * sizeof *small);
    self->heads[cluster] = 0;
    self->has_rows[cluster] = false;
}

static void forget_links(Summer *self) {
    lr_dictionary_clear(&self->places);
    self->links.size = 0;
}

/* A count of w is w rows, each with 1/w of the slope. One output is all that needs this. */
static void take_lone_rows(void *state, const Block *block) {
    Summer *self = state;
    find_slopes(self->task, block);
    for (size_t i = 0; !self->links.failed && i < block->count; i++) {
        block->slope[i] /= block->design->has_counts ? sqrt(block->weight[i]) : 1;
        add_row(self, block, i, 0);
        hand_over(self, 0);
        forget_links(self);
    }
}

static size_t count_passes(const ClusterTask *task, size_t groups) {
    const Design *design = task->objective->design;
    const double levels = (double)(design->parameters - design->small_parameters),
                 per_row = (double)(design->category_count - design->small_categories),
                 links = task->alpha
                             ? 0
                             : fmin((double)groups * levels, (double)design->rows * per_row);
    return 1 + (size_t)((double)design->response->outputs *
                        ((double)(groups * design->small_parameters) + DOUBLES_PER_LINK * links) /
                        MOST_SUMS);
}

bool lr_sum_clusters(const ClusterTask *task) {
    const Objective *objective = task->objective;
    const Design *design = objective->design;
    const size_t groups = objective->rows.table->group_count, passes = count_passes(task, groups),
                 count = larger(divide_up(groups, passes), 1),
                 width = design->response->outputs * design->small_parameters;
    Arena arena = {0};
    Summer self = {task,
                   passes,
                   .small = {NEW(&arena, double, count *width), count, width, width},
                   .heads = NEW(&arena, uint32_t, count),
                   .has_rows = NEW(&arena, bool, count),
                   .u = new_vector(objective, &arena),
                   .levels = NEW(&arena, uint32_t, theta_size(design))};
    Feeder feeder;
    bool ok = lr_feeder_open(&feeder, objective->executor->context, &objective->rows, design,
                             &(lrtrain_settings){.shuffle = false}) &&
              arena_ok(&arena, error_of(objective));
    for (; ok && self.pass < passes; self.pass++) {
        ok = lr_feed_epoch(&feeder, groups ? take_rows : take_lone_rows, &self) &&
             buffer_ok(&self.links, error_of(objective));
        for (size_t cluster = 0; ok && cluster < count; cluster++)
            if (self.has_rows[cluster])
                hand_over(&self, cluster);
        forget_links(&self);
    }
    lr_feeder_close(&feeder);
    lr_dictionary_free(&self.places);
    lr_buffer_free(&self.links);
    lr_arena_free(&arena);
    return ok;
}
