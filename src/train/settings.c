/* Defaults, and which settings go together. */
#include "train/study.h"

#include <float.h>

constexpr double USUAL_MOMENTUM = 0.9;

lrtrain_settings lrtrain_default_settings(void) {
    return (lrtrain_settings){.l2 = LRTRAIN_UNSET,
                              .l1 = LRTRAIN_UNSET,
                              .lr = LRTRAIN_UNSET,
                              .tol = LRTRAIN_UNSET,
                              .epochs = LRTRAIN_UNSET,
                              .batch_size = LRTRAIN_UNSET,
                              .momentum = LRTRAIN_UNSET,
                              .seed = 1,
                              .threshold = 0.5,
                              .bias = true,
                              .scale = true,
                              .shuffle = true};
}

static bool is_unset_or_at_least(double value, double least) {
    return value == LRTRAIN_UNSET || (value >= least && isfinite(value));
}

static bool is_penalty(double value) {
    return value > 0 || value == LRTRAIN_CHOSEN;
}

static bool is_named(unsigned value, const char *const *names) {
    while (value && *names)
        value--, names++;
    return *names != nullptr;
}

static const char *find_range_fault(const lrtrain_settings *s) {
    if (!is_named(s->model, lrtrain_model_names) || !is_named(s->loss, lrtrain_loss_names) ||
        !is_named(s->mode, lrtrain_mode_names) || !is_named(s->schedule, lrtrain_schedule_names) ||
        !is_named(s->optimizer, lrtrain_optimizer_names))
        return "the model, loss, mode, schedule or optimizer is not one of lrtrain's";
    if (s->l1 == LRTRAIN_CHOSEN && s->l2 == LRTRAIN_CHOSEN)
        return "only one of --l1 and --l2 can be auto";
    if (!(s->l2 == LRTRAIN_CHOSEN || is_unset_or_at_least(s->l2, 0)) ||
        !(s->l1 == LRTRAIN_CHOSEN || is_unset_or_at_least(s->l1, 0)) ||
        !is_unset_or_at_least(s->tol, 0))
        return "--l2, --l1 and --tol are 0 or more";
    if (!is_unset_or_at_least(s->lr, DBL_MIN) || !is_unset_or_at_least((double)s->batch_size, 1))
        return "--lr and --batch-size are more than 0";
    if (s->epochs < LRTRAIN_UNSET || s->epochs > MAX_EPOCHS)
        return "--epochs is from 0 to 10,000,000";
    if (!(s->threshold > 0 && s->threshold < 1) || !(s->holdout >= 0 && s->holdout < 1))
        return "--threshold and --holdout are between 0 and 1";
    if (!is_unset_or_at_least(s->momentum, 0) || s->momentum >= 1)
        return "--momentum is 0 or more, and less than 1";
    if (s->patience && s->holdout == 0 && !s->test)
        return "--patience needs held-out rows, from --holdout or --test";
    if (s->holdout > 0 && s->test)
        return "--holdout and --test both give the held-out rows; choose one";
    return s->folds == 1 || s->folds > MAX_FOLDS ? "--cv is from 2 to 65,000" : nullptr;
}

static bool check_loss(const lrtrain_settings *s, const Loss *loss, size_t classes,
                       lrtrain_error *error) {
    if (!loss)
        return is_smooth(lr_loss(s->model, LRTRAIN_LOSS_AUTO))
                   ? BAD_USAGE(error,
                               "--loss %s is not for a %s model, whose own is %s; --model chooses "
                               "another",
                               lrtrain_loss_names[s->loss], lrtrain_model_names[s->model],
                               lrtrain_loss_names[lr_loss(s->model, LRTRAIN_LOSS_AUTO)->name])
                   : BAD_USAGE(error, "a perceptron has its own loss, so --loss does not apply");
    if (classes > 2 && !loss->class_formula)
        return BAD_USAGE(error,
                         "--model %s with --loss %s needs a target of %stwo classes; --positive "
                         "sets one class against the rest",
                         lrtrain_model_names[s->model], lrtrain_loss_names[s->loss],
                         loss->link == LINK_IDENTITY ? "numbers or of " : "");
    if (s->firth == LRTRAIN_FIRTH_ALWAYS &&
        !(classes == 2 && loss->link == LINK_LOGISTIC && loss->is_likelihood))
        return BAD_USAGE(error,
                         "--firth is for a logistic model of two classes, with cross-entropy");
    return !s->balance || classes ||
           BAD_USAGE(error, "--balance needs classes, and this target is a number");
}

