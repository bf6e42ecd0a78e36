#include "fit/absorption.h"

#include "base/random.h"

constexpr int MOST_KEPT_TERMS = 1000;
constexpr int USUAL_STEPS = 30;
constexpr int CYCLES_PER_PAIR = 400;
/* A solve is done when a step promises this share of its term's squares, or of its first promise.
 */
constexpr double SETTLED_SHARE = 1e-18;
constexpr double AGREEING_SHARE = 1e-24;
/* A promise below this share of the mean of y² is the gradient's rounding. Where L is singular,
 * conjugate gradients would chase that without end. */
constexpr double ROUNDING_SHARE = 3e-29;
/* A baseline's gradient is found as a difference. With less than this share of the curvature, as
 * when its rows are all surely of one class, that is only rounding, and so it is held. */
constexpr double SURE_BASELINE_SHARE = 1e-10;
/* Where L is regular, solving it brings a vector of entries up to 1 back this closely. */
constexpr double PROBE_ERROR = 1e-5;
/* L becomes singular later only as classes separate, which takes many steps. */
constexpr int TIMES_PER_PROBE = 8;

static size_t level_count(const Design *design) {
    return design->parameters - design->small_parameters;
}

bool lr_can_absorb(const Design *design) {
    size_t kept = design->term_count - design->has_bias;
    for (size_t c = design->small_categories; c < design->category_count; c++)
        kept -= design->categories[c]->level_count - design->categories[c]->has_baseline;
    return level_count(design) && design->response->outputs == 1 && kept <= MOST_KEPT_TERMS &&
           2 * design->parameters <= design->matrix_room / design->small_parameters;
}

double lr_absorbing_cost(const Design *design) {
    const double kept = (double)design->small_parameters, levels = (double)level_count(design),
                 rows = (double)design->rows;
    double pairs = 0; /* at most */
    for (size_t a = design->small_categories; a < design->category_count; a++)
        for (size_t b = a + 1; b < design->category_count; b++)
            pairs += fmin(rows, (double)design->categories[a]->level_count *
                                    (double)design->categories[b]->level_count);
    return rows * (double)gram_row_cost(design) + (levels / 8 + kept / 24) * kept * kept +
           (pairs > 0 ? USUAL_STEPS : 1) * (4 * levels + pairs) * (kept + 8) +
           CYCLES_PER_PAIR * pairs;
}

bool lr_absorption_open(Absorption *absorption, const Objective *objective, bool may_be_singular,
                        Arena *arena) {
    const Design *design = objective->design;
    const bool takes_bias = may_be_singular && design->has_bias;
    const size_t kept = design->small_parameters, count = level_count(design);
    double *vector = NEW(arena, double, size_with_alpha(design));
    *absorption =
        (Absorption){.may_be_singular = may_be_singular,
                     .takes_bias = takes_bias,
                     .rank = takes_bias,
                     .settled_share = must_agree(objective) ? AGREEING_SHARE : SETTLED_SHARE,
                     .kept = new_vector(objective, arena),
                     .vector = vector,
                     .residual = {NEW(arena, double, count *kept), count, kept, kept},
                     .schur = {NEW(arena, double, kept *kept), kept, kept, kept},
                     .squares = NEW(arena, double, kept),
                     .work = new_vector(objective, arena),
                     .tolerances = NEW(arena, double, kept)};
    if (!lr_level_block_open(&absorption->levels, objective, kept, arena))
        return false;
    absorption->alpha = (Matrix){vector + design->parameters, count, kept, kept};
    memcpy(absorption->kept, objective->free, kept * sizeof(double));
    absorption->kept[0] = takes_bias ? 0 : absorption->kept[0];
    for (size_t l = 0; !may_be_singular && l < count; l++)
        absorption->rank += objective->free[kept + l] != 0;
    for (size_t c = design->small_categories; may_be_singular && c < design->category_count; c++) {
        const Feature *feature = design->categories[c];
        absorption->rank += feature->level_count - feature->has_baseline;
        if (takes_bias)
            absorption->levels.free[feature->parameter - kept] = 1;
    }
    return true;
}

