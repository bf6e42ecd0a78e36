/* Firth's bias-reduced logistic regression, which has a finite optimum even on separated classes.
 *
 *    J*(θ) = J(θ) - ln det H / 2m
 *   ∇J*(θ) = 1/m Σ [h - y + leverage × (h - ½)] x,  where leverage = h (1 - h) xᵀH⁻¹x / m
 *
 * That is the gradient of rows which each have half their leverage added to both classes, and the
 * step is Newton's on those rows. */
#include "fit/exact.h"

constexpr int MOST_EPOCHS = 500;
constexpr int MOST_HALVINGS = 40;
/* The last step is below the root of this, in standard errors. */
constexpr double SETTLED_SQUARED_ERRORS = 1e-18;
/* Of a determinant's logarithm, with room to spare. */
constexpr double COST_ROUNDING = 1e-9;

typedef struct {
    const Problem *problem;
    Solution *solution;
    Hessian hessian;
    double *inverse; /* of H, or its root, with a row for each parameter */
    double *step;
    double cost; /* J* */
    Arena arena;
} Firth;

static void add_leverage(const Request *request, const Block *block, const Reply *reply,
                         double *scratch, Inverse kind) {
    double *gram = lr_add_gradient(request, block, reply);
    double *forms = block->slope;
    if (kind == WHOLE_INVERSE)
        lr_block_quadratic_forms(block, request->matrix, forms);
    else
        lr_block_root_forms(block, request->matrix, forms, block->z);
    for (size_t i = 0; i < block->count; i++) {
        const double h = block->h[i],
                     leverage = block->curvature[i] * forms[i] / request->design->observations;
        block->slope[i] = leverage * (h - 0.5);
        block->curvature[i] += leverage * h * (1 - h);
    }
    lr_block_add_gradient(block, gram - theta_size(request->design));
    lr_block_add_gram(block, block->curvature, 1, gram, scratch);
}

static void add_by_inverse(const Request *request, const Block *block, const Reply *reply,
                           double *scratch) {
    add_leverage(request, block, reply, scratch, WHOLE_INVERSE);
}

static void add_by_root(const Request *request, const Block *block, const Reply *reply,
                        double *scratch) {
    add_leverage(request, block, reply, scratch, ROOT_OF_INVERSE);
}

static Needs needs_of_leverage(const Request *request, const Rows *) {
    const Design *design = request->design;
    Needs needs = lr_gram_needs(design, 1);
    needs.matrix = design->parameters * design->parameters;
    return needs;
}

const Question lr_leverage_question = {"leverages", add_by_inverse, needs_of_leverage, SEES_ROWS},
               lr_root_leverage_question = {"leverages", add_by_root, needs_of_leverage, SEES_ROWS};

static Ending measure(Firth *firth) {
    const Objective *objective = &firth->problem->objective;
    Point *at = &firth->solution->at;
    const Ending ending = lr_hessian_at(&firth->hessian, objective, at)
                              ? lr_factor_or_stop(firth->problem, &firth->hessian, at)
                              : ENDED_IN_ERROR;
    firth->cost = at->cost;
    for (size_t i = 0; i < firth->hessian.matrix.count; i++)
        firth->cost -=
            log(fabs(row_of(&firth->hessian.matrix, i)[i])) / objective->design->observations;
    return ending;
}

/* Spends the Hessian. */
static bool find_step(Firth *firth) {
    const Objective *objective = &firth->problem->objective;
    Hessian *hessian = &firth->hessian;
    const size_t size = theta_size(objective->design);
    const bool by_root = hessian->is_reflected;
    if (!lr_hessian_invert(hessian, objective, hessian->index,
                           by_root ? ROOT_OF_INVERSE : WHOLE_INVERSE,
                           &(Matrix){firth->inverse, size, size, size}) ||
        !lr_hessian_by(hessian, objective, &firth->solution->at,
                       (Request){by_root ? &lr_root_leverage_question : &lr_leverage_question,
                                 .matrix = firth->inverse}))
        return false;
    lr_hessian_factor(hessian, objective, RAISE_NOISE_PIVOTS);
    lr_hessian_solve(hessian, objective, firth->solution->at.gradient, firth->step);
    return true;
}

static Ending iterate(Firth *firth) {
    const Objective *objective = &firth->problem->objective;
    Solution *solution = firth->solution;
    const size_t most = epoch_limit(firth->problem, MOST_EPOCHS);
    Ending ending = measure(firth);
    while (ending == ENDED) {
        if (!lr_record_epoch(firth->problem, solution, most))
            return ENDED_IN_ERROR;
        if (solution->status == LRTRAIN_CONVERGED || epochs_done(solution) == most)
            break;
        if (!find_step(firth))
            return ENDED_IN_ERROR;
        const double before = firth->cost;
        if (objective->design->observations *
                dot_product(objective, solution->at.gradient, firth->step) <=
            SETTLED_SQUARED_ERRORS)
            solution->status = LRTRAIN_CONVERGED;
        add_multiple(objective, solution->at.theta, -1, firth->step);
        for (int halvings = 0; (ending = measure(firth)) == ENDED && halvings < MOST_HALVINGS &&
                               !(firth->cost <= before + COST_ROUNDING);
             halvings++) {
            scale_vector(objective, firth->step, 0.5);
            add_multiple(objective, solution->at.theta, 1, firth->step);
        }
    }
    return ending;
}

Ending lr_firth(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    const size_t size = theta_size(objective->design);
    Firth firth = {.problem = problem, .solution = solution};
    firth.inverse = NEW(&firth.arena, double, size *size);
    firth.step = new_vector(objective, &firth.arena);
    const Ending ending = arena_ok(&firth.arena, error_of(objective)) &&
                                  lr_hessian_open_sparse(&firth.hessian, objective)
                              ? iterate(&firth)
                              : ENDED_IN_ERROR;
    lr_hessian_close(&firth.hessian);
    lr_arena_free(&firth.arena);
    return ending;
}
