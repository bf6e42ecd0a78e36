/* Exact fits, inference and judging, against closed forms. */
#include "synthetic.h"

static lrtrain_settings with_stats(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    return settings;
}

/* For a table of counts, θ is a log odds ratio and its variance is Σ 1/count. */
static void a_two_by_two_table(void) {
    const lrtrain_settings settings = with_stats();
    const lrtrain_result *fit = train(read_text("g,n,y\na,30,0\na,10,1\nb,15,0\nb,45,1\nc,0,2\n",
                                                &(lrtrain_read_options){.weights = "n"}),
                                      &settings);
    REQUIRE(fit && fit->term_count == 2);
    CHECK_NEAR(fit->terms[0].value, log(10.0 / 30), 1e-13);
    CHECK_NEAR(fit->terms[1].value, log(9), 1e-13);
    CHECK_NEAR(fit->terms[1].std_error, sqrt(1.0 / 30 + 1.0 / 10 + 1.0 / 15 + 1.0 / 45), 1e-13);
    CHECK_NEAR(fit->training.metrics.log_likelihood, 75 * log(0.75) + 25 * log(0.25), 1e-14);
    CHECK_NEAR(fit->training.metrics.auc, (45 * 30 + (45 * 15 + 10 * 30) / 2.0) / (55 * 45), 1e-14);
}

static void softmax_of_counts(void) {
    const lrtrain_table *table = read_text("g,n,y\na,4,p\na,8,q\na,2,r\nb,5,p\nb,5,q\nb,20,r\n",
                                           &(lrtrain_read_options){.weights = "n"});
    lrtrain_settings settings = with_stats();
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit && fit->term_count == 6);
    CHECK(fit->terms[0].value == 0 && fit->terms[1].value == 0);
    CHECK_NEAR(fit->terms[2].value, log(2), 1e-12);
    CHECK_NEAR(fit->terms[5].value, log(8), 1e-12);
    CHECK_NEAR(fit->terms[5].std_error, sqrt(1.0 / 4 + 1.0 / 2 + 1.0 / 5 + 1.0 / 20), 1e-12);
    settings.l2 = 0.1;
    fit = train(table, &settings);
    REQUIRE(fit && fit->no_stats);
    CHECK(fabs(fit->terms[0].value + fit->terms[2].value + fit->terms[4].value) < 1e-14);
    CHECK(fabs(fit->terms[1].value + fit->terms[3].value + fit->terms[5].value) < 1e-12);
}

/* Sxx = 5, Sxy = 7, Syy = 10, and so the residual sum of squares is 0.2. */
static void a_line_through_four_points(void) {
    const lrtrain_table *table = read_text("x,y\n1,1\n2,2\n3,4\n4,5\n", nullptr);
    lrtrain_settings settings = with_stats();
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit);
    CHECK_NEAR(fit->terms[0].value, -0.5, 1e-15);
    CHECK_NEAR(fit->terms[1].value, 1.4, 1e-15);
    CHECK_NEAR(fit->terms[0].std_error, sqrt(0.1 * 1.5), 1e-14);
    CHECK_NEAR(fit->terms[1].p_value, 1 - sqrt(0.98), 1e-12); /* with 2 degrees of freedom, 1 - r */
    CHECK_NEAR(fit->training.metrics.r2, 0.98, 1e-14);
    CHECK_NEAR(fit->training.metrics.mae, 0.2, 1e-14);
    settings.bias = false;
    fit = train(table, &settings);
    REQUIRE(fit && fit->term_count == 1);
    CHECK_NEAR(fit->terms[0].value, 37.0 / 30, 1e-15);
    CHECK_NEAR(fit->training.metrics.r2, 37.0 * 37 / 30 / 46, 1e-14);
}

/* With orthonormal features, each θ is its least-squares value shrunk by λ₁ and divided by 1 + λ₂.
 */
static void penalties_on_orthogonal_features(void) {
    const lrtrain_table *table =
        read_text("a,b,y\n-10,-1,-2.1\n-10,1,-1.9\n10,-1,3.9\n10,1,4.1\n", nullptr);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l1 = 0.5;
    settings.l2 = 1;
    for (settings.mode = LRTRAIN_MODE_AUTO; settings.mode <= LRTRAIN_LBFGS; settings.mode++) {
        const lrtrain_result *fit = train(table, &settings);
        CHECK_NEAR(theta_of(fit, "a"), (3 - 0.5) / 2 / 10,
                   settings.mode == LRTRAIN_STOCHASTIC || settings.mode == LRTRAIN_MINIBATCH
                       ? 0.05
                       : 1e-4);
        CHECK(theta_of(fit, "b") == 0);
    }
    settings = lrtrain_default_settings();
    settings.l2 = 100;
    settings.scale = false;
    CHECK_NEAR(theta_of(train(table, &settings), "a"), 30.0 / (100 + 100), 1e-15);
}

