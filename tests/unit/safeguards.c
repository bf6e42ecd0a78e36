/* An input for each of the solvers' safeguards, on which the fit goes wrong without it. The tables
 * are synthetic. */
#include "train/study.h"

#include "check.h"

#include <string.h>

static lrtrain_settings logistic(lrtrain_mode mode, lrtrain_loss loss) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = LRTRAIN_LOGISTIC;
    settings.mode = mode;
    settings.loss = loss;
    return settings;
}

static lrtrain_settings linear(lrtrain_mode mode) {
    lrtrain_settings settings = logistic(mode, LRTRAIN_MSE);
    settings.model = LRTRAIN_LINEAR;
    return settings;
}

#define START_AT(settings, ...)                                                                    \
    const double start[] = {__VA_ARGS__};                                                          \
    (settings).init = start, (settings).init_count = COUNT_OF(start)

static const lrtrain_result *fit_text(const char *csv, const lrtrain_settings *settings) {
    return train(read_text(csv, nullptr), settings);
}

static const lrtrain_result *fit_buffer(Buffer *csv, const lrtrain_read_options *options,
                                        const lrtrain_settings *settings) {
    const lrtrain_table *table = read_text(csv->data, options);
    lr_buffer_free(csv);
    return train(table, settings);
}

/* ---- L-BFGS ---- */

