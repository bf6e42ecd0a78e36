/* lrtrain train, and lrtrain compare. */
#include "cli/curves.h"

#include "base/decimal.h"

typedef struct {
    lrtrain_table *table, *test;
    Runs runs;
    int measure;
} Training;

/* The test file has the training file's layout and target, but needs no weights. */
static bool read_tables(Session *session, Training *training) {
    const char *data = session->arguments.operands.items[0],
               *test = value_of(&session->arguments, OPT_TEST);
    lrtrain_read_options like = session->read;
    like.target = like.weights = NULL;
    if (test && strcmp(test, "-") == 0 && strcmp(data, "-") == 0)
        return BAD_USAGE(&session->context.error,
                         "the data and --test cannot both be standard input");
    /* Filled cells would leave no standard errors. */
    if (!session->read.missing && is_given(&session->arguments, OPT_STATS))
        session->read.missing = LRTRAIN_MISSING_DROP;
    training->table = lrtrain_read(&session->context, data, &session->read);
    if (training->table && test)
        training->test = lrtrain_read_like(&session->context, test, &like, training->table);
    return training->table && (!test || training->test);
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

static bool draw(Session *session, const Training *training) {
    const Runs *runs = &training->runs;
    const bool has_report =
        !is_given(&session->arguments, OPT_JSON) && !is_given(&session->arguments, OPT_QUIET);
    bool shows_curves = false;
    for (size_t i = 0; has_report && i < runs->count; i++)
        shows_curves |=
            runs->results[i]->epochs > 0 && (descends(runs->results[i]) || training->measure >= 0);
    Output *file = output_for(&session->outputs, OPT_CURVE),
           *plot = output_for(&session->outputs, OPT_PLOT);
    if (!file && !plot && !shows_curves)
        return true;
    const Curves curves = curves_of_runs(runs, &session->arena);
    Figure figure;
    if (!arena_ok(&session->arena, &session->context.error) ||
        ((plot || shows_curves) &&
         !curve_figure(session, curves, training->measure, true, &figure)))
        return false;
    if (file)
        write_curve_file(curves, &file->text);
    if (plot && (figure.title = lr_arena_format(&session->arena, "Training on %s",
                                                base_name(runs->data->name))))
        draw_svg(&figure, &plot->text);
    if (shows_curves) {
        lr_buffer_put(&session->outputs.report, "\n");
        draw_in_terminal(&figure, &session->terminal, &session->outputs.report);
    }
    return true;
}

static bool write_results(Session *session, const Training *training) {
    const Arguments *arguments = &session->arguments;
    const Runs *runs = &training->runs;
    Outputs *outputs = &session->outputs;
    Output *output;
    if (!is_given(arguments, OPT_JSON) && !is_given(arguments, OPT_QUIET))
        (arguments->command == COMPARE ? write_comparison : write_report)(session, runs);
    if (runs->best && (output = output_for(outputs, OPT_OUTPUT)))
        lr_buffer_put(&output->text, lrtrain_model_text(runs->best->model));
    if ((output = output_for(outputs, OPT_SUMMARY)))
        write_summary(runs, &output->text);
    if ((output = output_for(outputs, OPT_LANDSCAPE))) {
        Figure figure;
        if (!landscape_figure(session, training->table, runs->settings, &figure))
            return false;
        draw_svg(&figure, &output->text);
    }
    if (!draw(session, training))
        return false;
    if (is_given(arguments, OPT_JSON)) /* last, as it lists the notes */
        write_runs_json(session, runs);
    return deliver(session);
}

/* Divergence fails a run of train, or a comparison that leaves no model to save. Blank otherwise.
 */
static Phrase explain_divergence(const Arguments *arguments, const Runs *runs) {
    const lrtrain_result *result = runs->results[0];
    Phrase message = {0};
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
        !list_runs(session, runs) || !read_tables(session, training) ||
        !settle_runs(session, runs, training->table, training->test) ||
        !lrtrain_train_many(&session->context, training->table, runs->settings, runs->count,
                            runs->results))
        return false;
    runs->data = lrtrain_table_describe(training->table);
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
    lrtrain_table_free(training.test);
    lrtrain_table_free(training.table);
    return done;
}
