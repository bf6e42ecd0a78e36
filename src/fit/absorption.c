#include "fit/absorption.h"

enum { MOST_KEPT_TERMS = 1000, MOST_STEPS = 5000 };
/* A regression is done when a step promises this share of its term's sum of squares. */
#define SETTLED_SHARE 1e-18

#define ABSORBED SIZE_MAX
#define UNUSED (SIZE_MAX - 1)

bool lr_can_absorb(const Design *design) {
    size_t kept = 0;
    for (size_t t = design->has_bias; !hessian_fits(design) && t < design->term_count; t++)
        kept += !is_absorbed(design->terms[t].feature);
    return !hessian_fits(design) && design->response->outputs == 1 && kept <= MOST_KEPT_TERMS;
}

/* x += sign × the row of D times `values`, which is laid out as α is. */
static void add_levels(const Absorption *self, const Block *block, size_t row, const double *values,
                       double sign, double *x) {
    const size_t count = self->hessian.matrix.count;
    for (const uint32_t *one = ones_of(block, row); one < ones_of(block, row + 1); one++)
        for (size_t j = 0; self->places[*one] == ABSORBED && j < count; j++)
            x[j] += sign * values[*one * count + j];
}

void lr_absorbed_row(const Absorption *absorption, const Block *block, size_t row, double *x) {
    const size_t count = absorption->hessian.matrix.count;
    for (size_t j = 0; j < count; j++) {
        const size_t parameter = absorption->hessian.index[j];
        x[j] = parameter < block->x.dense.width ? row_of(&block->x.dense, row)[parameter] : 0;
    }
    for (const uint32_t *one = ones_of(block, row); one < ones_of(block, row + 1); one++)
        if (absorption->places[*one] < count)
            x[absorption->places[*one]] = 1;
    add_levels(absorption, block, row, absorption->alpha, -1, x);
}

/* Conjugate gradients on DᵀWD α = DᵀW x, for all the terms side by side. */
typedef struct {
    const Absorption *absorption;
    double *direction; /* NULL for the first pass */
    double *residual, *diagonal;
} Regression;

/* DᵀW x and then the diagonal of DᵀWD; or DᵀWD times the direction. */
static void add_products(const Request *request, const Block *block, const Reply *reply,
                         double *x) {
    const Regression *regression = request->other;
    const Absorption *self = regression->absorption;
    const size_t count = self->hessian.matrix.count;
    double *diagonal = reply->sums + request->design->parameters * count;
    lr_block_apply(block, request->vector, request->loss, request->threshold, NULL);
    for (size_t i = 0; i < block->count; i++) {
        if (regression->direction)
            add_levels(self, block, i, regression->direction, 1, memset(x, 0, count * sizeof *x));
        else
            lr_absorbed_row(self, block, i, x);
        for (const uint32_t *one = ones_of(block, i); one < ones_of(block, i + 1); one++) {
            for (size_t j = 0; self->places[*one] == ABSORBED && j < count; j++)
                reply->sums[*one * count + j] += block->curvature[i] * x[j];
            if (!regression->direction)
                diagonal[*one] += block->curvature[i];
        }
    }
}

/* Turns term j's direction by its residual, and returns rᵀ diag⁻¹ r. */
static double turn(const Regression *self, size_t size, size_t count, size_t j, double before) {
    double now = 0;
    for (size_t p = 0; p < size; p++)
        now += self->diagonal[p] > 0 ? self->residual[p * count + j] *
                                           self->residual[p * count + j] / self->diagonal[p]
                                     : 0;
    for (size_t p = 0, at = j; p < size; p++, at += count)
        if (self->diagonal[p] > 0)
            self->direction[at] =
                self->residual[at] / self->diagonal[p] + now / before * self->direction[at];
    return now;
}

static void advance(const Regression *self, const double *product, size_t size, size_t count,
                    size_t j, double promise) {
    double curvature = 0;
    for (size_t at = j; at < size * count; at += count)
        curvature += self->direction[at] * product[at];
    for (size_t at = j; curvature > 0 && at < size * count; at += count) {
        self->absorption->alpha[at] += promise / curvature * self->direction[at];
        self->residual[at] -= promise / curvature * product[at];
    }
}

