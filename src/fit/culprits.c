#include "fit/culprits.h"

#include "base/decimal.h"

enum { FEW = 4, MOST_NAMED = 8 };

/* The feature, not yet a culprit, that does most in a direction. */
static size_t next_suspect(const Fit *fit, const double *direction) {
    const Design *design = fit->objective.design;
    size_t suspect = NOT_FOUND;
    double greatest = 0;
    for (const Term *term = design->terms + design->has_bias;
         term < design->terms + design->term_count; term++) {
        const size_t f = (size_t)(term->feature - design->features);
        for (size_t j = term->parameter; !fit->culprits[f] && j < theta_size(design);
             j += design->parameters)
            if (fabs(direction[j]) > greatest)
                greatest = fabs(direction[j]), suspect = f;
    }
    return suspect;
}

/* Whether the culprits so far are enough: a fit on them alone ends on separation too. */
static Ending fit_culprits(const Fit *fit) {
    const Design *design = fit->objective.design;
    Fit trial = {.objective = fit->objective,
                 .settings = fit->settings,
                 .is_quiet = true,
                 .is_rank_checked = true,
                 .are_columns_checked = true};
    trial.settings.mode = LRTRAIN_NEWTON;
    trial.settings.tol = LRTRAIN_UNSET;
    trial.settings.epochs = LRTRAIN_UNSET;
    const bool opened = lr_fit_open(&trial);
    for (const Term *term = design->terms; opened && term < design->terms + design->term_count;
         term++)
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters)
            trial.objective.free[j] =
                !term->feature || fit->culprits[term->feature - design->features]
                    ? fit->objective.free[j]
                    : 0;
    const Ending ending = opened && lr_curvature_open(&trial.curvature, &trial.objective)
                              ? lr_newton(&trial)
                              : ENDED_IN_ERROR;
    lr_fit_close(&trial);
    return ending;
}

/* Adds suspects in turn until they suffice. Leaves no culprits if a few do not. */
static bool find_combination(Fit *fit) {
    const Design *design = fit->objective.design;
    const double *direction = fit->at.sums.wrong > 0 ? fit->step : fit->at.theta;
    const bool is_affordable =
        hessian_fits(design) && (double)design->rows * (double)gram_row_cost(design) < 2e8;
    for (size_t count = 1, suspect;
         is_affordable && count <= FEW && (suspect = next_suspect(fit, direction)) != NOT_FOUND;
         count++) {
        fit->culprits[suspect] = design->schema->features[suspect].name;
        const Ending ending = count > 1 ? fit_culprits(fit) : ENDED;
        if (ending != ENDED)
            return ending != ENDED_IN_ERROR;
    }
    memset((void *)fit->culprits, 0, design->schema->feature_count * sizeof *fit->culprits);
    return true;
}

static size_t list_culprits(const Fit *fit, Phrase *names) {
    const Schema *schema = fit->objective.design->schema;
    size_t count = 0;
    for (size_t f = 0; f < schema->feature_count; f++)
        if (fit->culprits[f] && count++ < MOST_NAMED)
            lr_phrase_list(names, "%s", lr_excerpt(text_of(fit->culprits[f])).text);
    if (count > MOST_NAMED)
        lr_phrase_add(names, " and %zu more", count - MOST_NAMED);
    return count;
}

bool lr_explain_separation(Fit *fit, Phrase *cause) {
    const Design *design = fit->objective.design;
    Phrase names = {0};
    bool found;
    if (design->term_count >= design->rows) {
        lr_phrase_add(cause,
                      "with %zu terms for %zu rows, more columns than rows can pin down, the "
                      "classes are separated",
                      design->term_count, design->rows);
        return true;
    }
    if (!lr_find_separating_columns(fit, &found))
        return false;
    const size_t singles = list_culprits(fit, &names);
    if (!singles && !find_combination(fit))
        return false;
    const bool is_named = singles || list_culprits(fit, &names);
    lr_phrase_add(cause, "the classes are separated, wholly or in part, by %s%s%s",
                  singles > 1 ? "each of " : "", is_named ? names.text : "many columns",
                  singles ? "" : " together");
    return true;
}

static double largest_of(const Feature *feature) {
    return feature->spread.greatest > -feature->spread.least ? feature->spread.greatest
                                                             : feature->spread.least;
}

/* A term's sum is positive if over four in five of its values, zeros aside, are dwarfed. */
static void count_dwarfed(const void *state, const Block *block, double *partial, double *scratch) {
    const Design *design = state;
    (void)scratch;
    for (size_t t = 0; t < design->term_count; t++) {
        const Term *term = &design->terms[t];
        for (size_t i = 0; term->kind == TERM_NUMBER && i < block->count; i++) {
            const double size =
                fabs(number_of(block->records[i], term->feature->column->slot, block->layout));
            partial[t] += !(size > 0) ? 0 : size < 1e-10 * fabs(largest_of(term->feature)) ? 1 : -4;
        }
    }
}

bool lr_check_magnitudes(Fit *fit) {
    const Objective *objective = &fit->objective;
    Design design = *objective->design;
    double *dwarfed = NEW(&fit->arena, double, design.term_count);
    if (!dwarfed)
        return out_of_memory(error_of(objective));
    if (!lr_sweep(objective->sweeper, &objective->rows,
                  &(Sweep){.state = &design,
                           .partial_size = design.term_count,
                           .visit = count_dwarfed,
                           .sums = dwarfed}))
        return false;
    /* Such a column is a bystander if the others separate the classes without it. */
    bool has_suspect = false;
    for (size_t t = 0; t < design.term_count; t++)
        has_suspect |= dwarfed[t] > 0;
    if (has_suspect && may_be_separated(objective) && hessian_fits(&design)) {
        const char **named = fit->culprits;
        fit->culprits = NEW(&fit->arena, const char *, design.schema->feature_count);
        for (size_t t = design.has_bias; fit->culprits && t < design.term_count; t++)
            fit->culprits[design.terms[t].feature - design.features] = dwarfed[t] > 0 ? NULL : "";
        const Ending ending =
            arena_ok(&fit->arena, error_of(objective)) ? fit_culprits(fit) : ENDED_IN_ERROR;
        fit->culprits = named;
        if (ending != ENDED)
            return ending != ENDED_IN_ERROR;
    }
    for (size_t t = 0; t < design.term_count; t++) {
        if (dwarfed[t] <= 0)
            continue;
        const Feature *feature = design.terms[t].feature;
        return BAD_DATA(error_of(objective),
                        "%s, column %s: %s dwarfs the other values, so that no fit can be found; "
                        "if it stands for a missing value, say so with --na",
                        objective->rows.table->info.name,
                        lr_excerpt(text_of(feature->column->name)).text,
                        lr_numeral(largest_of(feature)).text);
    }
    return true;
}
