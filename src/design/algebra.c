/* Products with a block's rows. Each has the kernel do the dense part, and adds the sparse one. */
#include "design/block.h"

void lr_block_multiply(const Block *block, const double *theta, double *z) {
    const size_t count = block->x.sparse_count;
    const Records records = records_of(block);
    if (block->is_implied)
        block->kernels->multiply_records(&records, &block->design->scaling, block->x.dense.width,
                                         theta, z);
    else
        block->kernels->multiply(&block->x.dense, theta, z);
    for (size_t i = 0; count && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        double sum = z[i];
        for (size_t c = 0; c < count; c++)
            sum += theta[ones[c]];
        z[i] = sum;
    }
}

void lr_block_add_rows(const Block *block, const double *factors, double *sum) {
    const size_t count = block->x.sparse_count;
    const Records records = records_of(block);
    const size_t width = block->x.dense.width;
    if (block->is_implied)
        block->kernels->add_records(&records, &block->design->scaling, factors,
                                    &(Matrix){sum, 1, width, width});
    else
        block->kernels->add_rows(&block->x.dense, factors, sum);
    for (size_t i = 0; count && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        const double factor = factors[i];
        for (size_t c = 0; c < count; c++)
            sum[ones[c]] += factor;
    }
}

/* The Gram matrix's first columns, as far as those of the first `categories`. */
static void add_columns(const Block *block, const double *weights, double sign, const Matrix *gram,
                        size_t categories, double *scratch) {
    const Matrix *dense = &block->x.dense;
    const size_t count = block->x.sparse_count;
    block->kernels->add_gram(dense, weights, sign, gram, scratch);
    for (size_t i = 0; count && i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        const double weight = sign * weights[i];
        for (size_t c = 0; c < count; c++) {
            double *row = row_of(gram, ones[c]);
            block->kernels->add_scaled(row, weight, row_of(dense, i), dense->width);
            for (size_t other = c < categories ? c : 0; other < categories; other++)
                row[ones[other]] += weight;
        }
    }
}

void lr_block_add_gram(const Block *block, const double *weights, double sign, double *gram,
                       double *scratch) {
    const size_t size = block->design->parameters;
    add_columns(block, weights, sign, &(Matrix){gram, size, size, size}, block->x.sparse_count,
                scratch);
}

void lr_block_add_small_columns(const Block *block, const double *weights, double *gram,
                                double *scratch) {
    const size_t size = block->design->small_parameters;
    add_columns(block, weights, 1, &(Matrix){gram, size, size, size},
                block->design->small_categories, scratch);
}

double lr_row_squared_norm(const Block *block, size_t row) {
    const double *x = row_of(&block->x.dense, row);
    return block->kernels->dot(x, x, block->x.dense.width) + (double)block->x.sparse_count;
}

/* Wide rows are taken so many at a time, which then stay in the cache while A goes by. */
constexpr int FORM_ROWS = 32;

/* forms += times × xⱼ × Σ Aⱼₖ xₖ, over these columns k. */
static void add_form_part(const Matrix *x, const double *a_j, size_t j, Span columns, double times,
                          double *forms, const Kernels *kernels) {
    double z[FORM_ROWS];
    kernels->multiply(
        &(Matrix){x->x + columns.start, x->count, columns.end - columns.start, x->stride},
        a_j + columns.start, z);
    for (size_t i = 0; i < x->count; i++)
        forms[i] += times * row_of(x, i)[j] * z[i];
}

/* By symmetry, the cells well above the diagonal count twice, and those below are not read. */
static void add_dense_forms(const Matrix *x, const double *a, size_t stride, double *forms,
                            const Kernels *kernels) {
    const uint32_t width = (uint32_t)x->width;
    for (uint32_t j = 0; j < width; j++, a += stride) {
        const uint32_t first = j - j % VECTOR_WIDTH, rest = first + VECTOR_WIDTH;
        add_form_part(x, a, j, (Span){first, rest}, 1, forms, kernels);
        if (rest < width)
            add_form_part(x, a, j, (Span){rest, width}, 2, forms, kernels);
    }
}

void lr_block_quadratic_forms(const Block *block, const double *a, double *forms) {
    const Matrix *dense = &block->x.dense;
    const size_t size = block->design->parameters, width = dense->width;
    memset(forms, 0, block->count * sizeof *forms);
    for (size_t i = 0; i < block->count; i += FORM_ROWS)
        add_dense_forms(
            &(Matrix){row_of(dense, i), smaller(block->count - i, FORM_ROWS), width, dense->stride},
            a, size, forms + i, block->kernels);
    for (size_t i = 0; i < block->count; i++) {
        const uint32_t *ones = ones_of(block, i);
        for (size_t c = 0; c < block->x.sparse_count; c++) {
            const double *row = a + ones[c] * size;
            forms[i] += 2 * block->kernels->dot(row, row_of(dense, i), width);
            for (size_t other = 0; other < block->x.sparse_count; other++)
                forms[i] += row[ones[other]];
        }
    }
}

void lr_block_root_forms(const Block *block, const double *w, double *forms, double *scratch) {
    const Design *design = block->design;
    memset(forms, 0, block->count * sizeof *forms);
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        lr_block_multiply(block, w + term->parameter * design->parameters, scratch);
        for (size_t i = 0; i < block->count; i++)
            forms[i] += scratch[i] * scratch[i];
    }
}

void lr_row_copy(const Block *block, size_t row, double *x) {
    memset(x, 0, block->design->parameters * sizeof *x);
    memcpy(x, row_of(&block->x.dense, row), block->x.dense.width * sizeof *x);
    for (size_t c = 0; c < block->x.sparse_count; c++)
        x[ones_of(block, row)[c]] = 1;
}

Twofold lr_row_exact_dot(const Block *block, size_t row, const double *high, const double *low) {
    const double *x = row_of(&block->x.dense, row);
    const uint32_t *ones = ones_of(block, row);
    Twofold sum = block->kernels->exact_dot(x, high, block->x.dense.width);
    sum.low += block->kernels->dot(x, low, block->x.dense.width);
    for (size_t c = 0; c < block->x.sparse_count; c++)
        twofold_add_at(&sum.high, &sum.low, (Twofold){high[ones[c]], low[ones[c]]});
    return sum;
}

void lr_row_exact_add(const Block *block, size_t row, Twofold factor, double *high, double *low) {
    const uint32_t *ones = ones_of(block, row);
    block->kernels->exact_add_scaled(high, low, factor, row_of(&block->x.dense, row),
                                     block->x.dense.width);
    for (size_t c = 0; c < block->x.sparse_count; c++)
        twofold_add_at(high + ones[c], low + ones[c], factor);
}

void lr_block_score(const Block *block, const double *theta) {
    for (size_t k = 0; k < block->design->response->outputs; k++)
        lr_block_multiply(block, theta + k * block->design->parameters,
                          block->z + k * block->stride);
}

void lr_block_apply(const Block *block, const double *theta, const Loss *loss, double threshold,
                    LossSums *sums) {
    const Scores scores = scores_of(block, threshold);
    lr_block_score(block, theta);
    block->kernels->apply_loss(loss, &scores, sums);
}

void lr_block_add_gradient(const Block *block, double *sum) {
    for (size_t k = 0; k < block->design->response->outputs; k++)
        lr_block_add_rows(block, block->slope + k * block->stride,
                          sum + k * block->design->parameters);
}
