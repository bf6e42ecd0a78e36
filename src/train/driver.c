#include "train/driver.h"

#include "diagnosis/diagnosis.h"

/* Sure scores are raised by this factor, for up to so many fits, while that would gain this share
 * of the cost. */
constexpr int SURE_GROWTH = 100;
constexpr int MOST_SURE_TRIES = 3;
constexpr double SURE_GAIN = 1e-12;

static const Method *method_of(const Driver *driver) {
    return lr_method_for(&driver->fit.problem);
}

/* Frees every term but the aliased ones. Softmax is the same if one vector is added to every class,
 * so for a Hessian to be of use, the first is held at 0 wherever no penalty settles it. */
static bool pose_problem(Driver *driver) {
    Problem *problem = &driver->fit.problem;
    Objective *objective = &problem->objective;
    const Design *design = objective->design;
    const double *asked_start = driver->asked->start;
    double *free = new_vector(objective, &driver->arena),
           *penalised = new_vector(objective, &driver->arena),
           *start = asked_start ? new_vector(objective, &driver->arena) : nullptr;
    if (!arena_ok(&driver->arena, error_of(objective)))
        return false;
    const bool holds_first = design->response->outputs > 1 &&
                             (method_of(driver)->is_exact || method_of(driver)->holds_hessian) &&
                             hessian_fits(design);
    for (size_t t = 0; t < design->term_count; t++) {
        const Term *term = &design->terms[t];
        const bool is_held = holds_first && (!is_penalised(objective) || term->kind == TERM_BIAS);
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters) {
            free[j] = !driver->fit.aliases[t] && !(is_held && j == term->parameter) &&
                      !(driver->is_sure && driver->is_sure[j]);
            /* Exact methods standardise even when asked not to, and the penalty undoes that. */
            penalised[j] = term->kind == TERM_BIAS   ? 0
                           : problem->settings.scale ? 1
                                                     : 1 / term->scale;
            if (start)
                start[j] =
                    free[j] * (asked_start[j] - (is_held ? asked_start[term->parameter] : 0));
        }
    }
    objective->free = free;
    objective->penalised = penalised;
    problem->start = driver->sure_scores ? driver->sure_scores : start;
    return true;
}

static bool prepare(Driver *driver) {
    Problem *problem = &driver->fit.problem;
    const Method *method = method_of(driver);
    lr_solution_close(&driver->fit.solution);
    if (!pose_problem(driver) || !lr_solution_open(&driver->fit.solution, problem) ||
        (method->choose_rate && problem->settings.lr < 0 &&
         !method->choose_rate(problem, &problem->settings.lr)))
        return false;
    problem->monitor = method->descends ? &driver->optimum_monitor.monitor : nullptr;
    return true;
}

/* For the kinds that a solver's steps would show late or never. */
static bool look_for_separation(Driver *driver) {
    const Objective *objective = &driver->fit.problem.objective;
    Separators *separators = &driver->separators;
    const bool lacks_hessian =
        !method_of(driver)->holds_hessian || lr_is_worth_absorbing(objective);
    if (lacks_hessian && !lr_find_separators(objective, separators))
        return false;
    return separators->count ||
           (lr_find_lone_class(objective, &driver->parted_classes) &&
            (!lacks_hessian || lr_rank_levels(objective, &driver->ranks, &driver->arena)));
}

static Ending solve(Driver *driver) {
    Problem *problem = &driver->fit.problem;
    const Objective *objective = &problem->objective;
    const Method *method = method_of(driver);
    if (!prepare(driver))
        return ENDED_IN_ERROR;
    /* More terms than rows need no pivot to show that some are combinations of others. */
    if (method->is_exact && !problem->has_full_rank && objective->loss->is_quadratic &&
        hessian_fits(objective->design) && objective->design->term_count > objective->design->rows)
        return ENDED_ON_WEAK_PIVOT;
    /* With no Hessian there is no pivot to give a warning. */
    if (method->is_exact && !method->holds_hessian && !problem->has_full_rank &&
        must_absorb(objective->design))
        return ENDED_ON_WEAK_PIVOT;
    if (method->is_exact && may_be_separated(objective) && !driver->is_separated &&
        problem->settings.firth != LRTRAIN_FIRTH_ALWAYS) {
        problem->monitor = &driver->monitor.monitor;
        if (!look_for_separation(driver))
            return ENDED_IN_ERROR;
        if (driver->separators.count || driver->parted_classes.size || driver->ranks.first)
            return ENDED_SEPARATED;
        driver->monitor.levels_overlap =
            lr_is_worth_absorbing(objective) && objective->design->has_bias &&
            (!crosses_large_categories(objective->design) || driver->ranks.is_thorough);
    }
    return method->solve(problem, &driver->fit.solution);
}

