/* From the text of options to the library's settings. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/arguments.h"

/* Each leaves `*value` alone if `text` is nullptr. A choice is its index in the option's list. */
bool parse_choice(OptionId option, const char *text, int *value, lrtrain_error *error);
bool parse_fraction(OptionId option, const char *text, double *value, lrtrain_error *error);

/* Takes the kind off the front of KIND=FILE. */
bool parse_figure(const char **text, int *kind, lrtrain_error *error);
/* What --init names, or nullptr if it has numbers. */
const char *init_path(const Arguments *arguments);

bool asks_for_stats(const Arguments *arguments);
bool read_machine_options(const Arguments *arguments, lrtrain_context *context);
bool read_file_options(const Arguments *arguments, lrtrain_read_options *read,
                       lrtrain_error *error);

/* The options that may hold a list in compare, outermost first. */
typedef enum {
    AXIS_MODEL,
    AXIS_LOSS,
    AXIS_MODE,
    AXIS_OPTIMIZER,
    AXIS_SCHEDULE,
    AXIS_LR,
    AXIS_MOMENTUM,
    AXIS_L2,
    AXIS_L1,
    AXIS_BATCH_SIZE,
    AXIS_SEED,
    GRID_AXES
} GridAxis;
constexpr int MOST_RUNS = 10000;
extern const OptionId grid_options[GRID_AXES];

/* All the settings but those. */
bool read_settings(const Arguments *arguments, lrtrain_settings *settings, Arena *arena,
                   lrtrain_error *error);
bool read_grid_value(OptionId option, const char *text, lrtrain_settings *settings,
                     lrtrain_error *error);

/* The pieces between commas; none if `text` is nullptr. */
lrtrain_list split_list(const char *text, Arena *arena);

/* Likewise, but with each range such as 1..10 spelt out, as far as one item past MOST_RUNS. */
lrtrain_list split_ranges(const char *text, Arena *arena);

#endif
