/* lrtrain: logistic regression, least squares and the perceptron, from a CSV file or arrays.
 *
 * A call that can fail returns NULL or false and describes the failure in its context. The library
 * never prints or exits, has no mutable globals and ignores the locale. Threads may share a table
 * or a model, but each needs its own context. */
#ifndef LRTRAIN_H
#define LRTRAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LRTRAIN_VERSION "2.3.0"

/* ---- Context ---- */

/* The values are the command's exit statuses. */
typedef enum {
    LRTRAIN_OK,
    LRTRAIN_BAD_DATA, /* also a failed read, write or allocation */
    LRTRAIN_BAD_USAGE,
    LRTRAIN_NO_FIT
} lrtrain_fault;

typedef struct {
    lrtrain_fault fault;
    char message[1024];
} lrtrain_error;

/* The widest vector code that may be used. Results differ among them in the last digits. */
typedef enum {
    LRTRAIN_KERNELS_FASTEST,
    LRTRAIN_KERNELS_AVX2,
    LRTRAIN_KERNELS_PORTABLE
} lrtrain_kernels;

typedef struct {
    unsigned threads;
    size_t memory; /* bytes that a table may hold before it moves to a temporary file */
    lrtrain_kernels kernels;
    /* Optional. Called on any thread, but on one at a time. An engine's pass has the fraction NaN.
     */
    void (*note)(void *user, const char *text);
    void (*progress)(void *user, const char *stage, double fraction);
    void *user;
    lrtrain_error error;
} lrtrain_context;

/* All the processors, and half of the memory that the process may use. */
lrtrain_context lrtrain_default_context(void);

/* ---- Tables ---- */

typedef struct lrtrain_table lrtrain_table;

typedef struct {
    const char *const *items;
    size_t count;
} lrtrain_list;

typedef enum { LRTRAIN_HEADER_AUTO, LRTRAIN_HEADER_YES, LRTRAIN_HEADER_NO } lrtrain_header;

typedef enum {
    LRTRAIN_MISSING_AUTO, /* as MEAN, but a level that a model has not seen may be an error */
    LRTRAIN_MISSING_MEAN,
    LRTRAIN_MISSING_DROP,
    LRTRAIN_MISSING_ERROR
} lrtrain_missing;

typedef enum { LRTRAIN_UNWEIGHTED, LRTRAIN_COUNTS, LRTRAIN_SAMPLING_WEIGHTS } lrtrain_weighting;

/* Zero is the default of every member, and NULL stands for all the defaults. */
typedef struct {
    const char *target, *weights;
    lrtrain_list features, drop, categorical; /* an item may be a comma list of columns */
    lrtrain_list na;
    char delimiter, decimal;
    lrtrain_header header;
    size_t skip;
    lrtrain_missing missing;
    const char *encoding;
    bool sampling_weights; /* else the weights are counts, if they are all whole */
    bool literal;          /* skip no row that is not blank */
    bool classes;          /* the target is labels, so that 3.1 and 3.10 are two */
    bool proportions; /* a target from 0 to 1 that is not all whole is the share that is positive */
    const char *formula;     /* in place of `target`, `features` and `drop` */
    const char *cluster;     /* the column whose values group rows that are not independent */
    lrtrain_list baselines;  /* "column=level" */
    lrtrain_list more_paths; /* of files whose rows follow, with their columns matched by name */
} lrtrain_read_options;

typedef struct {
    const char *name;
    const char *type;     /* "numeric", "text", "date", "empty" or, if it was not read, "unread" */
    const char *role;     /* "target", "weights", "cluster", "feature" or "left out" */
    const char *left_out; /* why lrtrain left it out by itself, or NULL */
    size_t missing;
    size_t levels; /* of a column used as a category */
} lrtrain_column;

typedef struct {
    const char *name;
    size_t rows; /* kept for training; from lrtrain_inspect, all of them */
    char delimiter, decimal;
    bool header;
    size_t skipped_lines;
    const lrtrain_column *columns;
    size_t column_count;
    const char *problem; /* from lrtrain_inspect: why training would refuse the file, or NULL */
    size_t skipped_rows; /* titles, units, repeated headers, totals and footnotes */
    size_t dropped_rows; /* for a missing cell or the weight 0 */
    size_t filled_cells; /* counted only in test rows, where unseen levels are among them */
    lrtrain_weighting weighting;
    const char *formula, *cluster; /* or NULL */
    lrtrain_list terms; /* that the formula makes; a category on its own is listed once */
    size_t clusters;
    size_t files; /* of which the first gave the delimiter, decimal mark and header above */
} lrtrain_table_info;

