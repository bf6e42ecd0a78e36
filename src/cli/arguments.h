/* The command line, split into a command, its operands and the text of each option. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/options.h"

typedef struct {
    CommandId command;
    bool names_command;
    lrtrain_list words; /* as typed, after the program's name */
    lrtrain_list operands;
    lrtrain_list values[OPTION_COUNT]; /* one for each time the option was given */
} Arguments;

bool parse_arguments(int count, char **words, Arguments *arguments, Arena *arena,
                     lrtrain_error *error);
/* Checks the operands, and notes or refuses the options that the command does not use. */
bool check_arguments(const Arguments *arguments, lrtrain_context *context);

static inline bool is_given(const Arguments *arguments, OptionId option) {
    return arguments->values[option].count > 0;
}

static inline bool reads_standard_input(lrtrain_list paths) {
    for (size_t i = 0; i < paths.count; i++)
        if (strcmp(paths.items[i], "-") == 0)
            return true;
    return false;
}

/* The operands after the first file of data. */
static inline lrtrain_list more_data(const Arguments *arguments) {
    const size_t before = commands[arguments->command].fewest_operands;
    return (lrtrain_list){arguments->operands.items + before, arguments->operands.count - before};
}

/* The last one given, or nullptr. */
static inline const char *value_of(const Arguments *arguments, OptionId option) {
    const lrtrain_list values = arguments->values[option];
    return values.count ? values.items[values.count - 1] : nullptr;
}

#endif
