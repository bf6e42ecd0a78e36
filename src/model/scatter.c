#include "model/scatter.h"

#include "design/feeder.h"

/* Numbers in the clusters' sums at a time. More clusters than that holds take more passes. */
enum { MOST_SUMS = 1 << 23 };

typedef struct {
    Scatter *scatter;
    const Objective *objective;
    const double *theta;
    const Hessian *hessian;
    Matrix sums; /* a row for each cluster from `first` */
    size_t first;
    bool *is_seen;
    double *x, *scratch;
} Gatherer;

static void add_sums(Gatherer *self) {
    const Matrix *sums = &self->sums;
    const Matrix gram = {self->scatter->matrix.x, sums->width, sums->width,
                         self->scatter->matrix.stride};
    for (size_t first = 0; first < sums->count; first += GRAM_MAX_ROWS)
        self->objective->executor->kernels->add_gram(
            &(Matrix){row_of(sums, first), smaller(sums->count - first, GRAM_MAX_ROWS), sums->width,
                      sums->width},
            NULL, 1, &gram, self->scratch);
    memset(sums->x, 0, sums->count * sums->width * sizeof(double));
}

static void add_row(const Gatherer *self, const Block *block, size_t row, double *sum) {
    const size_t size = block->design->parameters, *index = self->hessian->index;
    if (self->hessian->absorption)
        lr_absorbed_row(block, row, self->hessian->absorption->alpha.x, self->x);
    else
        lr_row_copy(block, row, self->x);
    for (size_t j = 0, output = 0; j < self->hessian->matrix.count; j++) {
        while (index[j] >= (output + 1) * size)
            output++;
        sum[j] += block->slope[output * block->stride + row] * self->x[index[j] - output * size];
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

static bool gather(Gatherer *self, Arena *arena) {
    const Objective *objective = self->objective;
    const size_t groups = objective->rows.table->group_count,
                 width = round_up(self->scatter->matrix.count, VECTOR_WIDTH),
                 count = smaller(groups, MOST_SUMS / larger(width, 1));
    self->sums = (Matrix){NEW(arena, double, count *width), count, width, width};
    self->is_seen = NEW(arena, bool, groups);
    self->x = NEW(arena, double, objective->design->parameters);
    self->scratch = NEW(arena, double, GRAM_MAX_ROWS *width);
    Feeder feeder;
    bool ok = lr_feeder_open(&feeder, objective->executor->context, &objective->rows,
                             objective->design, &(lrtrain_settings){.shuffle = false}) &&
              arena_ok(arena, error_of(objective));
    for (; ok && self->first < groups; self->first += count) {
        ok = lr_feed_epoch(&feeder, take_rows, self);
        add_sums(self);
    }
    lr_feeder_close(&feeder);
    for (size_t i = 0; ok && i < self->scatter->matrix.count * self->scatter->matrix.stride; i++)
        self->scatter->matrix.x[i] /= objective->design->weight;
    return ok;
}

bool lr_find_scatter(Scatter *scatter, const Objective *objective, Point *at,
                     const Hessian *hessian, Arena *arena) {
    *scatter = (Scatter){lr_new_square(hessian->matrix.count, arena), 0};
    if (!arena_ok(arena, error_of(objective)))
        return false;
    if (objective->rows.table->group_count)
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
