/* Finds the terms that are exact combinations of earlier ones, by factoring XᵀX in their order. */
#include "diagnosis/diagnosis.h"
#include "diagnosis/relation.h"

/* A term with this share of its size to itself is surely no combination. */
constexpr double SURE_SHARE = 1e-4;
/* A row of the factor with a smaller square is only rounding, and not worth passing on. */
constexpr double NOISE_SQUARED = 1e-28;

#define UNEXPLAINED "a combination of earlier columns"

static void free_terms(const Ranking *ranking, size_t count) {
    for (size_t t = 0; t < count; t++) {
        ranking->aliases[t] = nullptr;
        ranking->free[ranking->objective.design->terms[t].parameter] = 1;
    }
}

/* Cholesky can only suspect. A pass over the rows confirms a suspect, and is far cheaper than
 * factoring them, so long as the suspects are few. */
static bool judge_suspects(Ranking *ranking, const Hessian *gram, bool *is_settled) {
    const Matrix *factor = &gram->matrix;
    const bool may_clear = lr_is_worth_absorbing(&ranking->objective);
    bool has_doubt = gram->least_pivot < WEAK_PIVOT;
    size_t suspects = 0;
    for (size_t t = 0; t < factor->count; t++)
        suspects += row_of(factor, t)[t] == 0;
    *is_settled = (!has_doubt || may_clear) &&
                  suspects * plain_row_cost(ranking->objective.design->schema, 1) <
                      factor->count * factor->count;
    for (size_t t = 0; *is_settled && t < factor->count; t++) {
        if (row_of(factor, t)[t] != 0)
            continue;
        const double *relation = lr_suspect_relation(ranking, gram, t, ranking->direction);
        bool is_exact;
        if (!lr_confirm_relation(ranking, relation, gram->terms[t], &is_exact))
            return false;
        if (is_exact)
            lr_accept_relation(ranking, relation, gram->terms[t]);
        has_doubt |= !is_exact;
        *is_settled = !has_doubt || may_clear;
    }
    return !*is_settled || !has_doubt || lr_clear_free_terms(ranking, is_settled);
}

static void drop_by_factor(const Ranking *ranking, const Hessian *gram) {
    constexpr int MOST_EXPLAINED = 64;
    const Design *design = ranking->objective.design;
    const Matrix *factor = &gram->matrix;
    const Kernels *kernels = ranking->objective.executor->kernels;
    size_t kept = 0;
    free_terms(ranking, factor->count);
    for (size_t t = 0; t < factor->count; t++) {
        double *row = row_of(factor, t);
        const Term *term = gram->terms[t];
        const size_t later = factor->count - t - 1;
        const bool is_full = kept == design->rows;
        if (!is_full &&
            (fabs(row[t]) > SURE_SHARE * typical_size(term) ||
             fabs(row[t]) >
                 lr_relation_rounding(
                     design, lr_suspect_relation(ranking, gram, t, ranking->direction), term))) {
            kept++;
            continue;
        }
        if (!is_full && t - kept < MOST_EXPLAINED)
            lr_accept_relation(ranking, ranking->direction, term);
        else
            ranking->aliases[t] = UNEXPLAINED;
        /* What this row holds of the later columns is still theirs. */
        if (!is_full && kernels->dot(row + t + 1, row + t + 1, later) > NOISE_SQUARED)
            lr_reflect_rows(&(Matrix){row_of(factor, t + 1) + t + 1, later, later, factor->stride},
                            &(Matrix){row + t + 1, later, 1, 1}, kernels);
        memset(row + t, 0, (later + 1) * sizeof *row);
    }
}

static bool search_in_order(Ranking *ranking, Hessian *gram) {
    const Objective *objective = &ranking->objective;
    bool is_settled;
    if (!lr_hessian_open(gram, objective) || !lr_hessian_at(gram, objective, &ranking->origin))
        return false;
    lr_hessian_factor(gram, objective, SKIP_WEAK_PIVOTS);
    if (!judge_suspects(ranking, gram, &is_settled) ||
        (!is_settled && !lr_hessian_factor_rows(gram, objective, ranking->origin.theta)))
        return false;
    if (!is_settled)
        drop_by_factor(ranking, gram);
    return true;
}

static bool search(Ranking *ranking, size_t terms) {
    bool is_settled = false;
    free_terms(ranking, terms);
    if (terms == ranking->objective.design->term_count &&
        lr_is_worth_absorbing(&ranking->objective) &&
        !(lr_find_nested_levels(ranking) && lr_find_aliases_by_absorbing(ranking, &is_settled)))
        return false;
    if (is_settled)
        return true;
    Hessian gram = {};
    free_terms(ranking, terms);
    const bool done = search_in_order(ranking, &gram);
    lr_hessian_close(&gram);
    return done;
}

static bool find_among(const Objective *objective, size_t terms, const char **aliases,
                       Arena *arena) {
    Response response = *objective->design->response;
    Design design = *objective->design;
    Ranking ranking = {*objective, .aliases = aliases, .arena = arena};
    response.outputs = 1;
    design.response = &response;
    ranking.objective.design = &design;
    ranking.objective.loss = lr_loss(LRTRAIN_LINEAR, LRTRAIN_MSE);
    ranking.objective.free = ranking.free = new_vector(&ranking.objective, arena);
    ranking.origin = new_point(&ranking.objective, arena);
    ranking.direction = new_vector(&ranking.objective, arena);
    ranking.raw = new_vector(&ranking.objective, arena);
    return arena_ok(arena, error_of(objective)) && search(&ranking, terms) &&
           arena_ok(arena, error_of(objective));
}

/* No more terms can be kept than there are rows, and the first few beyond that usually fill them.
 */
bool lr_find_aliases(const Objective *objective, const char **aliases, Arena *arena) {
    const Design *design = objective->design;
    for (size_t terms = design->rows + design->rows / 8 + 1; terms < design->term_count;
         terms *= 2) {
        if (!find_among(objective, terms, aliases, arena))
            return false;
        size_t kept = 0;
        for (size_t t = 0; t < terms; t++)
            kept += !aliases[t];
        for (size_t t = terms; kept == design->rows && t < design->term_count; t++)
            aliases[t] = UNEXPLAINED;
        if (kept == design->rows)
            return true;
    }
    return find_among(objective, design->term_count, aliases, arena);
}
