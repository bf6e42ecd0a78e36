/* Notes on what training decided for the user. */
#include "train/study.h"

#include "base/decimal.h"

static bool is_few_whole_numbers(const lrtrain_table *table) {
    constexpr int FEW = 12;
    const Labels *labels = &table->labels;
    for (size_t i = 0; i < labels->count; i++)
        if (labels->values[i] != floor(labels->values[i]))
            return false;
    return labels->count > 2 && labels->count <= FEW && table->rows >= 3 * labels->count;
}

void lr_remark_on_design(const Study *study, const lrtrain_settings *asked, const Design *design) {
    const lrtrain_context *context = study->context;
    const lrtrain_table *table = study->split.training.table;
    const Excerpt target = lr_excerpt(text_of(design->schema->target.name));
    Phrase filled = {}, constant = {};
    const Design *inputs = lr_input_design(design);
    for (size_t f = 0; f < design->schema->feature_count; f++)
        if (design->features[f].is_constant)
            lr_phrase_list(&constant, "%s",
                           lr_excerpt(text_of(design->schema->features[f].name)).text);
    for (const Feature *feature = inputs->features;
         feature < inputs->features + inputs->schema->feature_count; feature++) {
        const Excerpt name = lr_excerpt(text_of(feature->column->name));
        if (feature->missing && !feature->is_constant)
            lr_phrase_list(&filled, "%zu in %s (%s)", feature->missing, name.text,
                           !feature->column->is_category ? "the mean"
                           : feature->levels[feature->fallback] == CODE_MISSING
                               ? "a level of their own"
                               : "the commonest level");
    }
    if (filled.size)
        lr_note(context, "filled missing cells: %s", filled.text);
    if (constant.size)
        lr_note(context, "left out as constant: %s", constant.text);
    if (design->term_count == 1 && design->has_bias && !design->expansion)
        lr_note(context, "no feature is left, so the model is only a bias");
    if (!asked->model && study->settings.model == LRTRAIN_LINEAR && is_few_whole_numbers(table))
        lr_note(context, "%s has only %zu whole values; if they are classes, pass -m logistic",
                target.text, table->labels.count);
    if (design->response->outputs > 20 && 2 * design->response->outputs > table->rows)
        lr_note(context, "the target, %s, has %zu classes in %zu rows; -y names another",
                target.text, design->response->outputs, table->rows);
}

static void remark_on_aliases(const lrtrain_context *context, const Fit *fit) {
    constexpr int MOST_NOTES = 5;
    const Design *design = fit->problem.objective.design;
    Arena arena = {};
    Phrase rest = {};
    size_t count = 0;
    for (size_t t = 0; t < design->term_count; t++) {
        if (!fit->aliases[t])
            continue;
        const Excerpt name = lr_excerpt(text_of(lr_term_name(&design->terms[t], &arena)));
        if (count++ < MOST_NOTES && design->term_count <= design->rows)
            lr_note(context, "left out %s: it is %s", name.text, fit->aliases[t]);
        else if (count <= 4 * (size_t)MOST_NOTES)
            lr_phrase_list(&rest, "%s", name.text);
    }
    if (rest.size)
        lr_note(context,
                "left out %zu term%s in all for being a combination of earlier ones, such as %s",
                count, plural(count), rest.text);
    lr_arena_free(&arena);
}

static void remark_on_unused(const lrtrain_context *context, const lrtrain_settings *asked,
                             const Fit *fit) {
    const lrtrain_settings *used = &fit->problem.settings;
    const lrtrain_settings defaults = lrtrain_default_settings();
    const bool has_order = used->batch_size > 0;
    const struct {
        bool is_unused;
        const char *option;
    } options[] = {
        {asked->lr > 0 && used->lr < 0, "--lr"},
        {asked->epochs >= 0 && used->epochs < 0, "--epochs"},
        {asked->batch_size > 0 && !lr_method(used->mode)->takes_batch_size, "--batch-size"},
        {asked->schedule && !used->schedule, "--schedule"},
        {asked->optimizer && !used->optimizer, "--optimizer"},
        {asked->momentum >= 0 && !used->optimizer, "--momentum"},
        {asked->patience && !used->patience, "--patience"},
        {asked->tol >= 0 && used->tol < 0, "--tol"},
        {!asked->shuffle && !has_order, "--no-shuffle"},
        {asked->seed != defaults.seed && !(has_order && used->shuffle) && used->holdout == 0 &&
             !used->folds,
         "--seed"},
        {asked->threshold != defaults.threshold &&
             (fit->problem.objective.design->response->kind != RESPONSE_BINARY ||
              !is_smooth(fit->problem.objective.loss)),
         "--threshold"},
    };
    Phrase unused = {};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].is_unused)
            lr_phrase_list(&unused, "%s", options[i].option);
    if (asked->momentum >= 0 && used->optimizer && used->momentum < 0)
        lr_note(context, "--optimizer %s does not use --momentum",
                lrtrain_optimizer_names[used->optimizer]);
    if (unused.size)
        lr_note(context, "a %s model in %s%s mode does not use %s",
                lrtrain_model_names[used->model],
                used->optimizer == LRTRAIN_ACCELERATED ? "accelerated " : "",
                lrtrain_mode_names[used->mode], unused.text);
}

