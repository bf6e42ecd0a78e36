/* Scores a model on the labelled rows of a file. */
#include "model/model.h"
#include "model/scorecard.h"
#include "table/reading.h"

typedef struct {
    lrtrain_evaluation shown;
    Scorecard card;
    Arena arena;
} Evaluation;

static bool judge(lrtrain_context *context, const lrtrain_model *model, const lrtrain_table *table,
                  double threshold, Evaluation *evaluation) {
    Sweeper sweeper;
    const Objective objective = {.sweeper = &sweeper,
                                 .design = &model->design,
                                 .rows = {.table = table, .response = &model->response},
                                 .loss = model->loss,
                                 .threshold = threshold > 0 ? threshold : model->threshold};
    const bool judged = lr_sweeper_open(&sweeper, context, table, model->response.outputs) &&
                        lr_response_covers(&model->response, table, &context->error) &&
                        lr_scorecard_add(&evaluation->card, &objective, model->theta) &&
                        lr_scorecard_total(&evaluation->card, &objective, &evaluation->shown.score);
    lr_sweeper_close(&sweeper);
    evaluation->shown.classes = model->response.names;
    evaluation->shown.class_count = model->response.class_count;
    evaluation->shown.confusion = evaluation->card.confusion;
    return judged;
}

lrtrain_evaluation *lrtrain_evaluate(lrtrain_context *context, const lrtrain_model *model,
                                     const char *path, const lrtrain_apply_options *options) {
    Arena arena = {0};
    Evaluation *evaluation = NEW(&arena, Evaluation, 1);
    if (!evaluation) {
        out_of_memory(&context->error);
        return NULL;
    }
    evaluation->arena = arena;
    lrtrain_table *table =
        lr_read_with_schema(context, path, options ? &options->read : NULL, &model->schema);
    const bool judged =
        table && judge(context, model, table, options ? options->threshold : 0, evaluation);
    lrtrain_table_free(table);
    if (judged)
        return &evaluation->shown;
    lrtrain_evaluation_free(&evaluation->shown);
    return NULL;
}

void lrtrain_evaluation_free(lrtrain_evaluation *evaluation) {
    Evaluation *whole = (Evaluation *)evaluation;
    if (!whole)
        return;
    lr_scorecard_free(&whole->card);
    lr_arena_free(&whole->arena);
}
