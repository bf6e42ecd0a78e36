/* From the text of options to the library's settings. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/arguments.h"

/* Each leaves `*value` alone if `text` is NULL. A choice is its index in the option's list. */
bool parse_choice(OptionId option, const char *text, int *value, lrtrain_error *error);
bool parse_fraction(OptionId option, const char *text, double *value, lrtrain_error *error);

bool read_machine_options(const Arguments *arguments, lrtrain_context *context);
bool read_file_options(const Arguments *arguments, lrtrain_read_options *read,
                       lrtrain_error *error);

/* The options that may hold a list in compare, outermost first. */
enum { GRID_AXES = 7 };
extern const OptionId grid_options[GRID_AXES];

/* All the settings but those. */
bool read_settings(const Arguments *arguments, lrtrain_settings *settings, Arena *arena,
                   lrtrain_error *error);
bool read_grid_value(OptionId option, const char *text, lrtrain_settings *settings,
                     lrtrain_error *error);

/* The pieces between commas; none if `text` is NULL. */
lrtrain_list split_list(const char *text, Arena *arena);

#endif
