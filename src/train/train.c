/* A whole run: the fit, its scores on every kind of rows, and the result that reports them. */
#include "train/study.h"

#include "model/inference.h"
#include "model/model.h"
#include "model/sample.h"
#include "model/scorecard.h"

typedef struct {
    lrtrain_result shown;
    lrtrain_model *model;
    Buffer curve;
    Arena arena;
} Result;

static bool score_rows(const Trial *trial, Rows rows, lrtrain_score *score) {
    const Objective objective = lr_trial_measure(trial, rows);
    Scorecard card = {};
    const bool done = lr_scorecard_add(&card, &objective, trial->driver.fit.solution.at.theta) &&
                      lr_scorecard_total(&card, &objective, score);
    lr_scorecard_free(&card);
    return done;
}

static bool score_training(const Study *study, const Trial *trial, lrtrain_score *score) {
    const lrtrain_settings *settings = &study->settings;
    const bool has_classes = study->response.class_count > 0;
    if (settings->balance ||
        (has_classes &&
         (settings->stats || trial->problem.objective.loss->link == LINK_IDENTITY))) {
        const bool done = score_rows(trial, study->split.training, score);
        score->metrics.auc = settings->stats ? score->metrics.auc : (double)NAN;
        return done;
    }
    Scorecard card = lr_scorecard_of(&trial->design, &trial->driver.fit.solution.at);
    return lr_scorecard_total(&card, &trial->problem.objective, score);
}

/* Each fold is predicted by a fit, with its own scaling and means, on all the others. */
static bool cross_validate(Study *study, const Trial *whole, lrtrain_score *score) {
    Scorecard card = {};
    size_t endings[LRTRAIN_STOPPED_EARLY + 1] = {};
    bool done = true;
    for (size_t fold = 1; done && fold <= study->settings.folds; fold++) {
        Rows rows = study->split.folded;
        rows.part = (uint16_t)fold;
        Trial trial;
        done = lr_trial_open(&trial, study, rows, &whole->design);
        done = done && lr_drive(&trial.driver, &trial.problem);
        rows.only = true;
        const Objective held_out = lr_trial_measure(&trial, rows);
        done = done && lr_scorecard_add(&card, &held_out, trial.driver.fit.solution.at.theta);
        endings[trial.driver.fit.solution.status]++;
        lr_trial_close(&trial);
        if (!done) {
            const lrtrain_error cause = study->context->error;
            lr_set_error(&study->context->error, cause.fault,
                         "without cross-validation fold %zu: %.900s", fold, cause.message);
        }
    }
    for (lrtrain_status status = LRTRAIN_MAX_EPOCHS; done && status <= LRTRAIN_STOPPED_EARLY;
         status++)
        if (endings[status] && status != whole->driver.fit.solution.status)
            lr_note(study->context, "%zu of the %zu cross-validation fits ended as %s",
                    endings[status], study->settings.folds, lrtrain_status_names[status]);
    done = done && lr_scorecard_total(&card, &whole->problem.objective, score);
    score->rows = whole->design.rows; /* a counted row may be in several folds */
    lr_scorecard_free(&card);
    return done;
}

