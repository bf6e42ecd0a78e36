#include "train/surface.h"

#include "train/study.h"

/* The whole grid gets about this many cycles, which may leave it a sample of the rows. */
constexpr double GRID_BUDGET = 1e9;
constexpr int FEWEST_ROWS = 500;
constexpr int POWER_STEPS = 30;
/* The square is this many times as wide as the paths. A sigmoid's plateaus lie further out. */
constexpr double WIDTH_OF_BOWL = 1.5;
constexpr double WIDTH_OF_PLATEAUS = 2.4;

typedef struct {
    Objective objective;
    const lrtrain_result *const *runs;
    size_t count;
    double **points; /* for each run, θ after θ, less the origin */
    double *origin, *axes[2];
    Arena *arena;
} Plane;

/* Softmax is the same if one vector is added to every class, so those directions are taken out. */
static void centre_classes(const Design *design, double *theta) {
    const size_t outputs = design->response->outputs;
    for (size_t j = 0; outputs > 1 && j < design->parameters; j++) {
        double mean = 0;
        for (size_t k = 0; k < outputs; k++)
            mean += theta[k * design->parameters + j] / (double)outputs;
        for (size_t k = 0; k < outputs; k++)
            theta[k * design->parameters + j] -= mean;
    }
}

static double *points_of(const Plane *plane, const lrtrain_result *run) {
    const Design *design = plane->objective.design;
    const size_t size = theta_size(design), terms = run->term_count / design->response->outputs;
    const char **names = NEW(plane->arena, const char *, terms);
    double *points = NEW(plane->arena, double, run->step_count *size),
           *raw = NEW(plane->arena, double, design->parameters);
    for (size_t t = 0; names && t < terms; t++)
        names[t] = run->terms[t].name;
    const size_t *parameters = lr_match_terms(design, names, terms, plane->arena);
    for (size_t i = 0; !plane->arena->failed && i < run->step_count; i++) {
        for (size_t k = 0; k < design->response->outputs; k++) {
            for (size_t t = 0; t < terms; t++)
                if (parameters[t] != NO_TERM)
                    raw[parameters[t]] = run->steps[i].theta[k * terms + t];
            lr_theta_from_file_units(design, raw, points + i * size + k * design->parameters);
        }
        centre_classes(design, points + i * size);
        add_multiple(&plane->objective, points + i * size, -1, plane->origin);
    }
    return points;
}

/* A run that diverged has a say only by its start. */
static size_t sound_steps(const lrtrain_result *run) {
    return run->status == LRTRAIN_DIVERGED ? 1 : run->step_count;
}

/* Makes the axis of length 1 and at right angles to `other`, unless nothing would be left of it. */
static void set_axis(const Objective *objective, double *axis, double *wanted,
                     const double *other) {
    const double before = norm_of(objective, wanted);
    add_multiple(objective, wanted, -dot_product(objective, wanted, other), other);
    const double length = norm_of(objective, wanted);
    if (!(length > WEAK_PIVOT * before))
        return;
    copy_vector(objective, axis, wanted);
    scale_vector(objective, axis, 1 / length);
}

/* The second is the paths' first principal component, by the power method. */
static void choose_axes(const Plane *plane, double *work) {
    const Objective *objective = &plane->objective;
    const Design *design = objective->design;
    const size_t size = theta_size(design);
    plane->axes[0][design->terms->parameter] = 1;
    add_multiple(objective, work, -1, plane->points[0]);
    set_axis(objective, plane->axes[0], work, plane->axes[1]);
    for (size_t j = 0; j < size; j++)
        work[j] = objective->free[j] * sin((double)j + 1);
    for (int step = 0; step < POWER_STEPS; step++) {
        set_axis(objective, plane->axes[1], work, plane->axes[0]);
        memset(work, 0, size * sizeof *work);
        for (size_t r = 0; r < plane->count; r++) {
            for (size_t i = 0; i < sound_steps(plane->runs[r]); i++) {
                const double *point = plane->points[r] + i * size;
                add_multiple(objective, work, dot_product(objective, point, plane->axes[1]), point);
            }
        }
    }
}

static void project(const Plane *plane, Surface *surface) {
    const Objective *objective = &plane->objective;
    double low[2] = {0, 0}, high[2] = {0, 0}, shown = 0, whole = 0;
    for (size_t r = 0; r < plane->count; r++) {
        const size_t count = plane->runs[r]->step_count;
        double *values[2] = {NEW(plane->arena, double, count), NEW(plane->arena, double, count)};
        for (size_t i = 0; !plane->arena->failed && i < count; i++) {
            const double *point = plane->points[r] + i * theta_size(objective->design);
            const bool is_sound = i < sound_steps(plane->runs[r]);
            for (size_t a = 0; a < 2; a++) {
                const double value = dot_product(objective, point, plane->axes[a]);
                values[a][i] = surface->optimum[a] + value;
                low[a] = fmin(low[a], is_sound ? value : 0);
                high[a] = fmax(high[a], is_sound ? value : 0);
                shown += is_sound ? value * value : 0;
            }
            whole += is_sound ? dot_product(objective, point, point) : 0;
        }
        surface->trails[r] = (Trail){values[0], values[1], count};
    }
    const double span = fmax(high[0] - low[0], high[1] - low[1]);
    surface->width = (span > 0 ? span : 1) *
                     (objective->loss->link == LINK_IDENTITY ? WIDTH_OF_BOWL : WIDTH_OF_PLATEAUS);
    surface->left = surface->optimum[0] + (low[0] + high[0] - surface->width) / 2;
    surface->bottom = surface->optimum[1] + (low[1] + high[1] - surface->width) / 2;
    surface->share_shown = whole > 0 ? shown / whole : 1;
}

