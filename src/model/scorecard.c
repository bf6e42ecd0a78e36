#include "model/scorecard.h"

typedef struct {
    LossSums sums;
    double rows, sum, squares;
} Totals;

enum { TOTALS_SIZE = sizeof(Totals) / sizeof(double) };

typedef struct {
    Scorecard *card;
    const Objective *objective;
    const double *theta;
    Ranked *ranked; /* a place for each row of the table, or NULL */
} Judging;

static void judge_block(const void *state, const Block *block, double *partial, double *scratch) {
    const Judging *judging = state;
    const Response *response = judging->objective->design->response;
    Totals *totals = (Totals *)partial;
    (void)scratch;
    lr_score_block(judging->objective, block, judging->theta, &totals->sums);
    totals->rows += (double)block->count;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < block->count; i++) {
        const double y = block->y[i], weight = block->weight[i],
                     deviation = y - judging->card->shift;
        sum += weight * deviation;
        squares += weight * deviation * deviation;
        if (response->class_count)
            partial[TOTALS_SIZE + (size_t)(int)y * response->class_count +
                    predicted_class(block, i, response->outputs, judging->objective->threshold)] +=
                weight;
        if (judging->ranked)
            judging->ranked[block->first_row + i] = (Ranked){block->z[i], weight * (2 * y - 1)};
    }
    totals->sum += sum;
    totals->squares += squares;
}

static void merge_judging(void *state, double *partial) {
    const Judging *judging = state;
    const Totals *totals = (const Totals *)partial;
    const size_t classes = judging->objective->design->response->class_count;
    Scorecard *card = judging->card;
    add_loss_sums(&card->sums, &totals->sums);
    card->rows += (size_t)totals->rows;
    card->sum += totals->sum;
    card->squares += totals->squares;
    judging->objective->sweeper->kernels->add_scaled(card->confusion, 1, partial + TOTALS_SIZE,
                                                     classes * classes);
}

bool lr_scorecard_add(Scorecard *card, const Objective *objective, const double *theta) {
    const Response *response = objective->design->response;
    const size_t cells = response->class_count * response->class_count,
                 rows = objective->rows.table->rows;
    if (!card->confusion) {
        card->confusion = NEW(&card->arena, double, cells);
        card->shift = response->class_count || !objective->design->has_bias
                          ? 0
                          : objective->rows.table->labels.values[0];
    }
    card->is_too_long_to_rank =
        response->kind == RESPONSE_BINARY &&
        rows > larger(objective->sweeper->context->memory, 32 * MIB) / (2 * sizeof(Ranked));
    const bool ranks = response->kind == RESPONSE_BINARY && !card->is_too_long_to_rank;
    Judging judging = {card, objective, theta,
                       ranks ? lr_buffer_room(&card->ranked, rows * sizeof(Ranked)) : NULL};
    if (!arena_ok(&card->arena, error_of(objective)) ||
        !buffer_ok(&card->ranked, error_of(objective)))
        return false;
    if (judging.ranked)
        memset(judging.ranked, 0, rows * sizeof(Ranked));
    const Sweep sweep = {.state = &judging,
                         .design = objective->design,
                         .partial_size = TOTALS_SIZE + cells,
                         .visit = judge_block,
                         .merge = merge_judging};
    if (!lr_sweep(objective->sweeper, &objective->rows, &sweep))
        return false;
    size_t kept = 0;
    for (size_t i = 0; judging.ranked && i < rows; i++)
        if (judging.ranked[i].weight != 0)
            judging.ranked[kept++] = judging.ranked[i];
    card->ranked.size += kept * sizeof(Ranked);
    return true;
}

Scorecard lr_scorecard_of(const Design *design, const Point *point) {
    const double shift = design->has_bias ? 0 : design->target_mean;
    return (Scorecard){.rows = design->rows,
                       .sums = point->sums,
                       .squares = (design->target_variance + shift * shift) * design->weight};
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
    const LossSums *sums = &card->sums;
    const lrtrain_measures measures = lr_measures(objective, sums);
    lrtrain_metrics *metrics = &score->metrics;
    score->rows = card->rows;
    metrics->cross_entropy = measures.cross_entropy;
    metrics->mse = measures.mse;
    metrics->rmse = metrics->mae = metrics->r2 = metrics->mean_residual = NAN;
    metrics->accuracy = metrics->precision = metrics->recall = metrics->f1 = metrics->auc = NAN;
    metrics->log_likelihood = metrics->aic = metrics->sigma = NAN;
    if (design->response->class_count)
        metrics->accuracy = (sums->weight - sums->wrong) / sums->weight;
    if (design->response->outputs == 1)
        metrics->mean_residual = sums->residual / sums->weight;
    if (objective->loss->kind == LOSS_SQUARES) {
        const double total =
            card->squares - (design->has_bias ? card->sum * card->sum / sums->weight : 0);
        metrics->rmse = sqrt(metrics->mse);
        metrics->mae = sums->absolute_error / sums->weight;
        metrics->r2 = total > 0 ? 1 - sums->squared_error / total : (double)NAN;
    }
    if (design->response->kind != RESPONSE_BINARY || !card->confusion)
        return true;
    total_classification(card, metrics);
    if (card->is_too_long_to_rank) {
        lr_note(objective->sweeper->context,
                "AUC is left out: it takes 32 bytes a row, which is more than --memory allows");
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
