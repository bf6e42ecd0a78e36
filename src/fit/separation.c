#include "fit/separation.h"

typedef struct {
    const Objective *objective;
    const double *direction;
    Margins margins;
} MarginSweep;

/* Ranges in a zeroed partial: a count of rows, and then each least and greatest. */
static void widen(double *range, bool is_first, double least, double greatest) {
    range[0] = is_first || least < range[0] ? least : range[0];
    range[1] = is_first || greatest > range[1] ? greatest : range[1];
}

static void measure_margins(const void *state, const Block *block, double *partial,
                            double *scratch) {
    const MarginSweep *sweep = state;
    const Design *design = sweep->objective->design;
    const size_t outputs = design->response->outputs;
    (void)scratch;
    lr_block_score(block, design, sweep->direction, sweep->objective->sweeper->kernels);
    for (size_t i = 0; i < block->count; i++) {
        const size_t own = outputs > 1 ? (size_t)block->y[i] : outputs;
        for (size_t k = 0; k < outputs; k++) {
            const double z = block->z[k * block->stride + i];
            const double margin = outputs > 1         ? block->z[own * block->stride + i] - z
                                  : block->y[i] > 0.5 ? z
                                                      : -z;
            if (k != own)
                widen(partial + 1, partial[0]++ == 0, margin, margin);
        }
    }
}

static void merge_margins(void *state, double *partial) {
    Margins *margins = &((MarginSweep *)state)->margins;
    if (partial[0] > 0)
        *margins = (Margins){fmin(margins->least, partial[1]), fmax(margins->greatest, partial[2])};
}

bool lr_margins(const Objective *objective, const double *direction, Margins *margins) {
    MarginSweep state = {objective, direction, {INFINITY, -INFINITY}};
    const Sweep sweep = {.state = &state,
                         .design = objective->design,
                         .partial_size = 3,
                         .visit = measure_margins,
                         .merge = merge_margins};
    const bool done = lr_sweep(objective->sweeper, &objective->rows, &sweep);
    *margins = state.margins;
    return done;
}

static double reach_bound(const Design *design, const double *direction) {
    double bound = 0;
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        const double extent = greatest_size(term);
        for (size_t k = 0; k < design->response->outputs; k++)
            bound += extent * fabs(direction[k * design->parameters + term->parameter]);
    }
    return bound;
}

bool lr_reach(const Objective *objective, const double *direction, double enough, double *reach) {
    Margins margins;
    *reach = reach_bound(objective->design, direction);
    if (*reach <= enough)
        return true;
    if (!lr_margins(objective, direction, &margins))
        return false;
    *reach = fmax(margins.greatest, -margins.least);
    return true;
}

bool lr_separates_wholly(const Fit *fit, bool *is_separated) {
    Margins margins;
    *is_separated = false;
    if (fit->at.sums.wrong > 0 && fit->objective.threshold == 0.5)
        return true;
    if (!lr_margins(&fit->objective, fit->at.theta, &margins))
        return false;
    *is_separated = margins.least > 1e-14 * reach_bound(fit->objective.design, fit->at.theta);
    return true;
}

/* For each class: its count of rows, the range of each number, and its count at each level. */
typedef struct {
    const Design *design;
    size_t class_size;
    double *sums;
    bool is_sample; /* then whatever the other rows could make a separation counts as one */
} Profiles;

static double *rows_in(const Profiles *profiles, double *sums, size_t class_index) {
    return sums + class_index * profiles->class_size;
}

static double *range_in(const Profiles *profiles, double *sums, size_t class_index, size_t slot) {
    return rows_in(profiles, sums, class_index) + 1 + 2 * slot;
}

static double *count_in(const Profiles *profiles, double *sums, size_t class_index,
                        size_t parameter) {
    const size_t width = profiles->design->width;
    return range_in(profiles, sums, class_index, width) + (parameter - width);
}

static void profile_block(const void *state, const Block *block, double *partial, double *scratch) {
    const Profiles *profiles = state;
    (void)scratch;
    for (size_t i = 0; i < block->count; i++) {
        const size_t c = (size_t)block->y[i];
        const bool is_first = (*rows_in(profiles, partial, c))++ == 0;
        const double *x = row_of(&block->x, i);
        double *ranges = range_in(profiles, partial, c, 0);
        for (size_t slot = 0; slot < block->x.width; slot++)
            widen(ranges + 2 * slot, is_first, x[slot], x[slot]);
        for (size_t category = 0; category < block->categories; category++)
            (*count_in(profiles, partial, c, block->levels[i * block->categories + category]))++;
    }
}

