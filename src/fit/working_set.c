#include "fit/working_set.h"

constexpr int MOST_EPOCHS = 500;
constexpr int FEWEST_NEWCOMERS = 32;
constexpr int MOST_MEMBERS = 2000;
constexpr int MOST_KEPT_CELLS = 1 << 20;
/* A term is taken in early if its gradient is this share of its penalty. With more rows than
 * terms a Hessian lasts, and the set is doubled so that it is seldom outgrown. Once one in so many
 * terms is in use, it takes them all. */
constexpr double NEARLY = 0.85;
constexpr int WHOLE_SET = 8;
/* A Hessian is renewed when a step promises more than this share of the one before. */
constexpr double SLOW_SHARE = 0.05;
/* The other terms are looked at again once a step promises less than this share of the cost. */
constexpr double SETTLED_SHARE = 1e-6;
/* Where factoring is dear, a factor serves least squares until λ₂ falls to this share of its own.
 */
constexpr double STALE_RIDGE_SHARE = 0.5;
/* A Hessian that costs more passes than this, and more cycles, is left to L-BFGS. */
constexpr double MOST_PASSES = 100;
constexpr double CHEAP_HESSIAN = 1e9;

bool lr_working_set_open(WorkingSet *self, const Problem *problem, const double *theta) {
    const Objective *objective = &problem->objective;
    Arena *arena = &self->arena;
    *self = (WorkingSet){problem, .l2 = objective->l2};
    self->at = new_point(objective, arena);
    self->search = lr_new_line_search(objective, arena);
    self->step = new_vector(objective, arena);
    self->members = new_vector(objective, arena);
    self->candidates = NEW(arena, Ranked, 2 * theta_size(objective->design));
    if (!arena_ok(arena, error_of(objective)))
        return false;
    copy_vector(objective, self->at.theta, theta);
    return lr_evaluate(objective, &self->at, WANT_GRADIENT);
}

void lr_working_set_close(WorkingSet *self) {
    lr_hessian_close(&self->hessian);
    lr_buffer_free(&self->columns);
    lr_buffer_free(&self->unfactored);
    lr_arena_free(&self->arena);
    self->problem = nullptr;
}

const Subset *lr_working_subset(const WorkingSet *self) {
    const Design *design = self->problem->objective.design;
    return design->response->outputs == 1 && !self->problem->objective.quadratic &&
                   2 * gathering_cost(self->hessian.subset.count) <
                       (double)plain_row_cost(design->schema, 1)
               ? &self->hessian.subset
               : nullptr;
}

/* Above 1, a parameter at 0 should leave it. Infinite for one that is in use. */
static double pull_on(const Objective *objective, const Point *at, size_t j) {
    if (objective->free[j] == 0)
        return 0;
    const double penalty = objective->l1 * objective->penalised[j];
    return at->theta[j] != 0 || penalty == 0 ? (double)INFINITY : fabs(at->gradient[j]) / penalty;
}

static bool lacks_a_term(const WorkingSet *self) {
    const Objective *objective = &self->problem->objective;
    for (size_t j = 0; !self->is_partial && j < theta_size(objective->design); j++)
        if (self->members[j] == 0 && pull_on(objective, &self->at, j) > 1)
            return true;
    return !self->hessian.index;
}

/* Those in use, and those that are pulled hardest. Returns their number. */
static size_t choose_members(const WorkingSet *self) {
    const Objective *objective = &self->problem->objective;
    const size_t size = theta_size(objective->design);
    size_t in_use = 0, count = 0;
    for (size_t j = 0; j < size; j++) {
        self->members[j] = isinf(pull_on(objective, &self->at, j)) ? 1 : 0;
        in_use += self->members[j] != 0;
    }
    const bool lasts = objective->design->rows > objective->design->term_count;
    const size_t most = lasts && size <= smaller(WHOLE_SET * in_use, MOST_MEMBERS)
                            ? size
                            : larger(in_use, FEWEST_NEWCOMERS);
    const double least_pull = lasts ? 0 : NEARLY;
    for (size_t j = 0; j < size; j++) {
        const double pull = pull_on(objective, &self->at, j);
        if (pull > least_pull && !isinf(pull))
            self->candidates[count++] = (Ranked){-pull, (double)j};
    }
    if (count > most)
        lr_sort_ranked(self->candidates, self->candidates + count, count);
    count = smaller(count, most);
    for (size_t i = 0; i < count; i++)
        self->members[(size_t)self->candidates[i].weight] = 1;
    return in_use + count;
}

static size_t bytes_of(const Matrix *matrix) {
    return matrix->count * matrix->stride * sizeof(double);
}

static Ending renew_hessian(WorkingSet *self) {
    Objective among = self->problem->objective;
    const Design *design = among.design;
    const size_t count = choose_members(self);
    /* With no lasso to keep it small, a Hessian that does not last is not worth its renewals. */
    const bool is_fleeting = among.l1 == 0 && !among.loss->is_quadratic && count > design->rows;
    if (is_fleeting || count > MOST_MEMBERS || count * count > design->matrix_room ||
        lr_cost_of_hessian_for(design, count) >
            fmax(MOST_PASSES * pass_cost(design), CHEAP_HESSIAN))
        return ENDED_TOO_WIDE;
    among.free = self->members;
    lr_hessian_close(&self->hessian);
    copy_vector(&among, self->search.trial.theta, self->at.theta);
    if (!lr_hessian_open(&self->hessian, &among))
        return ENDED_IN_ERROR;
    const size_t cells = among.rows.table->rows * round_up(count, VECTOR_WIDTH);
    if (lr_working_subset(self) && is_in_memory(among.rows.table) && cells <= MOST_KEPT_CELLS)
        self->hessian.subset.columns = lr_buffer_numbers(&self->columns, cells);
    if (!buffer_ok(&self->columns, error_of(&among)) ||
        !lr_hessian_at(&self->hessian, &among, &self->search.trial))
        return ENDED_IN_ERROR;
    self->unfactored.size = 0;
    if (among.l1 == 0)
        lr_buffer_add(&self->unfactored, self->hessian.matrix.x, bytes_of(&self->hessian.matrix));
    self->unfactored_l2 = among.l2;
    self->factored_l2 = NAN;
    return ended_if(buffer_ok(&self->unfactored, error_of(&among)));
}