/* The path "-" is standard input. */
lrtrain_table *lrtrain_read(lrtrain_context *context, const char *path,
                            const lrtrain_read_options *options);

/* Reads test rows with the columns and levels of a training table. */
lrtrain_table *lrtrain_read_like(lrtrain_context *context, const char *path,
                                 const lrtrain_read_options *options,
                                 const lrtrain_table *training);

/* Leaves the files wherever they are. For each pass over them, the shell runs `engine`, which has
 * `lrtrain part` answer for each. The table serves for exact fits and batch descent. */
lrtrain_table *lrtrain_read_by_engine(lrtrain_context *context, const char *path,
                                      const lrtrain_read_options *options, const char *engine);
/* Examines every column but keeps no rows, so the table serves only lrtrain_table_describe. */
lrtrain_table *lrtrain_inspect(lrtrain_context *context, const char *path,
                               const lrtrain_read_options *options);

typedef struct {
    size_t rows, columns;
    const double *x; /* row after row; NaN is a missing value */
    const double *y;
    const double *weights;    /* optional */
    const char *const *names; /* optional; else col1, col2, ... */
    bool sampling_weights;    /* as in lrtrain_read_options */
    const char *formula;      /* optional; its left side uses y */
} lrtrain_arrays;

lrtrain_table *lrtrain_table_from_arrays(lrtrain_context *context, const lrtrain_arrays *arrays);
const lrtrain_table_info *lrtrain_table_describe(const lrtrain_table *table);
void lrtrain_table_free(lrtrain_table *table);

/* ---- Settings ---- */

typedef enum {
    LRTRAIN_MODEL_AUTO,
    LRTRAIN_LOGISTIC,
    LRTRAIN_LINEAR,
    LRTRAIN_PERCEPTRON
} lrtrain_model_kind;

typedef enum { LRTRAIN_LOSS_AUTO, LRTRAIN_CROSS_ENTROPY, LRTRAIN_MSE } lrtrain_loss;

typedef enum {
    LRTRAIN_MODE_AUTO,
    LRTRAIN_BATCH,
    LRTRAIN_STOCHASTIC,
    LRTRAIN_MINIBATCH,
    LRTRAIN_NEWTON,
    LRTRAIN_LBFGS,
    LRTRAIN_DIRECT,
    LRTRAIN_HEBB
} lrtrain_mode;

typedef enum {
    LRTRAIN_SCHEDULE_AUTO,
    LRTRAIN_CONSTANT,
    LRTRAIN_DECAY,
    LRTRAIN_LINEAR_DECAY
} lrtrain_schedule;

typedef enum {
    LRTRAIN_OPTIMIZER_AUTO,
    LRTRAIN_PLAIN,
    LRTRAIN_MOMENTUM,
    LRTRAIN_ADAM,
    LRTRAIN_ACCELERATED
} lrtrain_optimizer;

/* By default Firth's fit is the remedy for two separated classes, where `stats` is set. */
typedef enum { LRTRAIN_FIRTH_AUTO, LRTRAIN_FIRTH_ALWAYS, LRTRAIN_FIRTH_NEVER } lrtrain_firth;

/* What a result keeps of θ on its way: some of the epochs, enough to draw, or every step. */
typedef enum { LRTRAIN_NO_TRACE, LRTRAIN_TRACE_PATH, LRTRAIN_TRACE_STEPS } lrtrain_trace;

typedef enum {
    LRTRAIN_CONVERGED,
    LRTRAIN_MAX_EPOCHS,
    LRTRAIN_SEPARATED,
    LRTRAIN_DIVERGED,
    LRTRAIN_STOPPED_EARLY
} lrtrain_status;

/* The command's spelling of each value above, by index. NULL ends each list. */
extern const char *const lrtrain_model_names[];
extern const char *const lrtrain_loss_names[];
extern const char *const lrtrain_mode_names[];
extern const char *const lrtrain_schedule_names[];
extern const char *const lrtrain_optimizer_names[];
extern const char *const lrtrain_status_names[];