static bool list_terms(Result *result, Fit *fit, Statistics *statistics) {
    const Design *design = fit->problem.objective.design;
    lrtrain_result *shown = &result->shown;
    lrtrain_error *error = error_of(&fit->problem.objective);
    lrtrain_term *by_parameter = NEW(&fit->solution.arena, lrtrain_term, theta_size(design));
    lrtrain_term *terms =
        NEW(&result->arena, lrtrain_term, design->term_count * design->response->outputs);
    if (!by_parameter || !terms)
        return out_of_memory(error);
    for (size_t j = 0; j < theta_size(design); j++)
        by_parameter[j] = (lrtrain_term){
            nullptr, nullptr, fit->solution.raw[j], NAN, NAN, NAN, NAN, NAN, 1, nullptr};
    *statistics = (Statistics){by_parameter, .metrics = &shown->training.metrics};
    if (fit->problem.settings.stats && !lr_infer(fit, statistics, &result->arena))
        return false;
    shown->no_stats = statistics->objection;
    shown->tests = statistics->tests;
    shown->test_count = statistics->test_count;
    for (size_t k = 0; k < design->response->outputs; k++) {
        for (size_t t = 0; t < design->term_count; t++) {
            if (fit->aliases[t])
                continue;
            lrtrain_term *term = &terms[shown->term_count++];
            *term = by_parameter[k * design->parameters + design->terms[t].parameter];
            term->name = lr_arena_string(&result->arena,
                                         lr_term_name(&design->terms[t], &fit->solution.arena));
            if (design->terms[t].kind == TERM_NUMBER && !design->terms[t].feature->is_zero_or_one)
                term->unit = design->terms[t].spread.deviation;
            const bool starts_group =
                term == terms || !t || fit->aliases[t - 1] ||
                lr_term_group(&design->terms[t]) != lr_term_group(&design->terms[t - 1]);
            term->group = starts_group
                              ? lr_arena_string(&result->arena, lr_term_group(&design->terms[t]))
                              : term[-1].group;
            term->class_name = design->response->outputs > 1 ? shown->classes[k] : nullptr;
        }
    }
    shown->terms = terms;
    return arena_ok(&fit->solution.arena, error);
}

static void list_steps(Result *result, const Fit *fit) {
    const Design *design = fit->problem.objective.design;
    const size_t count = fit->solution.steps.size / sizeof(lrtrain_step);
    const double *raw = (const double *)(const void *)fit->solution.thetas.data;
    lrtrain_step *steps = NEW(&result->arena, lrtrain_step, count);
    double *theta = NEW(&result->arena, double, count * result->shown.term_count);
    for (size_t i = 0; steps && theta && i < count; i++) {
        memcpy(&steps[i], fit->solution.steps.data + i * sizeof *steps, sizeof *steps);
        steps[i].theta = theta;
        for (size_t k = 0; k < design->response->outputs; k++, raw += design->parameters)
            for (size_t t = 0; t < design->term_count; t++)
                if (!fit->aliases[t])
                    *theta++ = raw[design->terms[t].parameter];
    }
    result->shown.steps = steps;
    result->shown.step_count = count;
}

static void list_left_out(Result *result, Fit *fit) {
    const Design *design = fit->problem.objective.design;
    const lrtrain_table_info *info = &fit->problem.objective.rows.table->info;
    Arena *arena = &result->arena;
    lrtrain_left_out *list =
        NEW(arena, lrtrain_left_out,
            info->column_count + design->schema->feature_count + design->term_count);
    size_t count = 0;
    for (size_t i = 0; list && i < info->column_count; i++)
        if (info->columns[i].left_out)
            list[count++] = (lrtrain_left_out){lr_arena_string(arena, info->columns[i].name),
                                               info->columns[i].left_out};
    for (size_t f = 0; list && f < design->schema->feature_count; f++)
        if (design->features[f].is_constant)
            list[count++] = (lrtrain_left_out){
                lr_arena_string(arena, design->schema->features[f].name), "constant"};
    for (size_t t = 0; list && t < design->term_count; t++)
        if (fit->aliases[t])
            list[count++] = (lrtrain_left_out){
                lr_arena_string(arena, lr_term_name(&design->terms[t], &fit->solution.arena)),
                lr_arena_format(arena, "collinear: %s", fit->aliases[t])};
    result->shown.left_out = list;
    result->shown.left_out_count = count;
}

static void describe_design(Result *result, const Design *design) {
    lrtrain_result *shown = &result->shown;
    const char **baselines = NEW(&result->arena, const char *, design->schema->codes);
    for (size_t f = 0; baselines && f < design->schema->feature_count; f++)
        if (design->features[f].has_baseline)
            baselines[shown->baselines.count++] =
                lr_level_term_name(&design->features[f], 0, &result->arena);
    shown->baselines.items = baselines;
    shown->filled_cells = lr_filled_cells(design);
    shown->weight = design->weight;
}

