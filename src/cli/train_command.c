/* lrtrain train, and lrtrain compare. */
#include "cli/curves.h"
#include "cli/gallery.h"

#include "base/decimal.h"

typedef struct {
    lrtrain_table *table, *test;
    lrtrain_model *start;
    Runs runs;
    int measure;
} Training;

/* The test file has the training file's layout and target, but needs no weights. */
static bool read_tables(Session *session, Training *training) {
    const char *data = session->arguments.operands.items[0],
               *test = value_of(&session->arguments, OPT_TEST);
    lrtrain_read_options like = session->read;
    like.target = like.weights = nullptr;
    like.more_paths.count = 0;
    if (test && strcmp(test, "-") == 0 && reads_standard_input(session->arguments.operands))
        return BAD_USAGE(&session->context.error,
                         "the data and --test cannot both be standard input");
    /* Filled cells would leave no standard errors. */
    if (!session->read.missing && asks_for_stats(&session->arguments))
        session->read.missing = LRTRAIN_MISSING_DROP;
    const char *engine = value_of(&session->arguments, OPT_ENGINE);
    training->table = engine
                          ? lrtrain_read_by_engine(&session->context, data, &session->read, engine)
                          : lrtrain_read(&session->context, data, &session->read);
    if (training->table && test)
        training->test = lrtrain_read_like(&session->context, test, &like, training->table);
    return training->table && (!test || training->test);
}

static bool load_start(Session *session, Training *training) {
    const char *path = init_path(&session->arguments);
    training->start = path ? lrtrain_model_load(&session->context, path) : nullptr;
    for (size_t i = 0; i < training->runs.count; i++)
        training->runs.settings[i].init_model = training->start;
    return !path || training->start;
}

static bool descends(const lrtrain_result *result) {
    return lr_method(result->settings.mode)->descends;
}

static void note_runs(Session *session, const Runs *runs) {
    const Arguments *arguments = &session->arguments;
    for (size_t i = 0; i < runs->count; i++) {
        const lrtrain_result *result = runs->results[i];
        if (!descends(result) && (is_given(arguments, OPT_CURVE) || is_given(arguments, OPT_PLOT)))
            lr_note(&session->context,
                    "%s mode needs few steps, so its curve is short; --mode batch shows gradient "
                    "descent",
                    lrtrain_mode_names[result->settings.mode]);
        if (result->no_stats)
            lr_note(&session->context, "no standard errors or p-values: %s", result->no_stats);
    }
}

static bool prints_report(const Arguments *arguments) {
    return !is_given(arguments, OPT_JSON) && !is_given(arguments, OPT_QUIET);
}

static void write_tables(const Session *session, const Page *page, const Runs *runs) {
    (session->arguments.command == COMPARE ? write_comparison : write_report)(page, runs);
}

/* In their own files, on standard output, and on the page if there is one. */
static bool draw_curves(Session *session, const Training *training, const Page *page) {
    const Runs *runs = &training->runs;
    bool are_worth_seeing = false;
    for (size_t i = 0; i < runs->count; i++)
        are_worth_seeing |=
            runs->results[i]->epochs > 0 && (descends(runs->results[i]) || training->measure >= 0);
    const bool prints = are_worth_seeing && prints_report(&session->arguments),
               is_on_page = are_worth_seeing && page;
    Output *file = output_for(&session->outputs, OPT_CURVE),
           *plot = output_for(&session->outputs, OPT_PLOT);
    if (!file && !plot && !prints && !is_on_page)
        return true;
    const Curves curves = curves_of_runs(runs, &session->arena);
    const char *title = title_of(session, "Training on", runs->data->name);
    Figure figure, brief;
    if (!arena_ok(&session->arena, &session->context.error) ||
        ((plot || is_on_page) &&
         !curve_figure(session, curves, (CurveChoice){training->measure, true, false}, &figure)) ||
        (prints &&
         !curve_figure(session, curves, (CurveChoice){training->measure, true, true}, &brief)))
        return false;
    figure.title = title;
    if (file)
        write_curve_file(curves, &file->text);
    if (plot)
        draw_svg(&figure, LAYOUT_WIDE, &plot->text);
    if (is_on_page)
        put_figure(page, &figure);
    if (prints) {
        draw_in_terminal(&brief, &session->terminal, session->page.out);
        put_remark(&session->page, "");
    }
    return true;
}