static void a_flat_cost_is_no_proof_of_overlap(void) {
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    const lrtrain_result *fit =
        fit_text("a,y\n0,1\n3,0\n0,1\n2,1\n-2,1\n1,0\n1,0\n0,1\n3,0\n2,0\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
}

static void a_stale_hessian_is_renewed(void) {
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    const lrtrain_result *fit = fit_text("a,y\n10000,1\n1,1\n1,1\n2,0\n5,1\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->settings.mode == LRTRAIN_LBFGS);
}

static void slow_lbfgs_gives_way_to_newton(void) {
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    const lrtrain_result *fit = fit_text("a,y\n10000,0\n1,1\n2,0\n2,0\n0,1\n0,0\n", &settings);
    CHECK(fit && fit->settings.mode == LRTRAIN_NEWTON);
}

static void a_promised_fall_is_doubted(void) {
    static const char csv[] = "a,b,c,y\n0,-2e-07,0,r\n1,1.0000002,2,r\n1,0.9999999,-2,p\n"
                              "0,-2e-07,-3,r\n0,-1e-07,0,p\n";
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    settings.l1 = 0.001;
    const lrtrain_result *fit = fit_text(csv, &settings);
    settings.mode = LRTRAIN_NEWTON;
    const lrtrain_result *newton = fit_text(csv, &settings);
    REQUIRE(fit && newton);
    CHECK_NEAR(fit->cost, newton->cost, 1e-10);
}

static void negative_curvature_is_not_learnt(void) {
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    settings.l1 = 0.1;
    START_AT(settings, 8, -50, -50, 0);
    const lrtrain_result *fit =
        fit_text("a,b,c,y\n-1,8,8,0\n1,5,0,1\n1,2,2,0\n0,2,0,1\n0,0,7,0\n3,4,1,1\n", &settings);
    CHECK(fit && fit->cost < 0.3);
}

static void terms_held_at_zero_teach_nothing(void) {
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    settings.l1 = 0.001;
    const lrtrain_result *fit = fit_text("a,b,y\n2,4,q\n3,0,q\n1,3,p\n0,2,r\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 50);
}

static void a_sample_that_misses_a_rare_column_is_widened(void) {
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    for (int place = 1002; place < 5000; place += 999) {
        Buffer csv = {};
        lr_buffer_put(&csv, "a,rare,y\n");
        for (int i = 0; i < 30000; i++)
            lr_buffer_format(&csv, "%d,%d,%d\n", i % 7, i == place || i == place + 700, i % 3 == 0);
        const lrtrain_result *fit = fit_buffer(&csv, nullptr, &settings);
        REQUIRE(fit && fit->settings.mode == LRTRAIN_LBFGS);
        CHECK_NEAR(theta_of(fit, "rare"), log(2), 0.01);
    }
}

/* A sample of the usual size has too few of the rows that are in doubt, and L-BFGS would give up.
 */
static void a_sample_grows_as_rows_become_sure(void) {
    constexpr int ROWS = 40000;
    constexpr int COLUMNS = 20;
    double *x = NEW(&arena, double, (size_t)ROWS *COLUMNS), *y = NEW(&arena, double, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = normal() > 0;
        for (size_t j = 0; j < COLUMNS; j++)
            x[i * COLUMNS + j] = normal() + 1.5 * y[i];
    }
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    const lrtrain_result *fit =
        train(table_of(&(lrtrain_arrays){ROWS, COLUMNS, x, .y = y}), &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->settings.mode == LRTRAIN_LBFGS &&
          fit->epochs < 40);
}

/* ---- The line search ---- */

static void a_long_step_does_not_land_on_a_plateau(void) {
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    settings.l1 = 1e-6;
    START_AT(settings, 0, -50);
    const lrtrain_result *fit = fit_text("a,y\n100,1\n0,1\n0,1\n0,0\n", &settings);
    REQUIRE(fit && fit->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(fit->cost, 1.0 / 12, 1e-4);
}

static void a_step_must_lower_the_cost(void) {
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    settings.l1 = 0.001;
    START_AT(settings, -3, -50, 8);
    const lrtrain_result *fit = fit_text("a,b,y\n3,3,1\n0,0,1\n3,3,0\n6,6,0\n", &settings);
    REQUIRE(fit);
    for (size_t epoch = 1; epoch <= fit->epochs; epoch++)
        CHECK(fit->curve[epoch].cost <= fit->curve[epoch - 1].cost * (1 + 1e-12));
}

/* ---- Stopping ---- */

static void a_plateau_is_not_convergence(void) {
    lrtrain_settings settings = logistic(LRTRAIN_STOCHASTIC, LRTRAIN_MSE);
    settings.epochs = 3;
    START_AT(settings, 0, 30);
    const lrtrain_result *fit =
        fit_text("a,y\n1,1\n1,1\n2,0\n2,0\n2,0\n2,0\n-2,0\n2,0\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
}

static void nor_is_it_for_an_exact_method(void) {
    lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_MSE);
    settings.l1 = 0.1;
    START_AT(settings, -3, -3);
    const lrtrain_result *fit = fit_text("a,y\n10000,0\n1,0\n0,0\n2,1\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
}

static void a_perfect_fit_converges(void) {
    const lrtrain_settings settings = linear(LRTRAIN_NEWTON);
    const lrtrain_result *fit = fit_text("a,y\n2,-2\n0,0\n-1,1\n2,-2\n1,-1\n", &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 5);
}

static void rounding_is_not_divergence(void) {
    lrtrain_settings settings = linear(LRTRAIN_BATCH);
    settings.epochs = 300;
    START_AT(settings, -50, -50, -50);
    const lrtrain_result *fit = fit_text("a,b,y\n1,3,6\n3,2,0\n2,8,15\n8,-2,-13\n", &settings);
    CHECK(fit && fit->status != LRTRAIN_DIVERGED);
}

/* ---- Diagnosis ---- */

static void a_fit_that_one_huge_cell_stalls_is_refused(void) {
    CHECK(!train_text("a,y\n1e+13,p\n0,q\n0,q\n2,q\n1,p\n1,q\n1,p\n1,q\n"));
    CHECK_HAS(context.error.message, "dwarfs");
}

/* The rows on a + b = 1 overlap, but not exactly so in binary. */
static void rounding_hides_no_separation(void) {
    const lrtrain_result *fit = train_text("a,b,y\n0.1,0.9,0\n0.1,0.9,1\n0.3,0.7,1\n0.3,0.7,0\n"
                                           "0.8,0.2,0\n0.8,0.2,1\n0.9,0.6,1\n0.2,0.3,0\n");
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
}

static void a_level_separates_among_too_many_for_a_hessian(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "g,y\nodd,1\n");
    for (int i = 0; i < 8400; i++)
        lr_buffer_format(&csv, "g%d,%d\n", i / 2, i % 2);
    const lrtrain_result *fit = fit_buffer(
        &csv, &(lrtrain_read_options){.categorical = {(const char *[]){"g"}, 1}}, nullptr);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
}

/* Only the corner's class lies beyond a line, and no column shows that alone. */
static void a_rare_class_among_many_is_named(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "a,b,y\n8,8,corner\n7,9,corner\n");
    for (int i = 0; i < 1100; i++)
        lr_buffer_format(&csv, "%d,%d,c%d\n", i % 11, 10 - i % 11 - i % 3, i % 20);
    const lrtrain_result *fit = fit_buffer(&csv, nullptr, nullptr);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
    CHECK_HAS(notes.data, "the class corner is separated");
}

static void descent_on_collinear_columns_has_no_statistics(void) {
    lrtrain_settings settings = linear(LRTRAIN_BATCH);
    settings.optimizer = LRTRAIN_PLAIN;
    settings.tol = 1e-12;
    settings.stats = true;
    const lrtrain_result *fit = fit_text("a,b,y\n2,2,0\n0,0,0\n2,2,0\n2,2,0\n0,0,0\n", &settings);
    REQUIRE(fit && fit->no_stats);
    CHECK_HAS(fit->no_stats, "collinear");
}

/* ---- Least squares ---- */

static void an_exact_zero_is_zero(void) {
    const lrtrain_settings settings = linear(LRTRAIN_DIRECT);
    const lrtrain_result *fit = fit_text("a,b,y\n1,2,-3\n-1,1,-3\n2,1,0\n2,1,0\n", &settings);
    CHECK(fit && fit->terms[0].value == 0);
}

/* y = 2a + 3b, give or take `noise` in pairs of rows that cancel. b is a, give or take `gap`. */
static void check_large_fit(double gap, double noise) {
    constexpr int ROWS = 350'000;
    double *x = NEW(&arena, double, 2 * (size_t)ROWS), *y = NEW(&arena, double, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        x[2 * i] = (double)(i / 2 % 10007);
        x[2 * i + 1] = x[2 * i] + gap * (double)(i / 2 % 13);
        y[i] = 2 * x[2 * i] + 3 * x[2 * i + 1] + (i % 2 ? noise : -noise);
    }
    const lrtrain_result *fit = train(table_of(&(lrtrain_arrays){ROWS, 2, x, .y = y}), nullptr);
    REQUIRE(fit && fit->term_count == 3);
    CHECK(fit->terms[1].value == 2 && fit->terms[2].value == 3);
}

static void a_large_fit_that_loses_digits_is_refined(void) {
    check_large_fit(1, 5000); /* to a small pivot */
    check_large_fit(1000, 0); /* to cancellation */
}

static void a_far_first_row_does_not_spoil_the_scale(void) {
    const lrtrain_result *fit = train(read_text("a,w,y\n1e9,1e-30,0\n1,1,1\n3,1,2\n1,1,4\n3,1,9\n",
                                                &(lrtrain_read_options){.weights = "w"}),
                                      nullptr);
    REQUIRE(fit);
    CHECK_NEAR(first_in_model(fit, "\"scale\":"), 1, 1e-9);
}

/* ---- Descent ---- */

static void noisy_steps_leave_the_lassos_zeros(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "a,b,c,d,y\n");
    for (int i = 0; i < 400; i++) {
        const double a = normal();
        lr_buffer_format(&csv, "%g", a);
        for (int j = 0; j < 4; j++)
            lr_buffer_format(&csv, ",%g", normal() + (j == 3 ? 2 * a : 0));
        lr_buffer_put(&csv, "\n");
    }
    lrtrain_settings settings = linear(LRTRAIN_STOCHASTIC);
    settings.l1 = 0.3;
    settings.epochs = 20;
    const lrtrain_result *fit = fit_buffer(&csv, nullptr, &settings);
    CHECK(theta_of(fit, "a") > 1);
    CHECK(theta_of(fit, "b") == 0 && theta_of(fit, "c") == 0 && theta_of(fit, "d") == 0);
}

static void the_rate_is_stable_on_the_longest_row(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "a,y\n");
    for (int i = 0; i < 200; i++)
        lr_buffer_format(&csv, "%d,%d\n", i == 100 ? 1000 : i % 3, i % 11);
    lrtrain_settings settings = linear(LRTRAIN_STOCHASTIC);
    settings.schedule = LRTRAIN_CONSTANT;
    settings.epochs = 20;
    const lrtrain_result *fit = fit_buffer(&csv, nullptr, &settings);
    CHECK(fit && fit->cost < fit->curve[0].cost);
}

/* Rounding decides which tables need this, so the step is made up. */
static void a_late_step_proves_overlap_only_if_it_is_tiny(void) {
    const lrtrain_settings settings = lrtrain_default_settings();
    Study study;
    Trial trial = {};
    REQUIRE(lr_study_open(&study, &context, read_text("x,y\n1,0\n2,1\n3,0\n4,1\n", nullptr),
                          &settings) &&
            lr_trial_open(&trial, &study, study.split.training, nullptr) &&
            lr_drive(&trial.driver, &trial.problem));
    const Monitor *monitor = &trial.driver.monitor.monitor;
    double step[VECTOR_WIDTH] = {0.01};
    Iterate iterate = {&trial.driver.fit.solution.at, 5, true, .newton_step = step};
    CHECK(monitor->judge(monitor, &iterate) == VERDICT_DONE);
    iterate.epochs = 30;
    CHECK(monitor->judge(monitor, &iterate) == VERDICT_GO_ON);
    *step = 1e-6;
    CHECK(monitor->judge(monitor, &iterate) == VERDICT_DONE);
    lr_trial_close(&trial);
    lr_study_close(&study);
}

/* The powers of `since` span what the year's do, and the last has the same θ. */
static void firths_leverages_keep_their_digits_on_a_years_cube(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "year,since,y\n");
    for (int i = 0; i < 400; i++)
        lr_buffer_format(&csv, "%d,%d,%d\n", 2000 + i % 20, i % 20, normal() < i % 20 / 20.0);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.firth = LRTRAIN_FIRTH_ALWAYS;
    settings.stats = true;
    const lrtrain_result
        *fit = train(read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ poly(year, 3)"}),
                     &settings),
        *twin =
            fit_buffer(&csv, &(lrtrain_read_options){.formula = "y ~ poly(since, 3)"}, &settings);
    REQUIRE(fit && twin && fit->status == LRTRAIN_CONVERGED && fit->epochs < 20);
    CHECK_NEAR(fit->terms[3].value, twin->terms[3].value, 1e-6);
}

