/* Chooses a penalty by cross-validation, along a path of falling values. Each fit starts from the
 * one before it. */
#include "train/study.h"

enum { POINTS = 100, PATIENCE = 10 };
/* The lasso's last value as a share of its first, with more rows than terms and with fewer. */
#define LEAST_L1_SHARE 1e-4
#define LEAST_WIDE_L1_SHARE 1e-2
#define GREATEST_L2 1e3
#define LEAST_L2 1e-7
/* Fits along the path need only be good enough to rank. The chosen one is made again. */
#define TOLERANCE 1e-8
/* A penalty that no gradient within the limits on data can overcome. */
#define OVERWHELMING_L1 1e290
/* Just above the least that zeroes every θ, so that rounding lets none in. */
#define L1_MARGIN (1 + 1e-12)
/* The training loss has stopped falling when a step gains this share of the first loss, or when
 * the second share of that is left. */
#define FLAT_SHARE 1e-5
#define SATURATED_SHARE 1e-3

typedef struct {
    Study *study;
    Trial *trials; /* on all the training rows, and then without each fold */
    size_t count;
    bool is_lasso;
    Arena arena;
} Path;

static bool open_trials(Path *path) {
    Study *study = path->study;
    for (size_t fold = 0; fold <= study->settings.folds; fold++) {
        Trial *trial = &path->trials[path->count++];
        Rows rows = fold ? study->split.folded : study->split.training;
        rows.part = (uint16_t)fold;
        if (!lr_trial_open(trial, study, rows, fold ? &path->trials->design : NULL))
            return false;
        const bool scale = trial->problem.settings.scale;
        trial->problem.settings = lrtrain_default_settings();
        trial->problem.settings.scale = scale;
        trial->problem.settings.tol = TOLERANCE;
        trial->problem.kept_hessian = &trial->hessian;
        trial->problem.holdout = NULL;
        trial->problem.start = NULL;
    }
    return true;
}

static bool fit_at(const Path *path, Trial *trial, double penalty) {
    Problem *problem = &trial->problem;
    *(path->is_lasso ? &problem->objective.l1 : &problem->objective.l2) = penalty;
    lr_driver_close(&trial->driver);
    trial->latest = trial->latest ? trial->latest : new_vector(&problem->objective, &trial->arena);
    if (!arena_ok(&trial->arena, error_of(&problem->objective)) ||
        !lr_drive(&trial->driver, problem))
        return false;
    copy_vector(&problem->objective, trial->latest, trial->driver.fit.solution.at.theta);
    problem->start = trial->latest;
    return true;
}

/* The steepest gradient where only the bias is fitted. */
static bool find_greatest_l1(const Path *path, double *greatest) {
    Fit *fit = &path->trials->driver.fit;
    const Objective *objective = &fit->problem.objective;
    if (!fit_at(path, path->trials, OVERWHELMING_L1) ||
        !lr_evaluate(objective, &fit->solution.at, WANT_GRADIENT))
        return false;
    *greatest = 0;
    for (size_t j = 0; j < theta_size(objective->design); j++)
        if (objective->penalised[j] > 0)
            *greatest =
                fmax(*greatest, fabs(fit->solution.at.gradient[j]) / objective->penalised[j]);
    *greatest *= L1_MARGIN;
    return *greatest > 0 ||
           BAD_DATA(error_of(objective),
                    "%s: no feature has a gradient, so --l1 auto has nothing to choose",
                    objective->rows.table->info.name);
}

/* The mean loss of all the folds' rows, and its standard error from how the folds differ. */
static bool cross_validate_at(const Path *path, double penalty, lrtrain_penalty *point) {
    double weight = 0, squares = 0;
    for (size_t fold = 1; fold < path->count; fold++) {
        Trial *trial = &path->trials[fold];
        Rows rows = trial->problem.objective.rows;
        rows.only = true;
        rows.class_weight = NULL;
        if (!fit_at(path, trial, penalty))
            return false;
        const Objective held_out = lr_trial_measure(trial, rows);
        Point at = {.theta = trial->latest};
        lr_driver_close(&trial->driver);
        if (!lr_evaluate(&held_out, &at, WANT_COST))
            return false;
        const double step = at.cost - point->cv_cost;
        weight += at.sums.weight;
        point->cv_cost += step * at.sums.weight / weight;
        squares += at.sums.weight * step * (at.cost - point->cv_cost);
    }
    point->cv_se = sqrt(squares / weight / (double)(path->count - 2));
    return true;
}

static void describe_point(const Fit *fit, lrtrain_penalty *point, Arena *arena) {
    const Design *design = fit->problem.objective.design;
    double *theta = NEW(arena, double, design->term_count * design->response->outputs);
    *point =
        (lrtrain_penalty){fit->problem.objective.l1, fit->problem.objective.l2, .theta = theta};
    for (size_t first = 0; theta && first < theta_size(design); first += design->parameters) {
        for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
            *theta = fit->solution.raw[first + term->parameter];
            point->nonzero += *theta++ != 0 && term->kind != TERM_BIAS;
        }
    }
}

static bool follow(const Path *path, lrtrain_result *result, Arena *arena) {
    const Design *design = &path->trials->design;
    const Fit *whole = &path->trials->driver.fit;
    lrtrain_penalty *points = NEW(arena, lrtrain_penalty, POINTS);
    double greatest = GREATEST_L2, first_loss = 0, last_loss = INFINITY;
    if (!arena_ok(arena, &path->study->context->error) ||
        (path->is_lasso && !find_greatest_l1(path, &greatest)))
        return false;
    const double least_share =
        !path->is_lasso ? LEAST_L2 / GREATEST_L2
        : (double)(design->term_count - design->has_bias) > design->observations
            ? LEAST_WIDE_L1_SHARE
            : LEAST_L1_SHARE;
    result->path = points;
    for (size_t i = 0; i < POINTS; i++) {
        const double penalty = greatest * pow(least_share, (double)i / (POINTS - 1));
        if (!fit_at(path, path->trials, penalty))
            return false;
        describe_point(whole, &points[result->path_count++], arena);
        if (!cross_validate_at(path, penalty, &points[i]))
            return false;
        result->path_best =
            points[i].cv_cost < points[result->path_best].cv_cost ? i : result->path_best;
        const double loss = whole->solution.at.sums.loss;
        first_loss = i ? first_loss : loss;
        if (i >= result->path_best + PATIENCE &&
            (last_loss - loss < FLAT_SHARE * first_loss || loss < SATURATED_SHARE * first_loss))
            break;
        last_loss = loss;
    }
    const lrtrain_penalty *best = &points[result->path_best];
    while (points[result->path_sparest].cv_cost > best->cv_cost + best->cv_se)
        result->path_sparest++;
    return true;
}

bool lr_choose_penalty(Study *study, lrtrain_result *result, Arena *arena) {
    lrtrain_settings *settings = &study->settings;
    if (!chooses_penalty(settings))
        return true;
    Path path = {study, .is_lasso = settings->l1 == LRTRAIN_CHOSEN};
    path.trials = NEW(&path.arena, Trial, settings->folds + 1);
    const bool done = arena_ok(&path.arena, &study->context->error) && open_trials(&path) &&
                      follow(&path, result, arena);
    if (done && path.is_lasso)
        settings->l1 = result->path[result->path_best].l1;
    else if (done)
        settings->l2 = result->path[result->path_best].l2;
    for (size_t i = 0; i < path.count; i++)
        lr_trial_close(&path.trials[i]);
    lr_arena_free(&path.arena);
    return done;
}