/* ---- Remedies ---- */

static bool leave_out_aliases(Driver *driver) {
    driver->fit.problem.has_full_rank = true;
    const Objective *objective = &driver->fit.problem.objective;
    return (hessian_fits(objective->design) ? lr_find_aliases : lr_find_absorbed_aliases)(
        objective, driver->fit.aliases, &driver->arena);
}

bool lr_driver_explain(Driver *driver, Phrase *cause) {
    const LevelRanks *ranks = &driver->ranks;
    if (driver->parted_classes.size)
        lr_phrase_add(cause, "%s", driver->parted_classes.text);
    else if (ranks->first)
        lr_phrase_add(cause, "the classes are separated, wholly or in part, by %s, %s together",
                      lr_excerpt(text_of(ranks->first->column->name)).text,
                      lr_excerpt(text_of(ranks->second->column->name)).text);
    else
        return lr_explain_separation(&driver->separated, &driver->separators,
                                     driver->monitor.direction, cause);
    return true;
}

static bool only_large_categories_separate(const Driver *driver) {
    const Design *design = driver->fit.problem.objective.design;
    for (size_t f = 0; driver->separators.count && f < design->schema->feature_count; f++)
        if (driver->separators.names[f] && !is_large(&design->features[f]))
            return false;
    return design->has_bias && must_absorb(design) &&
           (driver->separators.count || driver->ranks.first ||
            lr_moves_only_levels(design, driver->monitor.direction));
}

/* λ₂ = 1/m, on every term. */
static void add_ridge(Driver *driver) {
    Problem *problem = &driver->fit.problem;
    const Design *design = problem->objective.design;
    problem->objective.l2 = problem->settings.l2 = 1 / design->observations;
    problem->settings.mode = driver->asked->settings.mode
                                 ? driver->asked->settings.mode
                                 : lr_fastest_exact_mode(&problem->objective);
    problem->has_full_rank = true;
    memset((void *)driver->fit.aliases, 0, design->term_count * sizeof *driver->fit.aliases);
}

/* The other terms are then as if the rows that large categories separate were dropped. */
static bool make_rows_sure(Driver *driver) {
    const Objective *objective = &driver->fit.problem.objective;
    const size_t size = theta_size(objective->design);
    LevelRanks *ranks = &driver->ranks;
    driver->sure_scores = new_vector(objective, &driver->arena);
    driver->is_sure = NEW(&driver->arena, bool, size);
    if (!arena_ok(&driver->arena, error_of(objective)) ||
        !lr_find_sure_levels(objective, driver->sure_scores, &driver->sure_levels) ||
        !lr_rank_levels(objective, ranks, &driver->arena))
        return false;
    for (size_t j = 0; j < size; j++)
        driver->is_sure[j] = driver->sure_scores[j] != 0 || (ranks->first && ranks->is_decided[j]);
    if (ranks->first)
        add_multiple(objective, driver->sure_scores, SURE_SCORE, ranks->direction);
    return true;
}

/* A ridge would leave no standard errors, so where those are wanted it is the last resort. A
 * penalty of 0 that was asked for allows no remedy. */
static bool remedy_separation(Driver *driver) {
    Problem *problem = &driver->fit.problem;
    const Objective *objective = &problem->objective;
    lrtrain_settings *settings = &problem->settings;
    driver->is_separated = true;
    driver->separated = *problem;
    Phrase cause = {};
    if (!lr_check_magnitudes(problem))
        return false;
    if (settings->l2 == 0)
        return lr_driver_explain(driver, &cause) &&
               NO_FIT(error_of(objective),
                      "%s, so no finite optimum exists; give --l2 a positive value, or leave it "
                      "out for 1/m",
                      cause.text);
    if (!settings->stats || settings->firth == LRTRAIN_FIRTH_NEVER ||
        !objective->loss->is_likelihood || objective->design->response->outputs > 1 ||
        (double)objective->design->term_count >= objective->design->observations ||
        !(hessian_fits(objective->design) || only_large_categories_separate(driver))) {
        add_ridge(driver);
        return true;
    }
    if (hessian_fits(objective->design)) {
        settings->firth = LRTRAIN_FIRTH_ALWAYS;
        settings->mode = LRTRAIN_NEWTON;
        return true;
    }
    /* While every level is still free. */
    return (problem->has_full_rank || leave_out_aliases(driver)) && make_rows_sure(driver);
}