static bool remark_on_separation(const lrtrain_context *context, Driver *driver) {
    const Problem *problem = &driver->fit.problem;
    Phrase cause = {};
    if (!driver->is_separated || !context->note)
        return true;
    if (lr_method(problem->settings.mode)->descends)
        lr_note(context, "the classes are separated, so theta grows with every epoch and never "
                         "converges; --l2 gives it an optimum");
    else if (driver->sure_levels)
        lr_note(context,
                "%zu levels have only one class, so their theta is infinite; they are held at sure "
                "scores, and their rows say nothing of the other terms",
                driver->sure_levels);
    else if (!lr_driver_explain(driver, &cause))
        return false;
    else if (driver->sure_scores)
        lr_note(context, "%s; the rows that they decide say nothing of the other terms",
                cause.text);
    else if (problem->settings.firth == LRTRAIN_FIRTH_ALWAYS)
        lr_note(context, "%s, so no finite optimum exists; this is Firth's bias-reduced fit",
                cause.text);
    else
        lr_note(context, "%s, so no finite optimum exists; fitted with --l2 1/m = %s", cause.text,
                lr_rounded_numeral(problem->objective.l2, 3).text);
    return true;
}

static void remark_on_descent(const lrtrain_context *context, const Fit *fit, bool is_separated) {
    const lrtrain_settings *settings = &fit->problem.settings;
    const Objective *objective = &fit->problem.objective;
    const Solution *solution = &fit->solution;
    if (solution->status == LRTRAIN_STOPPED_EARLY && !solution->best_epoch)
        lr_note(context,
                "no epoch did better on the held-out rows than the start, so nothing was learnt");
    if (settings->init_model && (settings->folds || settings->holdout > 0))
        lr_note(context, "if the model of --init has seen the rows that are now kept out, their "
                         "scores are too kind");
    if (solution->status == LRTRAIN_MAX_EPOCHS && settings->optimizer == LRTRAIN_ACCELERATED &&
        settings->epochs < 0 && !objective->loss->is_convex && !is_separated)
        lr_note(context, "descent found no minimum of MSE: it is on a plateau, or theta grows "
                         "without end; another start or --l2 may give one");
}

bool lr_remark_on_fit(const Study *study, const lrtrain_settings *asked, Driver *driver) {
    const lrtrain_context *context = study->context;
    const Fit *fit = &driver->fit;
    const Design *design = fit->problem.objective.design;
    const Method *method = lr_method(fit->problem.settings.mode);
    const bool is_plain_exact = method->is_exact && !is_penalised(&fit->problem.objective);
    if (!remark_on_separation(context, driver))
        return false;
    remark_on_unused(context, asked, fit);
    if (asked->mode && asked->mode != fit->problem.settings.mode &&
        fit->problem.settings.firth != LRTRAIN_FIRTH_ALWAYS)
        lr_note(context, "%s could not vouch for the optimum, so %s did the fit",
                lr_method(asked->mode)->title, method->title);
    if (is_plain_exact && design->term_count > design->rows)
        lr_note(context,
                "there are more columns than rows (%zu terms, %zu rows), so many fits are perfect; "
                "--l2 or --l1 picks one that may predict",
                design->term_count, design->rows);
    else if (is_plain_exact && design->term_count == design->rows && !design->response->class_count)
        lr_note(context, "there are as many terms as rows, so a perfect fit shows nothing");
    remark_on_aliases(context, fit);
    if (method->is_exact && fit->solution.status == LRTRAIN_MAX_EPOCHS && asked->epochs < 0)
        lr_note(context,
                "%s mode stopped short of an optimum: columns may be nearly collinear or classes "
                "nearly separated, which --l2 cures",
                lrtrain_mode_names[fit->problem.settings.mode]);
    if (is_plain_exact && !hessian_fits(design) && !lr_can_absorb(design))
        lr_note(context,
                "with over %s, collinear columns are not looked for; --l2 makes the "
                "fit unique",
                lr_describe_hessian_limit(design).text);
    if (is_plain_exact && !hessian_fits(design) && !lr_can_absorb(design) &&
        may_be_separated(&fit->problem.objective))
        lr_note(context, "with over %s, partial separation by several columns may be missed",
                lr_describe_hessian_limit(design).text);
    remark_on_descent(context, fit, driver->is_separated);
    return true;
}
