/* Newton's method for a lasso of one output, on only the terms that are in use or nearly so. The
 * gradient is of all the terms, and so proves that the rest belong at 0. A Hessian is kept for as
 * long as it serves. */
#include "fit/exact.h"

#include "design/ranked.h"

enum { MOST_EPOCHS = 500, FEWEST_NEWCOMERS = 32, MOST_MEMBERS = 2000 };
/* A term is taken in early if its gradient is this share of its penalty. */
#define NEARLY 0.85
/* A Hessian is renewed when a step promises more than this share of the one before. */
#define SLOW_SHARE 0.05
/* One that costs more passes than this, and more cycles, is left to L-BFGS. */
#define MOST_PASSES 100
#define CHEAP_HESSIAN 1e9

typedef struct {
    const Problem *problem;
    Solution *solution;
    Hessian *hessian;
    LineSearch search;
    double *step, *members;
    Ranked *candidates;
    Arena arena;
} WorkingSet;

/* Above 1, a parameter at 0 should leave it. Infinite for one that is in use. */
static double pull_on(const Objective *objective, const Point *at, size_t j) {
    if (objective->free[j] == 0)
        return 0;
    return at->theta[j] != 0 || objective->penalised[j] == 0
               ? (double)INFINITY
               : fabs(at->gradient[j]) / (objective->l1 * objective->penalised[j]);
}

static bool lacks_a_term(const WorkingSet *self) {
    const Objective *objective = &self->problem->objective;
    memset(self->members, 0, theta_size(objective->design) * sizeof(double));
    for (size_t i = 0; i < self->hessian->matrix.count; i++)
        self->members[self->hessian->index[i]] = 1;
    for (size_t j = 0; j < theta_size(objective->design); j++)
        if (self->members[j] == 0 && pull_on(objective, &self->solution->at, j) > 1)
            return true;
    return !self->hessian->index;
}

/* Those in use, and as many again of those that are pulled hardest. Returns their number. */
static size_t choose_members(const WorkingSet *self) {
    const Objective *objective = &self->problem->objective;
    const size_t size = theta_size(objective->design);
    size_t in_use = 0, count = 0;
    for (size_t j = 0; j < size; j++) {
        const double pull = pull_on(objective, &self->solution->at, j);
        self->members[j] = isinf(pull) ? 1 : 0;
        in_use += isinf(pull) ? 1 : 0;
        if (pull > NEARLY && !isinf(pull))
            self->candidates[count++] = (Ranked){-pull, (double)j};
    }
    lr_sort_ranked(self->candidates, self->candidates + count, count);
    count = smaller(count, larger(in_use, FEWEST_NEWCOMERS));
    for (size_t i = 0; i < count; i++)
        self->members[(size_t)self->candidates[i].weight] = 1;
    return in_use + count;
}

static Ending renew_hessian(const WorkingSet *self) {
    Objective among = self->problem->objective;
    const size_t count = choose_members(self);
    const double cost = (double)among.design->rows * (double)(count * count) / 16;
    if (count > MOST_MEMBERS || cost > fmax(MOST_PASSES * pass_cost(among.design), CHEAP_HESSIAN))
        return ENDED_TOO_WIDE;
    among.free = self->members;
    lr_hessian_close(self->hessian);
    return ended_if(lr_hessian_open(self->hessian, &among) &&
                    lr_hessian_of_few(self->hessian, &among, self->solution->at.theta));
}

static Ending iterate(WorkingSet *self) {
    const Problem *problem = self->problem;
    Solution *solution = self->solution;
    Point *at = &solution->at;
    const size_t most = epoch_limit(problem, MOST_EPOCHS);
    double last_fall = INFINITY;
    for (bool is_slow = false;
         solution->status != LRTRAIN_CONVERGED && epochs_done(solution) < most;) {
        const bool renews = lacks_a_term(self) || is_slow;
        double fall;
        Ending ending = renews ? renew_hessian(self) : ENDED;
        if (ending != ENDED ||
            (ending = lr_newton_step(problem, self->hessian, at, self->step, &fall)) != ENDED)
            return ending;
        is_slow =
            !renews && fall > SLOW_SHARE * last_fall && !problem->objective.loss->is_quadratic;
        last_fall = fall;
        const bool is_last = !is_slow && lr_is_last_step(problem, at, fall) && !lacks_a_term(self);
        const Search search = lr_line_search(&self->search, at, self->step, fall, is_last);
        if (search == SEARCH_FAILED || !lr_record_epoch(problem, solution, most))
            return ENDED_IN_ERROR;
        if (is_last)
            solution->status = LRTRAIN_CONVERGED;
        if (search == SEARCH_STUCK)
            break;
    }
    return ENDED;
}

Ending lr_newton_on_working_set(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    Hessian own = {0};
    WorkingSet self = {problem, solution,
                       .hessian = problem->kept_hessian ? problem->kept_hessian : &own};
    self.search = lr_new_line_search(objective, &self.arena);
    self.step = new_vector(objective, &self.arena);
    self.members = new_vector(objective, &self.arena);
    self.candidates = NEW(&self.arena, Ranked, 2 * theta_size(objective->design));
    const bool has_started = arena_ok(&self.arena, error_of(objective)) &&
                             lr_evaluate(objective, &solution->at, WANT_GRADIENT) &&
                             (problem->kept_hessian ? lr_record_epoch(problem, solution, 1)
                                                    : lr_leave_start(problem, solution, false));
    const Ending ending = has_started ? iterate(&self) : ENDED_IN_ERROR;
    lr_hessian_close(&own);
    lr_arena_free(&self.arena);
    return ending;
}
