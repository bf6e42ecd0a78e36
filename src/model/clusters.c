/* A cluster's sum is dense or, where most clusters lack most levels of the large categories, has a
 * chain of those that it has. */
#include "model/clusters.h"

#include "design/feeder.h"
#include "fit/absorption.h"
#include "table/dictionary.h"

/* About the most doubles that the sums take at a time. More clusters take more passes. */
constexpr int MOST_SUMS = 1 << 23;
constexpr int DOUBLES_PER_LINK = 10;
/* Looking up a link takes as long as clearing and reading so many cells of a dense sum. */
constexpr int CELLS_PER_LOOKUP = 4;

typedef struct {
    double sum;
    uint32_t parameter;
    uint32_t next; /* an index + 1, or 0 */
} LevelSum;

typedef struct {
    const ClusterTask *task;
    size_t dense_categories, dense_parameters; /* the first of each output's */
    size_t passes, pass; /* each takes the clusters whose number leaves it as the remainder */
    Matrix dense;        /* a row for each of those, with a run for each output */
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
    double *sum = row_of(&self->dense, cluster);
    if (self->task->alpha) {
        lr_absorbed_row(block, row, self->task->alpha, self->u);
        block->kernels->add_scaled(sum, block->slope[row], self->u, design->small_parameters);
        return;
    }
    for (size_t k = 0; k < design->response->outputs; k++, sum += self->dense_parameters) {
        const double slope = block->slope[k * block->stride + row];
        block->kernels->add_scaled(sum, slope, row_of(&block->x.dense, row), design->width);
        for (size_t c = 0; c < self->dense_categories; c++)
            sum[ones[c]] += slope;
        for (size_t c = self->dense_categories; c < design->category_count; c++)
            add_to_level(self, cluster, (uint32_t)(k * design->parameters) + ones[c], slope);
    }
}

static void find_slopes(const ClusterTask *task, const Block *block) {
    lr_block_apply(block, task->theta, task->objective->loss, task->objective->threshold, nullptr);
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

/* Leaves the cluster empty, and no chained level in u. */
static void hand_over(const Summer *self, size_t cluster) {
    const Design *design = self->task->objective->design;
    double *dense = row_of(&self->dense, cluster);
    size_t count = 0;
    for (size_t k = 0; k < design->response->outputs; k++)
        memcpy(self->u + k * design->parameters, dense + k * self->dense_parameters,
               self->dense_parameters * sizeof *dense);
    for (size_t j = design->small_parameters; j < self->dense_parameters; j++) {
        self->levels[count] = (uint32_t)j;
        count += dense[j] != 0;
    }
    for (uint32_t at = self->heads[cluster]; at; at = links_of(self)[at - 1].next) {
        const LevelSum *link = &links_of(self)[at - 1];
        self->u[link->parameter] = link->sum;
        self->levels[count++] = link->parameter;
    }
    self->task->take(self->task->state, &(ClusterSum){self->u, self->levels, count});
    while (count)
        self->u[self->levels[--count]] = 0;
    memset(dense, 0, self->dense.width * sizeof *dense);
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

/* With no groups there is one dense sum, and so one pass. */
static Summer plan_sums(const ClusterTask *task, size_t groups) {
    const Design *design = task->objective->design;
    const double cells = (double)groups * (double)(design->parameters - design->small_parameters),
                 lookups =
                     (double)(design->rows * (design->category_count - design->small_categories));
    const bool is_dense = !task->alpha && cells <= CELLS_PER_LOOKUP * lookups;
    Summer self = {task, is_dense ? design->category_count : design->small_categories,
                   is_dense ? design->parameters : design->small_parameters, .passes = 1};
    const double doubles = (double)groups * (double)self.dense_parameters +
                           (is_dense || task->alpha ? 0 : DOUBLES_PER_LINK * lookups);
    self.passes += (size_t)((double)design->response->outputs * doubles / MOST_SUMS);
    return self;
}

bool lr_sum_clusters(const ClusterTask *task) {
    const Objective *objective = task->objective;
    const Design *design = objective->design;
    const size_t groups = objective->rows.table->group_count;
    Summer self = plan_sums(task, groups);
    const size_t count = larger(divide_up(groups, self.passes), 1),
                 width = design->response->outputs * self.dense_parameters;
    Arena arena = {};
    self.dense = (Matrix){NEW(&arena, double, count *width), count, width, width};
    self.heads = NEW(&arena, uint32_t, count);
    self.has_rows = NEW(&arena, bool, count);
    self.u = new_vector(objective, &arena);
    self.levels = NEW(&arena, uint32_t, theta_size(design));
    Feeder feeder;
    bool ok = lr_feeder_open(&feeder, objective->executor->context, &objective->rows, design,
                             &(lrtrain_settings){.shuffle = false}) &&
              arena_ok(&arena, error_of(objective));
    for (; ok && self.pass < self.passes; self.pass++) {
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