static bool check_method(const lrtrain_settings *s, const Loss *loss, lrtrain_error *error) {
    const Method *method = lr_method(s->mode);
    const char *mode = lrtrain_mode_names[s->mode];
    if (!is_smooth(loss) && !method->descends)
        return BAD_USAGE(error, "a perceptron trains by --mode stochastic, minibatch or batch");
    if (!is_smooth(loss) && s->optimizer == LRTRAIN_ACCELERATED)
        return BAD_USAGE(error, "a perceptron has no optimum for --optimizer accelerated to reach");
    if (!is_smooth(loss) && (is_penalty(s->l2) || is_penalty(s->l1)))
        return BAD_USAGE(error, "--l2 and --l1 do not apply to a perceptron");
    if (s->firth == LRTRAIN_FIRTH_ALWAYS &&
        (s->mode != LRTRAIN_NEWTON || is_penalty(s->l2) || is_penalty(s->l1)))
        return BAD_USAGE(error,
                         "--firth has a penalty and a method of its own, so it goes with no other");
    if (method->needs_quadratic && !loss->is_quadratic)
        return BAD_USAGE(error,
                         "--mode %s is for least squares, and this is a %s model with --loss %s",
                         mode, lrtrain_model_names[s->model], lrtrain_loss_names[s->loss]);
    if ((is_penalty(s->l2) && !method->takes_l2) || (is_penalty(s->l1) && !method->takes_l1))
        return BAD_USAGE(error, "--mode %s has no formula for --%s; --mode newton has", mode,
                         is_penalty(s->l1) ? "l1" : "l2");
    return true;
}

bool lr_check_for_engine(const lrtrain_settings *s, lrtrain_error *error) {
    const bool takes_rows =
        s->mode ? lr_method(s->mode)->batch_size > 0 : s->model == LRTRAIN_PERCEPTRON;
    const char *what = chooses_penalty(s) ? "a penalty of auto"
                       : s->folds         ? "cross-validation"
                       : s->holdout > 0   ? "--holdout"
                       : takes_rows       ? "descent by rows"
                       : s->sample_rows   ? "a figure of the rows"
                                          : nullptr;
    return !what ||
           BAD_USAGE(error, "%s needs the rows in one place, so it does not go with --engine; %s",
                     what,
                     takes_rows ? "--mode batch does"
                                : "--test FILE judges a fit on a file that is here");
}

/* Whoever sets the rate or the epochs, or follows the steps, expects the textbook's. */
static lrtrain_optimizer usual_optimizer(const lrtrain_settings *s, const Loss *loss) {
    if (s->momentum >= 0)
        return LRTRAIN_MOMENTUM;
    return s->lr > 0 || s->epochs >= 0 || s->schedule || s->trace == LRTRAIN_TRACE_STEPS ||
                   !is_smooth(loss)
               ? LRTRAIN_PLAIN
               : LRTRAIN_ACCELERATED;
}

static bool asks_for_descent(const lrtrain_settings *s) {
    return s->lr > 0 || s->epochs >= 0 || s->optimizer || s->momentum >= 0 || s->patience ||
           s->trace == LRTRAIN_TRACE_STEPS;
}

size_t lr_class_count(const lrtrain_table *table, const lrtrain_settings *settings) {
    const bool has_classes = settings->model != LRTRAIN_LINEAR ||
                             table->schema->target.is_category || is_zero_and_one(&table->labels);
    return settings->positive ? 2 : has_classes ? table->labels.count : 0;
}

