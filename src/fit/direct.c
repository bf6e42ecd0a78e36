/* Exact least squares. The normal equations XᵀX θ = Xᵀy are one Newton step. Iterative refinement
 * then corrects θ from residuals worked to twice the digits against the data as read, so the result
 * is that of exact arithmetic to nearly the last digit, however the scaling and the factor were
 * rounded. */
#include "fit/exact.h"
#include "fit/row_space.h"

constexpr int MOST_ROUNDS = 12;
/* Refinement is free for a table of fewer cells than this. A larger one has it where more than
 * three digits may have been lost: to a small pivot, or to a fit that leaves little of the first
 * cost. */
constexpr double FEW_CELLS = 1e6;
constexpr double SMALL_PIVOT = 1e-3;
constexpr double SMALL_COST_SHARE = 1e-6;
/* A correction below this share of its coefficient is the last. */
constexpr double SETTLED_SHARE = 1e-14;
/* A coefficient below this share of ‖θ‖ is the rounding of twofold sums, and should be 0. */
constexpr double TWOFOLD_NOISE = 1e-29;

/* Below so many cycles, the way makes no difference. */
constexpr double TRIFLING_HESSIAN = 2e5;
/* Solves in the space of the rows lose digits as λ₂ falls below this share of H's trace, until
 * refinement can no longer win them back. */
constexpr double LEAST_RIDGE_SHARE = 1e-9;

typedef struct {
    const Objective *objective;
    Design unscaled;
    double *high,
        *low; /* θ in the file's units is their sum; the second follows the first in memory */
    double *step, *correction;
} Refinement;

/* Σ weight × (θᵀx - y) x */
static void add_residuals(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    const double *high = request->vector, *low = high + request->design->parameters;
    for (size_t i = 0; i < block->count; i++) {
        Twofold error =
            twofold_normal(twofold_add(lr_row_exact_dot(block, i, high, low), -block->y[i]));
        if (block->weight[i] != 1)
            error = twofold_add_product((Twofold){0, error.low * block->weight[i]}, error.high,
                                        block->weight[i]);
        lr_row_exact_add(block, i, error, reply->high, reply->low);
    }
}

static Needs needs_of_residuals(const Request *request, const Rows *) {
    const Design *design = request->design;
    return (Needs){.reply.exact_sums = design->parameters,
                   .row_cost = 4 * design->width,
                   .vector = 2 * design->parameters};
}

const Question lr_residuals_question = {"exact residuals", add_residuals, needs_of_residuals,
                                        SEES_ROWS};

/* On the scale of training. */
static bool exact_gradient(const Refinement *refinement, double *gradient) {
    const Objective *objective = refinement->objective;
    const Design *design = objective->design;
    const Request request = {&lr_residuals_question, &refinement->unscaled,
                             .vector = refinement->high};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (const Term *term = design->terms; reply && term < design->terms + design->term_count;
         term++) {
        const size_t j = term->parameter;
        const Twofold sum = twofold_add_product(
            (Twofold){reply->high[j], reply->low[j] - term->center * reply->low[0]}, -term->center,
            reply->high[0]);
        gradient[j] =
            (sum.high + sum.low) / term->scale / design->weight +
            ridge_of(objective, j) * (refinement->high[j] + refinement->low[j]) * term->scale;
    }
    return reply != nullptr;
}

/* Returns whether any coefficient has yet to settle. */
static bool correct(const Refinement *refinement) {
    const Design *design = refinement->objective->design;
    bool has_changed = false;
    lr_theta_to_file_units(design, refinement->step, refinement->correction);
    for (size_t j = 0; j < design->parameters; j++) {
        const Twofold value = twofold_normal(twofold_add(
            (Twofold){refinement->high[j], refinement->low[j]}, -refinement->correction[j]));
        has_changed |= fabs(refinement->correction[j]) > SETTLED_SHARE * fabs(value.high);
        refinement->high[j] = value.high;
        refinement->low[j] = value.low;
    }
    return has_changed;
}

