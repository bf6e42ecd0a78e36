/* Names the columns that separate the classes, where one or a few are enough. */
#include "diagnosis/separation.h"

constexpr int MOST_COMBINED = 4;
constexpr int MOST_NAMED = 8;

/* The feature, not yet chosen, that does most in the direction. */
static size_t next_feature(const Design *design, const double *direction, const bool *is_chosen) {
    size_t best = NOT_FOUND;
    double greatest = 0;
    for (const Term *term = design->terms + design->has_bias;
         term < design->terms + design->term_count; term++) {
        const size_t f = (size_t)(term->feature - design->features);
        for (size_t j = term->parameter; !is_chosen[f] && j < theta_size(design);
             j += design->parameters)
            if (fabs(direction[j]) > greatest)
                greatest = fabs(direction[j]), best = f;
    }
    return best;
}

/* Adds features in turn until they suffice, and then names them. */
static bool find_combination(const Problem *problem, const double *direction,
                             Separators *separators) {
    const Design *design = problem->objective.design;
    bool *is_chosen = NEW(separators->arena, bool, design->schema->feature_count), suffice = false;
    if (!arena_ok(separators->arena, error_of(&problem->objective)))
        return false;
    if (design->is_remote || !is_cheap_to_refit(design))
        return true;
    for (size_t count = 1, f; !suffice && count <= MOST_COMBINED &&
                              (f = next_feature(design, direction, is_chosen)) != NOT_FOUND;
         count++) {
        is_chosen[f] = true;
        if (count > 1 && !lr_features_separate(problem, is_chosen, &suffice))
            return false;
    }
    for (size_t f = 0; suffice && f < design->schema->feature_count; f++)
        separators->names[f] = is_chosen[f] ? design->schema->features[f].name : nullptr;
    return true;
}

bool lr_explain_separation(const Problem *problem, Separators *separators, const double *direction,
                           Phrase *cause) {
    const Design *design = problem->objective.design;
    if (design->term_count >= design->rows) {
        lr_phrase_add(cause,
                      "with %zu terms for %zu rows, more columns than rows can pin down, the "
                      "classes are separated",
                      design->term_count, design->rows);
        return true;
    }
    if (!lr_find_separators(&problem->objective, separators) ||
        (!separators->count && !find_combination(problem, direction, separators)))
        return false;
    Phrase names = {};
    for (size_t f = 0, named = 0; f < design->schema->feature_count; f++)
        if (separators->names[f] && named++ < MOST_NAMED)
            lr_phrase_list(&names, "%s", lr_excerpt(text_of(separators->names[f])).text);
    if (separators->count > MOST_NAMED)
        lr_phrase_add(&names, " and %zu more", separators->count - MOST_NAMED);
    lr_phrase_add(cause, "the classes are separated, wholly or in part, by %s%s%s",
                  separators->count > 1 ? "each of " : "",
                  names.size          ? names.text
                  : design->is_remote ? "several columns"
                                      : "many columns",
                  separators->count ? "" : " together");
    return true;
}
