/* A Hessian with the levels of its large categories eliminated.
 *
 *   H = [A Bᵀ; B L]      α = L⁻¹B      S = A - Bᵀα
 *
 * S⁻¹ is the block of H⁻¹ for the terms that are kept. By Frisch, Waugh and Lovell, S is also the
 * Hessian of x̃ = x - αᵀd, where d is a row's levels: each term less its regression on them. */
#ifndef FIT_ABSORPTION_H
#define FIT_ABSORPTION_H

#include "fit/levels.h"

/* Whether the design has large categories, and little enough beside them. */
bool lr_can_absorb(const Design *design);
/* Roughly the cycles that it takes, the pass included. */
double lr_absorbing_cost(const Design *design);

typedef enum { BY_CURVATURE, BY_SQUARED_SLOPE } GramWeights;

/* Σ weight × x xᵀ, but for its zeros among the levels. It lasts until the next pass. */
typedef struct {
    const double *columns; /* A and then B, as lr_block_add_small_columns has them */
    const double *levels;  /* L's diagonal */
    const double *pairs;   /* and the rest, if the pairs are listed */
} BlockSums;

/* Also evaluates the point, with its gradient. */
bool lr_sum_blocks(BlockSums *sums, const Objective *objective, Point *point, const Pairs *pairs,
                   GramWeights weights);

typedef struct {
    LevelBlock levels;
    bool may_be_singular; /* L, as no level is checked for being a combination of others */
    bool takes_bias;      /* and so the baselines too, as levels like any other */
    size_t rank;          /* of the levels and that bias, if the categories share no more than it */
    double settled_share; /* of its squares that a solve with L may leave */
    double *kept;         /* as an objective's `free`, for the terms that are kept */
    double *vector;       /* θ, and then α */
    Matrix alpha, residual; /* a row for each level; the second is B - Lα */
    Matrix schur;           /* S's upper triangle, by parameter */
    double *squares;        /* A's diagonal */
    double *work, *tolerances;
    size_t times;           /* that α has been found */
    bool is_settled;        /* α, that is */
    bool has_held_baseline; /* for having too little curvature */
    bool has_solved;        /* for the levels, when they were last restored */
} Absorption;

/* Of θ with α after it. */
static inline size_t size_with_alpha(const Design *design) {
    return design->parameters +
           (design->parameters - design->small_parameters) * design->small_parameters;
}

bool lr_absorption_open(Absorption *absorption, const Objective *objective, bool may_be_singular,
                        Arena *arena);

/* Evaluates the point, with its gradient, and finds α and S there. */
bool lr_absorb(Absorption *absorption, const Objective *objective, Point *point);
/* Whether no level is a combination of others, or nearly so. It looks only now and then. */
bool lr_levels_are_independent(const Absorption *absorption, const Objective *objective);

/* 1/m Σ weight × x̃ x̃ᵀ in place of S. The curvature gives S again, with the digits that its
 * subtraction loses. The squared slope gives the scatter of robust errors. */
bool lr_gram_of_absorbed_rows(const Absorption *absorption, const Objective *objective,
                              const double *theta, GramWeights weights);
/* x̃, laid out as the first parameters of θ are. */
void lr_absorbed_row(const Block *block, size_t row, const double *alpha, double *x);

/* To solve H x = g: eliminate the levels from g, solve for the kept terms with S, and then put the
 * levels into that x. The first returns the right side for S. */
const double *lr_eliminate_levels(const Absorption *absorption, const Objective *objective,
                                  const double *g);
void lr_restore_levels(Absorption *absorption, const Objective *objective, double *x);

/* A baseline has no term, so any score that it was given goes to the bias. */
void lr_release_baselines(const Design *design, double *theta);

#endif