#define LRTRAIN_UNSET (-1)
/* As `l1` or `l2`: by cross-validation, along a path. */
#define LRTRAIN_CHOSEN (-2)

typedef struct lrtrain_model lrtrain_model;

typedef struct {
    lrtrain_model_kind model;
    lrtrain_loss loss;
    lrtrain_mode mode;
    lrtrain_schedule schedule;
    double l2, l1, lr, tol;     /* or LRTRAIN_UNSET */
    int64_t epochs, batch_size; /* or LRTRAIN_UNSET */
    const double *init;         /* θ in the data's units, in the order of the result's terms */
    size_t init_count;
    uint64_t seed;
    const char *positive;
    double threshold;
    bool bias, scale, shuffle, balance, stats;
    double holdout; /* the fraction of rows kept out of training, or 0 */
    size_t folds;   /* of cross-validation, or 0 */
    const lrtrain_table *test;
    lrtrain_optimizer optimizer;
    double momentum;                 /* or LRTRAIN_UNSET */
    size_t patience;                 /* epochs with no new low on the held-out rows, or 0 */
    const lrtrain_model *init_model; /* in place of `init`; its terms are matched by name */
    lrtrain_trace trace;
    size_t sample_rows;     /* about the most that each score's sample keeps */
    bool robust;            /* standard errors; so they are with clusters or sampling weights */
    lrtrain_firth firth;    /* in a result, ALWAYS if it was used */
    bool skip_level_errors; /* of categories with over 1,000 terms, wherever that saves time */
} lrtrain_settings;

lrtrain_settings lrtrain_default_settings(void);

/* Fills in the model and loss that the table implies, the optimizer, and the mode unless it is an
 * exact one that depends on the data's shape. Fails if the settings contradict each other or the
 * target. */
bool lrtrain_resolve(lrtrain_context *context, const lrtrain_table *table,
                     lrtrain_settings *settings);

/* ---- Results ---- */

/* Here and below, a figure that does not apply is NaN. */
typedef struct {
    double cross_entropy, mse, rmse, mae, r2, mean_residual;
    double accuracy, precision, recall, f1, auc;
    double log_likelihood, aic, sigma;
    double deviance, null_deviance, adjusted_r2, f_statistic;
} lrtrain_metrics;

typedef struct {
    double x[2]; /* the terms after the bias or a formula's columns, if there are two at most */
    double y;    /* a class is its index */
    double z, h; /* with three or more classes, of the predicted one */
    double weight;
    size_t predicted;
} lrtrain_row;

typedef struct {
    const lrtrain_row *rows;
    size_t count;
    const char *names[2]; /* of x; NULL where there is no such term */
    size_t inputs; /* how many there were to choose from; SIZE_MAX for a formula with a category */
} lrtrain_sample;

typedef struct {
    size_t rows;
    lrtrain_metrics metrics;
    lrtrain_sample sample; /* empty for cross-validation */
} lrtrain_score;

typedef struct {
    const char *name;
    const char *class_name; /* NULL unless the model has an output for each class */
    double value;
    double std_error, statistic, p_value, ci_low, ci_high;
    double unit;       /* a usual change in the term: a number's standard deviation, or else 1 */
    const char *group; /* the category or crossing that it is one of, or else its name */
} lrtrain_term;

/* Wald's, that all of a group's coefficients are 0: F for a linear model, else χ². */
typedef struct {
    const char *term;
    size_t df;
    double statistic, p_value;
} lrtrain_test;

typedef struct {
    double cross_entropy, mse, error_rate;
} lrtrain_measures;

typedef struct {
    double cost;
    lrtrain_measures training, holdout;
} lrtrain_epoch;

typedef struct {
    size_t epoch;
    size_t row;          /* from 1, among the table's; 0 unless the step took one row */
    double z, h, error;  /* of that row before the step; the last is y - h */
    const double *theta; /* after the step, in the order of the result's terms */
} lrtrain_step;

typedef struct {
    double l1, l2;
    size_t nonzero; /* coefficients, biases aside */
    double cv_cost, cv_se;
    const double *theta; /* in the order of the result's terms */
} lrtrain_penalty;

typedef struct {
    const char *column, *reason;
} lrtrain_left_out;

