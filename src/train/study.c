#include "train/study.h"

#include "design/survey.h"

/* Past this, the first cost could overflow. */
#define LARGEST_START 1e100

bool lr_study_open(Study *study, lrtrain_context *context, const lrtrain_table *table,
                   const lrtrain_settings *settings) {
    *study = (Study){.context = context, .settings = *settings};
    if (!lrtrain_resolve(context, table, &study->settings))
        return false;
    lr_settle_settings(&study->settings);
    if (settings->test && settings->test->schema != table->schema)
        return BAD_USAGE(&context->error, "the test table must come from lrtrain_read_like");
    if (!lr_response_from_table(&study->response, table, study->settings.model != LRTRAIN_LINEAR,
                                settings->positive, &study->arena, &context->error) ||
        (settings->test &&
         !lr_response_covers(&study->response, settings->test, &context->error)) ||
        !lr_executor_open(&study->executor, context, table, study->response.outputs))
        return false;
    if (!lr_split(&study->split, &(Rows){.table = table, .response = &study->response}, settings,
                  context))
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

static bool wrong_init_count(const Design *design, size_t given, Arena *arena,
                             lrtrain_error *error) {
    Phrase names = {0};
    for (size_t t = 0; t < smaller(design->term_count, 100); t++)
        lr_phrase_list(&names, "%s",
                       lr_excerpt(text_of(lr_term_name(&design->terms[t], arena))).text);
    return BAD_USAGE(error, "--init has %zu value%s, and the model has %zu: %s%s", given,
                     plural(given), design->term_count * design->response->outputs, names.text,
                     design->response->outputs > 1 ? ", for each class in turn" : "");
}

static bool set_start(Trial *trial, const Design *whole, lrtrain_error *error) {
    const Design *design = &trial->design;
    const lrtrain_settings *settings = &trial->problem.settings;
    const double *value = settings->init;
    double *raw = NEW(&trial->arena, double, theta_size(design)),
           *start = NEW(&trial->arena, double, theta_size(design));
    if (!arena_ok(&trial->arena, error))
        return false;
    trial->problem.start = start;
    if (settings->init_count != whole->term_count * whole->response->outputs)
        return wrong_init_count(whole, settings->init_count, &trial->arena, error);
    for (size_t first = 0; first < theta_size(design); first += design->parameters) {
        for (size_t t = 0; t < whole->term_count; t++, value++) {
            const Term *term = lr_same_term(design, &whole->terms[t]); /* a fold may lack it */
            if (!(fabs(*value) < LARGEST_START))
                return BAD_USAGE(error, "--init takes values below 1e100");
            if (term)
                raw[first + term->parameter] = *value;
        }
        lr_theta_from_file_units(design, raw + first, start + first);
    }
    return true;
}

bool lr_trial_open(Trial *trial, Study *study, Rows rows, const Design *whole) {
    const lrtrain_settings *settings = &study->settings;
    lrtrain_error *error = &study->context->error;
    *trial = (Trial){.design = {.schema = rows.table->schema,
                                .response = &study->response,
                                .has_bias = settings->bias}};
    if (settings->balance &&
        !(rows.class_weight = lr_balancing_weights(&study->executor, &rows, &trial->arena)))
        return false;
    /* Scaling cannot change an exact fit, except to make it accurate. */
    const bool standardise = settings->scale || lr_method(settings->mode)->is_exact;
    if (!lr_survey(&trial->design, &study->executor, &rows, standardise, &trial->arena))
        return false;
    if (!trial->design.term_count)
        return BAD_DATA(error, "%s: with --no-bias and no usable feature, there is nothing to fit",
                        rows.table->info.name);
    trial->problem = (Problem){.objective = {.executor = &study->executor,
                                             .design = &trial->design,
                                             .rows = rows,
                                             .loss = lr_loss(settings->model, settings->loss),
                                             .threshold = settings->threshold,
                                             .l2 = fmax(settings->l2, 0),
                                             .l1 = fmax(settings->l1, 0)},
                               .settings = *settings};
    return !settings->init_count || set_start(trial, whole ? whole : &trial->design, error);
}

void lr_trial_close(Trial *trial) {
    lr_driver_close(&trial->driver);
    lr_arena_free(&trial->arena);
}

Objective lr_trial_measure(const Trial *trial, Rows rows) {
    Objective objective = trial->problem.objective;
    objective.rows = rows;
    objective.l2 = objective.l1 = 0;
    return objective;
}