static bool regress(Absorption *self, const Objective *objective, Request request, Arena *arena) {
    const size_t size = objective->design->parameters, count = self->hessian.matrix.count;
    Regression regression = {self, NULL, NULL, NULL};
    request.visit = add_products;
    request.shape.sums = size * (count + 1);
    request.other = &regression;
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    if (!reply)
        return false;
    regression.residual = lr_arena_copy(arena, reply->sums, request.shape.sums * sizeof(double));
    regression.direction = NEW(arena, double, size *count);
    double *promises = NEW(arena, double, count);
    if (!arena_ok(arena, error_of(objective)))
        return false;
    regression.diagonal = regression.residual + size * count;
    request.shape.sums = size * count;
    for (int step = 0; step < MOST_STEPS; step++) {
        self->is_settled = true;
        for (size_t j = 0; j < count; j++) {
            const double scale = typical_size(self->hessian.terms[j]);
            if (step && promises[j] > 0)
                advance(&regression, reply->sums, size, count, j, promises[j]);
            if (!step || promises[j] > 0)
                promises[j] = turn(&regression, size, count, j, step ? promises[j] : 1);
            if (promises[j] <= SETTLED_SHARE * scale * scale * objective->design->weight)
                promises[j] = 0;
            self->is_settled &= promises[j] == 0;
        }
        if (self->is_settled || !(reply = lr_pass(objective->executor, &objective->rows, &request)))
            break;
    }
    return reply != NULL;
}

static void add_gram(const Request *request, const Block *block, const Reply *reply,
                     double *scratch) {
    const Absorption *self = request->other;
    const size_t width = self->hessian.matrix.stride;
    const Matrix rows = {scratch, block->count, width, width};
    lr_block_apply(block, request->vector, request->loss, request->threshold, NULL);
    memset(scratch, 0, block->count * width * sizeof *scratch);
    for (size_t i = 0; i < block->count; i++)
        lr_absorbed_row(self, block, i, row_of(&rows, i));
    block->kernels->add_gram(&rows, block->curvature, 1,
                             &(Matrix){reply->sums, width, width, width},
                             scratch + GRAM_MAX_ROWS * width);
}

/* With a bias, a baseline is absorbed as any other level is, and so the bias is too. */
static void place_parameters(Absorption *self, const Design *design, double *free) {
    for (size_t p = 0; p < design->parameters; p++)
        self->places[p] = UNUSED;
    free[0] = 0;
    self->rank = design->has_bias;
    for (size_t c = 0; c < design->category_count; c++) {
        const Feature *feature = design->categories[c];
        for (size_t level = feature->has_baseline && !design->has_bias;
             is_absorbed(feature) && level < feature->level_count; level++) {
            self->places[feature->parameter + level] = ABSORBED;
            free[feature->parameter + level] = 0;
            self->rank += level >= feature->has_baseline;
        }
    }
}

bool lr_absorb(Absorption *absorption, const Objective *objective, const double *theta) {
    const Design *design = objective->design;
    Arena *arena = &absorption->arena, scratch = {0};
    Objective kept = *objective;
    Hessian *hessian = &absorption->hessian;
    double *free = lr_arena_copy(arena, objective->free, design->parameters * sizeof *free);
    absorption->places = NEW(arena, size_t, design->parameters);
    if (!arena_ok(arena, error_of(objective)))
        return false;
    place_parameters(absorption, design, free);
    kept.free = free;
    if (!lr_hessian_open(hessian, &kept))
        return false;
    const size_t count = hessian->matrix.count, width = hessian->matrix.stride;
    for (size_t j = 0; j < count; j++)
        absorption->places[hessian->index[j]] = j;
    absorption->alpha = NEW(arena, double, design->parameters *count);
    Request request = {add_gram,
                       {.sums = width * width},
                       .design = design,
                       .loss = objective->loss,
                       .vector = theta,
                       .other = absorption,
                       .scratch_size = 2 * (size_t)GRAM_MAX_ROWS * width,
                       .row_cost = 4 * count};
    const bool has_alpha =
        arena_ok(arena, error_of(objective)) && regress(absorption, objective, request, &scratch);
    lr_arena_free(&scratch);
    const Reply *reply =
        has_alpha ? lr_pass(objective->executor, &objective->rows, &request) : NULL;
    for (size_t i = 0; reply && i < count; i++)
        for (size_t j = i; j < count; j++)
            row_of(&hessian->matrix, i)[j] = reply->sums[i * width + j] / design->weight;
    return reply != NULL;
}

void lr_absorption_close(Absorption *absorption) {
    lr_hessian_close(&absorption->hessian);
    lr_arena_free(&absorption->arena);
}
