#include "cli/options.h"

const Command commands[COMMAND_COUNT] = {
    [TRAIN] = {"train", "DATA...", "Fit one model and report (the default)", 1},
    [COMPARE] = {"compare", "DATA...", "Fit several and set them side by side", 1},
    [PREDICT] = {"predict", "MODEL DATA...", "Write a CSV with one row for each input row", 2},
    [EVAL] = {"eval", "MODEL DATA...", "Score a saved model on labelled rows", 2},
    [PLOT] = {"plot", "CURVE...", "Overlay saved cost curves", 1},
    [INSPECT] = {"inspect", "DATA...", "Show how a file is read", 1},
    [PART] = {"part", "REQUEST DATA...", "Answer for these files, under --engine", 2},
};

const Example examples[] = {
    {"lrtrain data.csv", "Fit the last column exactly"},
    {"lrtrain data.csv -y sex --stats", "Choose the target; add p-values"},
    {"lrtrain data.csv -f 'y ~ a*log(b)'", "Transform and cross the columns"},
    {"lrtrain data.csv --cv 5 --json", "Cross-validate; print JSON"},
    {"lrtrain data.csv --lr 0.1 --epochs 30", "Descend in batch, or with --mode sgd"},
    {"lrtrain compare data.csv --plot c.svg", "Cross-entropy against MSE"},
    {"lrtrain compare data.csv --lr 0.1,1", "A grid, from any comma lists"},
    {"lrtrain data.csv --report fit.html", "Tables and figures on one page"},
    {"lrtrain data.csv -o model.json", "Save the model"},
    {"lrtrain predict model.json new.csv", "Predict new rows"},
    {nullptr, nullptr},
};

const char *const measure_names[] = {
    "cost",        "cross_entropy",      "mse",  "error_rate", "holdout_cross_entropy",
    "holdout_mse", "holdout_error_rate", nullptr};
const char *const figure_names[] = {"fit", "surface", "scores", "terms", "path", nullptr};
static const char *const missing_names[] = {"mean", "drop", "error", nullptr};
static const char *const manual_names[] = {"man", "bash", "zsh", nullptr};

constexpr int FITS = 1 << TRAIN | 1 << COMPARE;
constexpr int APPLIES = 1 << PREDICT | 1 << EVAL;
constexpr int CHOOSES = FITS | 1 << INSPECT;
constexpr int READS = CHOOSES | APPLIES;
constexpr int DRAWS = FITS | 1 << PLOT;
constexpr int ALL = READS | DRAWS | 1 << PART;

