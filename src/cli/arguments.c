#include "cli/arguments.h"

#include "base/bounds.h"
#include "base/system.h"

typedef struct {
    OptionId option; /* OPTION_COUNT for an operand */
    const char *value;
} Word;

/* What textbooks and other programs call some of the options. */
static const struct {
    const char *name;
    OptionId option;
} other_names[] = {{"learning-rate", OPT_LR}, {"alpha", OPT_LR},      {"iterations", OPT_EPOCHS},
                   {"max-iter", OPT_EPOCHS},  {"lambda", OPT_L2},     {"ridge", OPT_L2},
                   {"lasso", OPT_L1},         {"sep", OPT_DELIMITER}, {"solver", OPT_MODE}};

static bool unknown_option(Text typed, lrtrain_error *error) {
    Suggestion suggestion = {.typed = typed};
    while (lr_text_take(&suggestion.typed, "-")) {
    }
    for (const Option *option = options; option < options + OPTION_COUNT; option++)
        lr_suggest(&suggestion, option->name);
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (text_equals(suggestion.typed, text_of(other_names[i].name)))
            suggestion.best = options[other_names[i].option].name;
    return BAD_USAGE(error, "unknown option %s; the nearest is --%s, and --help lists them all",
                     lr_excerpt(typed).text, suggestion.best);
}

static OptionId find_option(Text name) {
    OptionId id = 0;
    while (id < OPTION_COUNT && !text_equals(name, text_of(options[id].name)))
        id++;
    return id;
}

static OptionId find_letter(char letter) {
    OptionId id = 0;
    while (id < OPTION_COUNT && options[id].letter != letter)
        id++;
    return id;
}

/* Reads --name, --name=value, -x or -xvalue, and the next word too if that is the value. */
static bool read_option(char ***cursor, Word *word, lrtrain_error *error) {
    const char *text = **cursor;
    const bool is_long = text[1] == '-';
    const Text typed = {text, strcspn(text, "=")};
    const char *attached = is_long ? text + typed.size : text + 2;
    const OptionId named = find_option((Text){text + 1 + is_long, typed.size - 1 - is_long});
    word->option = is_long ? named : find_letter(text[1]);
    if (word->option == OPTION_COUNT ||
        (!is_long && named != OPTION_COUNT)) /* -model is not -m odel */
        return unknown_option(typed, error);
    const Option *option = &options[word->option];
    if (!option->argument)
        return (word->value = "", !*attached) ||
               BAD_USAGE(error, "--%s takes no value", option->name);
    word->value = *attached ? attached + (*attached == '=') : *++*cursor;
    const bool is_option = word->value && !*attached && strncmp(word->value, "--", 2) == 0 &&
                           is_letter(word->value[2]);
    return (word->value && !is_option) || BAD_USAGE(error, "--%s needs a value: --%s %s",
                                                    option->name, option->name, option->argument);
}

static lrtrain_list collect(const Word *words, size_t count, OptionId option, const char ***room) {
    lrtrain_list list = {*room, 0};
    for (size_t i = 0; i < count; i++)
        if (words[i].option == option)
            (*room)[list.count++] = words[i].value;
    *room += list.count;
    return list;
}

bool parse_arguments(int count, char **words, Arguments *arguments, Arena *arena,
                     lrtrain_error *error) {
    Word *found = NEW(arena, Word, (size_t)count);
    const char **room = NEW(arena, const char *, (size_t)count);
    if (!arena_ok(arena, error))
        return false;
    size_t size = 0;
    bool only_operands = false;
    for (char **cursor = words + 1; cursor < words + count; cursor++) {
        if (only_operands || (*cursor)[0] != '-' || !(*cursor)[1])
            found[size++] = (Word){OPTION_COUNT, *cursor};
        else if (strcmp(*cursor, "--") == 0)
            only_operands = true;
        else if (!read_option(&cursor, &found[size++], error))
            return false;
    }
    *arguments =
        (Arguments){.words = {(const char *const *)words + 1, count ? (size_t)count - 1 : 0},
                    .operands = collect(found, size, OPTION_COUNT, &room)};
    for (OptionId option = 0; option < OPTION_COUNT; option++)
        arguments->values[option] = collect(found, size, option, &room);
    lrtrain_list *operands = &arguments->operands;
    for (CommandId command = 0;
         operands->count && !arguments->names_command && command < COMMAND_COUNT; command++) {
        if (strcmp(operands->items[0], commands[command].name) == 0) {
            *operands = (lrtrain_list){operands->items + 1, operands->count - 1};
            arguments->command = command;
            arguments->names_command = true;
        }
    }
    return true;
}

/* `lrtrain predcit model.json new.csv` would otherwise be three files to train on. */
static bool check_command(const Arguments *arguments, lrtrain_error *error) {
    const lrtrain_list operands = arguments->operands;
    const bool may_be_command = operands.count > 1 || strcmp(operands.items[0], "help") == 0;
    if (arguments->names_command || !may_be_command || strpbrk(operands.items[0], "./") ||
        strcmp(operands.items[0], "-") == 0 || is_given(arguments, OPT_ENGINE) ||
        lr_system_same_file(operands.items[0], operands.items[0]))
        return true;
    Suggestion suggestion = {.typed = text_of(operands.items[0])};
    for (CommandId id = 0; id < COMMAND_COUNT; id++)
        lr_suggest(&suggestion, commands[id].name);
    return BAD_USAGE(error, "unknown command \"%s\"; the nearest is %s, and --help lists them all",
                     lr_excerpt(suggestion.typed).text, suggestion.best);
}

static bool check_operands(const Arguments *arguments, lrtrain_error *error) {
    const Command *command = &commands[arguments->command];
    const size_t count = arguments->operands.count;
    return count >= command->fewest_operands
               ? check_command(arguments, error)
               : BAD_USAGE(error, "usage: lrtrain %s %s, but %zu file%s given; --help has examples",
                           command->name, command->operands, count, count == 1 ? " was" : "s were");
}

bool check_arguments(const Arguments *arguments, lrtrain_context *context) {
    const char *command = commands[arguments->command].name;
    if (!check_operands(arguments, &context->error))
        return false;
    if (is_given(arguments, OPT_HEADER) && is_given(arguments, OPT_NO_HEADER))
        return BAD_USAGE(&context->error, "--header and --no-header contradict each other");
    if (is_given(arguments, OPT_WEIGHTS) && is_given(arguments, OPT_SAMPLING_WEIGHTS))
        return BAD_USAGE(&context->error, "--weights and --sampling-weights contradict each other");
    if (arguments->values[OPT_CLUSTER].count > 1)
        lr_note(context, "only the last --cluster counts: errors are clustered by one column");
    if (arguments->values[OPT_FORMULA].count > 1)
        lr_note(context, "only the last --formula counts");
    Phrase unused = {};
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (!is_given(arguments, id) || is_used_by(&options[id], arguments->command))
            continue;
        /* An output that was asked for must never just fail to appear. */
        if (takes_file(&options[id]) || id == OPT_JSON || id == OPT_FIGURE || id == OPT_INTERVAL ||
            id == OPT_KEEP || id == OPT_ENGINE)
            return BAD_USAGE(&context->error,
                             "%s has no --%s; `lrtrain %s --help` lists its options", command,
                             options[id].name, command);
        lr_phrase_list(&unused, "--%s", options[id].name);
    }
    if (unused.size)
        lr_note(context, "%s does not use %s", command, unused.text);
    return true;
}
