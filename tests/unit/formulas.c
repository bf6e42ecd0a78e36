/* Formulas and inference. Figures said to be R's are from R 4.2 on the same rows. */
#include "synthetic.h"

#include "model/distributions.h"

#include <string.h>

static const char rows[] =
    "a,b,g,h,firm,y\n1,2,p,u,1,3.1\n2,1,q,u,1,4.7\n3,5,r,v,2,9.2\n4,3,p,v,2,7.4\n"
    "5,8,q,v,3,14.9\n6,1,r,u,3,8.3\n7,4,p,u,4,12.6\n8,9,q,u,4,19.5\n9,2,r,v,5,11.8\n"
    "11,7,p,v,5,17.2\n12,3,q,v,6,16.4\n15,6,r,u,6,22.3\n";

static lrtrain_table *read_formula(const char *csv, const char *formula) {
    return read_text(csv, &(lrtrain_read_options){.formula = formula});
}

static const lrtrain_result *fit_stats(const lrtrain_table *table) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    return train(table, &settings);
}

static void check_terms(const char *formula, const char *wanted) {
    const lrtrain_result *fit = train(read_formula(rows, formula), nullptr);
    Phrase names = {};
    for (size_t t = 0; fit && t < fit->term_count; t++)
        lr_phrase_add(&names, "%s%s", t ? " " : "", fit->terms[t].name);
    check(strcmp(names.text, wanted) == 0, names.text, __FILE__, __LINE__);
}

static void terms_are_rs(void) {
    check_terms("y ~ a:b + log(b+1) + A", "(bias) log(b + 1) a a:b");
    check_terms("y ~ (a + b + h)^2 - a:b", "(bias) a b h=v a:h=v b:h=v");
    check_terms("y ~ g + a:g", "(bias) g=q g=r g=p:a g=q:a g=r:a");
    check_terms("y ~ 0 + a * g", "a g=p g=q g=r a:g=q a:g=r");
    check_terms("y ~ h / b", "(bias) h=v h=u:b h=v:b");
    check_terms("y ~ . - firm - g + a^2", "(bias) a b h=v I(a^2)");
    check_terms("y ~ poly(a, b, 2)", "(bias) poly(a, b, 2)1.0 poly(a, b, 2)2.0 poly(a, b, 2)0.1 "
                                     "poly(a, b, 2)1.1 poly(a, b, 2)0.2");
    check_terms("y ~ C(`firm`) - 1", "firm=1 firm=2 firm=3 firm=4 firm=5 firm=6");
    check_terms("y ~ a * b - b - a:b", "(bias) a");
    check_terms("y ~ 1", "(bias)");
}

static void arithmetic_binds_as_in_r(void) {
    /* -2^2 is -4, 2^3^0 is 2, and 8/2/2 is 2: so the term is 2a - 4 + (a > 3). */
    const lrtrain_result *fit =
        train(read_formula("a,y\n1,-2\n2,0\n3,2\n4,5\n5,7\n",
                           "y ~ I(-2^2 + 2^3^0 * a * 8/2/2/2 + (a > 3)) - 1"),
              nullptr);
    CHECK(fit && fabs(fit->terms[0].value - 1) < 1e-15 && fit->cost < 1e-28);
}

static void a_spline_is_rs(void) {
    const lrtrain_result *fit = train(read_formula(rows, "y ~ ns(a, 3)"), nullptr);
    REQUIRE(fit);
    CHECK_NEAR(theta_of(fit, "ns(a, 3)1"), 8.19020735609816, 1e-10);
    CHECK_NEAR(theta_of(fit, "ns(a, 3)3"), 14.0269666711179, 1e-10);
    double h[2];
    CHECK(lrtrain_predict_arrays(
        &context, fit->model,
        &(lrtrain_arrays){2, 1, (const double[]){-3, 40}, .names = (const char *[]){"a"}}, h));
    CHECK_NEAR(h[0], -7.04998912883551, 1e-10);
    CHECK_NEAR(h[1], 54.8975388066582, 1e-10);
}