typedef struct {
    lrtrain_settings settings; /* as used: what was chosen is set, and what was unused is unset */
    lrtrain_status status;
    size_t epochs;
    size_t best_epoch; /* the epoch whose θ is returned */
    double cost;
    double safe_lr; /* after divergence, a rate that converges */
    const char *target;
    const char *const *classes; /* of two, the second is the positive one */
    size_t class_count;
    const lrtrain_term *terms;
    size_t term_count;
    const char *no_stats;                /* why the statistics asked for would not be valid */
    lrtrain_score training, holdout, cv; /* the last two have 0 rows unless asked for */
    const lrtrain_epoch *curve;          /* epochs + 1 points */
    const lrtrain_left_out *left_out;
    size_t left_out_count;
    const lrtrain_model *model; /* NULL after divergence */
    size_t filled_cells;        /* among the training rows */
    double weight;              /* of those rows together, before any balancing */
    lrtrain_list baselines;     /* "column=level" for each category that has one */
    double optimum;             /* the least that a descent's cost could be, if that is known */
    const lrtrain_step *steps;  /* as `trace` asks, from the start */
    size_t step_count;
    const lrtrain_test *tests;
    size_t test_count;
    const lrtrain_penalty *path; /* from the largest, if a penalty was chosen */
    size_t path_count, path_best;
    size_t path_sparest; /* the first within one standard error of the best */
} lrtrain_result;

/* Divergence is a status of the result, not a failure of the call. */
lrtrain_result *lrtrain_train(lrtrain_context *context, const lrtrain_table *table,
                              const lrtrain_settings *settings);

/* Shares the processors among several runs. Fills all of `results` or none. */
bool lrtrain_train_many(lrtrain_context *context, const lrtrain_table *table,
                        const lrtrain_settings *settings, size_t count, lrtrain_result **results);
void lrtrain_result_free(lrtrain_result *result);

/* Measures the training rows at each θ = start + t (optimum - start). The optimum is that of least
 * squares for a linear model, and of cross-entropy for the others. */
bool lrtrain_landscape(lrtrain_context *context, const lrtrain_table *table,
                       const lrtrain_settings *settings, const double *t, size_t count,
                       lrtrain_measures *measures);

/* ---- Models ---- */

/* The contents of a model file: JSON, valid as long as the model is. */
const char *lrtrain_model_text(const lrtrain_model *model);
lrtrain_model *lrtrain_model_load(lrtrain_context *context, const char *path);
void lrtrain_model_free(lrtrain_model *model);

/* For a model of numeric features, which are found by name. Writes h for each row: one value, or
 * one for each class where there are three or more. A row outside a formula's domain gets NaN. */
bool lrtrain_predict_arrays(lrtrain_context *context, const lrtrain_model *model,
                            const lrtrain_arrays *arrays, double *h);

typedef struct {
    lrtrain_read_options read; /* only how the file is laid out; the model names the columns */
    lrtrain_list keep;         /* columns that predictions repeat */
    double threshold;          /* or 0 for the model's own */
    bool printable;            /* spell out control codes, for a terminal */
    size_t sample_rows;        /* as in lrtrain_settings, for an evaluation */
    double interval;           /* the level of the intervals that predictions get, or 0 */
} lrtrain_apply_options;

/* CSV text with a row for each input row. A large one waits in a temporary file, so that nothing
 * is written unless the whole input was good. */
typedef struct lrtrain_predictions lrtrain_predictions;

lrtrain_predictions *lrtrain_predict(lrtrain_context *context, const lrtrain_model *model,
                                     const char *path, const lrtrain_apply_options *options);
/* `name` stands for the stream in messages. */
bool lrtrain_predictions_write(lrtrain_context *context, const lrtrain_predictions *predictions,
                               FILE *stream, const char *name);
void lrtrain_predictions_free(lrtrain_predictions *predictions);

typedef struct {
    lrtrain_score score;
    const char *const *classes; /* valid as long as the model is */
    size_t class_count;
    const double *confusion; /* [actual * class_count + predicted] */
    size_t skipped_rows, dropped_rows, filled_cells;
    lrtrain_weighting weighting;
    double weight, threshold;
    lrtrain_model_kind model;
    const char *name; /* of the file, or of them all */
} lrtrain_evaluation;

lrtrain_evaluation *lrtrain_evaluate(lrtrain_context *context, const lrtrain_model *model,
                                     const char *path, const lrtrain_apply_options *options);
void lrtrain_evaluation_free(lrtrain_evaluation *evaluation);

#ifdef __cplusplus
}
#endif

#endif