static void the_lasso_copes_with_near_twins(void) {
    constexpr int ROWS = 200;
    constexpr int COLUMNS = 6;
    double x[ROWS][COLUMNS], y[ROWS] = {};
    for (size_t i = 0; i < ROWS; i++) {
        const double common = normal();
        for (size_t j = 0; j < COLUMNS; j++)
            y[i] += (x[i][j] = common + 0.01 * normal()) * ((double)j - 2) + 0.001 * normal();
    }
    const lrtrain_table *table =
        table_of(&(lrtrain_arrays){.rows = ROWS, .columns = COLUMNS, .x = *x, .y = y});
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l1 = 1e-4;
    const lrtrain_result *newton = train(table, &settings);
    settings.mode = LRTRAIN_LBFGS;
    const lrtrain_result *lbfgs = train(table, &settings);
    REQUIRE(newton && lbfgs && newton->status == LRTRAIN_CONVERGED && newton->epochs < 5);
    CHECK_NEAR(newton->cost, lbfgs->cost, 1e-9);
}

/* A polynomial whose coefficients are all 1, plus huge residuals. Those are a high difference,
 * which is orthogonal to every power, so the answer stays 1: Wampler's construction. */
static void an_ill_conditioned_polynomial_keeps_its_digits(void) {
    constexpr int ROWS = 21;
    constexpr int DEGREE = 10;
    double x[ROWS][DEGREE], y[ROWS], binomial = 1;
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = 1 + 1000 * binomial;
        binomial = -binomial * (double)(ROWS - 1 - i) / (double)(i + 1);
        for (size_t j = 0; j < DEGREE; j++)
            y[i] += x[i][j] = (double)(i + 10) * (j ? x[i][j - 1] : 1);
    }
    const lrtrain_result *fit = train(
        table_of(&(lrtrain_arrays){.rows = ROWS, .columns = DEGREE, .x = *x, .y = y}), nullptr);
    REQUIRE(fit && fit->term_count == DEGREE + 1);
    for (size_t t = 0; t < fit->term_count; t++)
        CHECK_NEAR(fit->terms[t].value, 1, 1e-10);
}

static void timestamps_only_move_the_bias(void) {
    const People people = make_people(300, 2);
    const lrtrain_result *plain = train(read_people(people), nullptr);
    for (size_t i = 0; i < people.count; i++)
        people.rows[i].x[2] = round(people.rows[i].x[2] * 1000) + 1.7e9;
    CHECK_NEAR(1000 * theta_of(train(read_people(people), nullptr), "c"), theta_of(plain, "c"),
               1e-11);
}

static void a_saturated_start_does_not_trap_an_exact_fit(void) {
    const lrtrain_table *table = read_people(make_people(100, 2));
    lrtrain_settings settings = lrtrain_default_settings();
    const lrtrain_result *from_zero = train(table, &settings);
    settings.init = (const double[]){0, 50, 50, 50, 0, 0};
    settings.init_count = 6;
    for (settings.mode = LRTRAIN_NEWTON; settings.mode <= LRTRAIN_LBFGS; settings.mode++)
        CHECK_NEAR(theta_of(train(table, &settings), "a"), theta_of(from_zero, "a"), 1e-7);
}

static void balance_weighs_the_classes_equally(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.balance = true;
    const lrtrain_result *fit =
        train(read_text("g,y\na,0\na,0\na,0\na,1\nb,0\nb,1\n", nullptr), &settings);
    CHECK_NEAR(theta_of(fit, "(bias)"), log(2.0 / 3), 1e-12);
}

/* A mean fitted without a row misses it by n / (n - 1) times its deviation. */
static void leave_one_out_of_a_mean(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.folds = 4;
    const lrtrain_result *fit = train(read_text("y\n1\n2\n4\n9\n", nullptr), &settings);
    REQUIRE(fit && fit->cv.rows == 4);
    CHECK_NEAR(fit->cv.metrics.mse, 9.5 * 16 / 9, 1e-14);
}

static void holdout_is_stratified_and_unseen(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "x,y\n");
    for (int i = 0; i < 100; i++)
        lr_buffer_format(&csv, "%d,%d\n", i, i % 10 == 0);
    const lrtrain_table *table = read_text(csv.data, nullptr);
    lr_buffer_free(&csv);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.holdout = 0.3;
    for (settings.seed = 1; settings.seed <= 5; settings.seed++) {
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->training.rows == 70 && fit->holdout.rows == 30);
        CHECK_NEAR(fit->curve->holdout.error_rate, 0.9, 1e-15);
        /* The centre is the mean of 70 whole numbers, and not that of all 100. */
        const double sum = 70 * first_in_model(fit, "\"center\":");
        CHECK(fabs(sum - round(sum)) < 1e-9 && round(sum) != 70 * 49.5);
    }
}

