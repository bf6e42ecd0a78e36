/* Defaults, and which settings go together. */
#include "train/study.h"

lrtrain_settings lrtrain_default_settings(void) {
    return (lrtrain_settings){.l2 = LRTRAIN_UNSET,
                              .l1 = LRTRAIN_UNSET,
                              .lr = LRTRAIN_UNSET,
                              .tol = LRTRAIN_UNSET,
                              .epochs = LRTRAIN_UNSET,
                              .batch_size = LRTRAIN_UNSET,
                              .seed = 1,
                              .threshold = 0.5,
                              .bias = true,
                              .scale = true,
                              .shuffle = true};
}

static bool is_unset_or_at_least(double value, double least) {
    return value == LRTRAIN_UNSET || (value >= least && isfinite(value));
}

static const char *find_range_fault(const lrtrain_settings *s) {
    if ((unsigned)s->model > LRTRAIN_PERCEPTRON || (unsigned)s->loss > LRTRAIN_MSE ||
        (unsigned)s->mode > LRTRAIN_HEBB || (unsigned)s->schedule > LRTRAIN_DECAY)
        return "the model, loss, mode or schedule is not one of lrtrain's";
    if (!is_unset_or_at_least(s->l2, 0) || !is_unset_or_at_least(s->l1, 0) ||
        !is_unset_or_at_least(s->tol, 0))
        return "--l2, --l1 and --tol are 0 or more";
    if (!is_unset_or_at_least(s->lr, 1e-300) || !is_unset_or_at_least((double)s->batch_size, 1))
        return "--lr and --batch-size are more than 0";
    if (s->epochs < LRTRAIN_UNSET || s->epochs > MAX_EPOCHS)
        return "--epochs is from 0 to 10,000,000";
    if (!(s->threshold > 0 && s->threshold < 1) || !(s->holdout >= 0 && s->holdout < 1))
        return "--threshold and --holdout are between 0 and 1";
    return s->folds == 1 || s->folds > MAX_FOLDS ? "--cv is from 2 to 65,000" : NULL;
}

static const char *find_contradiction(const lrtrain_settings *s, size_t classes) {
    const bool has_penalty = s->l2 > 0 || s->l1 > 0;
    if (s->holdout > 0 && s->test)
        return "--holdout and --test both give the held-out rows; choose one";
    if (s->model == LRTRAIN_PERCEPTRON && s->loss)
        return "a perceptron has its own loss, so --loss does not apply";
    if (s->model == LRTRAIN_PERCEPTRON && !is_gradient_mode(s->mode))
        return "a perceptron trains by --mode stochastic, minibatch or batch";
    if (has_penalty && (s->model == LRTRAIN_PERCEPTRON || s->mode == LRTRAIN_HEBB))
        return "--l2 and --l1 apply neither to a perceptron nor to --mode hebb";
    if (s->model == LRTRAIN_LINEAR && s->loss == LRTRAIN_CROSS_ENTROPY)
        return "--loss cross-entropy needs classes and --model logistic; a linear model's loss is "
               "mse";
    if (s->model == LRTRAIN_LOGISTIC && s->loss == LRTRAIN_MSE && classes > 2)
        return "--loss mse needs two classes; --positive sets one against the rest";
    if (s->model == LRTRAIN_LOGISTIC && (s->mode == LRTRAIN_DIRECT || s->mode == LRTRAIN_HEBB))
        return "--mode direct and --mode hebb are for --model linear, and this model is logistic";
    if (s->mode == LRTRAIN_DIRECT && s->l1 > 0)
        return "--mode direct has no formula for --l1; --mode newton is exact too";
    if (s->model == LRTRAIN_LINEAR && classes > 2)
        return "--model linear needs a target of numbers or of two classes; --positive sets one "
               "class against the rest";
    return s->balance && !classes ? "--balance needs classes, and this target is a number" : NULL;
}

bool lrtrain_resolve(lrtrain_context *context, const lrtrain_table *table,
                     lrtrain_settings *settings) {
    const char *fault = find_range_fault(settings);
    if (fault || !table->rows)
        return BAD_USAGE(&context->error, "%s", fault ? fault : "the table holds no rows");
    const bool has_labels =
        table->schema->target.is_category || table->target_is_categorical || settings->positive;
    if (!settings->model)
        settings->model =
            has_labels || table->labels.count == 2 ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
    if (!settings->loss && settings->model != LRTRAIN_PERCEPTRON)
        settings->loss = settings->model == LRTRAIN_LINEAR ? LRTRAIN_MSE : LRTRAIN_CROSS_ENTROPY;
    if (!settings->mode && settings->model == LRTRAIN_PERCEPTRON)
        settings->mode = LRTRAIN_STOCHASTIC;
    if (!settings->mode && (settings->lr > 0 || settings->epochs >= 0 ||
                            (settings->model == LRTRAIN_LOGISTIC && settings->loss == LRTRAIN_MSE)))
        settings->mode = LRTRAIN_BATCH;
    const bool has_classes = settings->model != LRTRAIN_LINEAR ||
                             table->schema->target.is_category || is_zero_and_one(&table->labels);
    fault = find_contradiction(settings, settings->positive ? 2
                                         : has_classes      ? table->labels.count
                                                            : 0);
    return !fault || BAD_USAGE(&context->error, "%s", fault);
}

void lr_settle_settings(lrtrain_settings *s) {
    const bool descends = is_gradient_mode(s->mode), is_perceptron = s->model == LRTRAIN_PERCEPTRON;
    const bool is_one_step = s->mode == LRTRAIN_DIRECT || s->mode == LRTRAIN_HEBB;
    if (!descends)
        s->schedule = LRTRAIN_SCHEDULE_AUTO;
    else if (!s->schedule) /* a constant rate would leave the noise of single rows in θ */
        s->schedule = s->lr < 0 && s->mode != LRTRAIN_BATCH && !is_perceptron ? LRTRAIN_DECAY
                                                                              : LRTRAIN_CONSTANT;
    if (!descends && s->mode != LRTRAIN_HEBB)
        s->lr = LRTRAIN_UNSET;
    if (s->mode != LRTRAIN_MINIBATCH)
        s->batch_size = s->mode == LRTRAIN_STOCHASTIC ? 1 : LRTRAIN_UNSET;
    else if (s->batch_size < 0)
        s->batch_size = 32;
    if (is_one_step)
        s->epochs = LRTRAIN_UNSET;
    if (is_one_step || is_perceptron)
        s->tol = LRTRAIN_UNSET;
}
