/* A relation is a direction in θ that changes no score. Its last term, whose entry is 1, is then a
 * combination of earlier ones: an alias. */
#ifndef DIAGNOSIS_RELATION_H
#define DIAGNOSIS_RELATION_H

#include "fit/hessian.h"

/* A part of a relation below this share of its term's size is taken for rounding. */
constexpr double VISIBLE_SHARE = 1e-7;

/* Least squares on a fit's design, with one output, whose Hessian is XᵀX / m. */
typedef struct {
    Objective objective;
    double *free; /* the objective's */
    Point origin;
    const char **aliases; /* for each term, what it is a combination of; or nullptr */
    double *direction, *raw;
    Arena *arena;
} Ranking;

/* Writes and returns the factored Hessian's term j, less its regression on the earlier ones and on
 * any levels that are absorbed. */
const double *lr_suspect_relation(const Ranking *ranking, const Hessian *hessian, size_t j,
                                  double *relation);
/* How much of the relation's scores the rounding of the data as doubles could account for. */
double lr_relation_rounding(const Design *design, const double *relation, const Term *own);
/* Whether it does account for them, which takes a pass. */
bool lr_confirm_relation(const Ranking *ranking, const double *relation, const Term *own,
                         bool *is_exact);
/* Marks the term as an alias, and holds it at 0. */
void lr_accept_relation(const Ranking *ranking, const double *relation, const Term *own);
/* Opens the Hessian and factors it without its weak pivots. That is sound only if the free levels
 * are independent. */
bool lr_absorb_exactly(Ranking *ranking, Hessian *hessian, bool *is_sound);
/* Whether the free terms are clearly independent, if absorbing the large categories shows it. */
bool lr_clear_free_terms(Ranking *ranking, bool *is_clear);

/* nesting.c: accepts the relations between the levels of a large category and those of another. */
bool lr_find_nested_levels(const Ranking *ranking);
/* absorbed_aliases.c: accepts all the rest, unless it cannot settle them without the whole Gram
 * matrix. */
bool lr_find_aliases_by_absorbing(Ranking *ranking, bool *is_settled);

#endif
