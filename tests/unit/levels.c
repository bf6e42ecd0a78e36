/* Large categories, which the Hessian absorbs, against the same fits without that. The tables are
 * synthetic. */
#include "check.h"

typedef struct {
    size_t rows, people, firms;
    double movers; /* the share of rows at any firm, and not the person's own */
    bool has_classes;
} Panel;

static const lrtrain_table *make_panel(Panel panel, const char *formula) {
    Buffer csv = {0};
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
        train(make_panel((Panel){1600, 400, 110, 0, false}, "y ~ who + firm + x"), NULL);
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
    enum { ROWS_EACH = 6, FIRMS = 110 };
    Buffer csv = {0}, formula = {0};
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

static void check_twins(const char *apart, const char *near, Twins twins) {
    for (int variant = 0; variant < 4; variant++) {
        twins.has_classes = variant % 2;
        twins.cluster = variant / 2 ? "firm" : NULL;
        const lrtrain_result *wanted = fit_twins(apart, twins), *fit = fit_twins(near, twins);
        REQUIRE(fit && wanted && !fit->no_stats && fit->term_count == wanted->term_count);
        CHECK(fit->status == LRTRAIN_CONVERGED);
        CHECK_NEAR(fit->terms[2].value * twins.nearness, wanted->terms[2].value, 1e-6);
        CHECK_NEAR(fit->terms[2].std_error * twins.nearness / wanted->terms[2].std_error, 1, 1e-6);
        for (size_t t = 3; t < fit->term_count; t += 50)
            if (!isnan(wanted->terms[t].std_error))
                CHECK_NEAR(fit->terms[t].std_error, wanted->terms[t].std_error, 1e-6);
    }
}

static void nearly_collinear_columns_keep_their_robust_errors(void) {
    check_twins("z", "near", (Twins){300, .nearness = 0x1p-22});
}

static void and_so_they_do_beside_large_categories(void) {
    check_twins("z + firm + who", "near + twice + firm + who", (Twins){300, .nearness = 0x1p-22});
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
        Buffer csv = {0};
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
    Buffer csv = {0};
    lr_buffer_put(&csv, "who,firm,x,y\nvast,f0,0,9999999999999\n");
    for (size_t i = 0; i < 12300; i++) {
        const double x = normal();
        lr_buffer_format(&csv, "p%zu,f%zu,%.3f,%.3f\n", i % 4100, random_below(&generator, 130), x,
                         2 * x + normal());
    }
    const lrtrain_table *table = read_text(csv.data, NULL);
    lr_buffer_free(&csv);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_LBFGS;
    const lrtrain_result *fit = train(table, &settings), *wanted = train(table, NULL);
    REQUIRE(fit && wanted);
    CHECK_NEAR(fit->cost, wanted->cost, 0.01);
}

/* The same model twice, as `near` is d / 10,000 plus a number for each level. Some have one class.
 */
static void sure_rows_do_not_hold_back_a_large_coefficient(void) {
    Buffer csv = {0};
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

/* Two markets that share only one of their very many observations, so a level across has the error
 * σ. */
static void nearly_collinear_levels_keep_their_errors(void) {
    Buffer csv = {0};
    lr_buffer_put(&csv, "who,firm,n,y\np0,f109,1,0\n");
    for (size_t i = 0; i < 2000; i++)
        lr_buffer_format(&csv, "p%zu,f%zu,1e12,%.3f\n", i % 300,
                         i % 2 * 55 + random_below(&generator, 55), normal());
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    const lrtrain_read_options options = {.formula = "y ~ who + firm", .weights = "n"};
    const lrtrain_result *fit = train(read_text(csv.data, &options), &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && !fit->no_stats && !fit->left_out_count);
    CHECK_NEAR(fit->terms[fit->term_count - 1].std_error, sqrt(2 * fit->cost), 1e-8);
}

static void pairs_past_the_memory_take_passes(void) {
    const lrtrain_table *table =
        make_panel((Panel){80000, 4000, 200, 1, false}, "y ~ x + who + firm");
    const lrtrain_result *listed = train(table, NULL);
    context.memory = MIB;
    const lrtrain_result *fit = train(table, NULL);
    REQUIRE(listed && fit && fit->status == LRTRAIN_CONVERGED);
    CHECK_NEAR(theta_of(fit, "x"), theta_of(listed, "x"), 1e-9);
    CHECK_NEAR(fit->cost, listed->cost, 1e-13);
}

/* Pairs as in a matched study, after a baseline person and a firm that have only one class. */
static void a_sure_baseline_and_a_term_of_the_levels_spoil_nothing(void) {
    Buffer csv = {0};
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
    Buffer csv = {0};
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

/* Too little memory for the links, so the separation is not found. */
static void newton_gives_way_when_it_crawls(void) {
    const lrtrain_table *table = make_chains(true);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_NEWTON;
    settings.epochs = 30;
    context.memory = MIB;
    const lrtrain_result *fit = train(table, &settings);
    CHECK(fit && fit->settings.mode == LRTRAIN_LBFGS && fit->status == LRTRAIN_MAX_EPOCHS);
}

void level_tests(void) {
    RUN(absorbing_changes_no_fit);
    RUN(nested_levels_are_left_out);
    RUN(absorbed_levels_get_their_errors);
    RUN(nearly_collinear_columns_keep_their_robust_errors);
    RUN(and_so_they_do_beside_large_categories);
    RUN(and_beside_more_levels_than_a_hessian_holds);
    RUN(a_combination_of_nearly_collinear_columns_is_left_out);
    RUN(nearly_collinear_levels_keep_their_errors);
    RUN(a_term_that_is_left_out_takes_no_other_with_it);
    RUN(a_small_difference_of_two_large_columns_is_left_out);
    RUN(one_vast_y_does_not_make_a_fit_look_perfect);
    RUN(sure_rows_do_not_hold_back_a_large_coefficient);
    RUN(a_sure_baseline_and_a_term_of_the_levels_spoil_nothing);
    RUN(pairs_past_the_memory_take_passes);
    RUN(levels_that_separate_together_are_found);
    RUN(newton_gives_way_when_it_crawls);
}
