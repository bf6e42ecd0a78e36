/* A Hessian's factor R as that of the QR factors of the rows √(curvature / m) x. */
#include "fit/hessian.h"

constexpr int COLUMN_ROOM = GRAM_MAX_ROWS + VECTOR_WIDTH;
/* With no smaller pivot, Cholesky's factor of the levels has about eleven digits. */
constexpr double SOUND_PIVOT = 1e-5;

/* `alpha` is nullptr, unless the rows are to be x̃. */
static void reflect_block(const Request *request, const Block *block, const Reply *reply,
                          double *scratch, const double *alpha) {
    const size_t size = reply->shape.factor;
    const Matrix columns = {scratch + request->design->parameters, size, block->count, COLUMN_ROOM};
    double *x = scratch;
    lr_block_apply(block, request->vector, request->loss, request->threshold, nullptr);
    for (size_t i = 0; i < block->count; i++) {
        const double root = sqrt(block->curvature[i] / request->design->weight);
        if (alpha)
            lr_absorbed_row(block, i, alpha, x);
        else
            lr_row_copy(block, i, x);
        for (size_t j = 0; j < size; j++)
            row_of(&columns, j)[i] = root * x[request->indices[j]];
    }
    lr_reflect_rows(&reply->factor, &columns, block->kernels);
}

static void reflect_rows(const Request *request, const Block *block, const Reply *reply,
                         double *scratch) {
    reflect_block(request, block, reply, scratch, nullptr);
}

static void reflect_absorbed_rows(const Request *request, const Block *block, const Reply *reply,
                                  double *scratch) {
    reflect_block(request, block, reply, scratch, request->vector + request->design->parameters);
}

static Needs needs_of_factor(const Request *request, const Rows *) {
    const Design *design = request->design;
    const size_t size = request->index_count;
    return (Needs){{.factor = size},
                   design->parameters + size * COLUMN_ROOM,
                   size * size / 2,
                   .wants_tall_blocks = true,
                   .vector = theta_size(design),
                   .index_bound = design->parameters};
}

static Needs needs_of_absorbed_factor(const Request *request, const Rows *rows) {
    const Design *design = request->design;
    Needs needs = needs_of_factor(request, rows);
    needs.vector = size_with_alpha(design);
    needs.index_bound = design->small_parameters;
    needs.is_absurd = design->response->outputs > 1;
    return needs;
}

const Question lr_factor_question = {"a QR factor", reflect_rows, needs_of_factor, SEES_ROWS},
               lr_absorbed_factor_question = {"a QR factor of terms less their levels",
                                              reflect_absorbed_rows, needs_of_absorbed_factor,
                                              SEES_ROWS};

bool lr_hessian_factor_rows(Hessian *hessian, const Objective *objective, const double *theta) {
    const size_t size = hessian->matrix.count;
    Request request = {&lr_factor_question, objective->design,         objective->loss,
                       .vector = theta,     .indices = hessian->index, .index_count = size};
    if (hessian->absorption) {
        copy_vector(objective, hessian->absorption->vector, theta);
        request.question = &lr_absorbed_factor_question;
        request.vector = hessian->absorption->vector;
    }
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    hessian->is_reflected = true;
    /* A ridge is one more row for each term. The reply's room serves for those. */
    for (size_t i = 0; reply && i < size; i++) {
        double *row = row_of(&reply->factor, i);
        memcpy(row_of(&hessian->matrix, i), row, size * sizeof *row);
        memset(row, 0, size * sizeof *row);
        row[i] = sqrt(ridge_of(objective, hessian->index[i]));
    }
    if (reply && objective->l2 > 0)
        lr_reflect_rows(&hessian->matrix, &reply->factor, objective->executor->kernels);
    return reply != nullptr;
}

/* ---- Where the levels come first, only the corner after them needs the rows:
 *
 *   R = [R₁ R₁α; 0 R₂],   where R₂ is the factor of x̃ = x - αᵀd ---- */

/* 0 unless they all come first. */
static size_t count_levels(const Hessian *hessian, const Design *design) {
    size_t levels = 0;
    while (levels < hessian->matrix.count && hessian->index[levels] >= design->small_parameters)
        levels++;
    for (size_t i = levels; i < hessian->matrix.count; i++)
        if (hessian->index[i] >= design->small_parameters)
            return 0;
    return levels;
}

bool lr_has_sound_levels(const Hessian *hessian, const Objective *objective) {
    const size_t levels = count_levels(hessian, objective->design);
    if (!levels || objective->l2 > 0 || !lr_can_absorb(objective->design))
        return false;
    for (size_t i = 0; i < levels; i++)
        if (!(pow(row_of(&hessian->matrix, i)[i], 2) > SOUND_PIVOT * hessian->squares[i]))
            return false;
    return true;
}

/* For these two rows of the Hessian. */
static double *alpha_at(const Hessian *hessian, const Design *design, size_t level, size_t term) {
    const size_t kept = design->small_parameters, *index = hessian->index;
    return hessian->with_alpha + design->parameters + (index[level] - kept) * kept + index[term];
}

static void find_alpha(const Hessian *hessian, const Objective *objective) {
    const Matrix *factor = &hessian->matrix;
    const size_t levels = hessian->sound_levels;
    for (size_t j = levels; j < factor->count; j++) {
        for (size_t l = 0; l < levels; l++)
            hessian->work[l] = row_of(factor, l)[j];
        lr_solve_upper(&(Matrix){factor->x, levels, levels, factor->stride}, hessian->work,
                       objective->executor->kernels);
        for (size_t l = 0; l < levels; l++)
            *alpha_at(hessian, objective->design, l, j) = hessian->work[l];
    }
}

bool lr_hessian_factor_rest(Hessian *hessian, const Objective *objective, const double *theta) {
    const Design *design = objective->design;
    const size_t levels = count_levels(hessian, design), rest = hessian->matrix.count - levels;
    if (!hessian->with_alpha)
        hessian->with_alpha = NEW(&hessian->arena, double, size_with_alpha(design));
    if (!arena_ok(&hessian->arena, error_of(objective)))
        return false;
    hessian->is_reflected = true;
    hessian->sound_levels = levels;
    copy_vector(objective, hessian->with_alpha, theta);
    find_alpha(hessian, objective);
    const Request request = {&lr_absorbed_factor_question,
                             design,
                             objective->loss,
                             .vector = hessian->with_alpha,
                             .indices = hessian->index + levels,
                             .index_count = rest};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (size_t i = 0; reply && i < rest; i++)
        memcpy(row_of(&hessian->matrix, levels + i) + levels, row_of(&reply->factor, i),
               rest * sizeof(double));
    return reply != nullptr;
}

void lr_hessian_whiten(const Hessian *hessian, const Objective *objective, double *x) {
    const Matrix *factor = &hessian->matrix;
    const size_t levels = hessian->sound_levels, rest = factor->count - levels;
    for (size_t l = 0; l < levels; l++)
        for (size_t j = levels; x[l] != 0 && j < factor->count; j++)
            x[j] -= x[l] * *alpha_at(hessian, objective->design, l, j);
    lr_solve_transposed(&(Matrix){row_of(factor, levels) + levels, rest, rest, factor->stride},
                        x + levels, objective->executor->kernels);
}
