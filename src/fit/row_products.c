#include "fit/row_products.h"

#include "base/team.h"
#include "linalg/triangle.h"

/* Enough that clearing and merging a task's own K is a trifle. */
constexpr int TERMS_PER_TASK = 8 * GRAM_MAX_ROWS;

Block lr_whole_block(const Objective *objective, Arena *arena) {
    const lrtrain_table *table = objective->rows.table;
    const size_t padded = round_up(objective->design->rows, VECTOR_WIDTH);
    Block whole = {.kernels = objective->executor->kernels,
                   .records = NEW(arena, const void *, padded),
                   .y = NEW(arena, double, padded),
                   .weight = NEW(arena, double, padded),
                   .layout = &table->layout,
                   .design = objective->design,
                   .z = NEW(arena, double, padded),
                   .h = NEW(arena, double, padded),
                   .slope = NEW(arena, double, padded),
                   .curvature = NEW(arena, double, padded),
                   .stride = padded};
    if (arena->failed)
        return whole;
    for (size_t row = 0; row < table->rows; row++)
        if (is_chosen(&objective->rows, row))
            whole.records[whole.count++] = record_at(table->store.memory.data, row, &table->layout);
    lr_block_label(&whole, &objective->rows);
    return whole;
}

/* ---- K is the Gram matrix of X̃ᵀ, whose rows are shared among tasks ---- */

typedef struct {
    Matrix k;
    double *columns, *scratch;
} Part;

typedef struct {
    const Objective *objective;
    const Block *whole;
    const Matrix *k;
    size_t tasks;
    Part *parts;
} Multiplier;

static bool add_terms(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const Multiplier *self = state;
    const Design *design = self->objective->design;
    const Part *part = &self->parts[workspace];
    const size_t width = round_up(self->k->count, VECTOR_WIDTH),
                 share = divide_up(design->term_count, self->tasks),
                 end = smaller((task + 1) * share, design->term_count);
    const Matrix *k = task ? &part->k : self->k;
    memset(k->x, 0, width * k->stride * sizeof(double));
    for (size_t first = task * share; first < end; first += GRAM_MAX_ROWS) {
        const Matrix columns = {part->columns, smaller(GRAM_MAX_ROWS, end - first), width, width};
        double weights[GRAM_MAX_ROWS];
        for (size_t t = 0; t < columns.count; t++) {
            const Term *term = &design->terms[first + t];
            const double penalised = self->objective->penalised[term->parameter];
            weights[t] = penalised > 0 ? 1 / (penalised * penalised) : 0;
            lr_block_column(self->whole, term, row_of(&columns, t));
        }
        self->whole->kernels->add_gram(&columns, weights, 1, k, part->scratch);
    }
    return true;
}

static bool merge_terms(void *state, unsigned workspace, size_t task, lrtrain_error *) {
    const Multiplier *self = state;
    if (task)
        self->whole->kernels->add_scaled(self->k->x, 1, self->parts[workspace].k.x,
                                         self->k->count * self->k->stride);
    return true;
}

bool lr_multiply_rows(const Objective *objective, const Block *whole, const Matrix *k) {
    const Executor *executor = objective->executor;
    const size_t tasks = round_up(divide_up(objective->design->term_count, TERMS_PER_TASK), 2);
    const unsigned workspaces =
        workspaces_for(smaller(lr_affordable_threads(executor, k->stride * k->stride), tasks));
    Arena arena = {};
    Multiplier self = {objective, whole, k, tasks, NEW(&arena, Part, workspaces)};
    for (unsigned i = 0; self.parts && i < workspaces; i++)
        self.parts[i] =
            (Part){lr_new_square(k->count, &arena), NEW(&arena, double, GRAM_MAX_ROWS * k->stride),
                   NEW(&arena, double, GRAM_MAX_ROWS * k->stride)};
    const bool done =
        arena_ok(&arena, error_of(objective)) &&
        lr_run_job_with(executor->crew,
                        &(Job){&self, tasks, workspaces, add_terms, merge_terms, nullptr},
                        error_of(objective));
    lr_arena_free(&arena);
    lr_mirror(k);
    return done;
}

/* ---- Passes, whose blocks are runs of the whole one ---- */

static size_t place_of(const Block *block, const Block *whole) {
    size_t first = 0;
    for (size_t count = whole->count; count > 1; count -= count / 2)
        first += (const char *)whole->records[first + count / 2] <= (const char *)*block->records
                     ? count / 2
                     : 0;
    return first;
}

static void add_multiples(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    lr_block_add_rows(block, request->vector + place_of(block, request->other), reply->sums);
}

static void keep_scores(const Request *request, const Block *block, const Reply *, double *) {
    const Block *whole = request->other;
    lr_block_score(block, request->vector);
    memcpy(whole->z + place_of(block, whole), block->z, block->count * sizeof *block->z);
}

static Needs needs_of_product(const Request *request, const Rows *) {
    return (Needs){.reply.sums = request->design->parameters};
}

static const Question combination_question = {"a sum of rows", add_multiples, needs_of_product,
                                              SEES_PRODUCTS},
                      row_scores_question = {"each row's score", keep_scores, needs_of_product,
                                             SEES_PRODUCTS};

bool lr_combine_rows(const Objective *objective, const Block *whole, const double *alpha,
                     double *theta) {
    const Request request = {&combination_question, objective->design, .vector = alpha,
                             .other = whole};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    for (size_t j = 0; reply && j < objective->design->parameters; j++)
        if (objective->penalised[j] > 0)
            theta[j] += reply->sums[j] / (objective->penalised[j] * objective->penalised[j]);
    return reply != nullptr;
}

bool lr_score_rows(const Objective *objective, const Block *whole, const double *theta) {
    const Request request = {&row_scores_question, objective->design, .vector = theta,
                             .other = whole};
    return lr_pass(objective->executor, &objective->rows, &request) != nullptr;
}
