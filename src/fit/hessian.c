#include "fit/hessian.h"

/* A penalised fit has no standard errors, and its steps correct a factor that is this rough. */
constexpr double WEAK_PENALISED_PIVOT = 100 * NOISE_PIVOT;

/* A dense Hessian is kept while factoring it takes less than a pass, or than so many cycles. */
constexpr double CHEAP_FACTORING = 1e6;
/* Clearing, merging and copying a cell of a Gram matrix. */
constexpr double CYCLES_PER_CELL = 10;

/* The order of a sparse Hessian's rows. Any other's are all in the last tier. */
typedef enum { LARGEST_CATEGORY, OTHER_LARGE_CATEGORIES, OTHER_TERMS, TIERS } Tier;

static Tier tier_of(const Design *design, const Term *term, const Feature *largest) {
    return !largest || term->parameter < design->small_parameters ? OTHER_TERMS
           : term->feature == largest                             ? LARGEST_CATEGORY
                                                                  : OTHER_LARGE_CATEGORIES;
}

static void list_rows(Hessian *hessian, const Objective *objective, size_t first,
                      const Feature *largest) {
    const Design *design = objective->design;
    for (Tier tier = largest ? LARGEST_CATEGORY : OTHER_TERMS; tier < TIERS; tier++) {
        for (size_t t = 0; t < design->term_count; t++) {
            const Term *term = &design->terms[t];
            if (objective->free[first + term->parameter] == 0 ||
                tier_of(design, term, largest) != tier)
                continue;
            const size_t row = hessian->subset.count++;
            hessian->index[row] = first + term->parameter;
            hessian->terms[row] = term;
            hessian->subset.terms[row] = t;
        }
    }
}

static bool open_in_tiers(Hessian *hessian, const Objective *objective, const Feature *largest) {
    const Design *design = objective->design;
    Arena *arena = &hessian->arena;
    size_t count = 0;
    for (size_t j = 0; j < theta_size(design); j++)
        count += objective->free[j] != 0;
    hessian->index = NEW(arena, size_t, count);
    hessian->terms = NEW(arena, const Term *, count);
    hessian->subset = (Subset){NEW(arena, size_t, count), 0, nullptr};
    for (size_t first = 0; !arena->failed && first < theta_size(design);
         first += design->parameters)
        list_rows(hessian, objective, first, largest);
    count = hessian->subset.count;
    hessian->matrix = lr_new_square(count, arena);
    hessian->squares = NEW(arena, double, count);
    hessian->work = NEW(arena, double, count);
    hessian->scratch = NEW(arena, double, cholesky_scratch_size(count));
    return arena_ok(arena, error_of(objective));
}

bool lr_hessian_open(Hessian *hessian, const Objective *objective) {
    return open_in_tiers(hessian, objective, nullptr);
}

/* No row has two levels of one category, so they leave zeros in R until another term mixes them. */
bool lr_hessian_open_sparse(Hessian *hessian, const Objective *objective) {
    return open_in_tiers(hessian, objective, largest_category(objective->design));
}

Phrase lr_describe_hessian_limit(const Design *design) {
    const size_t most = (size_t)sqrt((double)design->matrix_room);
    Phrase limit = {};
    lr_phrase_add(&limit, "%zu coefficients%s", smaller(most, MAX_DENSE_COEFFICIENTS),
                  most < MAX_DENSE_COEFFICIENTS ? " in this memory" : "");
    return limit;
}

bool lr_is_worth_absorbing(const Objective *objective) {
    const Design *design = objective->design;
    return objective->l1 == 0 && lr_can_absorb(design) &&
           (!hessian_fits(design) ||
            ((!design->is_remote || !crosses_large_categories(design)) &&
             factoring_cost(design) > fmax(pass_cost(design), CHEAP_FACTORING) &&
             lr_absorbing_cost(design) < hessian_cost(design)));
}

