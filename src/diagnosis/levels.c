/* What may be wrong with a model whose categories are too large for a Hessian. */

#include "diagnosis/diagnosis.h"

/* A term with less than this share of its squares left, once the levels and the earlier terms have
 * explained what they can, is theirs. */
constexpr double LEAST_SHARE_LEFT = 1e-12;
/* Scores this large would leave the others too few digits. */
constexpr double GREATEST_SCORE = 1e5;

static bool is_too_little(double squares, const Term *term) {
    return squares < LEAST_SHARE_LEFT * typical_size(term) * typical_size(term);
}

/* The rounding in a pivot grows with the parts of the combination that it is left over from. */
static bool is_only_rounding(const Hessian *hessian, size_t j, const Kernels *kernels) {
    const Matrix *factor = &hessian->matrix;
    double *coefficients = hessian->work, parts = 0;
    lr_cancel_column(factor, j, coefficients, kernels);
    for (size_t k = 0; k < j; k++)
        parts += pow(coefficients[k] * typical_size(hessian->terms[k]), 2);
    return pow(row_of(factor, j)[j], 2) < NOISE_PIVOT * parts;
}

/* Gives this reason to the terms with too little left. False if it must be done again, because one
 * of those has passed its rounding on to the later ones. */
static bool factor_and_mark(Hessian *hessian, const Objective *objective, const char **aliases,
                            const char *reason) {
    const Kernels *kernels = objective->executor->kernels;
    const Matrix *factor = &hessian->matrix;
    const Term *terms = objective->design->terms;
    lr_hessian_from_absorption(hessian);
    for (size_t j = 0; j < factor->count; j++)
        if (aliases[hessian->terms[j] - terms])
            row_of(factor, j)[j] = 0;
    lr_cholesky(factor, RAISE_NOISE_PIVOTS, hessian->scratch, lr_workers_of(objective->executor));
    for (size_t j = 0; j < factor->count; j++) {
        double *row = row_of(factor, j) + j;
        if (aliases[hessian->terms[j] - terms] || !(is_too_little(*row * *row, hessian->terms[j]) ||
                                                    is_only_rounding(hessian, j, kernels)))
            continue;
        aliases[hessian->terms[j] - terms] = reason;
        if (kernels->dot(row + 1, row + 1, factor->count - j - 1) > 0)
            return false;
        *row = 0;
    }
    return true;
}

bool lr_find_absorbed_aliases(const Objective *objective, const char **aliases, Arena *arena) {
    const Design *design = objective->design;
    Objective squares = *objective;
    squares.loss = lr_loss(LRTRAIN_LINEAR, LRTRAIN_MSE);
    Hessian absorbed = {}, *hessian = &absorbed;
    Phrase names = {};
    for (size_t c = 0; c < design->category_count; c++)
        if (is_large(design->categories[c]))
            lr_phrase_list(&names, "%s",
                           lr_excerpt(text_of(design->categories[c]->column->name)).text);
    const char *alone = lr_arena_format(arena, "set by the levels of %s", names.text),
               *with_others = lr_arena_format(
                   arena, "a combination of earlier columns and the levels of %s", names.text);
    Point origin = new_point(objective, arena);
    const bool done =
        arena_ok(arena, error_of(objective)) && lr_hessian_open_lean(hessian, &squares) &&
        lr_hessian_at(hessian, &squares, &origin) &&
        lr_gram_of_absorbed_rows(hessian->absorption, &squares, origin.theta, BY_CURVATURE);
    for (size_t j = 0; done && j < hessian->matrix.count; j++) {
        const size_t kept = hessian->index[j];
        if (is_too_little(row_of(&hessian->absorption->schur, kept)[kept], hessian->terms[j]))
            aliases[hessian->terms[j] - design->terms] = alone;
    }
    while (done && !factor_and_mark(hessian, objective, aliases, with_others))
        continue;
    lr_hessian_close(hessian);
    return done;
}

/* The rows of each class at each level, leaving out those that already have a sure score. */
static void count_classes(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    for (size_t i = 0; i < block->count; i++) {
        bool is_sure = false;
        for (const uint32_t *one = ones_of(block, i); one < ones_of(block, i + 1); one++)
            is_sure |= request->vector[*one] != 0;
        for (const uint32_t *one = ones_of(block, i); !is_sure && one < ones_of(block, i + 1);
             one++)
            reply->sums[2 * (size_t)*one + (block->y[i] > 0.5)]++;
    }
}

static Needs needs_of_sure_levels(const Request *request, const Rows *) {
    return (Needs){.reply.sums = 2 * request->design->parameters,
                   .vector = request->design->parameters};
}

const Question lr_sure_levels_question = {"levels of one class", count_classes,
                                          needs_of_sure_levels, SEES_ROWS};

/* Once some rows are set aside, more levels may have only one class. Each round's scores must then
 * outweigh all those of later rounds that one row can have. */
bool lr_find_sure_levels(const Objective *objective, double *scores, size_t *count) {
    const Design *design = objective->design;
    const Request request = {&lr_sure_levels_question, .design = design, .vector = scores};
    double others = -1, greatest = 0;
    for (size_t c = 0; c < design->category_count; c++)
        others += is_large(design->categories[c]);
    for (size_t before = SIZE_MAX; *count != before && greatest < GREATEST_SCORE;) {
        const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
        if (!reply)
            return false;
        before = *count;
        greatest = others * greatest + SURE_SCORE;
        for (size_t c = 0; c < design->category_count; c++) {
            const Feature *feature = design->categories[c];
            for (size_t j = feature->parameter;
                 is_large(feature) && j < feature->parameter + feature->level_count; j++) {
                const int side = (reply->sums[2 * j + 1] > 0) - (reply->sums[2 * j] > 0);
                scores[j] = scores[j] != 0 ? others * scores[j] + copysign(SURE_SCORE, scores[j])
                                           : side * SURE_SCORE;
                *count += side != 0;
            }
        }
    }
    return true;
}
