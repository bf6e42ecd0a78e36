/* Scores a model on the labelled rows of a file. */
#include "design/dataset.h"
#include "model/model.h"
#include "model/sample.h"
#include "model/scorecard.h"

typedef struct {
    lrtrain_evaluation shown;
    Scorecard card;
    Arena arena;
} Evaluation;

static bool judge(lrtrain_context *context, const lrtrain_model *model, const lrtrain_table *table,
                  const lrtrain_apply_options *options, Evaluation *evaluation) {
    Executor executor;
    const Objective objective = {.executor = &executor,
                                 .design = &model->design,
                                 .rows = {.table = table, .response = &model->response},
                                 .loss = model->loss,
                                 .threshold = options->threshold > 0 ? options->threshold
                                                                     : model->threshold};
    const bool judged =
        lr_executor_open(&executor, context, table, model->response.outputs) &&
        lr_response_covers(&model->response, table, &context->error) &&
        lr_scorecard_add(&evaluation->card, &objective, model->theta) &&
        lr_scorecard_total(&evaluation->card, &objective, &evaluation->shown.score) &&
        lr_sample_rows(&objective, model->theta, options->sample_rows, &evaluation->shown.score,
                       &evaluation->arena);
    lr_executor_close(&executor);
    evaluation->shown.score.rows = table->info.rows; /* though a proportion is held as two */
    evaluation->shown.name = lr_arena_string(&evaluation->arena, table->info.name);
    evaluation->shown.model = model->loss->model;
    evaluation->shown.classes = model->response.names;
    evaluation->shown.class_count = model->response.class_count;
    evaluation->shown.confusion = evaluation->card.confusion;
    evaluation->shown.skipped_rows = table->info.skipped_rows;
    evaluation->shown.dropped_rows = table->info.dropped_rows;
    evaluation->shown.filled_cells = table->info.filled_cells;
    evaluation->shown.weighting = table->info.weighting;
    evaluation->shown.threshold = objective.threshold;
    evaluation->shown.weight = evaluation->card.totals.losses.weight;
    /* Each row is one observation, whatever the scale of the weights. */
    for (size_t i = 0; judged && table->info.weighting == LRTRAIN_SAMPLING_WEIGHTS &&
                       i < model->response.class_count * model->response.class_count;
         i++)
        evaluation->card.confusion[i] *=
            (double)table->rows / evaluation->card.totals.losses.weight;
    return judged && arena_ok(&evaluation->arena, &context->error);
}

lrtrain_evaluation *lrtrain_evaluate(lrtrain_context *context, const lrtrain_model *model,
                                     const char *path, const lrtrain_apply_options *options) {
    Evaluation *evaluation = NEW_OWNER(Evaluation, &context->error);
    if (!evaluation)
        return nullptr;
    lrtrain_table *table =
        lr_read_with_schema(context, path, options ? &options->read : nullptr, &model->schema);
    const bool judged = table && judge(context, model, table,
                                       options ? options : &(lrtrain_apply_options){}, evaluation);
    lrtrain_table_free(table);
    if (judged)
        return &evaluation->shown;
    lrtrain_evaluation_free(&evaluation->shown);
    return nullptr;
}

void lrtrain_evaluation_free(lrtrain_evaluation *evaluation) {
    Evaluation *whole = (Evaluation *)evaluation;
    if (!whole)
        return;
    lr_scorecard_free(&whole->card);
    lr_arena_free(&whole->arena);
}
