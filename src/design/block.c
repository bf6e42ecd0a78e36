#include "design/formula.h"

static void make_room_for(Block *block, const Formula *formula, Arena *arena) {
    const Layout layout = layout_of(formula->schema.numbers, formula->schema.codes, false);
    block->formula.layout = layout;
    block->formula.room = NEW(arena, char, block->capacity *layout.size + STORE_SLACK);
    block->formula.records = NEW(arena, const void *, block->stride);
    block->formula.values = NEW(arena, double, formula->value_count *FORMULA_RUN);
    for (size_t i = 0; !arena->failed && i < block->capacity; i++)
        block->formula.records[i] = record_at(block->formula.room, i, &layout);
}

void lr_block_allocate(Block *block, size_t capacity, const Schema *own, size_t outputs,
                       const Kernels *kernels, Arena *arena) {
    const Formula *formula = own->formula;
    const Schema *schema = schema_of_terms(own);
    const size_t width = round_up(schema->numbers + schema->codes, VECTOR_WIDTH); /* at most */
    /* Kernels work in whole vectors of rows, wherever a slice starts. */
    const size_t padded = round_up(capacity, VECTOR_WIDTH) + VECTOR_WIDTH;
    *block = (Block){.kernels = kernels,
                     .capacity = capacity,
                     .schema = own,
                     .records = NEW(arena, const void *, padded),
                     .y = NEW(arena, double, padded),
                     .weight = NEW(arena, double, padded),
                     .x = {.dense.x = NEW(arena, double, padded *width),
                           .sparse = NEW(arena, uint32_t, padded * schema->codes)},
                     .z = NEW(arena, double, padded *outputs),
                     .h = NEW(arena, double, padded *outputs),
                     .slope = NEW(arena, double, padded *outputs),
                     .curvature = NEW(arena, double, padded),
                     .stride = padded};
    if (formula)
        make_room_for(block, formula, arena);
}

void lr_block_label(Block *block, const Rows *rows) {
    const Response response = *rows->response;
    const Layout layout = *block->layout;
    const void *const *records = block->records;
    double *y = block->y, *weight = block->weight;
    const size_t count = block->count;
    if (response.kind == RESPONSE_BINARY && layout.packing) {
        /* The commonest case needs no unpacking. */
        static const double truth[] = {0, 1};
        const double whole = rint(response.positive * *layout.packing->multiplier);
        const bool occurs =
            fabs(whole) < 0x1p31 && whole / *layout.packing->multiplier == response.positive;
        const int32_t positive = occurs ? (int32_t)whole : INT32_MIN;
        for (size_t i = 0; i < count; i++)
            y[i] = truth[*(const int32_t *)records[i] == positive], weight[i] = 1;
    } else {
        read_numbers(block, 0, NAN, y);
        for (size_t i = 0; i < count; i++)
            y[i] = response_of(&response, y[i]), weight[i] = 1;
    }
    if (layout.weight_slot)
        read_numbers(block, layout.weight_slot, NAN, weight);
    for (size_t i = 0; rows->class_weight && i < count; i++)
        weight[i] *= rows->class_weight[(int)y[i]];
}

static void encode_indicator(const Block *block, const Feature *feature, const Scaling *scaling) {
    const Layout layout = *block->layout;
    const size_t j = feature->parameter, slot = feature->column->slot;
    const double values[] = {(0 - scaling->center[j]) * scaling->factor[j],
                             (1 - scaling->center[j]) * scaling->factor[j]};
    for (size_t i = 0; i < block->count; i++)
        row_of(&block->x.dense, i)[j] =
            values[feature->level_of[codes_of(block->records[i], &layout)[slot]]];
}

static void encode_levels(const Block *block, const Feature *feature, size_t place) {
    const Layout layout = *block->layout;
    const uint32_t *level_of = feature->level_of, first = (uint32_t)feature->parameter;
    const size_t slot = feature->column->slot, stride = block->x.sparse_count;
    for (size_t i = 0; i < block->count; i++)
        block->x.sparse[i * stride + place] =
            first + level_of[codes_of(block->records[i], &layout)[slot]];
}

static void encode_categories(const Block *block, const Design *design) {
    for (size_t c = 0; c < design->category_count; c++)
        encode_levels(block, design->categories[c], c);
}

void lr_block_shape(Block *block, const Design *design) {
    block->design = design;
    block->is_implied = false;
    block->x.dense.count = block->count;
    block->x.dense.width = block->x.dense.stride = design->width;
    block->x.sparse_count = design->category_count;
}

static void encode(const Block *block, const Design *design) {
    const Records records = records_of(block);
    Matrix numbers = block->x.dense;
    numbers.width = round_up(design->schema->numbers, VECTOR_WIDTH);
    block->kernels->standardise(&records, &design->scaling, &numbers);
    for (size_t i = 0; numbers.width < design->width && i < block->count; i++)
        memset(row_of(&numbers, i + 1) - VECTOR_WIDTH, 0, VECTOR_WIDTH * sizeof(double));
    for (size_t i = 0; i < design->indicator_count; i++)
        encode_indicator(block, design->indicators[i], &design->scaling);
    encode_categories(block, design);
}

void lr_block_encode(Block *block, const Design *design) {
    lr_block_shape(block, design);
    if (!design->expansion) {
        encode(block, design);
        return;
    }
    const Block expanded = lr_expand(block, design->expansion);
    encode(&expanded, design);
}

void lr_block_imply(Block *block, const Design *design) {
    if (design->expansion || design->indicator_count) {
        lr_block_encode(block, design);
        return;
    }
    lr_block_shape(block, design);
    block->is_implied = true;
    encode_categories(block, design);
}

static void gather_term(const Block *block, const Term *term, double *x, size_t stride) {
    const Layout layout = *block->layout;
    const size_t slot = term->feature ? term->feature->column->slot : 0;
    const double center = term->center, factor = 1 / term->scale, mean = term->spread.mean;
    for (size_t i = 0; term->kind == TERM_BIAS && i < block->count; i++)
        x[i * stride] = 1;
    if (term->kind == TERM_NUMBER)
        read_numbers(block, slot, mean, block->z);
    for (size_t i = 0; term->kind == TERM_NUMBER && i < block->count; i++)
        x[i * stride] = (block->z[i] - center) * factor;
    for (size_t i = 0; term->feature && term->kind != TERM_NUMBER && i < block->count; i++) {
        const uint32_t level = term->feature->level_of[codes_of(block->records[i], &layout)[slot]];
        x[i * stride] = ((level == term->level) - center) * factor;
    }
}

void lr_block_column(const Block *block, const Term *term, double *x) {
    Block own = *block;
    own.z = x;
    gather_term(&own, term, x, 1);
}

void lr_block_gather(const Block *block, const size_t *terms, size_t count, const Matrix *x) {
    const Block expanded = lr_expand(block, block->design->expansion);
    for (size_t i = 0; i < block->count; i++)
        memset(row_of(x, i) + count, 0, (x->width - count) * sizeof(double));
    for (size_t j = 0; j < count; j++)
        gather_term(&expanded, &block->design->terms[terms[j]], x->x + j, x->stride);
}

Block lr_block_slice(const Block *block, size_t first, size_t count) {
    Block slice = *block;
    slice.count = slice.x.dense.count = count;
    slice.records += first;
    slice.y += first;
    slice.weight += first;
    slice.x.dense.x = row_of(&block->x.dense, first);
    slice.x.sparse += first * block->x.sparse_count;
    return slice;
}
