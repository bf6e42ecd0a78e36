#include "train/study.h"

#include "base/system.h"
#include "design/survey.h"

/* A fit holds up to this many matrices at once. Any machine has room for those of a small model. */
constexpr int MATRICES = 5;
constexpr int SMALL_MODEL = 512;

bool lr_study_open(Study *study, lrtrain_context *context, const lrtrain_table *table,
                   const lrtrain_settings *settings) {
    *study =
        (Study){.context = context, .settings = *settings, .chose_optimizer = !settings->optimizer};
    if (!lrtrain_resolve(context, table, &study->settings))
        return false;
    lr_settle_settings(&study->settings);
    if (settings->trace == LRTRAIN_TRACE_STEPS && table->store.overflow)
        return BAD_USAGE(&context->error,
                         "--trace needs the table in memory, and this one is past --memory");
    if (settings->test && settings->test->schema != table->schema)
        return BAD_USAGE(&context->error, "the test table must come from lrtrain_read_like");
    if (!lr_response_from_table(&study->response, table, study->settings.model != LRTRAIN_LINEAR,
                                settings->positive, &study->arena, &context->error) ||
        (settings->test &&
         !lr_response_covers(&study->response, settings->test, &context->error)) ||
        !lr_executor_open(&study->executor, context, table, study->response.outputs))
        return false;
    if (!lr_split(&study->split, &(Rows){.table = table, .response = &study->response},
                  &study->settings, context))
        return false;
    if (settings->test)
        study->split.held_out = (Rows){.table = settings->test, .response = &study->response};
    return true;
}

void lr_study_close(Study *study) {
    lr_executor_close(&study->executor);
    lr_split_close(&study->split);
    lr_arena_free(&study->arena);
}

/* Where the choice was lrtrain's, a model too wide to accelerate takes the textbook's steps. */
static void settle_optimizer(Study *study, Problem *problem) {
    lrtrain_settings *settings = &study->settings;
    if (!study->chose_optimizer || settings->optimizer != LRTRAIN_ACCELERATED ||
        lr_can_accelerate(problem))
        return;
    settings->optimizer = LRTRAIN_PLAIN;
    lr_settle_settings(settings);
    problem->settings = *settings;
    lr_note(study->context,
            "%zu terms are too many to accelerate in %s mode, so the steps are plain",
            problem->objective.design->term_count * study->response.outputs,
            lrtrain_mode_names[settings->mode]);
}

bool lr_trial_open(Trial *trial, Study *study, Rows rows, const Design *whole) {
    const lrtrain_settings *settings = &study->settings;
    lrtrain_error *error = &study->context->error;
    *trial = (Trial){.design = {.schema = schema_of_terms(rows.table->schema),
                                .response = &study->response,
                                .has_bias = settings->bias}};
    if (settings->balance &&
        !(rows.class_weight = lr_balancing_weights(&study->executor, &rows, &trial->arena)))
        return false;
    const Formula *formula = rows.table->schema->formula;
    if (formula &&
        !lr_learn_expansion(&trial->expansion, formula, &study->executor, &rows, &trial->arena))
        return false;
    trial->design.expansion = formula ? &trial->expansion : nullptr;
    /* Scaling cannot change an exact fit, except to make it accurate. */
    const bool standardise =
        settings->scale || (lr_method(settings->mode)->is_exact && !study->keeps_scale);
    if (!lr_survey(&trial->design, &study->executor, &rows, standardise, &trial->arena))
        return false;
    if (!trial->design.term_count)
        return BAD_DATA(error, "%s: with --no-bias and no usable feature, there is nothing to fit",
                        rows.table->info.name);
    if (theta_size(&trial->design) > SMALL_MODEL)
        trial->design.matrix_room = lr_system_machine().memory / MATRICES / sizeof(double);
    trial->problem = (Problem){.objective = {.executor = &study->executor,
                                             .design = &trial->design,
                                             .rows = rows,
                                             .loss = lr_loss(settings->model, settings->loss),
                                             .threshold = settings->threshold,
                                             .l2 = fmax(settings->l2, 0),
                                             .l1 = fmax(settings->l1, 0),
                                             .pairs = &trial->pairs},
                               .settings = *settings};
    if (!whole)
        settle_optimizer(study, &trial->problem);
    trial->held_out = lr_trial_measure(trial, study->split.held_out);
    if (whole ? settings->patience > 0 : settings->test || settings->holdout > 0)
        trial->problem.holdout = &trial->held_out;
    if (whole)
        trial->problem.settings.trace = LRTRAIN_NO_TRACE;
    return lr_trial_start(trial, whole);
}

void lr_trial_close(Trial *trial) {
    lr_driver_close(&trial->driver);
    lr_arena_free(&trial->pairs.arena);
    lr_arena_free(&trial->arena);
}

Objective lr_trial_measure(const Trial *trial, Rows rows) {
    Objective objective = trial->problem.objective;
    objective.rows = rows;
    objective.pairs = nullptr;
    objective.l2 = objective.l1 = 0;
    return objective;
}