static bool describe_fit(Result *result, Fit *fit) {
    const Design *design = fit->problem.objective.design;
    lrtrain_result *shown = &result->shown;
    lrtrain_error *error = error_of(&fit->problem.objective);
    const char **classes = NEW(&result->arena, const char *, design->response->class_count);
    for (size_t c = 0; classes && c < design->response->class_count; c++)
        classes[c] = lr_arena_string(&result->arena, design->response->names[c]);
    shown->settings = fit->problem.settings;
    shown->status = fit->solution.status;
    shown->epochs = epochs_done(&fit->solution);
    shown->best_epoch = fit->solution.best_epoch;
    shown->cost = fit->solution.at.cost;
    shown->target = lr_arena_string(&result->arena, design->schema->target.name);
    shown->classes = classes;
    shown->class_count = design->response->class_count;
    shown->curve = curve_of(&fit->solution);
    result->curve = fit->solution.curve;
    fit->solution.curve = (Buffer){};
    describe_design(result, design);
    list_left_out(result, fit);
    Statistics statistics;
    if (!arena_ok(&result->arena, error) || !list_terms(result, fit, &statistics))
        return false;
    list_steps(result, fit);
    if (!arena_ok(&result->arena, error))
        return false;
    shown->safe_lr = NAN;
    if (fit->solution.status == LRTRAIN_DIVERGED)
        return !lr_method(shown->settings.mode)->descends ||
               lr_descent_rate(&fit->problem, &shown->safe_lr);
    Buffer text = {};
    lr_model_describe(fit, &statistics.covariance, &text);
    shown->model = result->model = lr_model_parse(&text, "the new model", error);
    return shown->model != nullptr;
}

bool lr_run_open(Run *run, lrtrain_context *context, const lrtrain_table *table,
                 const lrtrain_settings *settings) {
    Result *result = NEW_OWNER(Result, &context->error);
    *run = (Run){*settings, .result = result ? &result->shown : nullptr};
    if (!result || !lr_study_open(&run->study, context, table, settings) ||
        !lr_choose_penalty(&run->study, run->result, &result->arena) ||
        !lr_trial_open(&run->trial, &run->study, run->study.split.training, nullptr))
        return false;
    lr_remark_on_design(&run->study, settings, &run->trial.design);
    return true;
}

static bool report(Result *result, Study *study, Trial *trial, const lrtrain_settings *asked) {
    lrtrain_result *shown = &result->shown;
    const Rows held_rows = study->split.held_out;
    const bool has_holdout = trial->problem.holdout != nullptr;
    if ((lr_method(study->settings.mode)->descends && !lr_find_optimum_if_cheap(&trial->driver)) ||
        !lr_remark_on_fit(study, asked, &trial->driver))
        return false;
    shown->optimum = trial->driver.optimum.cost;
    const Objective training = lr_trial_measure(trial, study->split.training);
    const double *theta = trial->driver.fit.solution.at.theta;
    return score_training(study, trial, &shown->training) &&
           (!has_holdout || score_rows(trial, held_rows, &shown->holdout)) &&
           lr_sample_rows(&training, theta, asked->sample_rows, &shown->training, &result->arena) &&
           lr_sample_rows(&trial->held_out, theta, asked->sample_rows, &shown->holdout,
                          &result->arena) &&
           (!study->settings.folds || cross_validate(study, trial, &shown->cv)) &&
           describe_fit(result, &trial->driver.fit);
}

lrtrain_result *lr_run_close(Run *run, bool has_fit) {
    const bool done =
        has_fit && report((Result *)run->result, &run->study, &run->trial, &run->asked);
    lr_trial_close(&run->trial);
    lr_study_close(&run->study);
    if (!done)
        lrtrain_result_free(run->result);
    return done ? run->result : nullptr;
}

lrtrain_result *lrtrain_train(lrtrain_context *context, const lrtrain_table *table,
                              const lrtrain_settings *settings) {
    const lrtrain_settings defaults = lrtrain_default_settings();
    Run run;
    const bool has_fit = lr_run_open(&run, context, table, settings ? settings : &defaults) &&
                         lr_drive(&run.trial.driver, &run.trial.problem);
    return lr_run_close(&run, has_fit);
}

void lrtrain_result_free(lrtrain_result *result) {
    Result *whole = (Result *)result;
    if (!whole)
        return;
    lrtrain_model_free(whole->model);
    lr_buffer_free(&whole->curve);
    lr_arena_free(&whole->arena);
}
