#include "cli/session.h"

#include <stdlib.h>

static bool describe_program(Session *session) {
    static void (*const manuals[])(Buffer *) = {write_man_page, write_bash_completion,
                                                write_zsh_completion};
    const Arguments *arguments = &session->arguments;
    Buffer *out = &session->outputs.report;
    int manual = 0;
    if (!parse_choice(OPT_GENERATE, value_of(arguments, OPT_GENERATE), &manual,
                      &session->context.error))
        return false;
    if (is_given(arguments, OPT_HELP))
        write_help(out, arguments->names_command ? &arguments->command : nullptr);
    else if (is_given(arguments, OPT_VERSION))
        lr_buffer_put(out, "lrtrain " LRTRAIN_VERSION "\n");
    else
        manuals[manual](out);
    return deliver(session);
}

static bool run(Session *session, int count, char **words) {
    static bool (*const subcommands[COMMAND_COUNT])(Session *) = {
        [TRAIN] = run_training, [COMPARE] = run_training, [PREDICT] = run_predict,
        [EVAL] = run_eval,      [PLOT] = run_plot,        [INSPECT] = run_inspect,
        [PART] = run_part};
    Arguments *arguments = &session->arguments;
    lrtrain_context *context = &session->context;
    if (!parse_arguments(count, words, arguments, &session->arena, &context->error))
        return false;
    if (is_given(arguments, OPT_HELP) || is_given(arguments, OPT_VERSION) ||
        is_given(arguments, OPT_GENERATE))
        return describe_program(session);
    const char *kernels = getenv("LRTRAIN_KERNELS");
    if (kernels && strcmp(kernels, "avx2") == 0)
        context->kernels = LRTRAIN_KERNELS_AVX2;
    else if (kernels && strcmp(kernels, "portable") == 0)
        context->kernels = LRTRAIN_KERNELS_PORTABLE;
    if (!is_given(arguments, OPT_QUIET) || is_given(arguments, OPT_JSON) ||
        is_given(arguments, OPT_REPORT))
        console_attach(&session->console, context, is_given(arguments, OPT_QUIET));
    return check_arguments(arguments, context) && read_machine_options(arguments, context) &&
           read_file_options(arguments, &session->read, &context->error) &&
           outputs_open(&session->outputs, arguments, &session->arena, &context->error) &&
           subcommands[arguments->command](session);
}

int main(int count, char **words) {
    Session session = {};
    session.context = lrtrain_default_context();
    session.terminal = describe_terminal();
    session.page = (Page){&session.outputs.report, session.terminal.width, false};
    lr_system_set_write_signals();
    const bool succeeded = run(&session, count, words);
    if (!succeeded && *session.context.error.message)
        console_say(&session.console, "lrtrain", session.context.error.message);
    console_close(&session.console);
    outputs_close(&session.outputs);
    lr_arena_free(&session.arena);
    return succeeded ? EXIT_SUCCESS : (int)session.context.error.fault;
}