/* Leaves the weights in place of the curvature. A count of w is w rows, each with 1/w of the slope.
 */
static void weigh_rows(const Request *request, const Block *block) {
    for (size_t i = 0; *request->indices == BY_SQUARED_SLOPE && i < block->count; i++)
        block->curvature[i] = block->slope[i] * block->slope[i] /
                              (request->design->has_counts ? block->weight[i] : 1);
}

/* After the gradient come A and B, and then the weights of L. */
static void add_blocks(const Request *request, const Block *block, const Reply *reply,
                       double *scratch) {
    const Design *design = request->design;
    double *gram = lr_add_gradient(request, block, reply);
    weigh_rows(request, block);
    lr_block_add_small_columns(block, block->curvature, gram, scratch);
    lr_add_level_weights(block, request->other,
                         gram + design->parameters * design->small_parameters);
}

static Needs needs_of_absorbed_hessian(const Request *request, const Rows *) {
    const Design *design = request->design;
    const Pairs *pairs = request->other;
    Needs needs = lr_gradient_needs(design);
    needs.reply.sums += design->parameters * design->small_parameters + level_count(design) +
                        (pairs ? pairs->count : 0);
    needs.scratch = gram_scratch_size(design);
    needs.row_cost = gram_row_cost(design);
    needs.index_bound = BY_SQUARED_SLOPE + 1;
    needs.is_absurd = !request->index_count;
    return needs;
}

const Question lr_absorbed_hessian_question = {"the gradient and Hessian", add_blocks,
                                               needs_of_absorbed_hessian, SEES_ROWS};

bool lr_sum_blocks(BlockSums *sums, const Objective *objective, Point *point, const Pairs *pairs,
                   GramWeights weights) {
    const Design *design = objective->design;
    sums->columns =
        lr_evaluate_more(objective, point,
                         (Request){&lr_absorbed_hessian_question, .indices = &(size_t){weights},
                                   .index_count = 1, .other = pairs->count ? pairs : nullptr});
    if (!sums->columns)
        return false;
    sums->levels = sums->columns + design->parameters * design->small_parameters;
    sums->pairs = sums->levels + level_count(design);
    return true;
}

static void read_blocks(const Absorption *self, const Objective *objective, const double *gram,
                        double share) {
    const size_t kept = self->schur.count;
    for (size_t i = 0; i < kept; i++) {
        double *row = row_of(&self->schur, i);
        for (size_t j = i; j < kept; j++)
            row[j] = share * gram[gram_cell(objective->design, kept, i, j)];
        self->squares[i] = row[i] += ridge_of(objective, i);
        self->tolerances[i] = self->settled_share * row[i];
    }
    for (size_t l = 0; l < self->residual.count; l++)
        for (size_t j = 0; j < kept; j++)
            row_of(&self->residual, l)[j] = share * self->kept[j] * gram[(kept + l) * kept + j];
}

static void hold_sure_baselines(Absorption *self, const Design *design) {
    for (size_t c = design->small_categories; self->takes_bias && c < design->category_count; c++) {
        double *diagonal =
            self->levels.diagonal + (design->categories[c]->parameter - design->small_parameters);
        if (*diagonal < SURE_BASELINE_SHARE * *self->squares) {
            *diagonal = 0;
            self->has_held_baseline = true;
        }
    }
}

