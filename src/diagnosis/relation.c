#include "diagnosis/relation.h"

#include "base/decimal.h"
#include "fit/margins.h"

/* A combination is exact if it holds to this share of its term's size, and to the rounding of the
 * terms in it. One row may be off by several times what their root mean square is. */
constexpr double EXACT_SHARE = 1e-12;
constexpr double TERM_ROUNDING = 4e-15;
constexpr double WORST_ROW = 10;
/* α must be right to nearly its last digit, or its error would pass for a term's own part. */
constexpr double EXACT_ALPHA_SHARE = 1e-28;

/* Before it was centred, which is what its rounding goes by. */
static double full_size(const Term *term) {
    return typical_size(term) + fabs(term->center) / term->scale;
}

const double *lr_suspect_relation(const Ranking *ranking, const Hessian *hessian, size_t j,
                                  double *relation) {
    const Kernels *kernels = ranking->objective.executor->kernels;
    const Matrix *alpha = hessian->absorption ? &hessian->absorption->alpha : nullptr;
    lr_cancel_column(&hessian->matrix, j, hessian->work, kernels);
    hessian->work[j] = 1;
    memset(relation, 0, ranking->objective.design->parameters * sizeof *relation);
    for (size_t k = 0; k <= j; k++)
        relation[hessian->index[k]] = hessian->work[k];
    for (size_t l = 0; alpha && l < alpha->count; l++)
        relation[alpha->width + l] = -kernels->dot(row_of(alpha, l), relation, alpha->width);
    return relation;
}

double lr_relation_rounding(const Design *design, const double *relation, const Term *own) {
    double rounding = EXACT_SHARE * typical_size(own);
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++)
        if (relation[term->parameter] != 0)
            rounding += TERM_ROUNDING * fabs(relation[term->parameter]) * full_size(term);
    return rounding;
}

bool lr_confirm_relation(const Ranking *ranking, const double *relation, const Term *own,
                         bool *is_exact) {
    double residual;
    if (!lr_margin_change(&ranking->objective, relation, 0, &residual))
        return false;
    *is_exact =
        residual <= WORST_ROW * lr_relation_rounding(ranking->objective.design, relation, own);
    return true;
}

/* "months = 6 + 12*age" if the terms are few, else the names of their columns. */
static Phrase describe(const Ranking *ranking, const double *relation, const Term *own) {
    constexpr int MOST_SPELLED = 4;
    const Design *design = ranking->objective.design;
    double *raw = ranking->raw;
    lr_theta_to_file_units(design, relation, raw);
    const double unit = raw[own->parameter], least = VISIBLE_SHARE * typical_size(own);
    Phrase sum = {}, columns = {};
    const Feature *listed = nullptr;
    size_t count = 0;
    for (const Term *term = design->terms; term < own; term++) {
        if (raw[term->parameter] == 0 ||
            fabs(term->feature ? relation[term->parameter] * typical_size(term) : raw[0]) < least)
            continue;
        const double value = -raw[term->parameter] / unit;
        if (count++ < MOST_SPELLED)
            lr_phrase_add(
                &sum, "%s%s%s%s",
                value < 0  ? (sum.size ? " - " : "-")
                : sum.size ? " + "
                           : "",
                lr_rounded_numeral(fabs(value), 6).text, term->feature ? "*" : "",
                term->feature ? lr_excerpt(text_of(lr_term_name(term, ranking->arena))).text : "");
        if (term->feature && term->feature != listed)
            lr_phrase_list(&columns, "%s",
                           lr_excerpt(text_of((listed = term->feature)->column->name)).text);
    }
    Phrase reason = {};
    lr_phrase_add(&reason, "%s ", count > MOST_SPELLED ? "a combination of" : "equal to");
    lr_phrase_add(&reason, "%.400s",
                  count > MOST_SPELLED ? columns.text
                  : sum.size           ? sum.text
                                       : "0");
    return reason;
}

void lr_accept_relation(const Ranking *ranking, const double *relation, const Term *own) {
    ranking->aliases[own - ranking->objective.design->terms] =
        lr_arena_string(ranking->arena, describe(ranking, relation, own).text);
    ranking->free[own->parameter] = 0;
}

bool lr_absorb_exactly(Ranking *ranking, Hessian *hessian, bool *is_sound) {
    const Objective *objective = &ranking->objective;
    *is_sound = false;
    if (!lr_hessian_open_lean(hessian, objective) ||
        !lr_hessian_at(hessian, objective, &ranking->origin))
        return false;
    if (!lr_levels_are_independent(hessian->absorption, objective))
        return true;
    hessian->absorption->settled_share = EXACT_ALPHA_SHARE;
    if (!lr_hessian_at(hessian, objective, &ranking->origin))
        return false;
    lr_hessian_factor(hessian, objective, SKIP_WEAK_PIVOTS);
    *is_sound = hessian->absorption->is_settled;
    return true;
}

/* A term that has the share s to itself can bring 1/s times its rounding to a later one. The pivot
 * is s². */
static bool has_clear_pivots(const Hessian *hessian, const Kernels *kernels) {
    double greatest_size = 1;
    for (size_t i = 0; i < hessian->matrix.count; i++) {
        if (row_of(&hessian->matrix, i)[i] == 0)
            return false;
        greatest_size = fmax(greatest_size, full_size(hessian->terms[i]));
    }
    return lr_least_pivot(&hessian->matrix, hessian->squares, hessian->work, kernels) >
           TERM_ROUNDING * greatest_size;
}

bool lr_clear_free_terms(Ranking *ranking, bool *is_clear) {
    const Objective *objective = &ranking->objective;
    Hessian hessian = {};
    const bool done =
        lr_absorb_exactly(ranking, &hessian, is_clear) &&
        (!*is_clear || lr_hessian_factor_rows(&hessian, objective, ranking->origin.theta));
    *is_clear = done && *is_clear && has_clear_pivots(&hessian, objective->executor->kernels);
    lr_hessian_close(&hessian);
    return done;
}