static bool draw(Session *session, const Training *training) {
    const Runs *runs = &training->runs;
    Output *report = output_for(&session->outputs, OPT_REPORT),
           *landscape = output_for(&session->outputs, OPT_LANDSCAPE);
    Page page;
    Figure figure;
    if (report) {
        page = open_html(&report->text, title_of(session, "lrtrain on", runs->data->name),
                         session->arguments.words);
        put_format(&page, runs->data);
        put_notes(&page, &session->console.said);
        write_tables(session, &page, runs);
    }
    if (!draw_curves(session, training, report ? &page : nullptr) ||
        !draw_figures(session, runs, report ? &page : nullptr) ||
        (landscape && !landscape_figure(session, training->table, runs->settings, &figure)))
        return false;
    if (landscape)
        draw_svg(&figure, LAYOUT_WIDE, &landscape->text);
    if (report) {
        put_heading(&page, "Columns");
        put_columns(&page, runs->data);
        close_html(&page);
    }
    return true;
}

static bool write_results(Session *session, const Training *training) {
    const Runs *runs = &training->runs;
    Outputs *outputs = &session->outputs;
    Output *output;
    if (runs->best && (output = output_for(outputs, OPT_OUTPUT)))
        lr_buffer_put(&output->text, lrtrain_model_text(runs->best->model));
    if ((output = output_for(outputs, OPT_SUMMARY)))
        write_summary(runs, &output->text);
    if ((output = output_for(outputs, OPT_TRACE)))
        write_trace(runs, &output->text, &session->arena);
    if (!draw(session, training))
        return false;
    /* After the curves, so that the results stay on the screen, and JSON has all the notes. */
    if (prints_report(&session->arguments))
        write_tables(session, &session->page, runs);
    if (is_given(&session->arguments, OPT_JSON))
        write_runs_json(session, runs);
    return deliver(session);
}

/* Divergence fails a run of train, or a comparison that leaves no model to save. Blank otherwise.
 */
static Phrase explain_divergence(const Arguments *arguments, const Runs *runs) {
    const lrtrain_result *result = runs->results[0];
    Phrase message = {};
    if (runs->best || (arguments->command == COMPARE && !is_given(arguments, OPT_OUTPUT)))
        return message;
    const bool was_rising = result->cost < result->curve->cost;
    lr_phrase_add(
        &message, "training diverged: %s from %s to %s%s; ",
        was_rising ? "in the last epoch the cost rose" : "the cost went",
        lr_rounded_numeral(result->curve[was_rising ? result->epochs - 1 : 0].cost, 4).text,
        lr_rounded_numeral(result->cost, 4).text,
        is_given(arguments, OPT_OUTPUT) ? ", so no model was saved" : "");
    if (result->safe_lr < result->settings.lr)
        lr_phrase_add(&message, "the rate is too large, so try --lr %s",
                      lr_numeral(result->safe_lr).text);
    else
        lr_phrase_add(&message, "try a smaller --lr, or an exact mode");
    return message;
}

static bool train(Session *session, Training *training) {
    Runs *runs = &training->runs;
    if (!parse_choice(OPT_MEASURE, value_of(&session->arguments, OPT_MEASURE), &training->measure,
                      &session->context.error) ||
        !list_runs(session, runs) ||
        (is_given(&session->arguments, OPT_ENGINE) && !check_engine(session, runs)) ||
        !load_start(session, training) || !read_tables(session, training) ||
        !settle_runs(session, runs, training->table, training->test) ||
        !plan_figures(session, runs) ||
        !lrtrain_train_many(&session->context, training->table, runs->settings, runs->count,
                            runs->results))
        return false;

    runs->missing = session->read.missing;
    rank_runs(runs);
    note_runs(session, runs);
    const Phrase divergence = explain_divergence(&session->arguments, runs);
    const bool fails = divergence.size && !is_given(&session->arguments, OPT_ALLOW_DIVERGENCE);
    if (divergence.size && !fails)
        lr_note(&session->context, "%s", divergence.text);
    return write_results(session, training) &&
           (!fails || NO_FIT(&session->context.error, "%s", divergence.text));
}

bool run_training(Session *session) {
    Training training = {.measure = -1};
    const bool done = train(session, &training);
    for (size_t i = 0; i < training.runs.count; i++)
        lrtrain_result_free(training.runs.results[i]);
    lrtrain_model_free(training.start);
    lrtrain_table_free(training.test);
    lrtrain_table_free(training.table);
    return done;
}
