#include "fit/quadratic.h"

#include "fit/hessian.h"

/* G may cost so many passes, and X should be so many times its size. */
constexpr int MOST_PASSES = 64;
constexpr int LEAST_SIZE_RATIO = 4;
/* A sum below this share of its parts has fewer than ten digits left. */
constexpr double LEAST_SHARE = 1e-6;

bool lr_suits_quadratic(const Objective *objective, size_t copies) {
    const Design *design = objective->design;
    const size_t cells = design->parameters * design->parameters;
    return objective->loss->is_quadratic && design->response->outputs == 1 &&
           hessian_fits(design) && copies * cells <= design->matrix_room &&
           design->rows * (design->width + design->category_count) >= LEAST_SIZE_RATIO * cells &&
           gram_row_cost(design) <= MOST_PASSES * plain_row_cost(design->schema, 1);
}

bool lr_quadratic_open(Quadratic *self, const Objective *objective, const double *anchor) {
    const Design *design = objective->design;
    const size_t size = design->parameters;
    Arena *arena = &self->arena;
    *self = (Quadratic){};
    self->anchor = lr_arena_copy(arena, anchor, size * sizeof *anchor);
    self->gram = (Matrix){NEW(arena, double, size *size), size, size, size};
    self->change = NEW(arena, double, size);
    self->sums = NEW(arena, double, SUMS_SIZE + size);
    const Request request = {&lr_hessian_question, design, objective->loss, objective->threshold,
                             .vector = anchor};
    const Reply *reply = arena_ok(arena, error_of(objective))
                             ? lr_pass(objective->executor, &objective->rows, &request)
                             : nullptr;
    if (!reply)
        return false;
    const double *gram = reply->sums + SUMS_SIZE + size;
    for (size_t a = 0; a < size; a++)
        for (size_t b = 0; b < size; b++)
            row_of(&self->gram, a)[b] = gram[gram_cell(design, size, a, b)];
    self->at_anchor = lr_arena_copy(arena, reply->sums, (SUMS_SIZE + size) * sizeof *gram);
    return arena_ok(arena, error_of(objective));
}

void lr_quadratic_close(Quadratic *self) {
    lr_arena_free(&self->arena);
    *self = (Quadratic){};
}

const double *lr_quadratic_sums(const Quadratic *self, const Kernels *kernels,
                                const double *theta) {
    const size_t size = self->gram.count;
    const double *slope = self->at_anchor + SUMS_SIZE;
    double *d = self->change, *gradient = self->sums + SUMS_SIZE;
    LossSums at_anchor;
    memcpy(&at_anchor, self->at_anchor, sizeof at_anchor);
    double parts = at_anchor.loss;
    for (size_t j = 0; j < size; j++) {
        d[j] = theta[j] - self->anchor[j];
        parts += row_of(&self->gram, j)[j] * d[j] * d[j];
    }
    kernels->multiply(&self->gram, d, gradient);
    const LossSums sums = {at_anchor.weight, .loss = at_anchor.loss + kernels->dot(slope, d, size) +
                                                     kernels->dot(gradient, d, size) / 2};
    kernels->add_scaled(gradient, 1, slope, size);
    memcpy(self->sums, &sums, sizeof sums);
    return sums.loss >= LEAST_SHARE * parts ? self->sums : nullptr;
}
