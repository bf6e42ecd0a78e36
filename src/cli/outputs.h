/* What a run writes. Nothing is written until all of it is ready, and each file appears whole or
 * not at all. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "base/system.h"
#include "cli/arguments.h"

typedef struct {
    OptionId option;
    int kind; /* of a --figure, as in figure_names */
    const char *path;
    bool is_ready;
    Buffer text;
    const lrtrain_predictions *predictions; /* in place of the text */
    FILE *standard;   /* standard output or error, if the path is a name for it */
    bool is_replaced; /* by renaming a temporary file, unlike those or a device */
    char target[PATH_CAPACITY], temporary[PATH_CAPACITY];
    char older[PATH_CAPACITY]; /* where the file that is replaced waits until all are in place */
} Output;

typedef struct {
    Output *files;
    size_t count;
    bool takes_stdout; /* one of the files is "-" */
    Buffer report;
} Outputs;

/* Refuses, before any work, an output that is an input or another output, or cannot be made. */
bool outputs_open(Outputs *outputs, const Arguments *arguments, Arena *arena, lrtrain_error *error);
/* nullptr unless the option was given. Otherwise the output will be written. */
Output *output_for(Outputs *outputs, OptionId option);
bool outputs_commit(Outputs *outputs, lrtrain_context *context);
void outputs_close(Outputs *outputs);

#endif