static Verdict never_settled(const Monitor *, const Iterate *iterate) {
    return iterate->seems_done ? VERDICT_LOOK_CLOSER : VERDICT_GO_ON;
}

static void closer_looks_come_to_an_end(void) {
    const lrtrain_settings settings = logistic(LRTRAIN_LBFGS, LRTRAIN_CROSS_ENTROPY);
    Study study;
    Trial trial = {};
    REQUIRE(lr_study_open(&study, &context, read_text("x,y\n1,0\n2,1\n3,0\n4,1\n", nullptr),
                          &settings) &&
            lr_trial_open(&trial, &study, study.split.training, nullptr));
    trial.design.matrix_room = 0;
    Fit *fit = &trial.driver.fit;
    REQUIRE(lr_driver_prepare(&trial.driver, &trial.problem));
    fit->problem.monitor = &(Monitor){never_settled};
    CHECK(lr_lbfgs(&fit->problem, &fit->solution) == ENDED);
    CHECK(fit->solution.status == LRTRAIN_MAX_EPOCHS && epochs_done(&fit->solution) < 20);
    lr_trial_close(&trial);
    lr_study_close(&study);
}

void safeguard_tests(void) {
    RUN(a_late_step_proves_overlap_only_if_it_is_tiny);
    RUN(a_flat_cost_is_no_proof_of_overlap);
    RUN(a_stale_hessian_is_renewed);
    RUN(slow_lbfgs_gives_way_to_newton);
    RUN(a_promised_fall_is_doubted);
    RUN(negative_curvature_is_not_learnt);
    RUN(terms_held_at_zero_teach_nothing);
    RUN(a_sample_that_misses_a_rare_column_is_widened);
    RUN(a_sample_grows_as_rows_become_sure);
    RUN(closer_looks_come_to_an_end);
    RUN(firths_leverages_keep_their_digits_on_a_years_cube);
    RUN(a_long_step_does_not_land_on_a_plateau);
    RUN(a_step_must_lower_the_cost);
    RUN(a_plateau_is_not_convergence);
    RUN(nor_is_it_for_an_exact_method);
    RUN(a_perfect_fit_converges);
    RUN(rounding_is_not_divergence);
    RUN(a_fit_that_one_huge_cell_stalls_is_refused);
    RUN(rounding_hides_no_separation);
    RUN(a_level_separates_among_too_many_for_a_hessian);
    RUN(a_rare_class_among_many_is_named);
    RUN(descent_on_collinear_columns_has_no_statistics);
    RUN(an_exact_zero_is_zero);
    RUN(a_large_fit_that_loses_digits_is_refined);
    RUN(a_far_first_row_does_not_spoil_the_scale);
    RUN(noisy_steps_leave_the_lassos_zeros);
    RUN(the_rate_is_stable_on_the_longest_row);
}
