/* Whether the classes are separated, in which case an unpenalised logistic optimum does not exist.
 *
 * They are separated if some direction in θ raises a margin and lowers none. They overlap if a full
 * Newton step changes no margin by as much as 1: the step then gives every row a positive weight
 * under which the margins' gradients cancel, and by Stiemke's lemma that rules out such a
 * direction. */
#ifndef DIAGNOSIS_SEPARATION_H
#define DIAGNOSIS_SEPARATION_H

#include "fit/solver.h"

static inline bool may_be_separated(const Objective *objective) {
    return objective->loss->link == LINK_LOGISTIC && !is_penalised(objective);
}

/* In cycles: a Hessian any dearer makes Newton's method too slow a way to diagnose. */
constexpr double AFFORDABLE_REFIT = 2e8;

static inline bool is_cheap_to_refit(const Design *design) {
    return hessian_fits(design) &&
           (double)design->rows * hessian_row_cost(design) < AFFORDABLE_REFIT;
}

/* ---- separators.c: columns that separate the classes alone ---- */

/* Start with only `arena` set. */
typedef struct {
    Arena *arena;
    const char *
        *names; /* for each feature that does, its name or its level's; nullptr until looked for */
    size_t count;
} Separators;

/* Looks only once. */
bool lr_find_separators(const Objective *objective, Separators *separators);

/* ---- links.c: levels of two large categories that separate the classes together ---- */

/* Start with zeros. */
typedef struct {
    const Feature *first, *second; /* that do; or nullptr */
    double *direction;             /* which raises each margin by a whole number */
    bool *is_decided;              /* for each parameter: a level all of whose margins rise */
    bool is_thorough;              /* so that the large categories can separate in no other way */
} LevelRanks;

/* Looks only once, and finds nothing through an engine or where memory is short. */
bool lr_rank_levels(const Objective *objective, LevelRanks *ranks, Arena *arena);

/* ---- separation.c: the evidence that a solver's steps give ---- */

typedef struct {
    Monitor monitor;
    const Problem *problem;
    Separators *separators; /* or nullptr to do without them */
    double *direction;      /* the one that separates, after that verdict */
    Phrase *parted; /* which classes are, if that is the verdict's ground; or nullptr not to look */
    bool levels_overlap; /* as the large categories alone are known not to separate */
} SeparationMonitor;

SeparationMonitor lr_separation_monitor(const Problem *problem, Separators *separators,
                                        Arena *arena);
/* Whether θ itself puts every row on its own side. */
bool lr_separates_wholly(const Objective *objective, const Point *at, bool *is_separated);
/* Whether a direction for one output has next to nothing but the bias and the large categories. */
bool lr_moves_only_levels(const Design *design, const double *direction);
/* Whether the chosen features alone separate the classes. It takes a fit by Newton's method. */
bool lr_features_separate(const Problem *problem, const bool *is_chosen, bool *is_separated);
typedef enum { NOT_SEPARATED, PARTLY_SEPARATED, WHOLLY_SEPARATED } Separation;

/* What a fit by this solver shows, within so many epochs if that is not negative. */
bool lr_try_to_separate(const Objective *objective, Solver *solve, int64_t epochs,
                        Separation *found);

/* ---- classes.c: each adds to the cause only if it finds classes parted from all the others ----
 */

/* Among many classes, tries the rarest. */
bool lr_find_lone_class(const Objective *objective, Phrase *cause);
/* Tries groups that θ never mistakes for the rest, each for so many epochs. */
bool lr_find_parted_classes(const Objective *objective, const double *theta, int64_t epochs,
                            Phrase *cause);

/* ---- overlap.c ---- */

/* Near the optimum of softmax's cross-entropy. It also shows that no column is collinear. Where it
 * finds no proof, Newton's step still may. */
bool lr_prove_overlap(const Objective *objective, const double *theta, bool *overlaps);

/* ---- explanation.c ---- */

/* "the classes are separated by a, b", or the like. */
bool lr_explain_separation(const Problem *problem, Separators *separators, const double *direction,
                           Phrase *cause);

#endif
