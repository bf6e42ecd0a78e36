#include "design/profile.h"

/* Each class has a range for each dense parameter, and a count for each sparse one. The first of
 * its counts is of its rows. */
static void profile_block(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    const size_t width = request->design->width, ones = block->x.sparse_count;
    for (size_t i = 0; i < block->count; i++) {
        const size_t c = (size_t)block->y[i];
        const double *x = row_of(&block->x.dense, i);
        double *counts = reply->sums + c * request->design->parameters;
        counts[0]++;
        for (size_t j = 0; j < width; j++)
            widen_range(reply, c * width + j, x[j], x[j]);
        for (size_t k = 0; k < ones; k++)
            counts[block->x.sparse[i * ones + k]]++;
    }
}

static Needs needs_of_profile(const Request *request, const Rows *rows) {
    const size_t classes = rows->response->class_count;
    return (Needs){{classes * request->design->parameters, classes * request->design->width, 0, 0},
                   .is_absurd = !classes};
}

const Question lr_profile_question = {"each class's ranges", profile_block, needs_of_profile,
                                      SEES_ROWS};

bool lr_profile(Profile *profile, Executor *executor, const Rows *rows, const Design *design) {
    Arena arena = {};
    const Design unscaled = lr_design_in_file_units(design, &arena);
    const Request request = {&lr_profile_question, .design = &unscaled};
    *profile = (Profile){design, arena_ok(&arena, &executor->context->error)
                                     ? lr_pass(executor, rows, &request)
                                     : nullptr};
    lr_arena_free(&arena);
    return profile->reply != nullptr;
}

bool lr_profile_has_class(const Profile *profile, size_t class_index) {
    return profile->reply->sums[class_index * profile->design->parameters] > 0;
}

Range lr_profile_range(const Profile *profile, size_t class_index, const Feature *feature) {
    const size_t at = class_index * profile->design->width + feature->parameter;
    return (Range){profile->reply->least[at], profile->reply->greatest[at]};
}

bool lr_profile_has_level(const Profile *profile, size_t class_index, const Feature *feature,
                          size_t level) {
    if (!feature->is_indicator)
        return profile->reply
                   ->sums[class_index * profile->design->parameters + feature->parameter + level] >
               0;
    const Range range = lr_profile_range(profile, class_index, feature);
    return level ? range.greatest == 1 : range.least == 0;
}