bool lr_hessian_open_lean(Hessian *hessian, const Objective *objective) {
    Objective kept = *objective;
    if (lr_is_worth_absorbing(objective)) {
        hessian->absorption = NEW(&hessian->arena, Absorption, 1);
        if (!hessian->absorption)
            return out_of_memory(error_of(objective));
        if (!lr_absorption_open(hessian->absorption, objective,
                                !hessian_fits(objective->design) && objective->l2 == 0,
                                &hessian->arena))
            return false;
        kept.free = hessian->absorption->kept;
    }
    return lr_hessian_open(hessian, &kept);
}

void lr_hessian_close(Hessian *hessian) {
    lr_arena_free(&hessian->arena);
    *hessian = (Hessian){};
}

static double cost_of_subset(const Design *design, size_t count) {
    return design->response->outputs > 1 || (count == design->term_count && hessian_fits(design))
               ? (double)INFINITY
               : (double)design->rows * ((double)(count * count) / 16 + gathering_cost(count));
}

static double cost_of_all(const Design *design) {
    return !hessian_fits(design)
               ? (double)INFINITY
               : pass_cost(design) + (double)design->rows * hessian_row_cost(design) +
                     CYCLES_PER_CELL *
                         (double)(gram_count(design) * design->parameters * design->parameters);
}

double lr_cost_of_hessian_for(const Design *design, size_t count) {
    return fmin(cost_of_subset(design, count), cost_of_all(design));
}

static bool find_from_subset(Hessian *hessian, Objective objective, Point *point) {
    const size_t count = hessian->matrix.count, width = round_up(count, VECTOR_WIDTH);
    objective.subset = &hessian->subset;
    const double *gram = lr_evaluate_subset_gram(&objective, point);
    for (size_t i = 0; gram && i < count; i++) {
        double *row = row_of(&hessian->matrix, i);
        const double share = 1 / point->sums.weight;
        for (size_t j = i; j < count; j++)
            row[j] = share * gram[i * width + j];
        row[i] += ridge_of(&objective, hessian->index[i]);
    }
    return gram != nullptr;
}

void lr_hessian_from_absorption(Hessian *hessian) {
    const size_t *index = hessian->index;
    for (size_t i = 0; i < hessian->matrix.count; i++)
        for (size_t j = i; j < hessian->matrix.count; j++)
            row_of(&hessian->matrix, i)[j] =
                row_of(&hessian->absorption->schur,
                       smaller(index[i], index[j]))[larger(index[i], index[j])];
}

bool lr_hessian_at(Hessian *hessian, const Objective *objective, Point *point) {
    const Design *design = objective->design;
    hessian->is_mirrored = false;
    if (hessian->absorption) {
        const bool done = lr_absorb(hessian->absorption, objective, point);
        lr_hessian_from_absorption(hessian);
        return done;
    }
    if (!objective->quadratic &&
        (hessian->subset.columns ||
         cost_of_subset(design, hessian->matrix.count) < cost_of_all(design)))
        return find_from_subset(hessian, *objective, point);
    return lr_whole_hessian_at(hessian, objective, point);
}

static double least_pivot_of(const Hessian *hessian, const Objective *objective) {
    return lr_least_pivot(&hessian->matrix, hessian->squares, hessian->work,
                          objective->executor->kernels);
}

void lr_hessian_factor(Hessian *hessian, const Objective *objective, PivotRule rule) {
    const Absorption *absorption = hessian->absorption;
    hessian->is_reflected = false;
    hessian->sound_levels = 0;
    /* The levels count among the earlier columns. Of a term that they explain, S holds only the
     * rounding of its squares. */
    for (size_t i = 0; i < hessian->matrix.count; i++) {
        double *diagonal = &row_of(&hessian->matrix, i)[i];
        hessian->squares[i] = absorption ? absorption->squares[hessian->index[i]] : *diagonal;
        if (rule == RAISE_NOISE_PIVOTS)
            *diagonal = fmax(*diagonal, NOISE_PIVOT * hessian->squares[i]);
        else if (*diagonal < WEAK_PIVOT * hessian->squares[i])
            *diagonal = 0;
    }
    const double in_order =
        lr_cholesky(&hessian->matrix, rule, hessian->scratch, lr_workers_of(objective->executor));
    hessian->least_pivot = least_pivot_of(hessian, objective);
    if (rule == RAISE_NOISE_PIVOTS && !(in_order >= hessian->least_pivot))
        hessian->least_pivot = in_order;
    if (absorption && !absorption->may_be_singular && objective->l2 == 0 &&
        !lr_levels_are_independent(absorption, objective))
        hessian->least_pivot = 0;
}

