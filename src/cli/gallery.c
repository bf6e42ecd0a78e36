#include "cli/gallery.h"

#include "train/study.h"

/* Runs share the sampled rows, but each gets enough to draw. */
constexpr int FEWEST_SAMPLED_ROWS = 2 * MOST_DOTS;

/* What decides whether a figure applies. */
typedef struct {
    size_t features; /* as terms, for each class */
    size_t inputs;   /* those or, under a formula, its numeric columns */
    size_t classes;
    bool has_bias, has_linear, has_others, has_perceptron, has_path;
} Shape;

static void add_run(Shape *shape, const lrtrain_settings *settings) {
    shape->has_bias = settings->bias;
    shape->has_path |= chooses_penalty(settings);
    shape->has_linear |= settings->model == LRTRAIN_LINEAR;
    shape->has_others |= settings->model != LRTRAIN_LINEAR;
    shape->has_perceptron |= settings->model == LRTRAIN_PERCEPTRON;
}

static Shape shape_of_table(Session *session, const Runs *runs) {
    Shape shape = {};
    for (size_t i = 0; i < runs->data->column_count; i++)
        if (strcmp(runs->data->columns[i].role, "feature") == 0)
            shape.inputs += !runs->data->columns[i].levels ? 1
                            : runs->data->formula          ? MAX_LEVELS
                                                           : runs->data->columns[i].levels - 1;
    shape.features = runs->data->formula ? larger(runs->data->terms.count, smaller(shape.inputs, 2))
                                         : shape.inputs;
    for (size_t i = 0; i < runs->count; i++) {
        lrtrain_settings settings = runs->settings[i];
        if (lrtrain_resolve(&session->context, runs->table, &settings))
            add_run(&shape, &settings);
        shape.classes = lr_class_count(runs->table, &settings);
    }
    return shape;
}

static Shape shape_of_results(const Runs *runs) {
    Shape shape = {.inputs = runs->results[0]->training.sample.inputs,
                   .classes = runs->results[0]->class_count};
    for (size_t i = 0; i < runs->count; i++) {
        const lrtrain_result *result = runs->results[i];
        add_run(&shape, &result->settings);
        shape.has_path |= result->path_count > 0;
        shape.features =
            larger(shape.features, result->term_count / outputs_of(result) - shape.has_bias);
    }
    return shape;
}

/* What the figure needs and lacks, or nullptr. */
static const char *find_lack(FigureKind kind, Shape shape) {
    switch (kind) {
    case FIGURE_FIT:
        if (shape.classes > 2)
            return shape.inputs == 2 ? nullptr : "two numeric features, which --features picks";
        if (!shape.classes)
            return shape.inputs == 1 ? nullptr : "one numeric feature, which --features picks";
        return shape.inputs == 1 || shape.inputs == 2
                   ? nullptr
                   : "one or two numeric features, which --features picks";
    case FIGURE_SURFACE:
        return shape.has_linear && shape.has_others  ? "runs that are all linear, or none"
               : shape.features + shape.has_bias < 2 ? "two or more terms"
                                                     : nullptr;
    case FIGURE_SCORES:
        return shape.has_linear && shape.has_others && shape.classes != 2
                   ? "runs that are all linear, or none"
               : shape.has_perceptron && shape.classes > 2 ? "probabilities or two classes"
                                                           : nullptr;
    case FIGURE_PATH:
        return shape.has_path ? nullptr : "--l1 auto or --l2 auto";
    default:
        return shape.features ? nullptr : "a feature";
    }
}

static bool check_figures(Session *session, Shape shape) {
    for (size_t i = 0; i < session->outputs.count; i++) {
        const Output *output = &session->outputs.files[i];
        const char *lack =
            output->option == OPT_FIGURE ? find_lack((FigureKind)output->kind, shape) : nullptr;
        if (lack)
            return BAD_USAGE(&session->context.error, "--figure %s needs %s",
                             figure_names[output->kind], lack);
    }
    return true;
}

static bool is_asked_for(const Session *session, FigureKind kind) {
    for (size_t i = 0; i < session->outputs.count; i++)
        if (session->outputs.files[i].option == OPT_FIGURE &&
            session->outputs.files[i].kind == (int)kind)
            return true;
    return false;
}

