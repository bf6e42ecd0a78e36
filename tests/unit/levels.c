/* Large categories, which the Hessian absorbs, against the same fits without that. The tables are
 * synthetic. */
#include "check.h"

typedef struct {
    size_t rows, people, firms;
    double movers; /* the share of rows at any firm, and not the person's own */
    bool has_classes;
} Panel;

static const lrtrain_table *make_panel(Panel panel, const char *formula) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,kind,x,y\n");
    for (size_t i = 0; i < panel.rows; i++) {
        const size_t person = i % panel.people, firm = random_unit(&generator) < panel.movers
                                                           ? random_below(&generator, panel.firms)
                                                           : person % panel.firms;
        const double x = normal(), z = x / 2 + sin((double)person) / 4 + cos((double)firm) / 4;
        /* Every level gets both classes, so that an optimum exists. */
        const double label = i < 4 * panel.people ? (double)(i / panel.people % 2) : z > normal();
        lr_buffer_format(&csv, "p%zu,f%zu,k%zu,%.4f,%.4f\n", person, firm,
                         random_below(&generator, 3), x, panel.has_classes ? label : z + normal());
    }
    const lrtrain_table *table = read_text(csv.data, &(lrtrain_read_options){.formula = formula});
    lr_buffer_free(&csv);
    return table;
}

/* Accelerated descent by rows keeps the whole Hessian, and here takes all the rows as one batch. */
static void check_against_whole_hessian(const lrtrain_table *table, double l2) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = l2;
    const lrtrain_result *fit = train(table, &settings);
    settings.mode = LRTRAIN_MINIBATCH;
    settings.batch_size = 1000000;
    settings.optimizer = LRTRAIN_ACCELERATED;
    const lrtrain_result *wanted = train(table, &settings);
    REQUIRE(fit && wanted && fit->status == LRTRAIN_CONVERGED && fit->epochs < 10);
    CHECK_NEAR(fit->cost, wanted->cost, 1e-12);
    for (size_t t = 0; t < fit->term_count; t++)
        CHECK(fabs(fit->terms[t].value - wanted->terms[t].value) < 1e-5);
}

static void absorbing_changes_no_fit(void) {
    for (int has_classes = 0; has_classes <= 1; has_classes++) {
        const Panel panel = {4000, 400, 110, 0.3, has_classes};
        check_against_whole_hessian(make_panel(panel, "y ~ who + x + kind + firm"), LRTRAIN_UNSET);
        check_against_whole_hessian(make_panel(panel, "y ~ who + x - 1"), 1e-3);
    }
}

static void nested_levels_are_left_out(void) {
    const lrtrain_result *fit =
        train(make_panel((Panel){1600, 400, 110, 0, false}, "y ~ who + firm + x"), nullptr);
    CHECK(fit && fit->left_out_count == 109 && fit->term_count == 401);
}

/* With no other term, a level's θ is a difference of two means. */
static void absorbed_levels_get_their_errors(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_result *fit =
        train(make_panel((Panel){3300, 1100, 1, 0, false}, "y ~ who"), &settings);
    REQUIRE(fit && !fit->no_stats);
    const double sigma = sqrt(2 * fit->cost * 3300 / 2200);
    CHECK_NEAR(fit->terms[0].std_error, sigma * sqrt(1.0 / 3), 1e-9);
    CHECK_NEAR(fit->terms[700].std_error, sigma * sqrt(2.0 / 3), 1e-9);
}

/* The same model twice: x and z span what x and near do. Powers of two keep that exact. */
typedef struct {
    size_t people;
    double nearness;
    bool has_classes;
    const char *cluster;
} Twins;

