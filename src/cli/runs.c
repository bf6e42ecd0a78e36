#include "cli/runs.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "train/study.h"

const char *loss_name(const lrtrain_settings *settings) {
    return settings->loss ? lrtrain_loss_names[settings->loss] : "mistakes";
}

static bool read_axes(Session *session, lrtrain_list axes[GRID_AXES], size_t *count) {
    static const char *const both_losses[] = {"cross-entropy", "mse"};
    const Arguments *arguments = &session->arguments;
    lrtrain_error *error = &session->context.error;
    *count = 1;
    for (size_t a = 0; a < GRID_AXES; a++) {
        axes[a] = (a == AXIS_SEED ? split_ranges : split_list)(value_of(arguments, grid_options[a]),
                                                               &session->arena);
        if (axes[a].count > 1 && arguments->command != COMPARE)
            return BAD_USAGE(error, "--%s takes one value here; `lrtrain compare` takes a list",
                             options[grid_options[a]].name);
        *count *= larger(axes[a].count, 1);
        if (*count > MOST_RUNS)
            return BAD_USAGE(error, "the lists make more runs than the limit of %d", MOST_RUNS);
    }
    if (arguments->command == COMPARE && *count == 1 && !axes[AXIS_LOSS].count) {
        axes[AXIS_LOSS] = (lrtrain_list){both_losses, COUNT_OF(both_losses)};
        *count = axes[AXIS_LOSS].count;
    }
    return arena_ok(&session->arena, error);
}

bool list_runs(Session *session, Runs *runs) {
    lrtrain_error *error = &session->context.error;
    lrtrain_settings common;
    lrtrain_list axes[GRID_AXES];
    size_t count;
    if (!read_settings(&session->arguments, &common, &session->arena, error) ||
        !read_axes(session, axes, &count))
        return false;
    runs->settings = NEW(&session->arena, lrtrain_settings, count);
    runs->names = NEW(&session->arena, const char *, count);
    runs->results = NEW(&session->arena, lrtrain_result *, count);
    if (!arena_ok(&session->arena, error))
        return false;
    for (; runs->count < count; runs->count++) {
        lrtrain_settings *settings = &runs->settings[runs->count];
        *settings = common;
        for (size_t a = GRID_AXES, rest = runs->count; a-- > 0; rest /= larger(axes[a].count, 1))
            if (axes[a].count &&
                !read_grid_value(grid_options[a], axes[a].items[rest % axes[a].count], settings,
                                 error))
                return false;
        if (settings->model == LRTRAIN_PERCEPTRON && count > 1)
            settings->loss = LRTRAIN_LOSS_AUTO;
    }
    return true;
}

/* What a run makes of each of the grid's options: NaN where its mode ignores one. */
typedef struct {
    double values[GRID_AXES];
} Position;

static double if_used(bool is_used, double value) {
    return is_used && value != LRTRAIN_UNSET ? value : (double)NAN;
}

static Position position_of(const lrtrain_settings *s) {
    const Method *method = lr_method(s->mode);
    const bool has_rate = lr_method_of(s)->choose_rate != nullptr,
               has_momentum = s->optimizer == LRTRAIN_MOMENTUM || s->optimizer == LRTRAIN_ADAM,
               is_random = (method->batch_size && s->shuffle) || s->holdout > 0 || s->folds;
    return (Position){
        {[AXIS_MODEL] = s->model,
         [AXIS_LOSS] = if_used(lr_has_choice_of_loss(s->model), s->loss),
         [AXIS_MODE] = s->mode,
         [AXIS_OPTIMIZER] = if_used(method->descends, s->optimizer),
         [AXIS_SCHEDULE] = if_used(method->descends && has_rate && s->schedule, s->schedule),
         [AXIS_LR] = if_used(has_rate, s->lr),
         [AXIS_MOMENTUM] = if_used(method->descends && has_momentum, s->momentum),
         [AXIS_L2] = if_used(true, s->l2),
         [AXIS_L1] = if_used(true, s->l1),
         [AXIS_BATCH_SIZE] = if_used(method->takes_batch_size, (double)s->batch_size),
         [AXIS_SEED] = if_used(is_random, (double)s->seed)}};
}

/* A bit for each option in which two runs that both use it differ. */
static unsigned differences(const lrtrain_settings *first, const lrtrain_settings *second) {
    const Position a = position_of(first), b = position_of(second);
    unsigned bits = 0;
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        bits |= (a.values[axis] < b.values[axis] || a.values[axis] > b.values[axis] ? 1U : 0U)
                << axis;
    return bits;
}

static const char *name_run(Session *session, const lrtrain_settings *settings, unsigned shown,
                            bool is_alone) {
    const char *given = value_of(&session->arguments, OPT_NAME);
    if (given && is_alone)
        return given;
    const char *words[] = {lrtrain_model_names[settings->model], loss_name(settings),
                           settings->mode ? lrtrain_mode_names[settings->mode] : "exact",
                           lrtrain_optimizer_names[settings->optimizer],
                           lrtrain_schedule_names[settings->schedule]};
    const Position position = position_of(settings);
    Phrase name = {};
    for (size_t axis = 0; axis < GRID_AXES; axis++) {
        if (!(shown >> axis & 1) || isnan(position.values[axis]))
            continue;
        lr_phrase_add(&name, "%s%s", name.size ? " " : "",
                      axis < AXIS_LR ? words[axis] : options[grid_options[axis]].name);
        if (axis >= AXIS_LR)
            lr_phrase_add(&name, "=%s",
                          position.values[axis] == LRTRAIN_CHOSEN
                              ? "auto"
                              : lr_numeral(position.values[axis]).text);
    }
    return lr_arena_format(&session->arena, "%s%s%s", given ? given : "", given ? " " : "",
                           name.text);
}