bool plan_figures(Session *session, Runs *runs) {
    const bool has_page = is_given(&session->arguments, OPT_REPORT);
    for (lrtrain_settings *settings = runs->settings; settings < runs->settings + runs->count;
         settings++) {
        if (!settings->trace && (has_page || is_asked_for(session, FIGURE_SURFACE)))
            settings->trace = LRTRAIN_TRACE_PATH;
        if (has_page || is_asked_for(session, FIGURE_FIT) || is_asked_for(session, FIGURE_SCORES))
            settings->sample_rows = larger(SAMPLED_ROWS / runs->count, FEWEST_SAMPLED_ROWS);
        /* The printed report only sums up a large category. */
        settings->skip_level_errors = !has_page && !is_asked_for(session, FIGURE_TERMS) &&
                                      !is_given(&session->arguments, OPT_JSON);
        if (!settings->stats && is_asked_for(session, FIGURE_TERMS)) {
            settings->stats = true;
            settings->firth = LRTRAIN_FIRTH_NEVER; /* a figure must not change the fit */
        }
    }
    return !is_given(&session->arguments, OPT_FIGURE) ||
           check_figures(session, shape_of_table(session, runs));
}

static Scored scored_by(const lrtrain_result *result) {
    const lrtrain_score *score = result->holdout.rows ? &result->holdout : &result->training;
    return (Scored){result->model ? score : nullptr, result->settings.model, result->class_count};
}

/* The best if it has one, or else the first that has. */
static const lrtrain_result *run_with_path(const Runs *runs) {
    size_t i = 0;
    while (!runs->results[i]->path_count)
        i++;
    return runs->best && runs->best->path_count ? runs->best : runs->results[i];
}

static bool describe_figure(Session *session, const Runs *runs, FigureKind kind, Figure *figure) {
    static const char *const titles[FIGURE_KINDS] = {
        "The fit to", "The cost surface of", "Scores on", "The terms of", "The penalty path of"};
    Arena *arena = &session->arena;
    Scored *scored = NEW(arena, Scored, runs->groups.count);
    for (size_t g = 0; scored && g < runs->groups.count; g++)
        scored[g] = scored_by(first_of_group(runs, g));
    *figure = (Figure){.title = title_of(session, titles[kind], runs->data->name)};
    if (kind == FIGURE_FIT)
        fit_figure(&session->context, runs, figure, arena);
    else if (kind == FIGURE_PATH)
        path_figure(run_with_path(runs), figure, arena);
    else if (kind == FIGURE_TERMS)
        terms_figure(runs, figure, arena);
    else if (kind == FIGURE_SCORES && scored)
        scores_figure(scored, &runs->groups,
                      runs->results[0]->holdout.rows ? "held-out rows" : "training rows", figure,
                      arena);
    else if (kind == FIGURE_SURFACE && !surface_figure(session, runs, figure))
        return false;
    Phrase diverged = {};
    for (size_t g = 0; g < runs->groups.count; g++)
        if (!first_of_group(runs, g)->model)
            lr_phrase_list(&diverged, "%s%s", diverged.size ? "" : " These diverged: ",
                           lr_excerpt(text_of(runs->groups.items[g].name)).text);
    figure->caption = lr_arena_format(
        arena, "%s%s%s%s", figure->caption ? figure->caption : "",
        runs->groups.count < runs->count ? " Of several seeds, this is the first." : "",
        diverged.text, diverged.size ? "." : "");
    return arena_ok(arena, &session->context.error);
}

bool draw_figures(Session *session, const Runs *runs, const Page *page) {
    if (!page && !is_given(&session->arguments, OPT_FIGURE))
        return true;
    const Shape shape = shape_of_results(runs);
    if (!check_figures(session, shape))
        return false;
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        Figure figure;
        if (!is_asked_for(session, kind) && (!page || find_lack(kind, shape)))
            continue;
        if (!describe_figure(session, runs, kind, &figure))
            return false;
        for (Output *output = session->outputs.files;
             output < session->outputs.files + session->outputs.count; output++) {
            if (output->option == OPT_FIGURE && output->kind == (int)kind) {
                draw_svg(&figure, LAYOUT_WIDE, &output->text);
                output->is_ready = true;
            }
        }
        if (page)
            put_figure(page, &figure);
        if (page && kind == FIGURE_SCORES && runs->best && shape.classes == 2) {
            const Scored best = scored_by(runs->best);
            put_heading(page, runs->count > 1 ? "The best run, by threshold" : "By threshold");
            put_thresholds(page, &best);
        }
    }
    return true;
}

void draw_evaluation(Session *session, const lrtrain_evaluation *evaluation, const Page *page) {
    const char *const *operands = session->arguments.operands.items;
    const Scored scored = {&evaluation->score, evaluation->model, evaluation->class_count};
    const Groups groups =
        group_runs((const char *const[]){base_name(operands[0])}, 1, &session->arena);
    Figure figure = {.title = title_of(session, "Scores on", operands[1])};
    if (scored.model == LRTRAIN_PERCEPTRON && scored.classes > 2)
        return;
    scores_figure(&scored, &groups, "rows", &figure, &session->arena);
    if (!session->arena.failed)
        put_figure(page, &figure);
    if (scored.classes == 2) {
        put_heading(page, "By threshold");
        put_thresholds(page, &scored);
    }
}
