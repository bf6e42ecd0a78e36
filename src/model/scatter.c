#include "model/scatter.h"

#include "design/feeder.h"

/* Numbers in the clusters' sums at a time. More clusters than that holds take more passes. */
enum { MOST_SUMS = 1 << 23 };

typedef struct {
    Scatter *scatter;
    const Objective *objective;
    const double *theta;
    const Hessian *hessian;
    const Absorption *absorption;
    Matrix sums; /* a row for each cluster from `first`, or for each of the last few rows */
    size_t first, filled;
    bool *is_seen;
    double *x, *scratch;
} Gatherer;

static void add_sums(Gatherer *self) {
    const Matrix *sums = &self->sums;
    const Matrix gram = {self->scatter->matrix.x, sums->width, sums->width,
                         self->scatter->matrix.stride};
    for (size_t first = 0; first < self->filled; first += GRAM_MAX_ROWS)
        self->objective->executor->kernels->add_gram(
            &(Matrix){row_of(sums, first), smaller(self->filled - first, GRAM_MAX_ROWS),
                      sums->width, sums->width},
            NULL, 1, &gram, self->scratch);
    memset(sums->x, 0, self->filled * sums->width * sizeof(double));
    self->filled = 0;
}

static void add_row(const Gatherer *self, const Block *block, size_t row, double share,
                    double *sum) {
    const size_t size = block->design->parameters, *index = self->hessian->index;
    if (self->absorption) {
        lr_absorbed_row(self->absorption, block, row, self->x);
        block->kernels->add_scaled(sum, share * block->slope[row], self->x,
                                   self->hessian->matrix.count);
        return;
    }
    lr_row_copy(block, row, self->x);
    for (size_t j = 0, output = 0; j < self->hessian->matrix.count; j++) {
        while (index[j] >= (output + 1) * size)
            output++;
        sum[j] +=
            share * block->slope[output * block->stride + row] * self->x[index[j] - output * size];
    }
}

static void take_rows(void *state, const Block *block) {
    Gatherer *self = state;
    const lrtrain_table *table = self->objective->rows.table;
    lr_block_apply(block, self->theta, self->objective->loss, self->objective->threshold, NULL);
    for (size_t i = 0; table->group_count && i < block->count; i++) {
        const size_t group = group_of(block->records[i], block->layout),
                     place = group - self->first;
        self->scatter->groups += !self->is_seen[group];
        self->is_seen[group] = true;
        if (place < self->sums.count)
            add_row(self, block, i, 1, row_of(&self->sums, place));
    }
    for (size_t i = 0; !table->group_count && i < block->count; i++) {
        add_row(self, block, i,
                table->info.weighting == LRTRAIN_COUNTS ? 1 / sqrt(block->weight[i]) : 1,
                row_of(&self->sums, self->filled++));
        if (self->filled == self->sums.count)
            add_sums(self);
    }
}

static bool gather(Gatherer *self, Arena *arena) {
    const Objective *objective = self->objective;
    const size_t groups = objective->rows.table->group_count,
                 width = round_up(self->scatter->matrix.count, VECTOR_WIDTH),
                 count = groups ? smaller(groups, MOST_SUMS / larger(width, 1)) : GRAM_MAX_ROWS;
    self->sums = (Matrix){NEW(arena, double, count *width), count, width, width};
    self->is_seen = NEW(arena, bool, groups);
    self->x = NEW(arena, double, objective->design->parameters);
    self->scratch = NEW(arena, double, GRAM_MAX_ROWS *width);
    Feeder feeder;
    bool ok = lr_feeder_open(&feeder, objective->executor->context, &objective->rows,
                             objective->design, &(lrtrain_settings){.shuffle = false}) &&
              arena_ok(arena, error_of(objective));
    for (; ok && self->first < larger(groups, 1); self->first += count) {
        ok = lr_feed_epoch(&feeder, take_rows, self);
        self->filled = groups ? count : self->filled;
        add_sums(self);
    }
    lr_feeder_close(&feeder);
    for (size_t i = 0; ok && i < self->scatter->matrix.count * self->scatter->matrix.stride; i++)
        self->scatter->matrix.x[i] /= objective->design->weight;
    return ok;
}

bool lr_find_scatter(Scatter *scatter, const Objective *objective, Point *at,
                     const Hessian *hessian, const Absorption *absorption, Arena *arena) {
    *scatter = (Scatter){lr_new_square(hessian->matrix.count, arena), 0};
    if (!arena_ok(arena, error_of(objective)))
        return false;
    if (absorption || objective->rows.table->group_count)
        return gather(&(Gatherer){scatter, objective, at->theta, hessian, .absorption = absorption},
                      arena);
    /* Rows on their own need no order, and keep their categories sparse. */
    Hessian in_its_place = *hessian;
    in_its_place.matrix = scatter->matrix;
    return lr_scatter_at(&in_its_place, objective, at);
}