static const lrtrain_result *fit_twins(const char *terms, Twins twins) {
    constexpr int ROWS_EACH = 6;
    constexpr int FIRMS = 110;
    Buffer csv = {}, formula = {};
    generator = (Random){7};
    lr_buffer_put(&csv, "who,firm,x,z,near,twice,n,y\n");
    for (size_t i = 0; i < ROWS_EACH * twins.people; i++) {
        const double x = round(64 * normal()) / 64, z = round(64 * normal()) / 64, noise = normal(),
                     label = i < 2 * twins.people ? i < twins.people : x + z > 4 * noise;
        lr_buffer_format(&csv, "p%zu,f%zu,%.17g,%.17g,%.17g,%.17g,%zu,%.3f\n", i % twins.people,
                         random_below(&generator, FIRMS), x, z, x + twins.nearness * z, 2 * x,
                         1 + i % 3, twins.has_classes ? label : x + z * noise);
    }
    lr_buffer_format(&formula, "y ~ x + %s", terms);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = settings.robust = true;
    const lrtrain_read_options options = {
        .formula = formula.data, .weights = "n", .cluster = twins.cluster};
    const lrtrain_result *fit = train(read_text(csv.data, &options), &settings);
    lr_buffer_free(&csv);
    lr_buffer_free(&formula);
    return fit;
}

static void compare_twins(const char *apart, const char *near, Twins twins) {
    const lrtrain_result *wanted = fit_twins(apart, twins), *fit = fit_twins(near, twins);
    REQUIRE(fit && wanted && !fit->no_stats && fit->term_count == wanted->term_count);
    CHECK(fit->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(fit->terms[2].value * twins.nearness, wanted->terms[2].value, 1e-6);
    CHECK_NEAR(fit->terms[2].std_error * twins.nearness / wanted->terms[2].std_error, 1, 1e-6);
    for (size_t t = 3; t < fit->term_count; t += 50)
        if (!isnan(wanted->terms[t].std_error))
            CHECK_NEAR(fit->terms[t].std_error, wanted->terms[t].std_error, 1e-6);
}

static void check_twins(const char *apart, const char *near, Twins twins) {
    for (int variant = 0; variant < 4; variant++) {
        twins.has_classes = variant % 2;
        twins.cluster = variant / 2 ? "firm" : nullptr;
        compare_twins(apart, near, twins);
    }
}

static void nearly_collinear_columns_keep_their_robust_errors(void) {
    check_twins("z", "near", (Twins){300, .nearness = 0x1p-22});
}

static void and_so_they_do_beside_large_categories(void) {
    check_twins("z + firm + who", "near + twice + firm + who", (Twins){300, .nearness = 0x1p-22});
}

static void and_beside_levels_that_could_be_eliminated(void) {
    compare_twins("z + firm + who", "near + firm + who", (Twins){1020, .nearness = 0x1p-19});
    compare_twins("z + who", "near + who", (Twins){1020, .nearness = 0x1p-11, .cluster = "who"});
}

static void and_beside_more_levels_than_a_hessian_holds(void) {
    check_twins("z + firm + who", "near + twice + firm + who", (Twins){4100, .nearness = 0x1p-19});
}

/* Cholesky can tell it only from x, of which it is no multiple. */
static void a_combination_of_nearly_collinear_columns_is_left_out(void) {
    const lrtrain_result *fit = fit_twins("near + z + who", (Twins){300, .nearness = 0x1p-22});
    CHECK(fit && fit->left_out_count == 1);
}

/* With so many levels, a term that is so nearly x is left out. It must then explain no other. */
static void a_term_that_is_left_out_takes_no_other_with_it(void) {
    const lrtrain_result *fit = fit_twins("near + z + who", (Twins){4100, .nearness = 0x1p-21});
    CHECK(fit && fit->left_out_count == 1 && fabs(theta_of(fit, "z")) < 0.1);
}

static void a_small_difference_of_two_large_columns_is_left_out(void) {
    for (int table = 0; table < 6; table++) {
        Buffer csv = {};
        lr_buffer_put(&csv, "who,start,end,length,y\n");
        for (size_t i = 0; i < 12300; i++) {
            const size_t start = random_below(&generator, 100000),
                         length = random_below(&generator, 100);
            lr_buffer_format(&csv, "p%zu,%zu,%zu,%zu,%.3f\n", i % 4100, start, start + length,
                             length, normal());
        }
        const lrtrain_result *fit = train_text(csv.data);
        lr_buffer_free(&csv);
        CHECK(fit && fit->left_out_count == 1);
    }
}

static void one_vast_y_does_not_make_a_fit_look_perfect(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,x,y\nvast,f0,0,9999999999999\n");
    for (size_t i = 0; i < 12300; i++) {
        const double x = normal();
        lr_buffer_format(&csv, "p%zu,f%zu,%.3f,%.3f\n", i % 4100, random_below(&generator, 130), x,
                         2 * x + normal());
    }
    const lrtrain_table *table = read_text(csv.data, nullptr);
    lr_buffer_free(&csv);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_LBFGS;
    const lrtrain_result *fit = train(table, &settings), *wanted = train(table, nullptr);
    REQUIRE(fit && wanted);
    CHECK_NEAR(fit->cost, wanted->cost, 0.01);
}

/* Two markets that share only one of their very many observations. */
static const lrtrain_result *fit_markets(double count) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,n,y\np0,f109,1,5\n");
    for (size_t i = 0; i < 2000; i++)
        lr_buffer_format(&csv, "p%zu,f%zu,%g,%.3f\n", i % 300,
                         i % 2 * 55 + random_below(&generator, 55), count, normal());
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_read_options options = {.formula = "y ~ who + firm", .weights = "n"};
    const lrtrain_result *fit = train(read_text(csv.data, &options), &settings);
    lr_buffer_free(&csv);
    return fit;
}

