/* What may be wrong with a model whose categories are too large for a Hessian. */
#include "design/profile.h"
#include "diagnosis/diagnosis.h"
#include "fit/absorption.h"

/* A term with less than this share of its squares left, once the levels have explained what they
 * can, is theirs. */
#define LEAST_SHARE_LEFT 1e-12
/* A score this large gives a probability that rounds to 0 or 1. */
#define SURE_SCORE 50

bool lr_find_absorbed_aliases(const Objective *objective, const char **aliases, Arena *arena) {
    const Design *design = objective->design;
    Objective squares = *objective;
    squares.loss = lr_loss(LRTRAIN_LINEAR, LRTRAIN_MSE);
    Absorption absorption = {0};
    Hessian *hessian = &absorption.hessian;
    Phrase names = {0};
    for (size_t c = 0; c < design->category_count; c++)
        if (is_absorbed(design->categories[c]))
            lr_phrase_list(&names, "%s",
                           lr_excerpt(text_of(design->categories[c]->column->name)).text);
    const char *alone = lr_arena_format(arena, "set by the levels of %s", names.text),
               *with_others = lr_arena_format(
                   arena, "a combination of earlier columns and the levels of %s", names.text);
    const double *origin = new_vector(objective, arena);
    const bool done =
        arena_ok(arena, error_of(objective)) && lr_absorb(&absorption, &squares, origin);
    for (size_t j = 0; done && j < hessian->matrix.count; j++) {
        const double size = typical_size(hessian->terms[j]);
        double *diagonal = &row_of(&hessian->matrix, j)[j];
        if (*diagonal < LEAST_SHARE_LEFT * size * size)
            *diagonal = 0, aliases[hessian->terms[j] - design->terms] = alone;
    }
    if (done)
        lr_hessian_factor(hessian, objective, SKIP_WEAK_PIVOTS);
    for (size_t j = 0; done && j < hessian->matrix.count; j++) {
        const char **alias = &aliases[hessian->terms[j] - design->terms];
        *alias = !*alias && row_of(&hessian->matrix, j)[j] == 0 ? with_others : *alias;
    }
    lr_absorption_close(&absorption);
    return done;
}

bool lr_find_sure_levels(const Objective *objective, double *scores, size_t *count) {
    const Design *design = objective->design;
    Profile profile;
    if (!lr_profile(&profile, objective->executor, &objective->rows, design))
        return false;
    for (size_t c = 0; c < design->category_count; c++) {
        const Feature *feature = design->categories[c];
        for (size_t level = 0; is_absorbed(feature) && level < feature->level_count; level++) {
            const int side = lr_profile_has_level(&profile, 1, feature, level) -
                             lr_profile_has_level(&profile, 0, feature, level);
            scores[feature->parameter + level] = side * SURE_SCORE;
            *count += side != 0;
        }
    }
    return true;
}
