/* The errors of thousands of levels, which are found without the whole Hessian. The tables are
 * synthetic. */
#include "check.h"

constexpr int PEOPLE = 1020;
constexpr int FIRMS = 105;
constexpr int ROWS_EACH = 6;

static const lrtrain_table *make_staff(bool has_classes, lrtrain_read_options options) {
    Buffer csv = {};
    generator = (Random){3};
    lr_buffer_put(&csv, "who,firm,town,kind,x,n,y\n");
    for (size_t i = 0; i < (size_t)ROWS_EACH * PEOPLE; i++) {
        /* Each person has both classes at one place, so that an optimum exists. */
        const size_t person = i % PEOPLE;
        const bool is_twin = i < (size_t)2 * PEOPLE;
        const double x = is_twin ? 5 : 5 + normal(), z = x - 5 + (1 + (double)(i % 3)) * normal();
        lr_buffer_format(&csv, "p%zu,f%zu,t%zu,k%zu,%.3f,%zu,%.3f\n", person,
                         is_twin ? person % FIRMS : random_below(&generator, FIRMS),
                         is_twin ? person % 101 : random_below(&generator, 101),
                         is_twin ? person % 7 : random_below(&generator, 7), x,
                         1 + random_below(&generator, 3),
                         !has_classes ? z
                         : is_twin    ? i < PEOPLE
                                      : z > 0);
    }
    const lrtrain_table *table = read_text(csv.data, &options);
    lr_buffer_free(&csv);
    return table;
}

static lrtrain_settings with_errors(bool are_robust) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    settings.robust = are_robust;
    return settings;
}

static void check_errors(const lrtrain_result *fit, const lrtrain_result *wanted, size_t count) {
    REQUIRE(!fit->no_stats && !wanted->no_stats && fit->test_count == wanted->test_count);
    double worst = 0;
    for (size_t t = 0; t < count; t++) {
        const double gap = fabs(fit->terms[t].std_error / wanted->terms[t].std_error - 1);
        worst = gap <= worst || isnan(worst) ? worst : gap;
    }
    CHECK(worst < 1e-6);
    for (size_t i = 0; i < fit->test_count; i++)
        CHECK_NEAR(fit->tests[i].statistic, wanted->tests[i].statistic, 1e-6);
}

/* A descent's errors come from the whole Hessian. This one starts at the optimum. */
static void check_against_whole_hessian(bool has_classes, bool are_robust, const char *cluster) {
    const lrtrain_table *table = make_staff(
        has_classes, (lrtrain_read_options){.formula = "y ~ town + x + who + kind + firm",
                                            .weights = "n",
                                            .cluster = cluster});
    lrtrain_settings settings = with_errors(are_robust);
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit && fit->status == LRTRAIN_CONVERGED);
    settings.mode = LRTRAIN_BATCH;
    settings.lr = 1e-6;
    settings.tol = 1e-6;
    settings.init_model = fit->model;
    const lrtrain_result *wanted = train(table, &settings);
    REQUIRE(wanted && wanted->term_count == fit->term_count);
    check_errors(fit, wanted, fit->term_count);
    CHECK_NEAR(fit->training.metrics.aic, wanted->training.metrics.aic, 1e-9);
}

static void eliminated_levels_have_the_errors_of_the_whole_hessian(void) {
    check_against_whole_hessian(false, false, nullptr);
    check_against_whole_hessian(true, true, nullptr);
    check_against_whole_hessian(false, true, "firm");
    check_against_whole_hessian(true, true, "kind");
}

/* A level's θ is a difference of two means, each of variance Σ e² / 2², with e = ±1 or ±2. */
static void robust_errors_of_levels_are_those_of_their_means(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,y\n");
    for (size_t i = 0; i < PEOPLE; i++)
        lr_buffer_format(&csv, "p%04zu,%zu\np%04zu,%zu\n", i, i, i, i + (i % 2 ? 4 : 2));
    const lrtrain_settings settings = with_errors(true);
    const lrtrain_result *fit =
        train(read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ who"}), &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && !fit->no_stats);
    const double correction = 2; /* n / (n - k) */
    CHECK_NEAR(fit->terms[0].std_error, sqrt(correction * 0.5), 1e-9);
    CHECK_NEAR(fit->terms[1].std_error, sqrt(correction * (0.5 + 2)), 1e-9);
    CHECK_NEAR(fit->terms[2].std_error, sqrt(correction * (0.5 + 0.5)), 1e-9);
    CHECK(isnan(fit->training.metrics.f_statistic)); /* and not that of the few other terms */
}

static void doing_without_the_levels_errors_changes_no_other(void) {
    const char *const formulas[] = {"y ~ x + kind + who", "y ~ x + kind + who + firm"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        const lrtrain_table *table =
            make_staff(false, (lrtrain_read_options){.formula = formulas[i], .cluster = "who"});
        lrtrain_settings settings = with_errors(true);
        const lrtrain_result *wanted = train(table, &settings);
        settings.skip_level_errors = true;
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && wanted && wanted->test_count == 1 + i);
        check_errors(fit, wanted, 8);
        CHECK(!isnan(wanted->terms[8].std_error) && (i || isnan(fit->terms[8].std_error)));
        CHECK(isnan(fit->training.metrics.f_statistic));
    }
}

/* A cluster for each row gives the robust errors. */
static void clusters_past_the_room_for_their_sums_take_passes(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "row,kind,firm,y\n");
    for (size_t i = 0; i < 75000; i++)
        lr_buffer_format(&csv, "%zu,k%zu,f%zu,%zu\n", i, random_below(&generator, 100),
                         random_below(&generator, FIRMS), random_below(&generator, 1000));
    lrtrain_read_options options = {.formula = "y ~ kind + firm"};
    const lrtrain_settings settings = with_errors(true);
    const lrtrain_result *wanted = train(read_text(csv.data, &options), &settings);
    options.cluster = "row";
    const lrtrain_result *fit = train(read_text(csv.data, &options), &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && wanted);
    check_errors(fit, wanted, fit->term_count);
}

void level_error_tests(void) {
    RUN(eliminated_levels_have_the_errors_of_the_whole_hessian);
    RUN(robust_errors_of_levels_are_those_of_their_means);
    RUN(doing_without_the_levels_errors_changes_no_other);
    RUN(clusters_past_the_room_for_their_sums_take_passes);
}
