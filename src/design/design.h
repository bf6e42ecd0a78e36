/* The design matrix, which is never built: how records map to x, and θ to named terms.
 *
 * One output's θ has a parameter for each number slot of a record, and then one for each level.
 * The target's slot, 0, serves as x₀. Parameters that are no term, such as a baseline level's,
 * stay 0, so that the loops over rows need no exceptions. */
#ifndef DESIGN_DESIGN_H
#define DESIGN_DESIGN_H

#include "design/response.h"
#include "kernel/kernel.h"

typedef struct {
    const Column *column;
    bool is_constant; /* and so has no terms */
    size_t missing;   /* cells among the training rows */

    /* A number. */
    double fill, center, scale;
    double deviation, least, greatest;

    /* A category. The first level is the baseline, and `fallback` stands in for any other code. */
    uint32_t *levels; /* as codes */
    double *shares;   /* of the training rows, for each level */
    size_t level_count, fallback;
    uint32_t *parameter_of; /* by code */
} Feature;

typedef struct {
    size_t parameter;
    const Feature *feature; /* NULL for the bias */
    size_t level;
} Term;

typedef struct {
    const Schema *schema;
    const Response *response;
    bool has_bias;
    Feature *features; /* as in the schema */

    /* Of the training rows. */
    size_t rows;
    double weight;
    double target_mean, target_variance; /* of a target that is a number */

    /* Set by lr_design_lay_out. */
    size_t width;      /* the parameters of numbers */
    size_t parameters; /* for each output */
    const Feature **categories;
    size_t category_count;
    Scaling scaling;
    Term *terms;
    size_t term_count;
} Design;

/* Works out the parameters and terms once the features are filled in. */
bool lr_design_lay_out(Design *design, Arena *arena, lrtrain_error *error);
/* Fills missing cells and x₀ as the design does, but leaves numbers as they are. */
Scaling lr_design_raw_scaling(const Design *design, Arena *arena);

/* May point into the schema. Blank if the arena has failed. */
const char *lr_term_name(const Term *term, Arena *arena);

/* Convert one output's θ between the scale of training and the file's units. */
void lr_theta_to_file_units(const Design *design, const double *theta, double *raw);
void lr_theta_from_file_units(const Design *design, const double *raw, double *theta);

static inline size_t theta_size(const Design *design) {
    return design->response->outputs * design->parameters;
}

static inline bool is_numeric_term(const Term *term) {
    return term->feature && !term->feature->column->is_category;
}

#endif
