/* The manual page and the shells' completions. */
#include "cli/options.h"

/* Appends the text with each of `special` replaced by its entry in `escapes`. */
static void put_escaped(Buffer *out, const char *text, const char *special,
                        const char *const *escapes) {
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        lr_buffer_add(out, found ? escapes[found - special] : text,
                      found ? strlen(escapes[found - special]) : 1);
    }
}

static void put_roff(Buffer *out, const char *before, const char *text, const char *after) {
    lr_buffer_put(out, before);
    put_escaped(out, text, "-", (const char *const[]){"\\-"});
    lr_buffer_put(out, after);
}

static void put_man_option(Buffer *out, const Option *option) {
    if (option->group)
        lr_buffer_format(out, ".SS %s\n", option->group);
    lr_buffer_put(out, ".TP\n");
    if (option->letter)
        lr_buffer_format(out, "\\fB\\-%c\\fR, ", option->letter);
    put_roff(out, "\\fB\\-\\-", option->name, "\\fR");
    put_roff(out, option->argument ? " \\fI" : "", option->argument ? option->argument : "",
             "\\fR\n");
    put_roff(out, "", option->help, ".\n");
    if (option->choices) {
        lr_buffer_put(out, "One of: ");
        put_choices(out, option, ", ");
        lr_buffer_put(out, ".\n");
    }
}

void write_man_page(Buffer *out) {
    lr_buffer_put(out,
                  ".TH LRTRAIN 1 \"\" \"lrtrain " LRTRAIN_VERSION "\" \"User Commands\"\n.SH NAME\n"
                  "lrtrain \\- logistic regression, least squares and the perceptron, from a CSV "
                  "file\n.SH SYNOPSIS\n");
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        lr_buffer_format(out, ".TP\n\\fBlrtrain %s\\fR [\\fIOPTION\\fR]... \\fI%s\\fR\n%s.\n",
                         command->name, command->operands, command->help);
    put_roff(out, ".SH DESCRIPTION\n",
             "lrtrain reads a table as it was exported, fits a linear model by gradient descent or "
             "an exact method,\n"
             "and reports theta in the file's own units.\nA file may be - for standard input or "
             "output.\n"
             "A column is named exactly, else ignoring case, else by its number from 1.\n"
             "In compare, --model, --loss, --mode, --lr, --l2, --l1 and --batch-size take comma "
             "lists.\n",
             ".SH OPTIONS\n");
    for (const Option *option = options; option < options + OPTION_COUNT; option++)
        put_man_option(out, option);
    lr_buffer_put(out, ".SH EXAMPLES\n");
    for (const Example *example = examples; example->command; example++) {
        put_roff(out, ".TP\n.B ", example->command, "\n");
        put_roff(out, "", example->meaning, ".\n");
    }
    lr_buffer_put(out, ".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nBad data, or a failed read or "
                       "write.\n.TP\n2\nBad usage.\n"
                       ".TP\n3\nTraining diverged, or no finite optimum exists.\n"
                       ".SH ENVIRONMENT\n.TP\n.B TMPDIR\nThe folder for temporary files.\n.TP\n.B "
                       "NO_COLOR\nTurns colour off.\n"
                       ".TP\n.B COLUMNS\nThe width of reports and curves.\n"
                       ".TP\n.B LRTRAIN_KERNELS\nWith the value portable, leaves the processor's "
                       "own vector code unused.\n");
}

void write_bash_completion(Buffer *out) {
    lr_buffer_put(
        out,
        "# bash completion for lrtrain\n_lrtrain() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
        "    # Bash splits --mode=ba into three words.\n"
        "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $current != = ]] || current=\n"
        "    case $option in\n");
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        if (!option->choices)
            continue;
        if (option->letter)
            lr_buffer_format(out, "    -%c |", option->letter);
        lr_buffer_format(out, "%s--%s) words='", option->letter ? " " : "    ", option->name);
        put_choices(out, option, " ");
        lr_buffer_put(out, "' ;;\n");
    }
    lr_buffer_put(out, "    *)\n        if [[ $current == -* ]]; then\n            words='");
    for (const Option *option = options; option < options + OPTION_COUNT; option++)
        lr_buffer_format(out, " --%s", option->name);
    lr_buffer_put(out, "'\n        elif ((COMP_CWORD == 1)); then\n            words='");
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        lr_buffer_format(out, " %s", command->name);
    lr_buffer_put(out, "'\n        fi\n        ;;\n    esac\n    COMPREPLY=()\n    local word\n    "
                       "for word in $words; do\n"
                       "        [[ $word != \"$current\"* ]] || COMPREPLY+=(\"$word\")\n    "
                       "done\n}\ncomplete -o default -F _lrtrain lrtrain\n");
}

void write_zsh_completion(Buffer *out) {
    lr_buffer_put(out, "#compdef lrtrain\n\n_arguments \\\n");
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        const char *takes = option->argument ? "=" : "";
        if (option->letter)
            lr_buffer_format(out, "  '*'{-%c,--%s%s}'[", option->letter, option->name, takes);
        else
            lr_buffer_format(out, "  '*--%s%s[", option->name, takes);
        put_escaped(out, option->help, "':", (const char *const[]){"'\\''", "\\:"});
        lr_buffer_put(out, "]");
        if (option->argument)
            lr_buffer_format(out, ":%s:%s", option->argument,
                             takes_file(option) ? "_files"
                             : option->choices  ? "("
                                                : " ");
        if (option->choices)
            put_choices(out, option, " ");
        lr_buffer_put(out, option->choices ? ")' \\\n" : "' \\\n");
    }
    lr_buffer_put(out, "  '1: :{_alternative \"commands:command:(");
    for (const Command *command = commands; command < commands + COMMAND_COUNT; command++)
        lr_buffer_format(out, "%s%s", command == commands ? "" : " ", command->name);
    lr_buffer_put(out, ")\" files:file:_files}' \\\n  '*:file:_files'\n");
}
