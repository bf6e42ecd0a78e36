#include "model/scorecard.h"

/* A reply's sums are these, and then the confusion matrix. */
constexpr int TOTALS_SIZE = sizeof(Totals) / sizeof(double);

static void judge_block(const Request *request, const Block *block, const Reply *reply, double *) {
    const Response *response = request->design->response;
    Totals *totals = (Totals *)reply->sums;
    Ranked *ranked = request->row_results;
    lr_block_apply(block, request->vector, request->loss, request->threshold, &totals->losses);
    totals->rows += (double)block->count;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < block->count; i++) {
        const double y = block->y[i], weight = block->weight[i], deviation = y - request->origin;
        sum += weight * deviation;
        squares += weight * deviation * deviation;
        if (response->class_count)
            reply->sums[TOTALS_SIZE + (size_t)(int)y * response->class_count +
                        predicted_class(block, i, response->outputs, request->threshold)] += weight;
        if (ranked)
            ranked[block->first_row + i] = (Ranked){block->z[i], weight * (2 * y - 1)};
    }
    totals->sum += sum;
    totals->squares += squares;
}

static Needs needs_of_scores(const Request *request, const Rows *rows) {
    const Response *response = request->design->response;
    return (Needs){.reply.sums = TOTALS_SIZE + response->class_count * response->class_count,
                   .vector = theta_size(request->design),
                   .is_absurd = response->class_count != rows->response->class_count ||
                                response->outputs != rows->response->outputs};
}

const Question lr_scores_question = {"scores", judge_block, needs_of_scores, SEES_ROWS};

bool lr_scorecard_add(Scorecard *card, const Objective *objective, const double *theta) {
    const Response *response = objective->design->response;
    const size_t cells = response->class_count * response->class_count,
                 rows = objective->rows.table->rows;
    if (!card->confusion)
        card->confusion = NEW(&card->arena, double, cells);
    card->no_auc =
        objective->rows.table->remote
            ? "it needs the rows in one place, and --engine has them apart"
        : rows > larger(objective->executor->context->memory, 32 * MIB) / (2 * sizeof(Ranked))
            ? "it takes 32 bytes a row, which is more than --memory allows"
            : nullptr;
    const bool ranks = response->kind == RESPONSE_BINARY && !card->no_auc;
    Ranked *ranked = ranks ? lr_buffer_room(&card->ranked, rows * sizeof(Ranked)) : nullptr;
    if (!arena_ok(&card->arena, error_of(objective)) ||
        !buffer_ok(&card->ranked, error_of(objective)))
        return false;
    if (ranked)
        memset(ranked, 0, rows * sizeof(Ranked));
    /* Squares are taken about some row's y, so that they keep their digits. */
    const double origin = response->class_count || !objective->design->has_bias
                              ? 0
                              : objective->rows.table->labels.values[0];
    const Request request = {&lr_scores_question,     .design = objective->design,
                             .loss = objective->loss, .threshold = objective->threshold,
                             .origin = origin,        .vector = theta,
                             .row_results = ranked};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    if (!reply)
        return false;
    objective->executor->kernels->add_scaled((double *)&card->totals, 1, reply->sums, TOTALS_SIZE);
    objective->executor->kernels->add_scaled(card->confusion, 1, reply->sums + TOTALS_SIZE, cells);
    size_t kept = 0;
    for (size_t i = 0; ranked && i < rows; i++)
        if (ranked[i].weight != 0)
            ranked[kept++] = ranked[i];
    card->ranked.size += kept * sizeof(Ranked);
    return true;
}

Scorecard lr_scorecard_of(const Design *design, const Point *point) {
    const double shift = design->has_bias ? 0 : design->target_mean;
    return (Scorecard){.totals = {point->sums, (double)design->rows, 0,
                                  (design->target_variance + shift * shift) * design->weight}};
}

static void total_classification(const Scorecard *card, lrtrain_metrics *metrics) {
    const double false_positives = card->confusion[1], false_negatives = card->confusion[2],
                 true_positives = card->confusion[3];
    metrics->precision = true_positives / (true_positives + false_positives);
    metrics->recall = true_positives / (true_positives + false_negatives);
    metrics->f1 = 2 * true_positives / (2 * true_positives + false_positives + false_negatives);
}

bool lr_scorecard_total(Scorecard *card, const Objective *objective, lrtrain_score *score) {
    const Design *design = objective->design;
    const LossSums *sums = &card->totals.losses;
    const lrtrain_measures measures = lr_measures(objective, sums);
    lrtrain_metrics *metrics = &score->metrics;
    score->rows = count_in(card->totals.rows);
    metrics->cross_entropy = measures.cross_entropy;
    metrics->mse = measures.mse;
    metrics->rmse = metrics->mae = metrics->r2 = metrics->mean_residual = NAN;
    metrics->accuracy = metrics->precision = metrics->recall = metrics->f1 = metrics->auc = NAN;
    metrics->log_likelihood = metrics->aic = metrics->sigma = NAN;
    metrics->deviance = metrics->null_deviance = metrics->adjusted_r2 = metrics->f_statistic = NAN;
    if (design->response->class_count)
        metrics->accuracy = (sums->weight - sums->wrong) / sums->weight;
    if (design->response->outputs == 1)
        metrics->mean_residual = sums->residual / sums->weight;
    if (objective->loss->link == LINK_IDENTITY) {
        const double total =
            card->totals.squares -
            (design->has_bias ? card->totals.sum * card->totals.sum / sums->weight : 0);
        metrics->rmse = sqrt(metrics->mse);
        metrics->mae = sums->absolute_error / sums->weight;
        metrics->r2 = total > 0 ? 1 - sums->squared_error / total : (double)NAN;
    }
    if (design->response->kind != RESPONSE_BINARY || !card->confusion)
        return true;
    total_classification(card, metrics);
    if (card->no_auc) {
        lr_note(objective->executor->context, "AUC is left out: %s", card->no_auc);
        return true;
    }
    Ranked *room = lr_buffer_room(&card->ranked, card->ranked.size);
    if (room)
        metrics->auc = lr_area_under_curve((Ranked *)(void *)card->ranked.data, room,
                                           card->ranked.size / sizeof(Ranked));
    return buffer_ok(&card->ranked, error_of(objective));
}

void lr_scorecard_free(Scorecard *card) {
    lr_buffer_free(&card->ranked);
    lr_arena_free(&card->arena);
}
