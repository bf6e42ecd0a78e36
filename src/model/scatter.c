#include "model/scatter.h"

#include "design/feeder.h"

/* Numbers in the clusters' sums at a time. More clusters than that holds take more passes. */
enum { MOST_SUMS = 1 << 23 };
/* A sum is sparse if at most one entry in so many is not 0. */
enum { SPARSE_SHARE = 8 };

typedef struct {
    Scatter *scatter;
    const Objective *objective;
    const double *theta;
    const Hessian *hessian;
    Matrix sums; /* a row for each cluster from `first`, laid out as θ is */
    size_t first;
    bool *is_seen;
    Matrix waiting; /* dense u, which are added together */
    double *x, *scratch;
    size_t *entries;
} Gatherer;

/* S += u uᵀ, if so few of u's entries are not 0 that it is quicker to take them one by one. */
static bool add_if_sparse(const Gatherer *self, const double *u) {
    const Matrix *scatter = &self->scatter->matrix;
    size_t count = 0;
    for (size_t j = 0; j < scatter->count; j++) {
        self->entries[count] = j;
        count += u[j] != 0;
    }
    if (count * SPARSE_SHARE > scatter->count)
        return false;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a; b < count; b++)
            row_of(scatter, self->entries[a])[self->entries[b]] +=
                u[self->entries[a]] * u[self->entries[b]];
    return true;
}

static void add_waiting(Gatherer *self) {
    const Matrix gram = {self->scatter->matrix.x, self->waiting.width, self->waiting.width,
                         self->scatter->matrix.stride};
    if (self->waiting.count)
        self->objective->executor->kernels->add_gram(&self->waiting, NULL, 1, &gram, self->scratch);
    self->waiting.count = 0;
}

/* Clears the sum. */
static void add_sum(Gatherer *self, double *sum) {
    double *u = row_of(&self->waiting, self->waiting.count);
    for (size_t j = 0; j < self->scatter->matrix.count; j++)
        u[j] = sum[self->hessian->index[j]];
    memset(sum, 0, self->sums.width * sizeof *sum);
    if (self->scatter->is_whitened)
        lr_hessian_whiten(self->hessian, self->objective, u);
    if (!add_if_sparse(self, u) && ++self->waiting.count == GRAM_MAX_ROWS)
        add_waiting(self);
}

static void add_row(const Gatherer *self, const Block *block, size_t row, double *sum) {
    const Design *design = block->design;
    if (self->hessian->absorption) {
        lr_absorbed_row(block, row, self->hessian->absorption->alpha.x, self->x);
        block->kernels->add_scaled(sum, block->slope[row], self->x, design->small_parameters);
        return;
    }
    for (size_t output = 0; output < design->response->outputs; output++) {
        const double slope = block->slope[output * block->stride + row];
        block->kernels->add_scaled(sum, slope, row_of(&block->x.dense, row), design->width);
        for (size_t c = 0; c < block->x.sparse_count; c++)
            sum[ones_of(block, row)[c]] += slope;
        sum += design->parameters;
    }
}

static void take_rows(void *state, const Block *block) {
    Gatherer *self = state;
    lr_block_apply(block, self->theta, self->objective->loss, self->objective->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        const size_t group = group_of(block->records[i], block->layout),
                     place = group - self->first;
        self->scatter->groups += !self->is_seen[group];
        self->is_seen[group] = true;
        if (place < self->sums.count)
            add_row(self, block, i, row_of(&self->sums, place));
    }
}

/* A row with a count stands for so many, each of which is a group. */
static void take_lone_rows(void *state, const Block *block) {
    Gatherer *self = state;
    lr_block_apply(block, self->theta, self->objective->loss, self->objective->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        block->slope[i] /= block->design->has_counts ? sqrt(block->weight[i]) : 1;
        add_row(self, block, i, self->sums.x);
        add_sum(self, self->sums.x);
    }
}

static bool gather(Gatherer *self, Arena *arena) {
    const Objective *objective = self->objective;
    const size_t groups = objective->rows.table->group_count,
                 width = round_up(self->scatter->matrix.count, VECTOR_WIDTH),
                 size = self->hessian->absorption ? objective->design->small_parameters
                                                  : theta_size(objective->design),
                 count = groups ? smaller(groups, MOST_SUMS / size) : 1;
    self->sums = (Matrix){NEW(arena, double, count *size), count, size, size};
    self->entries = NEW(arena, size_t, width);
    self->waiting = (Matrix){NEW(arena, double, GRAM_MAX_ROWS *width), 0, width, width};
    self->is_seen = NEW(arena, bool, groups);
    self->x = NEW(arena, double, objective->design->parameters);
    self->scratch = NEW(arena, double, GRAM_MAX_ROWS *width);
    Feeder feeder;
    bool ok = lr_feeder_open(&feeder, objective->executor->context, &objective->rows,
                             objective->design, &(lrtrain_settings){.shuffle = false}) &&
              arena_ok(arena, error_of(objective));
    if (ok && !groups)
        ok = lr_feed_epoch(&feeder, take_lone_rows, self);
    for (; ok && self->first < groups; self->first += count) {
        ok = lr_feed_epoch(&feeder, take_rows, self);
        for (size_t i = 0; i < count; i++)
            add_sum(self, row_of(&self->sums, i));
    }
    add_waiting(self);
    lr_feeder_close(&feeder);
    for (size_t i = 0; ok && i < self->scatter->matrix.count * self->scatter->matrix.stride; i++)
        self->scatter->matrix.x[i] /= objective->design->weight;
    return ok;
}

bool lr_find_scatter(Scatter *scatter, const Objective *objective, Point *at,
                     const Hessian *hessian, Arena *arena) {
    *scatter = (Scatter){lr_new_square(hessian->matrix.count, arena),
                         .is_whitened = hessian->is_reflected && !objective->design->is_remote};
    if (!arena_ok(arena, error_of(objective)))
        return false;
    if (objective->rows.table->group_count || scatter->is_whitened)
        return gather(&(Gatherer){scatter, objective, at->theta, .hessian = hessian}, arena);
    /* Rows on their own need no order, and keep their categories sparse. */
    Hessian in_its_place = *hessian;
    in_its_place.matrix = scatter->matrix;
    if (!hessian->absorption)
        return lr_scatter_at(&in_its_place, objective, at);
    const bool done =
        lr_gram_of_absorbed_rows(hessian->absorption, objective, at->theta, BY_SQUARED_SLOPE);
    lr_hessian_from_absorption(&in_its_place);
    return done;
}
