/* The design matrix X, which is never built: its terms, and how each is made from a record.
 *
 * A row of X has a dense part, and then a sparse part with one parameter for each level of a
 * category, the large categories last, led by the largest. The dense part is padded to whole
 * vectors. Parameters that are no term, such as the padding's or a baseline level's, stay 0, so
 * that the loops over rows need no exceptions. */
#ifndef DESIGN_DESIGN_H
#define DESIGN_DESIGN_H

#include "design/response.h"
#include "kernel/kernel.h"

/* How a number is spread over the training rows. */
typedef struct {
    double mean, deviation, least, greatest;
} Spread;

/* A column, as the training rows have shown it. */
typedef struct {
    const Column *column;
    bool is_constant; /* and so has no terms */
    size_t missing;   /* cells among the training rows */

    /* A number, whose missing cells are filled with its mean; or an indicator. */
    Spread spread;
    double center, scale;
    bool is_zero_or_one;

    /* A category. `fallback` is the level that stands in for any other code. */
    uint32_t *levels; /* as codes */
    double *shares;   /* of the training rows, for each level; or nullptr in a saved model */
    size_t level_count, fallback;
    bool has_baseline; /* its first level, which has no term */
    bool is_indicator; /* of the second of two levels, and scaled as a column of 0 and 1 would be */

    /* Set by lr_design_lay_out. */
    const struct Term *terms;
    size_t parameter;   /* its first */
    uint32_t *level_of; /* by code */
} Feature;

typedef enum { TERM_BIAS, TERM_NUMBER, TERM_INDICATOR, TERM_LEVEL } TermKind;

/* A column of X: x = (value - center) / scale. */
typedef struct Term {
    TermKind kind;
    const Feature *feature; /* nullptr for the bias */
    size_t level;
    size_t parameter; /* its place in one output's θ */
    double center, scale;
    Spread spread; /* of the value */
} Term;

typedef struct {
    const Schema *schema;
    const Response *response;
    bool has_bias;
    Feature *features; /* as in the schema */
    const struct Expansion
        *expansion; /* that makes the schema's records from a table's; or nullptr */

    /* Of the training rows. */
    size_t rows;
    double weight;
    bool is_remote;                      /* so that any pass is dear, even over a sample */
    bool has_counts;                     /* as its weights */
    double observations;                 /* m: the sum of counts, or else the rows */
    double target_mean, target_variance; /* of a target that is a number */

    /* Set by lr_design_lay_out. */
    Term *terms;
    size_t term_count;
    size_t width;      /* of the dense part */
    size_t parameters; /* for each output */
    bool is_in_file_units;
    Scaling scaling; /* of the dense part */
    const Feature **indicators, **categories;
    size_t indicator_count, category_count;
    size_t small_parameters, small_categories; /* those that come before any large category */
    size_t matrix_room;                        /* the most doubles that memory allows one matrix */
} Design;

static inline bool crosses_large_categories(const Design *design) {
    return design->category_count > design->small_categories + 1;
}

/* nullptr if none is large. */
static inline const Feature *largest_category(const Design *design) {
    return design->category_count > design->small_categories
               ? design->categories[design->small_categories]
               : nullptr;
}

static inline bool is_large(const Feature *feature) {
    constexpr int MOST_SMALL_LEVELS = 100;
    return feature->level_count > MOST_SMALL_LEVELS;
}

/* Sets `level_of`, as laying out does. */
void lr_index_levels(Feature *feature, Arena *arena);
/* Works out the terms and their parameters once the features are filled in. */
bool lr_design_lay_out(Design *design, Arena *arena, lrtrain_error *error);
/* A copy whose blocks hold the values as they are, for a θ in the file's units. */
Design lr_design_in_file_units(const Design *design, Arena *arena);

/* The design of the table's own columns, which under a formula is another. */
const Design *lr_input_design(const Design *design);
/* The missing cells of the columns that have terms. */
size_t lr_filled_cells(const Design *design);

/* These may point into the schema, and are blank if the arena has failed. */
const char *lr_term_name(const Term *term, Arena *arena);
const char *lr_level_term_name(const Feature *feature, size_t level, Arena *arena);
/* The category, or the crossing in a formula, that the term is one of; or else its own name. */
const char *lr_term_group(const Term *term);
/* The same term in a design of the same schema, or nullptr if that lacks it. */
const Term *lr_same_term(const Design *design, const Term *term);

/* Convert one output's θ between the scale of training and the file's units. */
void lr_theta_to_file_units(const Design *design, const double *theta, double *raw);
void lr_theta_from_file_units(const Design *design, const double *raw, double *theta);

static inline size_t theta_size(const Design *design) {
    return design->response->outputs * design->parameters;
}

/* The mean of y², if the target is a number, which sets the size of the rounding in its cost. */
static inline double target_mean_square(const Design *design) {
    return design->response->kind == RESPONSE_NUMBER
               ? design->target_variance + design->target_mean * design->target_mean
               : 1;
}

/* √(mean of x²) */
static inline double typical_size(const Term *term) {
    return hypot(term->spread.deviation, term->spread.mean - term->center) / term->scale;
}

/* The most that |x| is. */
static inline double greatest_size(const Term *term) {
    return fmax(term->spread.greatest - term->center, term->center - term->spread.least) /
           term->scale;
}

/* Of a value that is 1 in this share of the rows, and 0 in the rest. */
static inline Spread spread_of_share(double share) {
    return (Spread){share, sqrt(fmax(share * (1 - share), 0)), 0, 1};
}

#endif