/* S -= αᵀ rows */
static void subtract_product(const Absorption *self, const Matrix *rows, const Kernels *kernels) {
    double factors[GRAM_MAX_ROWS];
    for (size_t first = 0; first < rows->count; first += GRAM_MAX_ROWS) {
        const size_t count = smaller(rows->count - first, GRAM_MAX_ROWS);
        for (size_t i = 0; i < rows->width; i++) {
            const size_t from = i - i % VECTOR_WIDTH;
            for (size_t l = 0; l < count; l++)
                factors[l] = -row_of(&self->alpha, first + l)[i];
            kernels->add_rows(
                &(Matrix){row_of(rows, first) + from, count, rows->width - from, rows->stride},
                factors, row_of(&self->schur, i) + from);
        }
    }
}

bool lr_absorb(Absorption *absorption, const Objective *objective, Point *point) {
    const Design *design = objective->design;
    const Kernels *kernels = objective->executor->kernels;
    const LevelBlock *levels = &absorption->levels;
    const size_t kept = design->small_parameters;
    BlockSums sums;
    if (!lr_sum_blocks(&sums, objective, point, &levels->pairs, BY_CURVATURE))
        return false;
    absorption->times++;
    read_blocks(absorption, objective, sums.columns, 1 / point->sums.weight);
    lr_read_level_weights(levels, objective, point, sums.levels);
    hold_sure_baselines(absorption, design);

    /* With r = B - Lα, S = A - αᵀ(B + r) is off by only the square of the error in α. */
    Arena arena = {};
    Matrix sum = absorption->residual;
    sum.x = lr_arena_copy(&arena, sum.x, sum.count * kept * sizeof(double));
    if (!arena_ok(&arena, error_of(objective)))
        return false;
    for (size_t l = 0; l < levels->count; l++)
        if (levels->diagonal[l] == 0)
            memset(row_of(&absorption->alpha, l), 0, kept * sizeof(double));
    absorption->is_settled = lr_solve_levels(levels, objective, absorption->alpha.x,
                                             absorption->residual.x, kept, absorption->tolerances);
    kernels->add_scaled(sum.x, 1, absorption->residual.x, sum.count * kept);
    subtract_product(absorption, &sum, kernels);
    lr_arena_free(&arena);
    return !objective->executor->has_failed;
}

/* Solving L x = 0 from a random x leaves only its part that L cannot see. */
bool lr_levels_are_independent(const Absorption *absorption, const Objective *objective) {
    const LevelBlock *levels = &absorption->levels;
    double *x = absorption->work, *b = absorption->residual.x, tolerance = 0, greatest = 0;
    Random random = {1};
    if (absorption->times % TIMES_PER_PROBE != 1)
        return true;
    for (size_t l = 0; l < levels->count; l++) {
        x[l] = levels->free[l] * random_unit(&random);
        b[l] = 0;
        tolerance += absorption->settled_share * levels->diagonal[l];
    }
    lr_solve_levels(levels, objective, x, b, 1, &tolerance);
    for (size_t l = 0; l < levels->count; l++)
        greatest = fmax(greatest, levels->diagonal[l] > 0 ? fabs(x[l]) : levels->free[l]);
    return greatest < PROBE_ERROR;
}

void lr_absorbed_row(const Block *block, size_t row, const double *alpha, double *x) {
    const Design *design = block->design;
    const size_t kept = design->small_parameters;
    const uint32_t *ones = ones_of(block, row);
    memcpy(x, row_of(&block->x.dense, row), design->width * sizeof *x);
    if (kept > design->width)
        memset(x + design->width, 0, (kept - design->width) * sizeof *x);
    for (size_t c = 0; c < design->small_categories; c++)
        x[ones[c]] = 1;
    for (size_t c = design->small_categories; c < design->category_count; c++)
        block->kernels->add_scaled(x, -1, alpha + (ones[c] - kept) * kept, kept);
}

static void add_absorbed_rows(const Request *request, const Block *block, const Reply *reply,
                              double *scratch) {
    const size_t kept = request->design->small_parameters;
    const Matrix rows = {scratch, block->count, kept, kept};
    lr_block_apply(block, request->vector, request->loss, request->threshold, nullptr);
    weigh_rows(request, block);
    for (size_t i = 0; i < block->count; i++)
        lr_absorbed_row(block, i, request->vector + request->design->parameters, row_of(&rows, i));
    block->kernels->add_gram(&rows, block->curvature, 1, &(Matrix){reply->sums, kept, kept, kept},
                             row_of(&rows, GRAM_MAX_ROWS));
}