/* Solves with the solution's Hessian, unless there is a `row_space`. */
static bool refine(const Objective *objective, Solution *solution, RowSpace *row_space,
                   Arena *arena) {
    const Design *design = objective->design;
    Point *at = &solution->at;
    double *step = new_vector(objective, arena);
    Refinement refinement = {objective, lr_design_in_file_units(design, arena),
                             NEW(arena, double, 2 * design->parameters), .step = step,
                             .correction = new_vector(objective, arena)};
    if (!arena_ok(arena, error_of(objective)))
        return false;
    refinement.low = refinement.high + design->parameters;
    lr_theta_to_file_units(design, at->theta, refinement.high);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const double previous = round ? norm_of(objective, step) : (double)INFINITY;
        if (!exact_gradient(&refinement, at->gradient) ||
            (row_space && !lr_row_space_divide(row_space, at->gradient, step)))
            return false;
        if (!row_space)
            lr_hessian_solve(&solution->hessian, objective, at->gradient, step);
        if (!(norm_of(objective, step) < previous / 2) || !correct(&refinement))
            break;
    }
    const double noise = TWOFOLD_NOISE * norm_of(objective, at->theta);
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        const double value = refinement.high[term->parameter];
        solution->raw[term->parameter] = fabs(value) * term->scale < noise ? 0 : value;
    }
    solution->has_raw = true;
    lr_theta_from_file_units(design, solution->raw, at->theta);
    return true;
}

static bool conclude(const Problem *problem, Solution *solution) {
    solution->status = LRTRAIN_CONVERGED;
    return lr_evaluate(&problem->objective, &solution->at, WANT_COST) &&
           lr_record_epoch(problem, solution, 1);
}

static bool suits_row_space(const Objective *objective) {
    const Design *design = objective->design;
    double trace = 0;
    if (hessian_cost(design) < fmax(TRIFLING_HESSIAN, 2 * row_space_solving_cost(objective)))
        return false;
    for (const Term *term = design->terms + design->has_bias;
         term < design->terms + design->term_count; term++)
        trace += pow(typical_size(term) / objective->penalised[term->parameter], 2);
    return objective->l2 >= LEAST_RIDGE_SHARE * trace;
}

static bool solve_in_row_space(const Problem *problem, Solution *solution, Arena *arena) {
    const Objective *objective = &problem->objective;
    RowSpace space = {};
    const bool done =
        lr_evaluate(objective, &solution->at, WANT_COST) && lr_record_epoch(problem, solution, 1) &&
        lr_row_space_open(&space, objective) && lr_row_space_solve(&space, solution->at.theta) &&
        refine(objective, solution, &space, arena) && conclude(problem, solution);
    lr_row_space_close(&space);
    return done;
}

static Ending solve(const Problem *problem, Solution *solution, Arena *arena) {
    const Objective *objective = &problem->objective;
    Hessian *hessian = &solution->hessian;
    Point *at = &solution->at;
    double *step = new_vector(objective, arena);
    if (!arena_ok(arena, error_of(objective)) || !lr_hessian_open_lean(hessian, objective) ||
        !lr_hessian_at(hessian, objective, at) || !lr_record_epoch(problem, solution, 1))
        return ENDED_IN_ERROR;
    const Ending ending = lr_factor_or_stop(problem, hessian, at);
    if (ending != ENDED)
        return ending;
    lr_hessian_solve(hessian, objective, at->gradient, step);
    add_multiple(objective, at->theta, -1, step);
    const double cost_left = at->cost - dot_product(objective, at->gradient, step) / 2;
    const bool refines =
        (!objective->design->is_remote &&
         (double)objective->design->rows * (double)objective->design->width < FEW_CELLS) ||
        hessian->least_pivot < SMALL_PIVOT || cost_left < SMALL_COST_SHARE * at->cost;
    return ended_if((!refines || refine(objective, solution, nullptr, arena)) &&
                    conclude(problem, solution));
}

Ending lr_solve_directly(const Problem *problem, Solution *solution) {
    Arena arena = {};
    const Ending ending = suits_row_space(&problem->objective)
                              ? ended_if(solve_in_row_space(problem, solution, &arena))
                              : solve(problem, solution, &arena);
    lr_arena_free(&arena);
    return ending;
}