static bool measure_grid(const Plane *plane, Surface *surface) {
    constexpr int COUNT = SURFACE_SIDE * SURFACE_SIDE;
    Objective objective = plane->objective;
    const Design *design = objective.design;
    objective.rows.stride = larger(
        smaller((size_t)ceil(COUNT * pass_cost(design) / GRID_BUDGET), design->rows / FEWEST_ROWS),
        1);
    surface->rows = design->rows / objective.rows.stride;
    surface->cross_entropy = NEW(plane->arena, double, COUNT);
    surface->mse = NEW(plane->arena, double, COUNT);
    surface->error_rate = NEW(plane->arena, double, COUNT);
    Point point = new_point(&objective, plane->arena);
    if (!arena_ok(plane->arena, error_of(&objective)))
        return false;
    const double cell = surface->width / (SURFACE_SIDE - 1);
    for (size_t i = 0; i < COUNT; i++) {
        const size_t row = i / SURFACE_SIDE, column = i % SURFACE_SIDE;
        copy_vector(&objective, point.theta, plane->origin);
        add_multiple(&objective, point.theta,
                     surface->left + cell * (double)column - surface->optimum[0], plane->axes[0]);
        add_multiple(&objective, point.theta,
                     surface->bottom + cell * (double)row - surface->optimum[1], plane->axes[1]);
        if (!lr_evaluate(&objective, &point, WANT_COST))
            return false;
        const lrtrain_measures measures = lr_measures(&objective, &point.sums);
        const double penalty = point.cost - point.sums.loss / point.sums.weight;
        surface->cross_entropy[i] = measures.cross_entropy + penalty;
        surface->mse[i] = measures.mse / 2 + penalty;
        surface->error_rate[i] = measures.error_rate;
    }
    return true;
}

static bool map_plane(Plane *plane, const double *optimum, Surface *surface) {
    const Objective *objective = &plane->objective;
    const Design *design = objective->design;
    double *work = new_vector(objective, plane->arena);
    plane->origin = new_vector(objective, plane->arena);
    plane->axes[0] = new_vector(objective, plane->arena);
    plane->axes[1] = new_vector(objective, plane->arena);
    plane->points = NEW(plane->arena, double *, plane->count);
    surface->trails = NEW(plane->arena, Trail, plane->count);
    if (!arena_ok(plane->arena, error_of(objective)))
        return false;
    copy_vector(objective, plane->origin, optimum);
    centre_classes(design, plane->origin);
    for (size_t r = 0; r < plane->count; r++)
        plane->points[r] = points_of(plane, plane->runs[r]);
    if (!arena_ok(plane->arena, error_of(objective)))
        return false;
    const bool has_two = design->term_count * design->response->outputs == 2;
    for (size_t a = 0; has_two && a < 2; a++) {
        plane->axes[a][design->terms[a].parameter] = 1;
        surface->optimum[a] = optimum[design->terms[a].parameter];
        surface->terms[a] =
            lr_arena_string(plane->arena, lr_term_name(&design->terms[a], plane->arena));
    }
    if (!has_two)
        choose_axes(plane, work);
    project(plane, surface);
    return measure_grid(plane, surface);
}

bool lr_surface(lrtrain_context *context, const lrtrain_table *table,
                const lrtrain_result *const *runs, size_t count, Surface *surface, Arena *arena) {
    const lrtrain_settings *first = &runs[0]->settings;
    lrtrain_settings exact = lr_exact_settings(first);
    *surface = (Surface){.is_penalised = first->l2 > 0 || first->l1 > 0};
    for (size_t r = 1; r < count; r++)
        surface->is_penalised &=
            runs[r]->settings.l2 == first->l2 && runs[r]->settings.l1 == first->l1;
    exact.l2 = surface->is_penalised ? first->l2 : exact.l2;
    exact.l1 = surface->is_penalised ? first->l1 : exact.l1;
    /* Unlike other exact fits, this one must be on the runs' own scale. */
    Study study;
    Trial trial = {};
    bool done = lr_study_open(&study, context, table, &exact);
    study.keeps_scale = true;
    done = done && lr_trial_open(&trial, &study, study.split.training, nullptr) &&
           lr_drive(&trial.driver, &trial.problem);
    if (done) {
        Plane plane = {trial.driver.fit.problem.objective, runs, count, .arena = arena};
        plane.objective.l2 = trial.problem.objective.l2;
        surface->least = trial.driver.fit.solution.at.cost;
        surface->has_optimum = trial.driver.fit.solution.status == LRTRAIN_CONVERGED;
        done = map_plane(&plane, trial.driver.fit.solution.at.theta, surface);
    }
    lr_trial_close(&trial);
    lr_study_close(&study);
    return done;
}