static Needs needs_of_absorbed_rows(const Request *request, const Rows *) {
    const Design *design = request->design;
    const size_t kept = design->small_parameters;
    return (Needs){{.sums = kept * kept},
                   2 * (size_t)GRAM_MAX_ROWS * kept,
                   kept * (kept + 64) / 16,
                   .vector = size_with_alpha(design),
                   .index_bound = BY_SQUARED_SLOPE + 1,
                   .is_absurd = !request->index_count || design->response->outputs > 1};
}

const Question lr_absorbed_rows_question = {"terms less their levels", add_absorbed_rows,
                                            needs_of_absorbed_rows, SEES_ROWS};

bool lr_gram_of_absorbed_rows(const Absorption *absorption, const Objective *objective,
                              const double *theta, GramWeights weights) {
    const size_t kept = absorption->schur.count;
    copy_vector(objective, absorption->vector, theta);
    const Request request = {&lr_absorbed_rows_question,
                             objective->design,
                             objective->loss,
                             .vector = absorption->vector,
                             .indices = &(size_t){weights},
                             .index_count = 1};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (size_t at = 0; reply && at < kept * kept; at++)
        absorption->schur.x[at] = reply->sums[at] / objective->design->weight;
    return reply != nullptr;
}

/* g - αᵀ g's levels */
const double *lr_eliminate_levels(const Absorption *absorption, const Objective *objective,
                                  const double *g) {
    const Design *design = objective->design;
    const size_t kept = design->small_parameters;
    double *work = absorption->work;
    copy_vector(objective, work, g);
    /* A baseline has the part of the bias's gradient that the other levels leave. */
    for (size_t c = design->small_categories; absorption->takes_bias && c < design->category_count;
         c++) {
        const Feature *feature = design->categories[c];
        work[feature->parameter] = g[0];
        for (size_t level = 1; level < feature->level_count; level++)
            work[feature->parameter] -= g[feature->parameter + level];
    }
    double *product = memset(absorption->tolerances, 0, kept * sizeof *product);
    objective->executor->kernels->add_rows(&absorption->alpha, work + kept, product);
    objective->executor->kernels->add_scaled(work, -1, product, kept);
    return work;
}

/* L⁻¹ g's levels - α x */
void lr_restore_levels(Absorption *absorption, const Objective *objective, double *x) {
    const LevelBlock *levels = &absorption->levels;
    const size_t kept = objective->design->small_parameters;
    double *g = absorption->work + kept,
           tolerance = absorption->may_be_singular
                           ? ROUNDING_SHARE * target_mean_square(objective->design)
                           : 0;
    for (size_t l = 0; l < levels->count; l++)
        tolerance += levels->diagonal[l] > 0
                         ? absorption->settled_share * g[l] * g[l] / levels->diagonal[l]
                         : 0;
    absorption->has_solved = lr_solve_levels(levels, objective, x + kept, g, 1, &tolerance);
    for (size_t l = 0; l < levels->count; l++)
        x[kept + l] -= objective->executor->kernels->dot(row_of(&absorption->alpha, l), x, kept);
    if (absorption->takes_bias)
        lr_release_baselines(objective->design, x);
}

void lr_release_baselines(const Design *design, double *theta) {
    for (size_t c = design->small_categories; c < design->category_count; c++) {
        const Feature *feature = design->categories[c];
        const double score = feature->has_baseline ? theta[feature->parameter] : 0;
        theta[0] += score;
        for (size_t level = 0; level < feature->level_count; level++)
            theta[feature->parameter + level] -= score;
    }
}
