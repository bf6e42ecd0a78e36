#include "fit/contrasts.h"

#include "fit/hessian.h"
#include "linalg/eigen.h"

/* Of the bands, about so many are in use. */
constexpr int USUAL_BANDS = 3;

double lr_cost_of_contrasts(const Design *design) {
    const size_t classes = design->response->outputs, size = design->parameters;
    if (classes == 1 || size > MAX_DENSE_COEFFICIENTS ||
        smaller(classes, CONTRAST_BANDS) * size * size > design->matrix_room)
        return INFINITY;
    return pass_cost(design) +
           (double)design->rows *
               ((double)gram_row_cost(design) + (double)(classes * classes) / 4) +
           USUAL_BANDS * cholesky_cost(size) + diagonalising_cost(classes);
}

/* Σ w Cᵢ's trace × x xᵀ, and then the upper triangle of Σ w h hᵀ. */
static void add_products(const Request *request, const Block *block, const Reply *reply,
                         double *scratch) {
    const size_t classes = request->design->response->outputs, size = request->design->parameters;
    double *gram = lr_add_gradient(request, block, reply), *products = gram + size * size;
    double *traces = block->slope, *weighted = block->curvature;
    memset(traces, 0, block->count * sizeof *traces);
    for (size_t k = 0; k < classes; k++) {
        const double *h = block->h + k * block->stride;
        for (size_t i = 0; i < block->count; i++) {
            weighted[i] = block->weight[i] * h[i];
            traces[i] += weighted[i] * (1 - h[i]);
        }
        for (size_t l = k + 1; l < classes; l++)
            products[k * classes + l] +=
                block->kernels->dot(weighted, block->h + l * block->stride, block->count);
    }
    lr_block_add_gram(block, traces, 1, gram, scratch);
}

static Needs needs_of_contrasts(const Request *request, const Rows *) {
    const size_t classes = request->design->response->outputs;
    Needs needs = lr_gram_needs(request->design, 1);
    needs.reply.sums += classes * classes;
    return needs;
}

const Question lr_contrasts_question = {"the curvature among classes", add_products,
                                        needs_of_contrasts, SEES_ROWS};

/* Each row of C adds up to 0, which gives its diagonal. Returns its trace. */
static double fill_mean(const Matrix *mean, const double *products, double weight) {
    const size_t classes = mean->count;
    double trace = 0;
    for (size_t k = 0; k < classes; k++) {
        double *row = row_of(mean, k), sum = 0;
        for (size_t l = 0; l < classes; l++) {
            row[l] = -products[smaller(k, l) * classes + larger(k, l)] / weight;
            sum -= row[l];
        }
        row[k] = sum;
        trace += sum;
    }
    return trace;
}

static double curvature_of_band(size_t band) {
    return ldexp(1, -2 * (int)band);
}

/* No less than the last band's: there is none along one vector added to every class. */
static double curvature_along(const Contrasts *contrasts, size_t contrast) {
    return fmax(row_of(&contrasts->mean, contrast)[contrast],
                curvature_of_band(CONTRAST_BANDS - 1));
}

/* With no ridge, G's own factor serves them all. */
static size_t band_of(const Objective *objective, double curvature) {
    return objective->l2 > 0 && curvature < 1 ? (size_t)(-ilogb(curvature) / 2) : 0;
}

static bool factor_bands(Contrasts *contrasts, const Objective *objective, const double *gram,
                         double weight, Arena *arena) {
    bool is_factored[CONTRAST_BANDS] = {};
    for (size_t c = 0; c < contrasts->mean.count; c++) {
        const size_t band = band_of(objective, curvature_along(contrasts, c));
        Matrix *factor = &contrasts->factors[band];
        if (!factor->x)
            *factor = lr_new_square(objective->design->parameters, arena);
        if (!arena_ok(arena, error_of(objective)))
            return false;
        if (!is_factored[band])
            lr_factor_gram(objective, gram, weight, 1 / curvature_of_band(band), factor,
                           contrasts->scratch);
        is_factored[band] = true;
    }
    return true;
}

bool lr_find_contrasts(Contrasts *contrasts, const Objective *objective, Point *point,
                       Arena *arena) {
    const size_t classes = objective->design->response->outputs,
                 size = objective->design->parameters;
    if (!contrasts->along)
        *contrasts = (Contrasts){lr_new_square(classes, arena), lr_new_square(classes, arena),
                                 .along = new_vector(objective, arena),
                                 .scratch = NEW(arena, double, cholesky_scratch_size(size))};
    const double *gram =
        arena_ok(arena, error_of(objective))
            ? lr_evaluate_more(objective, point, (Request){.question = &lr_contrasts_question})
            : nullptr;
    if (!gram)
        return false;
    const double trace = fill_mean(&contrasts->mean, gram + size * size, point->sums.weight);
    lr_diagonalise(&contrasts->mean, &contrasts->vectors);
    return factor_bands(contrasts, objective, gram, trace * point->sums.weight, arena);
}

void lr_solve_by_contrasts(const Contrasts *contrasts, const Objective *objective, double *x) {
    const Kernels *kernels = objective->executor->kernels;
    const size_t size = objective->design->parameters, classes = contrasts->mean.count;
    memset(contrasts->along, 0, classes * size * sizeof *x);
    for (size_t c = 0; c < classes; c++) {
        const Matrix *factor =
            &contrasts->factors[band_of(objective, curvature_along(contrasts, c))];
        double *along = contrasts->along + c * size;
        kernels->add_rows(&(Matrix){x, classes, size, size}, row_of(&contrasts->vectors, c), along);
        lr_solve_transposed(factor, along, kernels);
        lr_solve_upper(factor, along, kernels);
    }
    memset(x, 0, classes * size * sizeof *x);
    for (size_t c = 0; c < classes; c++)
        for (size_t k = 0; k < classes; k++)
            kernels->add_scaled(x + k * size,
                                row_of(&contrasts->vectors, c)[k] / curvature_along(contrasts, c),
                                contrasts->along + c * size, size);
}
