/* lrtrain part, and what --engine does not go with. */
#include "cli/gallery.h"

#include "csv/source.h"
#include "engine/envelope.h"
#include "engine/part.h"
#include "train/study.h"

static bool read_request(const char *path, Buffer *request, lrtrain_error *error) {
    Source source;
    const bool fits = lr_source_open(&source, path, nullptr, error) &&
                      (source.size <= MAX_MESSAGE_MIB * MIB ||
                       BAD_DATA(error, "%s: the request passes the limit of %d MiB", source.name,
                                MAX_MESSAGE_MIB));
    char *room = fits ? lr_buffer_room(request, (size_t)source.size) : nullptr;
    const bool done = fits && (room || out_of_memory(error)) &&
                      lr_source_read(&source, 0, room, (size_t)source.size, error);
    request->size = done ? (size_t)source.size : 0;
    lr_source_close(&source);
    return done;
}

/* A file's fault goes back in its reply, to be told once, and here only sets the exit status. */
bool run_part(Session *session) {
    const lrtrain_list operands = session->arguments.operands;
    lrtrain_context *context = &session->context;
    Buffer request = {};
    lrtrain_fault fault = LRTRAIN_OK;
    setvbuf(stdout, nullptr, _IONBF,
            0); /* one write, so that parts side by side do not mix lines */
    bool ok = read_request(operands.items[0], &request, &context->error);
    for (size_t i = 1; ok && i < operands.count; i++) {
        bool is_answer;
        ok = lr_answer(context, text_in(&request), operands.items[i], &session->outputs.report,
                       &is_answer);
        fault = is_answer ? fault : context->error.fault;
    }
    lr_buffer_free(&request);
    if (!ok || !deliver(session))
        return false;
    context->error = (lrtrain_error){.fault = fault};
    return !fault;
}

bool check_engine(Session *session, const Runs *runs) {
    const Arguments *arguments = &session->arguments;
    lrtrain_error *error = &session->context.error;
    const lrtrain_settings *first = runs->settings;
    const char *drawing = is_given(arguments, OPT_REPORT)      ? "--report"
                          : is_given(arguments, OPT_LANDSCAPE) ? "--landscape"
                                                               : nullptr;
    for (size_t i = 0; i < arguments->values[OPT_FIGURE].count; i++)
        if (strncmp(arguments->values[OPT_FIGURE].items[i], "terms=", 6) != 0)
            drawing = "any figure but terms";
    if (drawing)
        return BAD_USAGE(error, "%s needs the rows in one place, so it does not go with --engine",
                         drawing);
    for (const lrtrain_settings *settings = first; settings < first + runs->count; settings++) {
        if (!lr_check_for_engine(settings, error))
            return false;
        if ((settings->l1 != first->l1 || settings->l2 != first->l2) &&
            !is_given(arguments, OPT_TEST))
            return BAD_USAGE(
                error, "a list of penalties is cross-validated, which does not go with --engine; "
                       "--test FILE judges them on a file that is here");
    }
    return true;
}
