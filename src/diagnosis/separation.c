#include "diagnosis/separation.h"

#include "diagnosis/diagnosis.h"
#include "fit/margins.h"

/* A fit that takes longer is watched for partial separation. */
constexpr int USUAL_EPOCHS = 7;
/* L-BFGS is watched for parted classes at this epoch, and each time it doubles. */
constexpr int FIRST_WATCH = 8;

/* A Newton step that changes no margin by more than this proves overlap, with room for rounding. */
constexpr double OVERLAP_CHANGE = 0.25;
/* The same proof with a sample's Hessian, which holds up to this change. A bound on the step below
 * the second is surely enough, and saves a pass. */
constexpr double SAMPLED_OVERLAP_CHANGE = 0.5;
constexpr double NEGLIGIBLE_CHANGE = 1e-5;
/* After so many epochs the steps may be mostly rounding, and one may pass for a proof by luck. */
constexpr int MANY_EPOCHS = 16;
constexpr double LATE_OVERLAP_CHANGE = 1e-4;
/* A Hessian whose margins have drifted by more than this is worth taking again. */
constexpr double MOST_DRIFT = 1;
/* Overlap within this share of the largest margin is the rounding of the data. */
constexpr double DIRECTION_ROUNDING = 1e-13;
/* Likewise, of a rough step. Any step among absorbed levels may be held to it, as x that are all 0
 * or 1 leave no overlap so slight. */
constexpr double ROUGH_ROUNDING = 1e-8;
/* And of the way that θ has come, which holds the last of its settling too. */
constexpr double DRIFT_ROUNDING = 1e-6;
/* Values this far below their column's largest can move so little, once columns like it have
 * cancelled most of them. */
constexpr double DWARFED_BY_DRIFT = 100 * DRIFT_ROUNDING;
/* A step that promises less than this share of the cost changes no row that is in any doubt. */
constexpr double SURE_FALL = 1e-20;

bool lr_separates_wholly(const Objective *objective, const Point *at, bool *is_separated) {
    Margins margins;
    *is_separated = false;
    if (at->sums.wrong > 0 && objective->threshold == 0.5)
        return true;
    if (!lr_margins(objective, at->theta, &margins))
        return false;
    *is_separated = margins.least > 0;
    return true;
}

static Verdict separated_by(const SeparationMonitor *self, const double *direction) {
    copy_vector(&self->problem->objective, self->direction, direction);
    return VERDICT_SEPARATED;
}

static Verdict judge_theta(const SeparationMonitor *self, const Point *at) {
    bool is_separated;
    if (!lr_separates_wholly(&self->problem->objective, at, &is_separated))
        return VERDICT_ERROR;
    return is_separated ? separated_by(self, at->theta) : VERDICT_GO_ON;
}

static Verdict judge_direction(const SeparationMonitor *self, const Iterate *iterate) {
    const double *step = iterate->newton_step;
    const Objective *objective = &self->problem->objective;
    Margins margins;
    if ((self->separators && !lr_find_separators(objective, self->separators)) ||
        !lr_margins(objective, step, &margins))
        return VERDICT_ERROR;
    const double rounding = iterate->is_rough || (must_absorb(objective->design) &&
                                                  lr_moves_only_levels(objective->design, step))
                                ? ROUGH_ROUNDING
                                : DIRECTION_ROUNDING;
    const bool separates = margins.greatest > 0 && -margins.least <= rounding * margins.greatest;
    return separates || (self->separators && self->separators->count) ? separated_by(self, step)
                                                                      : VERDICT_GO_ON;
}

/* A level whose rows of both classes are all far on their own sides has an optimum, but Newton's
 * method nears it by 1 an epoch, long after the cost can show any gain. */
static bool moves_only_sure_rows(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *objective = &self->problem->objective;
    return self->levels_overlap && lr_moves_only_levels(objective->design, iterate->newton_step) &&
           fabs(dot_product(objective, iterate->at->gradient, iterate->newton_step)) <
               SURE_FALL * iterate->at->cost;
}

static Verdict judge_newton(const SeparationMonitor *self, const Iterate *iterate) {
    if (iterate->is_rough) {
        const Verdict verdict = judge_direction(self, iterate);
        return verdict == VERDICT_GO_ON && iterate->seems_done ? VERDICT_UNDECIDED : verdict;
    }
    const double enough = iterate->epochs < MANY_EPOCHS ? OVERLAP_CHANGE : LATE_OVERLAP_CHANGE;
    double change = INFINITY;
    if (iterate->seems_done &&
        !lr_margin_change(&self->problem->objective, iterate->newton_step, enough, &change))
        return VERDICT_ERROR;
    if (change <= enough || (iterate->seems_done && moves_only_sure_rows(self, iterate)))
        return VERDICT_DONE;
    const Verdict verdict = judge_theta(self, iterate->at);
    return verdict == VERDICT_GO_ON && iterate->epochs >= USUAL_EPOCHS
               ? judge_direction(self, iterate)
               : verdict;
}

static Verdict judge_classes(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *objective = &self->problem->objective;
    const size_t epochs = iterate->epochs;
    if (!self->parted || objective->design->response->outputs == 1 ||
        is_cheap_to_refit(objective->design) ||
        !(iterate->seems_done || (epochs >= FIRST_WATCH && !(epochs & (epochs - 1)))))
        return VERDICT_GO_ON;
    /* Until the last, a search gets only as many epochs as the fit has had. */
    if (!lr_find_parted_classes(objective, iterate->at->theta,
                                iterate->seems_done ? -1 : (int64_t)epochs, self->parted))
        return VERDICT_ERROR;
    return self->parted->size ? VERDICT_SEPARATED : VERDICT_GO_ON;
}

