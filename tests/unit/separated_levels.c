/* Separated classes beside large categories. The tables are synthetic. */
#include "check.h"

/* The same model twice, as `near` is d / 10,000 plus a number for each level. Some have one class.
 */
static void sure_rows_do_not_hold_back_a_large_coefficient(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,d,near,y\n");
    for (size_t i = 0; i < 12300; i++) {
        const double d = round(normal());
        lr_buffer_format(&csv, "p%zu,%.0f,%.4f,%d\n", i % 4100, d, (double)(i % 4100 % 7) + d / 1e4,
                         d > 2 * normal());
    }
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_result *wanted = train(
                             read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ d + who"}),
                             &settings),
                         *fit =
                             train(read_text(csv.data,
                                             &(lrtrain_read_options){.formula = "y ~ near + who"}),
                                   &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && wanted && !fit->no_stats);
    CHECK_NEAR(theta_of(fit, "near") / 1e4, theta_of(wanted, "d"), 1e-6);
}

/* Pairs as in a matched study, after a baseline person and a firm that have only one class. */
static void a_sure_baseline_and_a_term_of_the_levels_spoil_nothing(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,age,x,y\na,f0,1,0,1\na,f1,1,1,1\n");
    for (int p = 0; p < 4500; p++)
        lr_buffer_format(&csv, "p%d,f%d,%d,0,%d\np%d,f%d,%d,1,%d\n", p, p / 30, p % 50, p % 5 < 2,
                         p, p / 30, p % 50, p % 5 != 1 && p % 10 != 2);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_result *fit =
        train(read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ x + age + who + firm"}),
              &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && !fit->no_stats && fit->left_out_count == 1);
    CHECK_NEAR(theta_of(fit, "x"), 2 * log(2.5), 1e-8);
}

/* Pairs of people, each at a firm of their own. With `has_links`, rows of one class lead from each
 * firm to the next, some by way of a person who has no others. Every level has both classes. */
static const lrtrain_table *make_chains(bool has_links) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,x,y\n");
    for (int p = 0; p < 6000; p++) {
        const int firm = p / 10;
        lr_buffer_format(&csv, "p%d,f%d,0,%d\np%d,f%d,1,%d\n", p, firm, p % 10 < 2, p, firm,
                         p % 10 >= 2);
        if (has_links && firm % 20 > 0)
            lr_buffer_format(&csv, "p%d,f%d,%d,1\nq%d,f%d,-3,0\nq%d,f%d,%d,1\n", p, firm - 1, p % 3,
                             p, firm, p, firm - 1, p % 7);
    }
    const lrtrain_table *table =
        read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ x + who + firm"});
    lr_buffer_free(&csv);
    return table;
}

