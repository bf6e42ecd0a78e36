/* Wald's tests of several terms at once. The tables are synthetic. */
#include "check.h"

/* `since` is the year less 2018, so its powers span what the year's do. Two kinds have a row each,
 * in one year. */
static const lrtrain_result *fit_years(const char *terms, bool is_robust, const char *cluster) {
    Buffer csv = {};
    lr_buffer_put(&csv, "year,since,kind,shop,firm,y\n");
    for (int i = 0; i < 1000; i++) {
        const int since = i < 2 ? 0 : (int)random_below(&generator, 6) - 3;
        lr_buffer_format(&csv, "%d,%d,k%d,s%d,f%zu,%.3f\n", 2018 + since, since,
                         i < 2 ? i + 3 : i % 3, i % 110, random_below(&generator, 300),
                         normal() + since / 10.0);
    }
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    settings.robust = is_robust;
    const lrtrain_read_options options = {.formula = lr_arena_format(&arena, "y ~ %s", terms),
                                          .cluster = cluster};
    const lrtrain_result *fit = train(read_text(csv.data, &options), &settings);
    lr_buffer_free(&csv);
    return fit;
}

static void check_same_tests(const char *terms, const char *twin) {
    for (int errors = 0; errors < 3; errors++) {
        const char *cluster = errors == 2 ? "firm" : nullptr;
        const Random start = generator;
        const lrtrain_result *fit = fit_years(terms, errors > 0, cluster);
        generator = start;
        const lrtrain_result *wanted = fit_years(twin, errors > 0, cluster);
        REQUIRE(fit && wanted && fit->test_count && fit->test_count == wanted->test_count);
        CHECK_NEAR(fit->tests[0].statistic, wanted->tests[0].statistic, 1e-6);
        CHECK_NEAR(fit->training.metrics.f_statistic, wanted->training.metrics.f_statistic, 1e-6);
    }
}

static void powers_of_a_year_test_as_those_of_a_small_number_do(void) {
    check_same_tests("poly(year, 2)", "poly(since, 2)");
    check_same_tests("poly(year, 3)", "poly(since, 3)");
    check_same_tests("poly(year, 2) + shop", "poly(since, 2) + shop");
}

/* The difference of the two lone kinds has no robust variance. */
static void a_singular_sandwich_gives_no_test(void) {
    const lrtrain_result *usual = fit_years("kind", false, nullptr),
                         *robust = fit_years("kind", true, nullptr);
    REQUIRE(usual && robust && !robust->no_stats);
    CHECK(usual->test_count == 1 && robust->test_count == 0);
    for (int table = 0; table < 24; table++) {
        robust = fit_years("kind + poly(year, 2)", true, nullptr);
        CHECK(robust && robust->test_count == 1 && isnan(robust->training.metrics.f_statistic));
    }
}

void wald_tests(void) {
    RUN(powers_of_a_year_test_as_those_of_a_small_number_do);
    RUN(a_singular_sandwich_gives_no_test);
}