/* clang-format off */
const Option options[OPTION_COUNT] = {
    [OPT_TARGET] = {"target", "COL", "The column to predict (default: the last with data)",
                    .group = "Columns", .commands = CHOOSES | 1 << EVAL, .letter = 'y'},
    [OPT_FORMULA] = {"formula", "TEXT", "The target and terms, as in R: 'log(y) ~ a*b'",
                     .commands = CHOOSES, .letter = 'f'},
    [OPT_FEATURES] = {"features", "A,B", "Use only these columns", .commands = CHOOSES},
    [OPT_DROP] = {"drop", "A,B", "Leave these columns out", .commands = CHOOSES},
    [OPT_CATEGORICAL] = {"categorical", "A,B", "Treat these columns as categories",
                         .commands = CHOOSES},
    [OPT_BASELINE] = {"baseline", "COL=LEVEL", "A category's baseline; may be repeated",
                      .commands = CHOOSES},
    [OPT_WEIGHTS] = {"weights", "COL", "Count each row this many times",
                     .commands = CHOOSES | 1 << EVAL},
    [OPT_SAMPLING_WEIGHTS] = {"sampling-weights", "COL", "Weigh the rows, as a survey does",
                              .commands = CHOOSES | 1 << EVAL},
    [OPT_POSITIVE] = {"positive", "LABEL", "The class that is 1, against all the others",
                      .commands = FITS},

    [OPT_DELIMITER] = {"delimiter", "C", "A character, tab or space (default: detected)",
                       .group = "File", .commands = READS},
    [OPT_DECIMAL] = {"decimal", "C", "The decimal mark, . or , (default: detected)",
                     .commands = READS},
    [OPT_HEADER] = {"header", nullptr, "The first row names the columns", .commands = READS},
    [OPT_NO_HEADER] = {"no-header", nullptr, "The first row is data", .commands = READS},
    [OPT_SKIP] = {"skip", "N", "Ignore the first N lines", .commands = READS},
    [OPT_LITERAL] = {"literal", nullptr, "Skip no titles, units, totals or footnotes",
                     .commands = READS},
    [OPT_NA] = {"na", "TEXT", "Also take this as missing; may be repeated", .commands = READS},
    [OPT_MISSING] = {"missing", "HOW", "For a missing cell (default: mean; --stats: drop)",
                     .choices = missing_names, .commands = READS},
    [OPT_ENCODING] = {"encoding", "NAME", "Convert from this encoding (default: UTF-8)",
                      .commands = READS},

    [OPT_MODEL] = {"model", "NAME", "The model (default: from the target)", .group = "Model",
                   .choices = lrtrain_model_names + 1, .commands = FITS, .letter = 'm'},
    [OPT_LOSS] = {"loss", "NAME", "A logistic model's loss (default: cross-entropy)",
                  .choices = lrtrain_loss_names + 1, .commands = FITS},
    [OPT_L2] = {"l2", "X", "Ridge penalty on the standardised theta, or auto", .commands = FITS},
    [OPT_L1] = {"l1", "X", "Lasso penalty, which gives exact zeros, or auto", .commands = FITS},
    [OPT_BALANCE] = {"balance", nullptr, "Give every class the same total weight",
                     .commands = FITS},
    [OPT_NO_BIAS] = {"no-bias", nullptr, "Fit without theta0", .commands = FITS},

    [OPT_MODE] = {"mode", "NAME", "The method; sgd means stochastic (default: auto)",
                  .group = "Training", .choices = lrtrain_mode_names, .commands = FITS},
    [OPT_OPTIMIZER] = {"optimizer", "NAME", "Default: accelerated; with --lr or --epochs, plain",
                       .choices = lrtrain_optimizer_names + 1, .commands = FITS},
    [OPT_LR] = {"lr", "X", "The learning rate (default: one that converges)", .commands = FITS},
    [OPT_MOMENTUM] = {"momentum", "X", "The share of the last step to keep (default: 0.9)",
                      .commands = FITS},
    [OPT_EPOCHS] = {"epochs", "N", "Run exactly N epochs, or at most N with --tol",
                    .commands = FITS},
    [OPT_BATCH_SIZE] = {"batch-size", "N", "Rows in a minibatch (default: 32)", .commands = FITS},
    [OPT_SCHEDULE] = {"schedule", "NAME", "How the rate changes from epoch to epoch",
                      .choices = lrtrain_schedule_names + 1, .commands = FITS},
    [OPT_TOL] = {"tol", "X", "Stop once the cost changes by at most this share",
                 .commands = FITS},
    [OPT_PATIENCE] = {"patience", "N", "Stop after N epochs with no new held-out low",
                      .commands = FITS},
    [OPT_INIT] = {"init", "X,Y|MODEL", "Start from this theta, or from a saved model",
                  .commands = FITS},
    [OPT_SEED] = {"seed", "N", "For shuffles and splits (default: 1)", .commands = FITS},
    [OPT_NO_SHUFFLE] = {"no-shuffle", nullptr, "Take the rows in the file's order",
                        .commands = FITS},
    [OPT_NO_SCALE] = {"no-scale", nullptr, "Train on the features as they are", .commands = FITS},
    [OPT_ALLOW_DIVERGENCE] = {"allow-divergence", nullptr, "Exit 0 even if training diverges",
                              .commands = FITS},

    [OPT_STATS] = {"stats", nullptr, "Add standard errors, p-values and intervals",
                   .group = "Judging", .commands = FITS},
    [OPT_ROBUST] = {"robust", nullptr, "Likewise, with sandwich errors (HC1)", .commands = FITS},
    [OPT_CLUSTER] = {"cluster", "COL", "Likewise, with errors clustered by this column",
                     .commands = CHOOSES},
    [OPT_FIRTH] = {"firth", nullptr, "Likewise, of Firth's bias-reduced fit", .commands = FITS},
    [OPT_INTERVAL] = {"interval", "LEVEL", "Give each prediction an interval, such as 0.95",
                      .commands = 1 << PREDICT},
    [OPT_HOLDOUT] = {"holdout", "FRACTION", "Keep this share of the rows for testing",
                     .commands = FITS},
    [OPT_TEST] = {"test", "FILE", "Test on the rows of another file", .commands = FITS},
    [OPT_CV] = {"cv", "K", "Cross-validate with K folds", .commands = FITS},
    [OPT_THRESHOLD] = {"threshold", "P", "Predict 1 from this h upwards (default: 0.5)",
                       .commands = FITS | APPLIES},

    [OPT_OUTPUT] = {"output", "FILE", "Save the model, or predict's CSV", .group = "Output",
                    .commands = FITS | 1 << PREDICT, .letter = 'o'},
    [OPT_CURVE] = {"curve", "FILE.csv", "Save the cost of every epoch", .commands = FITS},
    [OPT_SUMMARY] = {"summary", "FILE.csv", "Save one row for each run", .commands = FITS},
    [OPT_TRACE] = {"trace", "FILE.csv", "Save theta after every step", .commands = FITS},
    [OPT_NAME] = {"name", "RUN", "The run's name or, for plot, the title", .commands = DRAWS},
    [OPT_PLOT] = {"plot", "FILE.svg", "Draw the cost curves", .commands = DRAWS},
    [OPT_MEASURE] = {"measure", "NAME", "The column of the curves to draw",
                     .choices = measure_names, .commands = DRAWS},
    [OPT_LANDSCAPE] = {"landscape", "FILE.svg", "Draw both costs along a line through the optimum",
                       .commands = FITS},
    [OPT_FIGURE] = {"figure", "KIND=FILE.svg", "Draw a figure; may be repeated",
                    .choices = figure_names, .commands = FITS},
    [OPT_REPORT] = {"report", "FILE.html", "Save the report and every figure as one page",
                    .commands = FITS | 1 << EVAL},
    [OPT_TITLE] = {"title", "TEXT", "The title of figures and of that page",
                   .commands = DRAWS | 1 << EVAL},
    [OPT_KEEP] = {"keep", "A,B", "Columns that predict repeats", .commands = 1 << PREDICT},
    [OPT_JSON] = {"json", nullptr, "Print JSON in place of the report",
                  .commands = CHOOSES | 1 << EVAL},
    [OPT_QUIET] = {"quiet", nullptr, "No notes, progress or training report", .commands = ALL,
                   .letter = 'q'},

    [OPT_THREADS] = {"threads", "N", "Use at most N threads (default: all processors)",
                     .group = "Machine", .commands = ALL},
    [OPT_MEMORY] = {"memory", "SIZE", "Stream a table larger than this, such as 512M",
                    .commands = ALL},

    [OPT_ENGINE] = {"engine", "COMMAND", "Have this run `lrtrain part` where the files are",
                    .commands = FITS},
    [OPT_HELP] = {"help", nullptr, "Show this help, or a command's", .group = "About",
                  .commands = ALL, .letter = 'h'},
    [OPT_VERSION] = {"version", nullptr, "Show the version", .commands = ALL},
    [OPT_GENERATE] = {"generate", "WHAT", "Print the manual page or a shell's completions",
                      .choices = manual_names, .commands = ALL},
};
/* clang-format on */
