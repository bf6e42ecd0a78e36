/* Finds the terms that are exact combinations of earlier ones, and says of which. */
#include "diagnosis/diagnosis.h"
#include "fit/margins.h"

#include "base/decimal.h"

/* A combination is exact if it holds to this share of its term's size, and to the rounding of the
 * terms in it. One row may be off by several times what their root mean square is. */
#define EXACT_SHARE 1e-12
#define TERM_ROUNDING 4e-15
#define WORST_ROW 10
/* A term with this share of its size to itself is surely no combination. */
#define SURE_SHARE 1e-4
/* A part of a combination below this share is left out of its description. */
#define VISIBLE_SHARE 1e-7
/* A row of the factor with a smaller square is only rounding, and not worth passing on. */
#define NOISE_SQUARED 1e-28

#define UNEXPLAINED "a combination of earlier columns"

/* Least squares on the fit's design, with one output, whose Hessian is XᵀX / m. */
typedef struct {
    const char **aliases;
    Arena *arena;
    Response response;
    Design design;
    Objective objective;
    Hessian gram;
    double *direction, *raw;
} Ranking;

/* Before it was centred, which is what its rounding goes by. */
static double full_size(const Term *term) {
    return typical_size(term) + fabs(term->center) / term->scale;
}

/* Sets `direction` to term t less its regression on the earlier ones. Returns how much of that the
 * rounding of the data as doubles could account for. */
static double find_relation(const Ranking *ranking, size_t t) {
    const Matrix *factor = &ranking->gram.matrix;
    double *coefficients = ranking->gram.work,
           rounding = EXACT_SHARE * typical_size(&ranking->design.terms[t]);
    lr_cancel_column(factor, t, coefficients, ranking->objective.executor->kernels);
    coefficients[t] = 1;
    memset(ranking->direction, 0, ranking->design.parameters * sizeof(double));
    for (size_t k = 0; k <= t; k++) {
        const Term *term = &ranking->design.terms[k];
        ranking->direction[term->parameter] = coefficients[k];
        rounding += TERM_ROUNDING * fabs(coefficients[k]) * full_size(term);
    }
    return rounding;
}

/* "months = 6 + 12*age" if the terms are few, else the names of their columns. */
static Phrase describe_relation(const Ranking *ranking, size_t t, Arena *arena) {
    enum { MOST_SPELLED = 4 };
    const Design *design = &ranking->design;
    double *raw = ranking->raw;
    lr_theta_to_file_units(design, ranking->direction, raw);
    const Term *own = &design->terms[t];
    const double unit = raw[own->parameter];
    Phrase sum = {0}, columns = {0};
    const Feature *listed = NULL;
    size_t count = 0;
    for (const Term *term = design->terms; term < own; term++) {
        const double size =
            term->feature ? ranking->direction[term->parameter] * typical_size(term) : raw[0];
        const double value = -raw[term->parameter] / unit;
        if (fabs(size) < VISIBLE_SHARE * typical_size(own))
            continue;
        if (count++ < MOST_SPELLED)
            lr_phrase_add(&sum, "%s%s%s%s",
                          value < 0  ? (sum.size ? " - " : "-")
                          : sum.size ? " + "
                                     : "",
                          lr_rounded_numeral(fabs(value), 6).text, term->feature ? "*" : "",
                          term->feature ? lr_excerpt(text_of(lr_term_name(term, arena))).text : "");
        if (term->feature && term->feature != listed)
            lr_phrase_list(&columns, "%s",
                           lr_excerpt(text_of((listed = term->feature)->column->name)).text);
    }
    Phrase reason = {0};
    lr_phrase_add(&reason, "%s ", count > MOST_SPELLED ? "a combination of" : "equal to");
    lr_phrase_add(&reason, "%.400s",
                  count > MOST_SPELLED ? columns.text
                  : sum.size           ? sum.text
                                       : "0");
    return reason;
}

static void drop_term(const Ranking *ranking, size_t t, bool explain) {
    ranking->aliases[t] =
        explain
            ? lr_arena_string(ranking->arena, describe_relation(ranking, t, ranking->arena).text)
            : UNEXPLAINED;
}

/* A term that has the share s to itself can bring 1/s times its rounding to a later one. */
static bool has_clear_diagonal(const Hessian *hessian) {
    double least_share = 1, greatest_size = 1;
    for (size_t i = 0; i < hessian->matrix.count; i++) {
        const Term *term = hessian->terms[i];
        least_share = fmin(least_share, fabs(row_of(&hessian->matrix, i)[i]) / typical_size(term));
        greatest_size = fmax(greatest_size, full_size(term));
    }
    return least_share > TERM_ROUNDING * greatest_size / least_share;
}

