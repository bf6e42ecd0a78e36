#include "cli/options.h"

void put_choices(Buffer *out, const Option *option, const char *separator) {
    for (const char *const *choice = option->choices; *choice; choice++)
        lr_buffer_format(out, "%s%s", choice == option->choices ? "" : separator, *choice);
}

static void put_option(Buffer *out, const Option *option) {
    constexpr int INDENT = 29;
    constexpr int LINE = 79;
    const size_t start = out->size;
    lr_buffer_format(out, "  %c%c%c --%s %s", option->letter ? '-' : ' ',
                     option->letter ? option->letter : ' ', option->letter ? ',' : ' ',
                     option->name, option->argument ? option->argument : "");
    lr_buffer_format(out, "%*s%s", INDENT - (int)(out->size - start), "", option->help);
    size_t column = LINE;
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        if (column + strlen(*choice) + 2 > LINE) {
            lr_buffer_format(out, "\n%*s", INDENT + 1, "");
            column = INDENT + 1;
        }
        lr_buffer_format(out, " %s%s", *choice, choice[1] ? "," : "");
        column += strlen(*choice) + 2;
    }
    lr_buffer_put(out, "\n");
}

void write_help(Buffer *out, const CommandId *only) {
    if (!only) {
        lr_buffer_put(out, "lrtrain: logistic regression, least squares and the perceptron, from a "
                           "CSV file.\nA target of classes gets the first, and one of numbers the "
                           "second; -m chooses.\n\nExamples\n");
        for (const Example *example = examples; example->command; example++)
            lr_buffer_format(out, "  %-39s%s\n", example->command, example->meaning);
        lr_buffer_put(out, "\n");
    }
    lr_buffer_put(out, "Usage (a file may be - for standard input or output)\n");
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        if (only ? command == &commands[*only] : command != &commands[PART])
            lr_buffer_format(out, "  lrtrain %s %-*s%s\n", command->name,
                             23 - (int)strlen(command->name), command->operands, command->help);
    if (!only)
        lr_buffer_put(out, "  lrtrain COMMAND --help          List only that command's options\n");
    const char *group = nullptr;
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        group = option->group ? option->group : group;
        if (only && !is_used_by(option, *only))
            continue;
        if (group)
            lr_buffer_format(out, "\n%s\n", group);
        group = nullptr;
        put_option(out, option);
    }
    if (!only || *only == COMPARE)
        lr_buffer_put(
            out,
            "\nIn compare, --model, --loss, --mode, --optimizer, --lr, --momentum, --l2, --l1,\n"
            "--schedule, --batch-size and --seed take comma lists; --seed takes 1..10 too.\n"
            "With no list it sets cross-entropy against MSE.\n");
    lr_buffer_put(
        out, "\nExit status: 0 done, 1 bad data or failed I/O, 2 bad usage, 3 training failed.\n");
}