static void a_formula_is_its_columns_written_out(void) {
    const People people = make_people(400, 2);
    Buffer csv = {};
    lr_buffer_put(&csv, "a,b,ab,square,y\n");
    for (const Person *p = people.rows; p < people.rows + people.count; p++)
        lr_buffer_format(&csv, "%.17g,%.17g,%.17g,%.17g,%g\n", p->x[0], p->x[1], p->x[0] * p->x[1],
                         p->x[1] * p->x[1], p->y);
    const lrtrain_table *made = read_formula(csv.data, "y ~ a * b + b^2"),
                        *written = read_text(
                            csv.data, &(lrtrain_read_options){
                                          .features = {(const char *[]){"a,b,square,ab"}, 1}});
    lr_buffer_free(&csv);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = 0.01;
    settings.folds = 3;
    for (settings.mode = LRTRAIN_MODE_AUTO; settings.mode <= LRTRAIN_LBFGS; settings.mode++) {
        const lrtrain_result *first = train(made, &settings), *second = train(written, &settings);
        REQUIRE(first && second);
        CHECK_NEAR(theta_of(first, "a:b"), theta_of(second, "ab"), 1e-9);
        CHECK_NEAR(first->cv.metrics.cross_entropy, second->cv.metrics.cross_entropy, 1e-9);
    }
}

static void a_gap_is_filled_before_its_terms_are_made(void) {
    const lrtrain_result *gap =
                             train(read_formula("a,y\n1,2\n,5\n3,4\n8,1\n", "y ~ log(a)"), nullptr),
                         *mean = train(read_formula("a,y\n1,2\n4,5\n3,4\n8,1\n", "y ~ log(a)"),
                                       nullptr);
    REQUIRE(gap && mean && gap->filled_cells == 1);
    CHECK_NEAR(gap->terms[1].value, mean->terms[1].value, 1e-14);
}

static void held_out_rows_move_no_knot(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.holdout = 0.5;
    const lrtrain_result *fit = train(read_formula(rows, "y ~ ns(a, 2)"), &settings);
    REQUIRE(fit && fit->training.rows == 6);
    CHECK_HAS(lrtrain_model_text(fit->model), "\"knots\": [");
    CHECK(!strstr(lrtrain_model_text(fit->model), "[1, 6.5, 15]"));
}

static void counts_and_proportions_are_rows_written_out(void) {
    static const char grouped[] = "x,k,n,p\n0,1,4,0.25\n1,4,5,0.8\n2,,3,\n";
    const lrtrain_result *fits[] = {
        fit_stats(read_formula(grouped, "cbind(k, n - k) ~ x")),
        fit_stats(read_text(
            grouped,
            &(lrtrain_read_options){.formula = "I(k/n) ~ x", .weights = "n", .proportions = true})),
        fit_stats(read_text(grouped, &(lrtrain_read_options){.drop = {(const char *[]){"k"}, 1},
                                                             .weights = "n",
                                                             .classes = true,
                                                             .proportions = true}))};
    for (size_t i = 0; i < COUNT_OF(fits); i++) {
        REQUIRE(fits[i] && fits[i]->term_count == 2 && fits[i]->weight == 9);
        CHECK_NEAR(fits[i]->terms[1].value, log(12), 1e-12);
        CHECK_NEAR(fits[i]->terms[1].std_error, sqrt(1 + 1.0 / 3 + 1.0 / 4 + 1), 1e-12);
    }
}

static void arrays_take_a_formula(void) {
    const double x[] = {1, 2, 3, 4}, y[] = {0, 2 * log(2), 2 * log(3), 2 * log(4)};
    const lrtrain_result *fit =
        train(table_of(&(lrtrain_arrays){4, 1, x, y, .formula = "y ~ log(col1)"}), nullptr);
    double h[2];
    REQUIRE(fit &&
            lrtrain_predict_arrays(&context, fit->model,
                                   &(lrtrain_arrays){2, 1, .x = (const double[]){-1, 10}}, h));
    CHECK(isnan(h[0]));
    CHECK_NEAR(h[1], log(100), 1e-14);
    CHECK(!table_of(&(lrtrain_arrays){4, 1, x, y, .formula = "y ~ log(col1 - 2)"}));
    CHECK_HAS(context.error.message, "row 0: log(col1 - 2)");
    CHECK(!table_of(&(lrtrain_arrays){4, 1, x, y, .formula = "y ~ col2"}));
    CHECK_HAS(context.error.message, "\"col1\"");
}