/* A level across has the error σ. */
static void nearly_collinear_levels_keep_their_errors(void) {
    const lrtrain_result *fit = fit_markets(1e12);
    REQUIRE(fit && !fit->no_stats && !fit->left_out_count);
    CHECK_NEAR(fit->terms[fit->term_count - 1].std_error, sqrt(2 * fit->cost), 1e-8);
}

static void the_one_row_that_links_them_is_fitted_exactly(void) {
    const lrtrain_result *fit = fit_markets(1e15);
    REQUIRE(fit && !fit->left_out_count);
    CHECK_NEAR(fit->terms[0].value + theta_of(fit, "firm=f109"), 5, 1e-6);
}

static void pairs_past_the_memory_take_passes(void) {
    const lrtrain_table *table =
        make_panel((Panel){80000, 4000, 200, 1, false}, "y ~ x + who + firm");
    const lrtrain_result *listed = train(table, nullptr);
    context.memory = MIB;
    const lrtrain_result *fit = train(table, nullptr);
    REQUIRE(listed && fit && fit->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(theta_of(fit, "x"), theta_of(listed, "x"), 1e-9);
    CHECK_NEAR(fit->cost, listed->cost, 1e-13);
}

void level_tests(void) {
    RUN(absorbing_changes_no_fit);
    RUN(nested_levels_are_left_out);
    RUN(absorbed_levels_get_their_errors);
    RUN(nearly_collinear_columns_keep_their_robust_errors);
    RUN(and_so_they_do_beside_large_categories);
    RUN(and_beside_levels_that_could_be_eliminated);
    RUN(and_beside_more_levels_than_a_hessian_holds);
    RUN(a_combination_of_nearly_collinear_columns_is_left_out);
    RUN(nearly_collinear_levels_keep_their_errors);
    RUN(the_one_row_that_links_them_is_fitted_exactly);
    RUN(a_term_that_is_left_out_takes_no_other_with_it);
    RUN(a_small_difference_of_two_large_columns_is_left_out);
    RUN(one_vast_y_does_not_make_a_fit_look_perfect);
    RUN(pairs_past_the_memory_take_passes);
}
