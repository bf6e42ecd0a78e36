/* The commands and options. Parsing, help, the manual page and completions all read these tables.
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/text.h"

typedef enum { TRAIN, COMPARE, PREDICT, EVAL, PLOT, INSPECT, PART, COMMAND_COUNT } CommandId;

typedef struct {
    const char *name, *operands, *help;
    size_t fewest_operands;
} Command;

typedef enum {
    OPT_TARGET,
    OPT_FORMULA,
    OPT_FEATURES,
    OPT_DROP,
    OPT_CATEGORICAL,
    OPT_BASELINE,
    OPT_WEIGHTS,
    OPT_SAMPLING_WEIGHTS,
    OPT_POSITIVE,
    OPT_DELIMITER,
    OPT_DECIMAL,
    OPT_HEADER,
    OPT_NO_HEADER,
    OPT_SKIP,
    OPT_LITERAL,
    OPT_NA,
    OPT_MISSING,
    OPT_ENCODING,
    OPT_MODEL,
    OPT_LOSS,
    OPT_L2,
    OPT_L1,
    OPT_BALANCE,
    OPT_NO_BIAS,
    OPT_MODE,
    OPT_OPTIMIZER,
    OPT_LR,
    OPT_MOMENTUM,
    OPT_EPOCHS,
    OPT_BATCH_SIZE,
    OPT_SCHEDULE,
    OPT_TOL,
    OPT_PATIENCE,
    OPT_INIT,
    OPT_SEED,
    OPT_NO_SHUFFLE,
    OPT_NO_SCALE,
    OPT_ALLOW_DIVERGENCE,
    OPT_STATS,
    OPT_ROBUST,
    OPT_CLUSTER,
    OPT_FIRTH,
    OPT_INTERVAL,
    OPT_HOLDOUT,
    OPT_TEST,
    OPT_CV,
    OPT_THRESHOLD,
    OPT_OUTPUT,
    OPT_CURVE,
    OPT_SUMMARY,
    OPT_TRACE,
    OPT_NAME,
    OPT_PLOT,
    OPT_MEASURE,
    OPT_LANDSCAPE,
    OPT_FIGURE,
    OPT_REPORT,
    OPT_TITLE,
    OPT_KEEP,
    OPT_JSON,
    OPT_QUIET,
    OPT_THREADS,
    OPT_MEMORY,
    OPT_ENGINE,
    OPT_HELP,
    OPT_VERSION,
    OPT_GENERATE,
    OPTION_COUNT
} OptionId;

typedef struct {
    const char *name;
    const char *argument; /* nullptr for a switch */
    const char *help;
    const char *group; /* set on the first option of each */
    const char *const *choices;
    unsigned commands; /* a bit for each that uses it */
    char letter;
} Option;

typedef struct {
    const char *command, *meaning;
} Example;

extern const Command commands[COMMAND_COUNT];
extern const Option options[OPTION_COUNT];
extern const Example examples[]; /* ends with a nullptr command */
extern const char *const figure_names[];
extern const char *const measure_names[]; /* a curve file's columns after run and epoch */

static inline bool is_used_by(const Option *option, CommandId command) {
    return (option->commands >> command & 1) != 0;
}

static inline bool takes_file(const Option *option) {
    return option->argument && strncmp(option->argument, "FILE", 4) == 0;
}

/* help.c and manuals.c */
void write_help(Buffer *out, const CommandId *only);
void write_man_page(Buffer *out);
void write_bash_completion(Buffer *out);
void write_zsh_completion(Buffer *out);
void put_choices(Buffer *out, const Option *option, const char *separator);

#endif