/* Whether the terms that are not yet aliases are clearly independent, if that is quick to show. */
static bool clear_the_rest(const Ranking *ranking, const Point *origin, bool *is_clear) {
    const Design *design = &ranking->design;
    Objective rest = ranking->objective;
    Point at = *origin;
    Hessian hessian = {0};
    double *free = new_vector(&rest, ranking->arena);
    for (size_t t = 0; free && t < ranking->gram.matrix.count; t++)
        free[design->terms[t].parameter] = !ranking->aliases[t];
    rest.free = free;
    bool done = arena_ok(ranking->arena, error_of(&rest)) &&
                lr_hessian_open_sparse(&hessian, &rest) && lr_hessian_at(&hessian, &rest, &at);
    if (done)
        lr_hessian_factor(&hessian, &rest, RAISE_NOISE_PIVOTS);
    const bool is_sound = done && lr_has_sound_levels(&hessian, &rest);
    done = done && (!is_sound || lr_hessian_factor_rest(&hessian, &rest, origin->theta));
    *is_clear = done && is_sound && has_clear_diagonal(&hessian);
    lr_hessian_close(&hessian);
    return done;
}

/* Cholesky can only suspect. A pass over the rows confirms a suspect, and is far cheaper than
 * factoring them, so long as the suspects are few. */
static bool judge_suspects(Ranking *ranking, const Point *origin, bool *is_settled) {
    const Matrix *factor = &ranking->gram.matrix;
    const bool may_clear = lr_is_worth_absorbing(&ranking->objective);
    size_t suspects = 0, acquitted = 0;
    for (size_t t = 0; t < factor->count; t++)
        suspects += row_of(factor, t)[t] == 0;
    *is_settled =
        suspects * plain_row_cost(ranking->design.schema, 1) < factor->count * factor->count;
    for (size_t t = 0; *is_settled && t < factor->count; t++) {
        ranking->aliases[t] = NULL;
        if (row_of(factor, t)[t] != 0)
            continue;
        const double rounding = find_relation(ranking, t);
        double residual;
        if (!lr_margin_change(&ranking->objective, ranking->direction, 0, &residual))
            return false;
        if (residual <= WORST_ROW * rounding)
            drop_term(ranking, t, true);
        else
            acquitted++;
        *is_settled = !acquitted || may_clear;
    }
    return !*is_settled || !acquitted || clear_the_rest(ranking, origin, is_settled);
}

static void drop_by_factor(const Ranking *ranking) {
    enum { MOST_EXPLAINED = 64 };
    const Matrix *factor = &ranking->gram.matrix;
    const Kernels *kernels = ranking->objective.executor->kernels;
    size_t kept = 0;
    for (size_t t = 0; t < factor->count; t++) {
        double *row = row_of(factor, t);
        const size_t later = factor->count - t - 1;
        const bool is_full = kept == ranking->design.rows;
        ranking->aliases[t] = NULL;
        if (!is_full && (fabs(row[t]) > SURE_SHARE * typical_size(&ranking->design.terms[t]) ||
                         fabs(row[t]) > find_relation(ranking, t))) {
            kept++;
            continue;
        }
        drop_term(ranking, t, !is_full && t - kept < MOST_EXPLAINED);
        /* What this row holds of the later columns is still theirs. */
        if (!is_full && kernels->dot(row + t + 1, row + t + 1, later) > NOISE_SQUARED)
            lr_reflect_rows(&(Matrix){row_of(factor, t + 1) + t + 1, later, later, factor->stride},
                            &(Matrix){row + t + 1, later, 1, 1}, kernels);
        memset(row + t, 0, (later + 1) * sizeof *row);
    }
}

static bool find_aliases(Ranking *ranking, Point *origin) {
    const Objective *objective = &ranking->objective;
    bool is_settled;
    if (!lr_hessian_open(&ranking->gram, objective) ||
        !lr_hessian_at(&ranking->gram, objective, origin))
        return false;
    lr_hessian_factor(&ranking->gram, objective, SKIP_WEAK_PIVOTS);
    if (!judge_suspects(ranking, origin, &is_settled) ||
        (!is_settled && !lr_hessian_factor_rows(&ranking->gram, objective, origin->theta)))
        return false;
    if (!is_settled)
        drop_by_factor(ranking);
    return arena_ok(ranking->arena, error_of(objective));
}

static bool find_among(const Objective *objective, size_t terms, const char **aliases,
                       Arena *arena) {
    const Design *design = objective->design;
    Ranking ranking = {aliases, arena, *design->response, *design, .objective = *objective};
    ranking.response.outputs = 1;
    ranking.design.response = &ranking.response;
    ranking.objective.design = &ranking.design;
    ranking.objective.loss = lr_loss(LRTRAIN_LINEAR, LRTRAIN_MSE);
    ranking.direction = new_vector(&ranking.objective, arena);
    ranking.raw = new_vector(&ranking.objective, arena);
    Point origin = new_point(&ranking.objective, arena);
    double *free = new_vector(&ranking.objective, arena);
    for (size_t t = 0; free && t < terms; t++)
        free[design->terms[t].parameter] = 1;
    ranking.objective.free = free;
    const bool found = arena_ok(arena, error_of(objective)) && find_aliases(&ranking, &origin);
    lr_hessian_close(&ranking.gram);
    return found;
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