/* A lone run is named by its main settings, and runs of a grid by those that tell them apart. */
static void name_runs(Session *session, Runs *runs, unsigned varying) {
    const lrtrain_settings *first = runs->settings;
    const bool is_usual =
        first->optimizer == LRTRAIN_PLAIN || first->optimizer == LRTRAIN_ACCELERATED;
    if (!(varying & ~(1U << AXIS_SEED)))
        varying |= ~((first->model == LRTRAIN_LOGISTIC ? 1U << AXIS_MODEL : 0) |
                     (is_usual ? 1U << AXIS_OPTIMIZER : 0) | 1U << AXIS_SCHEDULE | 1U << AXIS_SEED);
    for (size_t i = 0; i < runs->count; i++)
        runs->names[i] = name_run(session, &runs->settings[i], varying, runs->count == 1);
}

/* Curves can be compared only if all the runs descend, as one does whose cost is not convex. */
static bool has_nonconvex_run(Session *session, const Runs *runs, const lrtrain_table *table) {
    for (size_t i = 0; i < runs->count; i++) {
        lrtrain_settings settings = runs->settings[i];
        const Loss *loss = lrtrain_resolve(&session->context, table, &settings)
                               ? lr_loss(settings.model, settings.loss)
                               : nullptr;
        if (loss && is_smooth(loss) && !loss->is_convex)
            return true;
    }
    return false;
}

/* The training rows always favour the least penalty, so other rows must judge a list of them. */
static void choose_folds(Session *session, Runs *runs, const lrtrain_table *table) {

    const lrtrain_settings *first = runs->settings;
    const size_t folds = smaller(USUAL_FOLDS, lrtrain_table_describe(table)->rows);
    bool varies = false;
    bool has_path = false;
    for (size_t i = 0; i < runs->count; i++) {
        varies |= runs->settings[i].l2 != first->l2 || runs->settings[i].l1 != first->l1;
        has_path |= chooses_penalty(&runs->settings[i]);
    }
    if (!varies || is_given(&session->arguments, OPT_CV) ||
        (!has_path && (first->holdout > 0 || first->test)) || folds < 2)
        return;
    for (size_t i = 0; i < runs->count; i++)
        runs->settings[i].folds = folds;
    lr_note(&session->context, "the penalties are judged by cross-validation, with %zu folds",
            folds);
}

bool settle_runs(Session *session, Runs *runs, const lrtrain_table *table,
                 const lrtrain_table *test) {
    const bool descends = has_nonconvex_run(session, runs, table);
    lrtrain_error first_refusal = {};
    size_t kept = 0, refused = 0;
    unsigned varying = 0;
    for (size_t i = 0; i < runs->count; i++) {
        lrtrain_settings settings = runs->settings[i];
        settings.test = test;
        if (descends && !settings.mode && settings.model != LRTRAIN_PERCEPTRON)
            settings.mode = LRTRAIN_BATCH;
        if (!lrtrain_resolve(&session->context, table, &settings)) {
            first_refusal = refused++ ? first_refusal : session->context.error;
            continue;
        }
        /* Runs are compared by the textbook's rule, unless another is asked for. */
        if (session->arguments.command == COMPARE && !runs->settings[i].optimizer &&
            settings.optimizer == LRTRAIN_ACCELERATED)
            settings.optimizer = LRTRAIN_PLAIN;
        bool is_new = true;
        for (size_t earlier = 0; earlier < kept; earlier++) {
            const unsigned bits = differences(&settings, &runs->settings[earlier]);
            is_new &= bits != 0;
            varying |= bits;
        }
        if (is_new)
            runs->settings[kept++] = settings;
    }
    runs->count = kept;
    session->context.error = first_refusal;
    if (kept && refused && !is_given(&session->arguments, OPT_LOSS) &&
        strncmp(first_refusal.message, "--loss", 6) == 0)
        lr_note(&session->context, "cross-entropy against MSE needs classes; -y names another "
                                   "target, and a list such as --lr 0.1,1 compares settings");
    else if (kept && refused)
        lr_note(&session->context, "skipped %zu combination%s: %s", refused, plural(refused),
                first_refusal.message);
    choose_folds(session, runs, table);
    name_runs(session, runs, varying);
    runs->groups = group_runs(runs->names, kept, &session->arena);
    runs->table = table;
    runs->data = lrtrain_table_describe(table);
    /* The library is to see what was left to it. */
    for (size_t i = 0; i < kept && !is_given(&session->arguments, OPT_MODEL); i++)
        runs->settings[i].model = LRTRAIN_MODEL_AUTO;
    if (session->arguments.command == TRAIN && !is_given(&session->arguments, OPT_OPTIMIZER))
        runs->settings->optimizer = LRTRAIN_OPTIMIZER_AUTO;
    return kept && arena_ok(&session->arena, &session->context.error);
}