/* Remedies all but separation, which changes the problem. */
static Ending solve_with_remedies(Driver *driver) {
    for (;;) {
        const Ending ending = solve(driver);
        if (ending == ENDED_IN_DOUBT)
            /* From the start, because the evidence of separation is lost once the cost is flat. */
            driver->fit.problem.settings.mode = LRTRAIN_NEWTON;
        else if (ending == ENDED_TOO_WIDE)
            driver->fit.problem.settings.mode = LRTRAIN_LBFGS;
        else if (ending != ENDED_ON_WEAK_PIVOT)
            return ending;
        else if (!leave_out_aliases(driver))
            return ENDED_IN_ERROR;
    }
}

/* They are if moving them on gains nothing. */
static bool are_rows_still_sure(Driver *driver, bool *are_sure) {
    const Objective *objective = &driver->fit.problem.objective;
    const Point *at = &driver->fit.solution.at;
    Point further = new_point(objective, &driver->arena);
    if (!arena_ok(&driver->arena, error_of(objective)))
        return false;
    copy_vector(objective, further.theta, at->theta);
    add_multiple(objective, further.theta, 1, driver->sure_scores);
    if (!lr_evaluate(objective, &further, WANT_COST))
        return false;
    *are_sure = further.cost >= (1 - SURE_GAIN) * at->cost;
    return true;
}

/* The large θ of a nearly collinear term can bring rows back from their sure scores, and they would
 * then hold it back. */
static Ending solve_with_sure_rows(Driver *driver) {
    for (int tries = 0; tries < MOST_SURE_TRIES; tries++) {
        if (tries)
            scale_vector(&driver->fit.problem.objective, driver->sure_scores, SURE_GROWTH);
        bool are_sure = false;
        const Ending ending = solve_with_remedies(driver);
        if (ending != ENDED)
            return ending;
        if (!are_rows_still_sure(driver, &are_sure))
            return ENDED_IN_ERROR;
        if (are_sure)
            return ENDED;
    }
    driver->fit.solution.status = LRTRAIN_MAX_EPOCHS;
    return ENDED;
}

/* ---- The status ---- */

static bool judge_exact_fit(Driver *driver) {
    const Problem *problem = &driver->fit.problem;
    const lrtrain_settings *settings = &problem->settings;
    Solution *solution = &driver->fit.solution;
    driver->fit.is_optimal = solution->status == LRTRAIN_CONVERGED;
    if (driver->is_separated)
        solution->status = LRTRAIN_SEPARATED;
    if (solution->status == LRTRAIN_MAX_EPOCHS)
        return settings->epochs >= 0 || lr_check_magnitudes(problem);
    /* From the optimum, any further epochs that were asked for stay where they are. */
    while (settings->tol < 0 && (int64_t)epochs_done(solution) < settings->epochs)
        if (!lr_record_epoch(problem, solution, (size_t)settings->epochs))
            return false;
    return true;
}

/* θ grows for ever on separated classes, however flat the cost has become. */
static bool judge_descent(Driver *driver) {
    const Objective *objective = &driver->fit.problem.objective;
    Solution *solution = &driver->fit.solution;
    bool has_diverged;
    if (!lr_has_diverged(&driver->fit.problem, solution, &has_diverged))
        return false;
    if (has_diverged) {
        solution->status = LRTRAIN_DIVERGED;
        solution->at.cost = curve_of(solution)[epochs_done(solution)].cost;
    }
    if (has_diverged || solution->status == LRTRAIN_STOPPED_EARLY)
        return true;
    if (may_be_separated(objective) && isfinite(solution->at.cost) &&
        !(lr_separates_wholly(objective, &solution->at, &driver->is_separated) &&
          (driver->is_separated || solution->status != LRTRAIN_CONVERGED ||
           lr_find_separators(objective, &driver->separators))))
        return false;
    driver->is_separated |= driver->separators.count > 0 || driver->optimum.is_separated;
    if (driver->is_separated)
        solution->status = LRTRAIN_MAX_EPOCHS;
    return true;
}