static void a_mistake_is_pointed_at(void) {
    static const char *const mistakes[][2] = {
        {"y ~ lg(a)", "\"y ~ -->lg(a)\": there is no function \"lg\"; the nearest is log"},
        {"y ~ a + frim", "-->frim\": "},
        {"y ~ a + frim", "is \"firm\""},
        {"y a", "y -->a\": a ~"},
        {"y ~ a b", "a -->b\": an operator"},
        {"y ~ (a", "closing bracket"},
        {"y ~ a +", "a +-->\": a column"},
        {"y ~ I(g == 'p')", "quoted text"},
        {"y ~ `a", "never closed"},
        {"y ~ 2a", "backticks"},
        {"y ~ a * 2", "inside I()"},
        {"y ~ a > 1", "inside I()"},
        {"y ~ log(g)", "g is a category"},
        {"y ~ log(a, 2)", "one argument"},
        {"y ~ I(a:b)", "one number"},
        {"y ~ ns(a)", "whole number"},
        {"y ~ poly(a, 0.5)", "whole number"},
        {"y ~ ns(a, knots = 3)", "named arguments"},
        {"y ~ (a + b)^a", "whole number"},
        {"y ~ factor(a + b)", "one column"},
        {"cbind(y) ~ a", "failures"},
        {"y ~ y + a", "not on the right"},
        {"y ~ poly(a, b, firm, 50)", "limit of 10000"},
        {"y ~ log(b - 1)", "line 3: log(b - 1) has no valid value where b is 1"},
        {"cbind(a, y - 4) ~ b", "line 2: cbind(a, y - 4)"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        CHECK(!read_formula(rows, mistakes[i][0]));
        CHECK_HAS(context.error.message, mistakes[i][1]);
    }
    CHECK(!read_formula("a,y\n1,\n2,\n3,1\n0,2\n", "y ~ log(a)"));
    CHECK_HAS(context.error.message, "line 5");
    CHECK(!train(read_formula("a,y\n0,1\n0,2\n0,4\n1,3\n", "y ~ ns(a, 2)"), nullptr));
    CHECK_HAS(context.error.message, "tie at one end");
}

static void a_formula_past_a_limit_is_refused(void) {
    static const struct {
        const char *start, *piece, *end, *message;
        size_t times;
    } cases[] = {
        {"y ~ a", " + a", "", "limit of 10000 bytes", 3000},
        {"y ~ ", "(", "a", "nesting", 200},
        {"y ~ I(a", "+a", ")", "operations", 200},
        {"y ~ (a+b+log(a)+log(b)+exp(a)+exp(b)+abs(a)+abs(b)+firm)", "^9", "", "8 variables", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {};
        lr_buffer_put(&text, cases[i].start);
        lr_buffer_repeat(&text, cases[i].piece, cases[i].times);
        lr_buffer_put(&text, cases[i].end);
        CHECK(!read_formula(rows, text.data));
        CHECK_HAS(context.error.message, cases[i].message);
        lr_buffer_free(&text);
    }
}

/* ---- Inference ---- */

static void robust_and_clustered_errors_are_rs(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.robust = true;
    const lrtrain_result *robust = train(read_formula(rows, "y ~ a + g"), &settings),
                         *clustered = train(
                             read_text(rows, &(lrtrain_read_options){.formula = "y ~ . - b - h",
                                                                     .cluster = "firm"}),
                             nullptr);
    REQUIRE(robust && clustered && clustered->term_count == 4 && clustered->test_count == 1);
    CHECK_NEAR(robust->terms[1].std_error, 0.212016663382634, 1e-10);
    CHECK_NEAR(clustered->terms[0].std_error, 1.35418901691943, 1e-10);
    CHECK_NEAR(clustered->tests->statistic, 0.810777278560036, 1e-10);
    CHECK_NEAR(clustered->tests->p_value, 0.495478833655995, 1e-10);
}

static void a_sandwich_of_zero_is_no_standard_error(void) {
    const lrtrain_result *fit = train(
        read_text(rows, &(lrtrain_read_options){.formula = "y ~ g", .cluster = "g"}), nullptr);
    REQUIRE(fit && !fit->test_count);
    CHECK(isnan(fit->terms[1].p_value) && isnan(fit->training.metrics.f_statistic));
    CHECK_HAS(notes.data, "no standard error");
}

static void a_sampled_proportion_is_one_observation(void) {
    static const char csv[] = "x,k,n,one\n1,1,9,1\n2,4,8,1\n3,3,7,1\n4,8,9,1\n";
    const lrtrain_result *sampled = fit_stats(read_text(
                             csv, &(lrtrain_read_options){.formula = "cbind(k, n - k) ~ x",
                                                          .weights = "one",
                                                          .sampling_weights = true})),
                         *clustered = fit_stats(
                             read_text(csv, &(lrtrain_read_options){
                                                .formula = "cbind(k, n - k) ~ x", .cluster = "x"}));
    REQUIRE(sampled && clustered);
    /* Only n differs: 4 rows, or 33 trials. */
    CHECK_NEAR(sampled->terms[1].std_error, clustered->terms[1].std_error * sqrt(3.0 / 2 * 31 / 32),
               1e-12);
}

static void robust_errors_count_a_count_as_rows(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.robust = true;
    const lrtrain_result *counted = train(read_text("x,n,y\n1,2,1\n2,1,5\n3,3,4\n",
                                                    &(lrtrain_read_options){.weights = "n"}),
                                          &settings),
                         *written = train(read_text("x,y\n1,1\n1,1\n2,5\n3,4\n3,4\n3,4\n", nullptr),
                                          &settings);
    REQUIRE(counted && written);
    CHECK_NEAR(counted->terms[1].std_error, written->terms[1].std_error, 1e-13);
}

/* At each size, since matrices are padded in several ways. */
static void clusters_of_one_row_give_robust_errors(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.robust = true;
    for (int levels = 5; levels < 140; levels += 8) {
        Buffer csv = {};
        lr_buffer_put(&csv, "n,g,x,y\n");
        for (int i = 0; i < 3 * levels; i++)
            lr_buffer_format(&csv, "%d,g%d,%g,%g\n", i, i % levels, normal(), normal());
        const lrtrain_result *robust = train(read_formula(csv.data, "y ~ x + g"), &settings),
                             *clustered = train(
                                 read_text(csv.data, &(lrtrain_read_options){.formula = "y ~ x + g",
                                                                             .cluster = "n"}),
                                 nullptr);
        lr_buffer_free(&csv);
        REQUIRE(robust && clustered);
        CHECK_NEAR(clustered->terms[levels].std_error, robust->terms[levels].std_error, 1e-10);
    }
}

static void a_cluster_stays_whole(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.holdout = 0.5;
    settings.sample_rows = 100;
    const lrtrain_table *table =
        read_text(rows, &(lrtrain_read_options){.formula = "y ~ firm", .cluster = "firm"});
    for (settings.seed = 1; settings.seed <= 5; settings.seed++) {
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->holdout.sample.count == 6);
        for (size_t i = 0; i < 6; i += 2)
            CHECK(fit->holdout.sample.rows[i].x[0] == fit->holdout.sample.rows[i + 1].x[0]);
    }
    CHECK(!read_text("x,c,y\n1,a,1\n2,,2\n3,b,2\n", &(lrtrain_read_options){.cluster = "c"}));
    CHECK_HAS(context.error.message, "line 3: the cluster");
}

/* In a table of counts, Firth's fit adds a half to each cell. */
static void firth_adds_a_half(void) {
    const lrtrain_table *table =
        read_text("g,n,y\na,6,0\na,2,1\nb,5,1\n", &(lrtrain_read_options){.weights = "n"});
    const lrtrain_result *fit = fit_stats(table);
    REQUIRE(fit && fit->status == LRTRAIN_SEPARATED &&
            fit->settings.firth == LRTRAIN_FIRTH_ALWAYS && !fit->no_stats);
    CHECK_NEAR(fit->terms[0].value, log(2.5 / 6.5), 1e-9);
    CHECK_NEAR(fit->terms[1].value, log(5.5 / 0.5 * 6.5 / 2.5), 1e-9);
    CHECK_NEAR(fit->terms[0].std_error, sqrt(81 / (8 * 2.5 * 6.5)), 1e-9);
}

static void the_tails_of_f_are_rs(void) {
    CHECK_NEAR(lr_f_tail(2.5, 3, 17), 0.0942828050789479, 1e-12);
    CHECK_NEAR(lr_f_tail(40, 4, 900), 7.24208605650357e-31, 1e-12);
    CHECK_NEAR(lr_f_tail(1.7, 5, INFINITY), 0.130747789274425, 1e-12);
    CHECK_NEAR(lr_f_tail(2.1, 1000, INFINITY), 2.85854509454301e-80, 1e-10);
}

/* With two rows a person, the slope is that of the differences within each. */
static void a_large_category_is_absorbed(void) {
    constexpr int PEOPLE = 4200;
    Buffer panel = {}, differences = {};
    lr_buffer_put(&panel, "who,age,x,y\n");
    lr_buffer_put(&differences, "x,y\n");
    for (int p = 0; p < PEOPLE; p++) {
        const int x = p % 7, dx = p % 5 - 2, y = p % 11, dy = dx + p % 3 - 1;
        lr_buffer_format(&panel, "p%d,%d,%d,%d\np%d,%d,%d,%d\n", p, p % 50, x, y, p, p % 50, x + dx,
                         y + dy);
        lr_buffer_format(&differences, "%d,%d\n", dx, dy);
    }
    const lrtrain_table *whole = read_formula(panel.data, "y ~ age + who + x"),
                        *within = read_formula(differences.data, "y ~ x - 1");
    CHECK(!read_formula(panel.data, "y ~ x * who"));
    CHECK_HAS(context.error.message, "limit of 2000");
    lr_buffer_free(&panel);
    lr_buffer_free(&differences);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    for (int robust = 0; robust <= 1; robust++) {
        settings.robust = robust;
        const lrtrain_result *fit = train(whole, &settings), *wanted = train(within, &settings);
        REQUIRE(fit && wanted && fit->left_out_count == 1);
        CHECK_HAS(fit->left_out->reason, "levels of who");
        CHECK_NEAR(fit->terms[fit->term_count - 1].value, wanted->terms->value, 1e-7);
        CHECK_NEAR(fit->terms[fit->term_count - 1].std_error, wanted->terms->std_error, 1e-7);
    }
}

/* In pairs with one of each class and x of 0 and 1, θ is twice the log odds that 1 goes with 1. */
static void levels_of_one_class_cost_no_errors(void) {
    Buffer csv = {};
    /* The last has both classes, until the row of a firm with only one is set aside. */
    lr_buffer_put(&csv, "who,firm,x,y\nz,alone,0,1\nz,f0,1,0\n");
    for (int p = 0; p < 4500; p++)
        lr_buffer_format(&csv, "p%d,f%d,0,%d\np%d,f%d,1,%d\n", p, p / 30, p % 5 < 2, p, p / 30,
                         p % 5 != 1 && p % 10 != 2);
    const lrtrain_result *fit = fit_stats(read_formula(csv.data, "y ~ x + who + firm"));
    lr_buffer_free(&csv);
    REQUIRE(fit && fit->status == LRTRAIN_SEPARATED && !fit->no_stats);
    CHECK_NEAR(theta_of(fit, "x"), 2 * log(2.5), 1e-6);
    CHECK(fit->epochs < 100);
    CHECK(fit->terms[1].std_error > 0 && fit->training.metrics.accuracy > 0.79);
}

void formula_tests(void) {
    RUN(terms_are_rs);
    RUN(arithmetic_binds_as_in_r);
    RUN(a_spline_is_rs);
    RUN(a_formula_is_its_columns_written_out);
    RUN(a_gap_is_filled_before_its_terms_are_made);
    RUN(held_out_rows_move_no_knot);
    RUN(counts_and_proportions_are_rows_written_out);
    RUN(arrays_take_a_formula);
    RUN(a_mistake_is_pointed_at);
    RUN(a_formula_past_a_limit_is_refused);
    RUN(robust_and_clustered_errors_are_rs);
    RUN(a_sandwich_of_zero_is_no_standard_error);
    RUN(a_sampled_proportion_is_one_observation);
    RUN(robust_errors_count_a_count_as_rows);
    RUN(clusters_of_one_row_give_robust_errors);
    RUN(a_cluster_stays_whole);
    RUN(firth_adds_a_half);
    RUN(the_tails_of_f_are_rs);
    RUN(a_large_category_is_absorbed);
    RUN(levels_of_one_class_cost_no_errors);
}
