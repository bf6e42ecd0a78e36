#include "diagnosis/separation.h"

#include "fit/margins.h"

enum {
    USUAL_EPOCHS = 7,     /* a fit that takes longer is watched for partial separation */
    PATIENT_EPOCHS = 4,   /* of a flat cost, before mere proof of overlap will do */
    MOST_FLAT_EPOCHS = 40 /* after which a θ that still moves is given up */
};

/* A Newton step that changes no margin by more than the first proves overlap, with room for
 * rounding. Rounding permitting, the fit goes on to the second, so that θ is right too. */
#define OVERLAP_CHANGE 0.25
#define SETTLED_CHANGE 1e-3
/* The same proof with a sample's Hessian, which holds up to this change. A bound on the step below
 * the second is surely enough, and saves a pass. */
#define SAMPLED_OVERLAP_CHANGE 0.5
#define NEGLIGIBLE_CHANGE 1e-5
/* A Hessian whose margins have drifted by more than this is worth taking again. */
#define MOST_DRIFT 1
/* Overlap within these shares of the largest margin, and of its bound, is the rounding of the data.
 */
#define DIRECTION_ROUNDING 1e-13
#define THETA_ROUNDING 1e-14

bool lr_separates_wholly(const Objective *objective, const Point *at, bool *is_separated) {
    Margins margins;
    *is_separated = false;
    if (at->sums.wrong > 0 && objective->threshold == 0.5)
        return true;
    if (!lr_margins(objective, at->theta, &margins))
        return false;
    *is_separated = margins.least > THETA_ROUNDING * lr_margin_bound(objective->design, at->theta);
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

static Verdict judge_direction(const SeparationMonitor *self, const double *step) {
    const Objective *objective = &self->problem->objective;
    Margins margins;
    if ((self->separators && !lr_find_separators(objective, self->separators)) ||
        !lr_margins(objective, step, &margins))
        return VERDICT_ERROR;
    const bool separates =
        margins.greatest > 0 && -margins.least <= DIRECTION_ROUNDING * margins.greatest;
    return separates || (self->separators && self->separators->count) ? separated_by(self, step)
                                                                      : VERDICT_GO_ON;
}

/* On separated classes the cost flattens but Newton's steps never shrink, and they come to point
 * along a separating direction. */
static Verdict judge_newton(SeparationMonitor *self, const Iterate *iterate) {
    if (iterate->seems_done) {
        const bool is_patient =
            self->problem->settings.tol < 0 && self->flat_epochs < PATIENT_EPOCHS;
        double change;
        if (!lr_margin_change(&self->problem->objective, iterate->newton_step, SETTLED_CHANGE,
                              &change))
            return VERDICT_ERROR;
        if (change <= (is_patient ? SETTLED_CHANGE : OVERLAP_CHANGE))
            return VERDICT_DONE;
        self->flat_epochs++;
    }
    Verdict verdict = judge_theta(self, iterate->at);
    if (verdict == VERDICT_GO_ON && iterate->epochs >= USUAL_EPOCHS)
        verdict = judge_direction(self, iterate->newton_step);
    return verdict == VERDICT_GO_ON && self->flat_epochs > MOST_FLAT_EPOCHS ? VERDICT_UNDECIDED
                                                                            : verdict;
}

/* The proof of overlap, with only the sample's rows given new weights. Their share of the Hessian
 * was taken at the anchor, and a row's has since fallen by at most e^drift. */
static Verdict judge_sampled(const SeparationMonitor *self, const Iterate *iterate) {
    const Objective *sample = iterate->sample;
    const Verdict verdict = judge_theta(self, iterate->at);
    if (verdict != VERDICT_GO_ON || !iterate->seems_done)
        return verdict;
    if (!iterate->newton_step)
        return VERDICT_DONE;
    double *moved = self->direction, change, drift;
    copy_vector(sample, moved, iterate->at->theta);
    add_multiple(sample, moved, -1, iterate->anchor->theta);
    if (!lr_margin_change(sample, iterate->newton_step, NEGLIGIBLE_CHANGE, &change) ||
        !lr_margin_change(sample, moved, 2 * MOST_DRIFT, &drift))
        return VERDICT_ERROR;
    if (change * iterate->at->sums.weight / iterate->anchor->sums.weight * exp(drift) <
        SAMPLED_OVERLAP_CHANGE)
        return VERDICT_DONE;
    return drift < MOST_DRIFT ? VERDICT_UNDECIDED : VERDICT_RENEW_HESSIAN;
}

static Verdict judge(Monitor *monitor, const Iterate *iterate) {
    SeparationMonitor *self = (SeparationMonitor *)monitor;
    return iterate->sample ? judge_sampled(self, iterate) : judge_newton(self, iterate);
}

SeparationMonitor lr_separation_monitor(const Problem *problem, Separators *separators,
                                        Arena *arena) {
    return (SeparationMonitor){
        {judge}, problem, separators, 0, new_vector(&problem->objective, arena)};
}

bool lr_features_separate(const Problem *problem, const bool *is_chosen, bool *is_separated) {
    const Design *design = problem->objective.design;
    Arena arena = {0};
    Problem part = {problem->objective, problem->settings, .has_full_rank = true};
    SeparationMonitor monitor = lr_separation_monitor(&part, NULL, &arena);
    double *free = new_vector(&part.objective, &arena);
    for (const Term *term = design->terms; free && term < design->terms + design->term_count;
         term++)
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters)
            free[j] = !term->feature || is_chosen[term->feature - design->features]
                          ? problem->objective.free[j]
                          : 0;
    part.objective.free = free;
    part.monitor = &monitor.monitor;
    part.settings.tol = LRTRAIN_UNSET;
    part.settings.epochs = LRTRAIN_UNSET;
    Solution solution = {0};
    const Ending ending =
        arena_ok(&arena, error_of(&part.objective)) && lr_solution_open(&solution, &part)
            ? lr_newton(&part, &solution)
            : ENDED_IN_ERROR;
    lr_solution_close(&solution);
    lr_arena_free(&arena);
    *is_separated = ending == ENDED_SEPARATED;
    return ending != ENDED_IN_ERROR;
}