/* Adding one vector to every class's θ changes no probability, so a convention fixes it. */
static void normalise_softmax(const Objective *objective, const Solution *solution) {
    const size_t size = objective->design->parameters,
                 outputs = objective->design->response->outputs;
    double *raw = solution->raw, *theta = solution->at.theta, mean_bias = 0;
    for (size_t k = 0; k < outputs; k++)
        mean_bias += raw[k * size] / (double)outputs;
    for (size_t k = outputs; k-- > 0;) {
        if (is_penalised(objective)) {
            raw[k * size] -= mean_bias;
            theta[k * size] -= mean_bias;
            continue;
        }
        for (size_t j = 0; j < size; j++) {
            raw[k * size + j] -= raw[j];
            theta[k * size + j] -= theta[j];
        }
    }
}

void lr_finish_fit(Fit *fit) {
    const Objective *objective = &fit->problem.objective;
    const Design *design = objective->design;
    Solution *solution = &fit->solution;
    if (!isfinite(solution->at.cost))
        solution->status = LRTRAIN_DIVERGED;
    fit->is_optimal |= solution->status == LRTRAIN_CONVERGED;
    for (size_t j = 0; !solution->has_raw && j < theta_size(design); j += design->parameters)
        lr_theta_to_file_units(design, solution->at.theta + j, solution->raw + j);
    if (objective->loss->link == LINK_LOGISTIC && design->response->outputs > 1)
        normalise_softmax(objective, solution);
}

static bool open_driver(Driver *driver, const Problem *asked) {
    *driver = (Driver){.fit.problem = *asked,
                       .asked = asked,
                       .optimum.cost = NAN,
                       .separators.arena = &driver->arena};
    Problem *problem = &driver->fit.problem;
    const Objective *objective = &problem->objective;
    const Design *design = objective->design;
    problem->settings.mode =
        asked->settings.mode ? asked->settings.mode : lr_fastest_exact_mode(objective);
    const Method *method = method_of(driver);
    if (!lr_has_room_for(problem))
        return BAD_USAGE(error_of(objective),
                         "%s is limited to about %s, and this model has %zu; use %s", method->title,
                         lr_describe_hessian_limit(design).text,
                         design->term_count * design->response->outputs,
                         asked->settings.firth == LRTRAIN_FIRTH_ALWAYS ? "--stats in its place"
                                                                       : "--mode lbfgs");
    problem->has_full_rank = is_penalised(objective);
    driver->fit.aliases = NEW(&driver->arena, const char *, design->term_count);
    driver->monitor = lr_separation_monitor(problem, &driver->separators, &driver->arena);
    driver->monitor.parted = &driver->parted_classes;
    driver->optimum_monitor = lr_optimum_monitor(problem, &driver->optimum);
    return true;
}

bool lr_driver_prepare(Driver *driver, const Problem *asked) {
    return open_driver(driver, asked) && prepare(driver);
}

bool lr_driver_conclude(Driver *driver) {
    const Method *method = method_of(driver);
    if ((method->is_exact && !judge_exact_fit(driver)) ||
        (method->descends && !judge_descent(driver)) ||
        !lr_trace_epoch(&driver->fit.problem, &driver->fit.solution, true))
        return false;
    if (driver->sure_scores)
        lr_release_baselines(driver->asked->objective.design, driver->fit.solution.at.theta);
    lr_finish_fit(&driver->fit);
    return true;
}

bool lr_drive(Driver *driver, const Problem *asked) {
    Ending ending = open_driver(driver, asked) ? solve_with_remedies(driver) : ENDED_IN_ERROR;
    if (ending == ENDED_SEPARATED && remedy_separation(driver))
        ending = driver->sure_scores ? solve_with_sure_rows(driver) : solve_with_remedies(driver);
    return ending == ENDED && lr_driver_conclude(driver);
}

bool lr_drive_to_optimum(const Problem *asked, Optimum *optimum) {
    Driver driver;
    const Ending ending =
        open_driver(&driver, asked) ? solve_with_remedies(&driver) : ENDED_IN_ERROR;
    optimum->is_separated = ending == ENDED_SEPARATED;
    if (ending == ENDED && driver.fit.solution.status == LRTRAIN_CONVERGED)
        optimum->cost = driver.fit.solution.at.cost;
    lr_driver_close(&driver);
    return ending != ENDED_IN_ERROR;
}

void lr_driver_close(Driver *driver) {
    lr_solution_close(&driver->fit.solution);
    lr_arena_free(&driver->arena);
}
