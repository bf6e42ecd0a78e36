/* lrtrain plot */
#include "cli/curves.h"

static bool plot(Session *session, Buffer *list) {
    const Arguments *arguments = &session->arguments;
    int measure = -1;
    if (!parse_choice(OPT_MEASURE, value_of(arguments, OPT_MEASURE), &measure,
                      &session->context.error))
        return false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!read_curve_file(&session->context, arguments->operands.items[i], list,
                             &session->arena))
            return false;
    Figure figure;
    Output *file = output_for(&session->outputs, OPT_PLOT);
    if (!curve_figure(session, (Curves){(Curve *)(void *)list->data, list->size / sizeof(Curve)},
                      (CurveChoice){measure, false, !file}, &figure))
        return false;
    figure.title = value_of(arguments, is_given(arguments, OPT_TITLE) ? OPT_TITLE : OPT_NAME);
    figure.title = figure.title ? figure.title : "Cost curves";
    if (file)
        draw_svg(&figure, LAYOUT_WIDE, &file->text);
    else
        draw_in_terminal(&figure, &session->terminal, &session->outputs.report);
    return deliver(session);
}

bool run_plot(Session *session) {
    Buffer curves = {};
    const bool done = plot(session, &curves);
    lr_buffer_free(&curves);
    return done;
}