static bool give_up_absorbing(Hessian *hessian, const Objective *objective, const double *theta) {
    Arena arena = {};
    Point at = new_point(objective, &arena);
    lr_hessian_close(hessian);
    if (!arena.failed)
        copy_vector(objective, at.theta, theta);
    const bool done = arena_ok(&arena, error_of(objective)) &&
                      lr_hessian_open_sparse(hessian, objective) &&
                      lr_hessian_at(hessian, objective, &at);
    lr_arena_free(&arena);
    return done;
}

/* Whether the kept terms are nearly collinear among themselves, and not just with the levels. */
static bool is_weak_among_terms(const Hessian *hessian, const Objective *objective) {
    double *diagonal = hessian->scratch;
    for (size_t i = 0; i < hessian->matrix.count; i++)
        diagonal[i] = row_of(&hessian->absorption->schur, hessian->index[i])[hessian->index[i]];
    return lr_least_pivot(&hessian->matrix, diagonal, hessian->work, objective->executor->kernels) <
           WEAK_PIVOT;
}

static bool factor_absorbed_rows(Hessian *hessian, const Objective *objective,
                                 const double *theta) {
    const bool done = lr_gram_of_absorbed_rows(hessian->absorption, objective, theta, BY_CURVATURE);
    lr_hessian_from_absorption(hessian);
    lr_hessian_factor(hessian, objective, RAISE_NOISE_PIVOTS);
    return done && (!is_weak_among_terms(hessian, objective) ||
                    lr_hessian_factor_rows(hessian, objective, theta));
}

bool lr_hessian_factor_well(Hessian *hessian, const Objective *objective, const double *theta) {
    lr_hessian_factor(hessian, objective, RAISE_NOISE_PIVOTS);
    if (hessian->least_pivot >= (objective->l2 > 0 ? WEAK_PENALISED_PIVOT : WEAK_PIVOT) ||
        objective->design->response->outputs > 1)
        return true;
    if (!hessian->absorption && lr_has_sound_levels(hessian, objective))
        return lr_hessian_factor_rest(hessian, objective, theta);
    if (!hessian->absorption)
        return lr_hessian_factor_rows(hessian, objective, theta);
    if (!hessian_fits(objective->design))
        return objective->l2 > 0 || factor_absorbed_rows(hessian, objective, theta);
    /* α has too few digits for a pivot that Cholesky could not tell from 0. Nearly collinear levels
     * make it 0 outright. */
    if (objective->l2 == 0 && hessian->least_pivot != 0) {
        if (!factor_absorbed_rows(hessian, objective, theta))
            return false;
        if (least_pivot_of(hessian, objective) > NOISE_PIVOT)
            return true;
    }
    return give_up_absorbing(hessian, objective, theta) &&
           lr_hessian_factor_well(hessian, objective, theta);
}

void lr_hessian_solve(const Hessian *hessian, const Objective *objective, const double *vector,
                      double *solution) {
    const Kernels *kernels = objective->executor->kernels;
    if (hessian->absorption)
        vector = lr_eliminate_levels(hessian->absorption, objective, vector);
    for (size_t i = 0; i < hessian->matrix.count; i++)
        hessian->work[i] = vector[hessian->index[i]];
    lr_solve_transposed(&hessian->matrix, hessian->work, kernels);
    lr_solve_upper(&hessian->matrix, hessian->work, kernels);
    memset(solution, 0, theta_size(objective->design) * sizeof *solution);
    for (size_t i = 0; i < hessian->matrix.count; i++)
        solution[hessian->index[i]] = hessian->work[i];
    if (hessian->absorption)
        lr_restore_levels(hessian->absorption, objective, solution);
}