static void auc_counts_the_pairs(void) {
    const People people = make_people(700, 2);
    const lrtrain_settings settings = with_stats();
    double wins = 0, pairs = 0;
    for (size_t i = 0; i < people.count; i++)
        *people.rows[i].x = round(*people.rows[i].x * 20);
    for (const Person *a = people.rows; a < people.rows + people.count; a++)
        for (const Person *b = people.rows; b < people.rows + people.count; b++)
            if (a->y > b->y)
                wins += (*a->x > *b->x) + (*a->x == *b->x) / 2.0, pairs++;
    const lrtrain_result *fit = train(
        read_text(as_csv(people, (Style){.columns = "ay", .delimiter = ','}), nullptr), &settings);
    REQUIRE(fit && theta_of(fit, "a") > 0);
    CHECK_NEAR(fit->training.metrics.auc, wins / pairs, 1e-14);
}

static void statistics_are_withheld_where_not_valid(void) {
    const lrtrain_table *table = read_people(make_people(200, 2));
    lrtrain_settings cases[6];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = with_stats();
    cases[0].l1 = 0.01;
    cases[1].model = LRTRAIN_PERCEPTRON;
    cases[2].epochs = 2;
    cases[3].loss = LRTRAIN_MSE;
    cases[4].balance = true;
    cases[5].mode = LRTRAIN_BATCH;
    cases[5].tol = 0.01;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lrtrain_result *fit = train(table, &cases[i]);
        CHECK(fit && fit->no_stats && isnan(fit->terms->std_error) &&
              isnan(fit->training.metrics.aic));
    }
}

static void without_a_bias_the_first_category_keeps_its_levels(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.bias = false;
    const lrtrain_result *fit =
        train(read_text("g,k,y\na,u,1\na,v,3\nb,u,5\nb,v,7\n", nullptr), &settings);
    REQUIRE(fit && fit->term_count == 3);
    CHECK_NEAR(theta_of(fit, "g=a"), 1, 1e-14);
    CHECK_NEAR(theta_of(fit, "g=b"), 5, 1e-14);
    CHECK_NEAR(theta_of(fit, "k=v"), 2, 1e-14);
}

/* θ of a class is ln(its weight / the first's), so its variance is n/(n - k) times the sum, over
 * both classes, of Σ w² / (Σ w)². A mean's is n/(n - 1) × Σ w² e² / (Σ w)². */
static void sampling_weights_get_sandwich_errors(void) {
    const lrtrain_settings settings = with_stats();
    const lrtrain_read_options options = {.weights = "w"};
    const lrtrain_result *fit =
        train(read_text("w,y\n0.5,p\n1.5,p\n1,q\n3,q\n2,r\n2,r\n", &options), &settings);
    REQUIRE(fit && isnan(fit->training.metrics.aic));
    CHECK_NEAR(fit->terms[1].std_error, sqrt(6.0 / 4 * (2.5 / 4 + 10.0 / 16)), 1e-9);
    CHECK_NEAR(fit->terms[2].std_error, sqrt(6.0 / 4 * (2.5 / 4 + 8.0 / 16)), 1e-9);
    fit = train(read_text("w,y\n0.5,1\n1,2.5\n0.5,6\n", &options), &settings);
    REQUIRE(fit);
    CHECK_NEAR(fit->terms->std_error, sqrt(3.0 / 2 * (1 + 0.25 + 2.25) / 4), 1e-12);
    CHECK_HAS(notes.data, "took w as sampling weights");
}

/* Without its slides to the least of each line, L-BFGS takes 70 epochs here. */
static void a_wide_ridge_takes_conjugate_steps(void) {
    constexpr int ROWS = 60;
    constexpr int COLUMNS = 4200;
    double *x = NEW(&arena, double, (size_t)ROWS *COLUMNS), *y = NEW(&arena, double, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = normal();
        for (size_t j = 0; j < COLUMNS; j++)
            x[i * COLUMNS + j] = y[i] + normal() * (double)(1 + i % 5);
    }
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = 1e-4;
    const lrtrain_result *fit =
        train(table_of(&(lrtrain_arrays){ROWS, COLUMNS, x, .y = y}), &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 60);
}

void exact_tests(void) {
    RUN(a_wide_ridge_takes_conjugate_steps);
    RUN(without_a_bias_the_first_category_keeps_its_levels);
    RUN(sampling_weights_get_sandwich_errors);
    RUN(a_two_by_two_table);
    RUN(softmax_of_counts);
    RUN(a_line_through_four_points);
    RUN(penalties_on_orthogonal_features);
    RUN(the_lasso_copes_with_near_twins);
    RUN(an_ill_conditioned_polynomial_keeps_its_digits);
    RUN(timestamps_only_move_the_bias);
    RUN(a_saturated_start_does_not_trap_an_exact_fit);
    RUN(balance_weighs_the_classes_equally);
    RUN(leave_one_out_of_a_mean);
    RUN(holdout_is_stratified_and_unseen);
    RUN(auc_counts_the_pairs);
    RUN(statistics_are_withheld_where_not_valid);
}