static void levels_that_separate_together_are_found(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    const lrtrain_table *linked = make_chains(true);
    const lrtrain_result *ridge = train(linked, &settings);
    CHECK(ridge && ridge->status == LRTRAIN_SEPARATED);
    settings.stats = true;
    const lrtrain_result *fit = train(linked, &settings),
                         *wanted = train(make_chains(false), &settings);
    REQUIRE(fit && wanted && !fit->no_stats && !wanted->no_stats);
    CHECK(fit->status == LRTRAIN_SEPARATED && wanted->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(theta_of(fit, "x"), 2 * log(4), 1e-8);
    CHECK_NEAR(fit->terms[1].std_error, wanted->terms[1].std_error, 1e-8);
}

static void and_so_they_are_with_no_memory_for_the_links(void) {
    const lrtrain_table *table = make_chains(true);
    context.memory = MIB;
    const lrtrain_result *fit = train(table, nullptr);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
}

/* Each person has rows of both classes where the site is odd just if the person or else the firm
 * is. The crossers' rows, all positive, have only an odd firm. `tilt` and `lean` are a number for
 * each person, plus 1 on the positive rows of a few: with the baseline, and without. */
static const lrtrain_table *make_triples(const char *formula, size_t crossers) {
    constexpr int PEOPLE = 4000;
    constexpr int HALF = 52;
    constexpr int ROWS = 4 * PEOPLE;
    Buffer csv = {};
    generator = (Random){5};
    lr_buffer_put(&csv, "who,firm,site,x,tilt,lean,y\n");
    for (size_t i = 0; i < ROWS + crossers; i++) {
        const size_t person = i % PEOPLE, odd = i >= ROWS || (person % 2 == 0 && i / PEOPLE >= 2);
        const bool y = i >= ROWS || i / PEOPLE % 2;
        const size_t firm = 2 * random_below(&generator, HALF) + odd,
                     site = 2 * random_below(&generator, HALF) + (i < ROWS ? person % 2 + odd : 0);
        lr_buffer_format(&csv, "p%zu,f%zu,s%zu,%.2f,%zu,%zu,%d\n", i < ROWS ? person : 2 * person,
                         firm, site, normal() + y / 2.0, person % 7 + (person < 30 && y),
                         person % 7 + (person / 30 == 1 && y), y);
    }
    const lrtrain_table *table = read_text(csv.data, &(lrtrain_read_options){.formula = formula});
    lr_buffer_free(&csv);
    return table;
}

static void three_categories_that_separate_together_are_found(void) {
    const char *formula = "y ~ x + who + firm + site";
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_result *fit = train(make_triples(formula, 20), &settings),
                         *wanted = train(make_triples(formula, 0), &settings);
    REQUIRE(fit && wanted && !fit->no_stats && !wanted->no_stats);
    CHECK(fit->status == LRTRAIN_SEPARATED && wanted->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(theta_of(fit, "x"), theta_of(wanted, "x"), 1e-8);
    CHECK_NEAR(fit->terms[1].std_error, wanted->terms[1].std_error, 1e-8);
}

static void a_number_that_separates_within_levels_is_found(void) {
    const lrtrain_result *fit = train(make_triples("y ~ x + tilt + who + firm", 0), nullptr);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_LBFGS;
    fit = train(make_triples("y ~ x + lean + who + firm", 0), &settings);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
}

/* After these rows, ordinary people, who each have a row of each class at x = 0. */
static const lrtrain_result *fit_with_extremes(const char *extreme) {
    constexpr int PEOPLE = 400;
    Buffer csv = {};
    generator = (Random){9};
    lr_buffer_format(&csv, "who,x,y\n%s", extreme);
    for (size_t i = 0; i < 8 * PEOPLE; i++) {
        const double x = i < 2 * PEOPLE ? 0 : normal();
        lr_buffer_format(&csv, "p%zu,%.3f,%d\n", i % PEOPLE, x,
                         i < 2 * PEOPLE ? i < PEOPLE : x > normal());
    }
    const lrtrain_result *fit =
        train(read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ x + who"}), nullptr);
    lr_buffer_free(&csv);
    return fit;
}

/* Its optimum is midway between its classes, hundreds of Newton's steps away. */
static void a_level_whose_rows_are_all_sure_converges(void) {
    const lrtrain_result *fit = fit_with_extremes("q,600,1\nq,-600,0\nq,-700,0\nq,-20,0\n");
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 100);
    CHECK_NEAR(theta_of(fit, "x"), theta_of(fit_with_extremes(""), "x"), 1e-7);
}

/* An early step leaves all its rows far out, and one of them on the wrong side. */
static void a_level_that_overshoots_comes_back(void) {
    const lrtrain_result *fit = fit_with_extremes("q,-300,0\nq,30,1\nq,300,1\nq,-300,1\n");
    CHECK(fit && fit->status == LRTRAIN_CONVERGED);
}

void separated_level_tests(void) {
    RUN(sure_rows_do_not_hold_back_a_large_coefficient);
    RUN(a_sure_baseline_and_a_term_of_the_levels_spoil_nothing);
    RUN(levels_that_separate_together_are_found);
    RUN(and_so_they_are_with_no_memory_for_the_links);
    RUN(three_categories_that_separate_together_are_found);
    RUN(a_number_that_separates_within_levels_is_found);
    RUN(a_level_whose_rows_are_all_sure_converges);
    RUN(a_level_that_overshoots_comes_back);
}