static void merge_profiles(void *state, double *partial) {
    const Profiles *profiles = state;
    const Design *design = profiles->design;
    for (size_t c = 0; c < design->response->class_count; c++) {
        const double rows = *rows_in(profiles, partial, c);
        for (size_t slot = 0; rows > 0 && slot < design->width; slot++) {
            const double *more = range_in(profiles, partial, c, slot);
            widen(range_in(profiles, profiles->sums, c, slot),
                  *rows_in(profiles, profiles->sums, c) == 0, more[0], more[1]);
        }
        *rows_in(profiles, profiles->sums, c) += rows;
        for (size_t j = design->width; j < design->parameters; j++)
            *count_in(profiles, profiles->sums, c, j) += *count_in(profiles, partial, c, j);
    }
}

/* Whether some classes lie wholly at or below a cut, and the others at or above it. Without a bias
 * the cut can only be at 0. */
static bool number_separates(const Profiles *profiles, size_t slot) {
    const size_t classes = profiles->design->response->class_count;
    for (size_t low = 0; low < classes; low++) {
        const double *own = range_in(profiles, profiles->sums, low, slot);
        const double cut = profiles->design->has_bias ? own[1] : 0;
        bool divides = own[1] <= cut && *rows_in(profiles, profiles->sums, low) > 0,
             has_above = false;
        for (size_t c = 0; divides && c < classes; c++) {
            const double *range = range_in(profiles, profiles->sums, c, slot);
            if (c == low || *rows_in(profiles, profiles->sums, c) == 0)
                continue;
            divides = range[1] <= cut || range[0] >= cut;
            has_above |= range[0] >= cut && (range[1] > cut || own[0] < cut);
        }
        if (divides && (has_above || profiles->is_sample))
            return true;
    }
    return false;
}

static bool lacks_level(const Profiles *profiles, size_t c, const Feature *feature, size_t level) {
    if (!feature->is_indicator)
        return *count_in(profiles, profiles->sums, c, feature->parameter + level) == 0;
    const double *range = range_in(profiles, profiles->sums, c, feature->parameter);
    return level ? range[1] == 0 : range[0] == 1;
}

/* The first level that never occurs with some class. */
static size_t separating_level(const Profiles *profiles, const Feature *feature) {
    for (size_t level = 0; level < feature->level_count; level++)
        for (size_t c = 0; c < profiles->design->response->class_count; c++)
            if (*rows_in(profiles, profiles->sums, c) > 0 &&
                lacks_level(profiles, c, feature, level))
                return level;
    return NOT_FOUND;
}

static const char *name_culprit(const Profiles *profiles, const Feature *feature, Arena *arena) {
    if (feature->is_constant)
        return NULL;
    if (!feature->column->is_category)
        return number_separates(profiles, feature->parameter) ? feature->column->name : NULL;
    const size_t level = separating_level(profiles, feature);
    return level == NOT_FOUND ? NULL : lr_level_term_name(feature, level, arena);
}

static bool find_culprits(Fit *fit, size_t stride, bool *found) {
    const Objective *objective = &fit->objective;
    const Design *design = objective->design;
    Arena arena = {0};
    Profiles profiles = {.design = design,
                         .class_size = 1 + design->width + design->parameters,
                         .is_sample = stride > 1};
    const size_t size = profiles.class_size * design->response->class_count;
    profiles.sums = NEW(&arena, double, size);
    Rows rows = objective->rows;
    rows.stride = stride;
    /* As read, since centring can make small values equal. */
    const Design unscaled = lr_design_in_file_units(design, &arena);
    const Sweep sweep = {.state = &profiles,
                         .design = &unscaled,
                         .partial_size = size,
                         .visit = profile_block,
                         .merge = merge_profiles};
    const bool done =
        arena_ok(&arena, error_of(objective)) && lr_sweep(objective->sweeper, &rows, &sweep);
    *found = false;
    for (size_t f = 0; done && f < design->schema->feature_count; f++) {
        fit->culprits[f] = name_culprit(&profiles, &design->features[f], &fit->arena);
        *found |= fit->culprits[f] != NULL;
    }
    for (size_t c = 0; done && profiles.is_sample && c < design->response->class_count; c++)
        *found |= *rows_in(&profiles, profiles.sums, c) == 0;
    lr_arena_free(&arena);
    return done;
}

/* A column that does not separate a sample cannot separate all the rows. */
bool lr_find_separating_columns(Fit *fit, bool *found) {
    const Design *design = fit->objective.design;
    const size_t stride = design->rows / larger(256 * KIB / design->width, 256);
    *found = false;
    if (fit->are_columns_checked)
        return true;
    fit->are_columns_checked = true;
    if (stride >= 8 && !find_culprits(fit, stride, found))
        return false;
    return (stride >= 8 && !*found) || find_culprits(fit, 1, found);
}
