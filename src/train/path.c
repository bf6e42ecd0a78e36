/* Chooses a penalty by cross-validation, along a path of falling values. */
#include "train/track.h"

#include "base/team.h"

constexpr int POINTS = 100;
constexpr int PATIENCE = 10;
/* The lasso's last value as a share of its first, with more rows than terms and with fewer. */
constexpr double LEAST_L1_SHARE = 1e-4;
constexpr double LEAST_WIDE_L1_SHARE = 1e-2;
constexpr double GREATEST_L2 = 1e3;
constexpr double LEAST_L2 = 1e-7;
/* Fits along the path need only be good enough to rank. The chosen one is made again. */
constexpr double TOLERANCE = 1e-8;
/* While the folds' cost is over so many standard errors above its lowest, a lasso, whose fits are
 * then dearest, is only being drawn. */
constexpr double HOPELESS_ERRORS = 3;
constexpr double HOPELESS_TOLERANCE = 1e-5;
/* A penalty that no gradient within the limits on data can overcome. */
constexpr double OVERWHELMING_L1 = 1e290;
/* Just above the least that zeroes every θ, so that rounding lets none in. */
constexpr double L1_MARGIN = 1 + 1e-12;
/* The training loss has stopped falling when a step gains this share of the first loss, or when
 * the second share of that is left. */
constexpr double FLAT_SHARE = 1e-5;
constexpr double SATURATED_SHARE = 1e-3;

/* What a thread has to itself. */
typedef struct {
    lrtrain_context context;
    Executor executor;
} Worker;

typedef struct {
    Study *study;
    Track *tracks; /* on all the training rows, and then without each fold */
    size_t count;
    Worker *workers;
    unsigned worker_count;
    bool is_lasso;
    double penalty, fold_tolerance;
    Arena arena;
} Path;

static bool open_tracks(Path *path) {
    Study *study = path->study;
    bool ok = true;
    for (size_t fold = 0; ok && fold <= study->settings.folds; fold++) {
        Rows rows = fold ? study->split.folded : study->split.training;
        rows.part = (uint16_t)fold;
        ok = lr_track_open(&path->tracks[path->count++], study, rows,
                           fold ? &path->tracks->trial.design : nullptr);
    }
    return ok;
}

static Penalties penalties_at(const Path *path, double penalty) {
    const lrtrain_settings *settings = &path->study->settings;
    return path->is_lasso ? (Penalties){penalty, fmax(settings->l2, 0)}
                          : (Penalties){fmax(settings->l1, 0), penalty};
}

/* The tracks are shared among threads, and any threads that are left share each pass. */
static bool open_workers(Path *path) {
    const lrtrain_context *context = path->study->context;
    const lrtrain_table *table = path->study->split.training.table;
    const size_t threads =
        is_in_memory(table) ? larger(smaller(context->threads, path->count), 1) : 1;
    path->workers = NEW(&path->arena, Worker, workspaces_for(threads));
    bool ok = path->workers != nullptr;
    while (ok && path->worker_count < workspaces_for(threads)) {
        Worker *worker = &path->workers[path->worker_count++];
        worker->context = (lrtrain_context){(unsigned)divide_up(context->threads, threads),
                                            context->memory, .kernels = context->kernels};
        ok = lr_executor_open(&worker->executor, &worker->context, table,
                              path->study->response.outputs);
    }
    return ok || out_of_memory(&path->study->context->error);
}

static bool advance_track(void *state, unsigned workspace, size_t task, lrtrain_error *error) {
    const Path *path = state;
    Worker *worker = &path->workers[workspace];
    Track *track = &path->tracks[task];
    const bool done = lr_track_fit(track, &worker->executor, penalties_at(path, path->penalty),
                                   task ? path->fold_tolerance : TOLERANCE) &&
                      (!task || lr_track_measure(track));
    if (!done)
        *error = worker->context.error;
    return done;
}

/* The steepest gradient where only the bias is fitted. */
static bool find_greatest_l1(const Path *path, double *greatest) {
    Fit *fit = &path->tracks->trial.driver.fit;
    const Objective *objective = &fit->problem.objective;
    if (!lr_track_fit(path->tracks, &path->study->executor, penalties_at(path, OVERWHELMING_L1),
                      TOLERANCE) ||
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
static void pool_folds(const Path *path, lrtrain_penalty *point) {
    double weight = 0, squares = 0;
    for (size_t fold = 1; fold < path->count; fold++) {
        const Point *at = &path->tracks[fold].held_out;
        const double step = at->cost - point->cv_cost;
        weight += at->sums.weight;
        point->cv_cost += step * at->sums.weight / weight;
        squares += at->sums.weight * step * (at->cost - point->cv_cost);
    }
    point->cv_se = sqrt(squares / weight / (double)(path->count - 2));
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

static bool follow(Path *path, lrtrain_result *result, Arena *arena) {
    const Design *design = &path->tracks->trial.design;
    Fit *whole = &path->tracks->trial.driver.fit;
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
        path->penalty = greatest * pow(least_share, (double)i / (POINTS - 1));
        if (!lr_run_job(
                &(Job){path, path->count, path->worker_count, advance_track, nullptr, nullptr},
                &path->study->context->error))
            return false;
        lr_progress(path->study->context, "path", (double)i / POINTS);
        lr_finish_fit(whole);
        describe_point(whole, &points[result->path_count++], arena);
        pool_folds(path, &points[i]);
        result->path_best =
            points[i].cv_cost < points[result->path_best].cv_cost ? i : result->path_best;
        const lrtrain_penalty *lowest = &points[result->path_best];
        const bool is_hopeless =
            points[i].cv_cost > lowest->cv_cost + HOPELESS_ERRORS * lowest->cv_se;
        path->fold_tolerance = path->is_lasso && is_hopeless ? HOPELESS_TOLERANCE : TOLERANCE;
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
    Path path = {study, .is_lasso = settings->l1 == LRTRAIN_CHOSEN, .fold_tolerance = TOLERANCE};
    path.tracks = NEW(&path.arena, Track, settings->folds + 1);
    const bool done = arena_ok(&path.arena, &study->context->error) && open_tracks(&path) &&
                      open_workers(&path) && follow(&path, result, arena);
    if (done && path.is_lasso)
        settings->l1 = result->path[result->path_best].l1;
    else if (done)
        settings->l2 = result->path[result->path_best].l2;
    for (size_t i = 0; i < path.count; i++)
        lr_track_close(&path.tracks[i]);
    for (unsigned i = 0; i < path.worker_count; i++)
        lr_executor_close(&path.workers[i].executor);
    lr_arena_free(&path.arena);
    return done;
}