/* What λ₂ has changed by, to a matrix that is not factored. */
static void add_ridge(const WorkingSet *self) {
    Objective change = self->problem->objective;
    change.l2 -= self->unfactored_l2;
    for (size_t i = 0; i < self->hessian.matrix.count; i++)
        row_of(&self->hessian.matrix, i)[i] += ridge_of(&change, self->hessian.index[i]);
}

static void factor_with_ridge(WorkingSet *self) {
    self->factored_l2 = self->problem->objective.l2;
    memcpy(self->hessian.matrix.x, self->unfactored.data, bytes_of(&self->hessian.matrix));
    add_ridge(self);
    lr_hessian_factor(&self->hessian, &self->problem->objective, RAISE_NOISE_PIVOTS);
}

static Ending find_step(WorkingSet *self, double *fall) {
    const Objective *objective = &self->problem->objective;
    if (objective->l1 > 0) {
        add_ridge(self);
        self->unfactored_l2 = objective->l2;
        return lr_newton_step(self->problem, &self->hessian, &self->at, self->step, fall);
    }
    const bool tolerates = objective->loss->is_quadratic &&
                           factoring_cost(objective->design) > pass_cost(objective->design);
    if (!(objective->l2 >= (tolerates ? STALE_RIDGE_SHARE : 1) * self->factored_l2))
        factor_with_ridge(self);
    lr_hessian_solve(&self->hessian, objective, self->at.gradient, self->step);
    scale_vector(objective, self->step, -1);
    *fall = -dot_product(objective, self->at.gradient, self->step);
    return ENDED;
}

static Search take_step(WorkingSet *self, double fall, bool has_settled) {
    Objective objective = self->problem->objective;
    objective.subset = lr_working_subset(self);
    objective.is_confined =
        objective.subset && fall > SETTLED_SHARE * self->at.cost && !has_settled;
    self->search.objective = &objective;
    const Search search = lr_line_search(&self->search, &self->at, self->step, fall, false);
    self->search.objective = &self->problem->objective;
    self->is_partial = search == SEARCH_MOVED ? objective.is_confined : self->is_partial;
    return search;
}

Ending lr_working_set_solve(WorkingSet *self, Solution *solution) {
    const Problem *problem = self->problem;
    const size_t most = epoch_limit(problem, MOST_EPOCHS);
    double last_fall = INFINITY, fall;
    bool is_slow = false;
    lr_reprice(&problem->objective, &self->at, self->l2);
    self->l2 = problem->objective.l2;
    self->is_optimal = false;
    for (size_t epoch = solution ? epochs_done(solution) : 0; epoch < most; epoch++) {
        const bool renews = is_slow || lacks_a_term(self);
        Ending ending = renews ? renew_hessian(self) : ENDED;
        if (ending != ENDED || (ending = find_step(self, &fall)) != ENDED)
            return ending;
        const bool has_settled = lr_is_last_step(problem, &self->at, fall) &&
                                 lr_is_close_enough(problem, &self->at, fall);
        self->is_optimal = has_settled && !self->is_partial && !lacks_a_term(self);
        if (self->is_optimal)
            return ENDED;
        is_slow = !renews && !has_settled && fall > SLOW_SHARE * last_fall &&
                  !problem->objective.loss->is_quadratic;
        last_fall = has_settled ? (double)INFINITY : fall;
        const Search search = take_step(self, fall, has_settled);
        if (solution)
            copy_point(&problem->objective, &solution->at, &self->at);
        if (search == SEARCH_FAILED || (solution && !lr_record_epoch(problem, solution, most)))
            return ENDED_IN_ERROR;
        if (search == SEARCH_STUCK)
            break;
    }
    memset(self->step, 0, theta_size(problem->objective.design) * sizeof(double));
    return ENDED;
}

Ending lr_newton_on_working_set(const Problem *problem, Solution *solution) {
    const Objective *objective = &problem->objective;
    WorkingSet self;
    bool ok = lr_working_set_open(&self, problem, solution->at.theta);
    if (ok)
        copy_point(objective, &solution->at, &self.at);
    ok = ok && lr_leave_start(problem, solution, false);
    if (ok)
        copy_point(objective, &self.at, &solution->at);
    Ending ending = ok ? lr_working_set_solve(&self, solution) : ENDED_IN_ERROR;
    if (ending == ENDED && self.is_optimal) {
        solution->status = LRTRAIN_CONVERGED;
        ending = ended_if(lr_line_search(&self.search, &solution->at, self.step, 0, true) !=
                              SEARCH_FAILED &&
                          lr_record_epoch(problem, solution, MAX_EPOCHS));
    }
    lr_working_set_close(&self);
    return ending;
}