/* Leaves in the direction how far θ has come from the anchor. */
static const double *moved_since_anchor(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *objective = &self->problem->objective;
    copy_vector(objective, self->direction, iterate->at->theta);
    add_multiple(objective, self->direction, -1, iterate->anchor->theta);
    return self->direction;
}

/* With no Hessian there is no proof of overlap. But θ settles as it nears an optimum, while on
 * separated rows each tenfold fall in the gradient takes ln 10 more of their margins. */
static Verdict judge_settling(const SeparationMonitor *self, const Iterate *iterate) {
    Margins margins;
    if (self->problem->settings.tol >= 0)
        return VERDICT_DONE;
    if (!lr_margins(&self->problem->objective, moved_since_anchor(self, iterate), &margins))
        return VERDICT_ERROR;
    if (fmax(margins.greatest, -margins.least) <= OVERLAP_CHANGE)
        return VERDICT_DONE;
    /* Beside a vast value's margin, the fall of all the others could pass for rounding. */
    bool is_dwarfed;
    if (!lr_has_dwarfed_column(&self->problem->objective, DWARFED_BY_DRIFT, &is_dwarfed) ||
        (is_dwarfed && !lr_check_magnitudes(self->problem)))
        return VERDICT_ERROR;
    return !is_dwarfed && -margins.least <= DRIFT_ROUNDING * margins.greatest ? VERDICT_SEPARATED
                                                                              : VERDICT_LOOK_CLOSER;
}

static Verdict judge_without_hessian(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *objective = &self->problem->objective;
    if (must_absorb(objective->design))
        return VERDICT_RENEW_HESSIAN;
    if (!hessian_fits(objective->design))
        return judge_settling(self, iterate);
    bool overlaps;
    if (!lr_prove_overlap(objective, iterate->at->theta, &overlaps))
        return VERDICT_ERROR;
    return overlaps ? VERDICT_DONE : VERDICT_RENEW_HESSIAN;
}

/* The proof of overlap, with only the sample's rows given new weights. Their share of the Hessian
 * was taken at the anchor, and a row's has since fallen by at most e^drift. */
static Verdict judge_sampled(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *sample = iterate->sample;
    Verdict verdict = judge_theta(self, iterate->at);
    if (verdict == VERDICT_GO_ON)
        verdict = judge_classes(self, iterate);
    if (verdict != VERDICT_GO_ON || !iterate->seems_done)
        return verdict;
    if (!iterate->newton_step)
        return judge_without_hessian(self, iterate);
    double change, drift;
    if (!lr_margin_change(sample, iterate->newton_step, NEGLIGIBLE_CHANGE, &change) ||
        !lr_margin_change(sample, moved_since_anchor(self, iterate), 2 * MOST_DRIFT, &drift))
        return VERDICT_ERROR;
    if (change * iterate->at->sums.weight / iterate->anchor->sums.weight * exp(drift) <
        SAMPLED_OVERLAP_CHANGE)
        return VERDICT_DONE;
    return drift < MOST_DRIFT ? VERDICT_UNDECIDED : VERDICT_RENEW_HESSIAN;
}

static Verdict judge(const Monitor *monitor, const Iterate *iterate) {
    const SeparationMonitor *self = (const SeparationMonitor *)monitor;
    return iterate->sample ? judge_sampled(self, iterate) : judge_newton(self, iterate);
}

SeparationMonitor lr_separation_monitor(const Problem *problem, Separators *separators,
                                        Arena *arena) {
    return (SeparationMonitor){
        {judge}, problem, separators, .direction = new_vector(&problem->objective, arena)};
}

bool lr_moves_only_levels(const Design *design, const double *direction) {
    double levels = 0, others = 0;
    for (const Term *term = design->terms + design->has_bias;
         term < design->terms + design->term_count; term++) {
        double *greatest = term->parameter < design->small_parameters ? &others : &levels;
        *greatest = fmax(*greatest, fabs(direction[term->parameter]) * greatest_size(term));
    }
    return others < NEGLIGIBLE_CHANGE * levels;
}

bool lr_try_to_separate(const Objective *objective, Solver *solve, int64_t epochs,
                        Separation *found) {
    Arena arena = {};
    Problem part = {*objective, lrtrain_default_settings(), .has_full_rank = true};
    part.settings.epochs = epochs;
    const SeparationMonitor monitor = lr_separation_monitor(&part, nullptr, &arena);
    part.monitor = &monitor.monitor;
    Solution solution = {};
    const Ending ending =
        arena_ok(&arena, error_of(objective)) && lr_solution_open(&solution, &part)
            ? solve(&part, &solution)
            : ENDED_IN_ERROR;
    Margins margins = {};
    const bool done = ending == ENDED_SEPARATED ? lr_margins(objective, monitor.direction, &margins)
                                                : ending != ENDED_IN_ERROR;
    *found = ending != ENDED_SEPARATED ? NOT_SEPARATED
             : margins.least > 0       ? WHOLLY_SEPARATED
                                       : PARTLY_SEPARATED;
    lr_solution_close(&solution);
    lr_arena_free(&arena);
    return done;
}

bool lr_features_separate(const Problem *problem, const bool *is_chosen, bool *is_separated) {
    Objective part = problem->objective;
    const Design *design = part.design;
    Arena arena = {};
    double *free = new_vector(&part, &arena);
    for (const Term *term = design->terms; free && term < design->terms + design->term_count;
         term++)
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters)
            free[j] =
                !term->feature || is_chosen[term->feature - design->features] ? part.free[j] : 0;
    part.free = free;
    Separation found = NOT_SEPARATED;
    const bool done =
        arena_ok(&arena, error_of(&part)) && lr_try_to_separate(&part, lr_newton, -1, &found);
    *is_separated = found != NOT_SEPARATED;
    lr_arena_free(&arena);
    return done;
}