bool lrtrain_resolve(lrtrain_context *context, const lrtrain_table *table,
                     lrtrain_settings *settings) {
    const char *fault = find_range_fault(settings);
    if (fault || !table->rows)
        return BAD_USAGE(&context->error, "%s", fault ? fault : "the table holds no rows");
    const bool has_labels =
        table->schema->target.is_category || table->target_is_categorical || settings->positive;
    if (table->schema->formula && !table->schema->formula->has_bias)
        settings->bias = false;
    if (!settings->model)
        settings->model =
            has_labels || table->labels.count == 2 ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
    const Loss *loss = lr_loss(settings->model, settings->loss);
    settings->loss = loss ? loss->name : settings->loss;
    if (!check_loss(settings, loss, lr_class_count(table, settings), &context->error))
        return false;
    if (chooses_penalty(settings) && !settings->folds)
        settings->folds = larger(smaller(USUAL_FOLDS, table->rows), 2);
    settings->stats |=
        settings->robust || settings->firth == LRTRAIN_FIRTH_ALWAYS || table->info.cluster;
    if (!settings->mode && settings->firth == LRTRAIN_FIRTH_ALWAYS)
        settings->mode = LRTRAIN_NEWTON;
    if (!settings->mode && !is_smooth(loss))
        settings->mode = LRTRAIN_STOCHASTIC;
    if (!settings->mode && (asks_for_descent(settings) || !loss->is_convex))
        settings->mode = LRTRAIN_BATCH;
    if (!settings->optimizer && lr_method(settings->mode)->descends)
        settings->optimizer = usual_optimizer(settings, loss);
    return check_method(settings, loss, &context->error) &&
           (!table->remote || lr_check_for_engine(settings, &context->error));
}

void lr_settle_settings(lrtrain_settings *s) {
    const Method *method = lr_method(s->mode);
    const bool settles = is_smooth(lr_loss(s->model, s->loss));
    if (!method->descends) {
        s->optimizer = LRTRAIN_OPTIMIZER_AUTO;
        s->patience = 0;
    }
    const bool has_rate = lr_method_of(s)->choose_rate != nullptr;
    /* A constant rate would leave the noise of single rows, or Adam's own, in θ. */
    const bool is_noisy = method->batch_size || s->optimizer == LRTRAIN_ADAM;
    if (!method->descends || !has_rate)
        s->schedule = LRTRAIN_SCHEDULE_AUTO;
    else if (!s->schedule)
        s->schedule = s->lr < 0 && is_noisy && settles ? LRTRAIN_LINEAR_DECAY : LRTRAIN_CONSTANT;
    if (!has_rate)
        s->lr = LRTRAIN_UNSET;
    if (s->optimizer != LRTRAIN_MOMENTUM && s->optimizer != LRTRAIN_ADAM)
        s->momentum = LRTRAIN_UNSET;
    else if (s->momentum < 0)
        s->momentum = USUAL_MOMENTUM;
    if (!method->takes_batch_size || s->batch_size < 0)
        s->batch_size = method->batch_size ? method->batch_size : LRTRAIN_UNSET;
    if (!method->iterates)
        s->epochs = LRTRAIN_UNSET;
    if (!method->iterates || !settles)
        s->tol = LRTRAIN_UNSET;
}

lrtrain_settings lr_exact_settings(const lrtrain_settings *settings) {
    lrtrain_settings exact = *settings;
    exact.model = exact.model == LRTRAIN_PERCEPTRON ? LRTRAIN_LOGISTIC : exact.model;
    exact.loss = LRTRAIN_LOSS_AUTO;
    exact.mode = LRTRAIN_MODE_AUTO;
    exact.optimizer = LRTRAIN_OPTIMIZER_AUTO;
    exact.l2 = exact.l1 = exact.lr = exact.tol = exact.momentum = LRTRAIN_UNSET;
    exact.epochs = LRTRAIN_UNSET;
    exact.patience = 0;
    exact.firth = LRTRAIN_FIRTH_NEVER;
    exact.trace = LRTRAIN_NO_TRACE;
    return exact;
}
