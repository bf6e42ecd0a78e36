/* The update rules, against steps worked on paper; and where descent ends up. */
#include "synthetic.h"

static const lrtrain_result *on_paper(const char *csv, lrtrain_model_kind model, lrtrain_loss loss,
                                      lrtrain_mode mode, double lr, int64_t epochs) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = model;
    settings.loss = loss;
    settings.mode = mode;
    settings.lr = lr;
    settings.epochs = epochs;
    settings.batch_size = 2;
    settings.scale = settings.shuffle = false;
    return train(read_text(csv, nullptr), &settings);
}

static bool has_theta(const lrtrain_result *fit, double bias, double slope) {
    return fabs(theta_of(fit, "(bias)") - bias) < 1e-15 && fabs(theta_of(fit, "x") - slope) < 1e-15;
}

/* From θ = 0, h - y is (½, -½, -½), whose mean is -1/6 and whose mean times x is -5/6. */
static void one_batch_step_of_each_logistic_loss(void) {
    const char *csv = "x,y\n1,0\n2,1\n4,1\n";
    const lrtrain_result *fit =
        on_paper(csv, LRTRAIN_LOGISTIC, LRTRAIN_CROSS_ENTROPY, LRTRAIN_BATCH, 0.6, 1);
    REQUIRE(has_theta(fit, 0.1, 0.5));
    CHECK_NEAR(fit->curve[0].cost, log(2), 1e-15);
    CHECK_NEAR(fit->cost, (log1p(exp(0.6)) + log1p(exp(-1.1)) + log1p(exp(-2.1))) / 3, 1e-15);
    fit = on_paper(csv, LRTRAIN_LOGISTIC, LRTRAIN_MSE, LRTRAIN_BATCH, 0.6, 1);
    REQUIRE(has_theta(fit, 0.1 / 4, 0.5 / 4)); /* times h (1 - h) */
    CHECK_NEAR(fit->curve[0].cost, 0.125, 0);
}

static void stochastic_and_minibatch_steps_of_least_squares(void) {
    const char *csv = "x,y\n1,2\n2,3\n3,7\n";
    /* (0.2, 0.2); then the error is -2.4, so (0.44, 0.68); then -4.52. */
    CHECK(has_theta(on_paper(csv, LRTRAIN_LINEAR, 0, LRTRAIN_STOCHASTIC, 0.1, 1), 0.892, 2.036));
    /* The first two rows give (0.25, 0.4). The last is a batch alone, with the error -5.55. */
    CHECK(has_theta(on_paper(csv, LRTRAIN_LINEAR, 0, LRTRAIN_MINIBATCH, 0.1, 1), 0.805, 2.065));
    /* Σ y = 12 and Σ y x = 29. */
    CHECK(has_theta(on_paper(csv, LRTRAIN_LINEAR, 0, LRTRAIN_HEBB, 0.0625, LRTRAIN_UNSET), 0.75,
                    1.8125));
}

/* Epoch 1: (-1, -1), then (0, 2). Epoch 2: (-1, 1). Epoch 3: (-2, 0), then (-1, 3).
 * Epoch 4: (-2, 2). Epoch 5: (-3, 1), which is right on both rows. */
static void the_perceptron_stops_when_no_row_is_wrong(void) {
    const lrtrain_result *fit =
        on_paper("x,y\n1,0\n3,1\n", LRTRAIN_PERCEPTRON, 0, LRTRAIN_STOCHASTIC, 1, 100);
    CHECK(has_theta(fit, -3, 1) && fit->epochs == 5 && fit->status == LRTRAIN_CONVERGED);
}

static void the_perceptron_returns_its_best_epoch(void) {
    for (int classes = 2; classes <= 3; classes++) {
        lrtrain_settings settings = lrtrain_default_settings();
        settings.model = LRTRAIN_PERCEPTRON;
        settings.epochs = 30;
        const lrtrain_result *fit = train(read_people(make_people(200, classes)), &settings);
        REQUIRE(fit && fit->status == LRTRAIN_MAX_EPOCHS);
        for (size_t epoch = 0; epoch <= fit->epochs; epoch++)
            CHECK(fit->cost <= fit->curve[epoch].cost);
        lrtrain_evaluation *again = lrtrain_evaluate(&context, fit->model, "data.csv", nullptr);
        CHECK(again && fabs(1 - again->score.metrics.accuracy - fit->cost) < 1e-15 &&
              fit->cost < 0.5);
        lrtrain_evaluation_free(again);
    }
}

static void every_mode_finds_the_same_minimum(void) {
    static const double penalties[][2] = {{LRTRAIN_UNSET, LRTRAIN_UNSET}, {0.05, 0}, {0.01, 0.04}};
    for (int classes = 0; classes <= 3; classes += classes ? 1 : 2) {
        const lrtrain_table *table = read_people(make_people(640, classes));
        for (size_t p = 0; p < COUNT_OF(penalties); p++) {
            lrtrain_settings settings = lrtrain_default_settings();
            settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
            settings.l2 = penalties[p][0];
            settings.l1 = penalties[p][1];
            const lrtrain_result *exact = train(table, &settings);
            for (settings.mode = LRTRAIN_BATCH; settings.mode <= LRTRAIN_LBFGS; settings.mode++) {
                const bool is_noisy =
                    settings.mode == LRTRAIN_STOCHASTIC || settings.mode == LRTRAIN_MINIBATCH;
                settings.epochs = is_noisy ? 60 : LRTRAIN_UNSET;
                const lrtrain_result *fit = train(table, &settings);
                REQUIRE(exact && fit && (is_noisy || fit->status == LRTRAIN_CONVERGED));
                CHECK_NEAR(fit->cost, exact->cost,
                           is_noisy                         ? 1e-2
                           : settings.mode == LRTRAIN_BATCH ? 1e-7
                                                            : 1e-13);
            }
        }
    }
}

static void divergence_comes_with_a_rate_that_works(void) {
    const lrtrain_table *table = read_people(make_people(100, 0));
    lrtrain_settings settings = lrtrain_default_settings();
    settings.lr = 1e6;
    for (settings.mode = LRTRAIN_BATCH; settings.mode <= LRTRAIN_MINIBATCH; settings.mode++) {
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->status == LRTRAIN_DIVERGED && !fit->model && isinf(fit->cost));
        lrtrain_settings safe = settings;
        safe.lr = fit->safe_lr;
        safe.epochs = 50;
        fit = train(table, &safe);
        CHECK(fit && fit->cost < fit->curve->cost);
    }
}

static void creeping_is_not_convergence(void) {
    const lrtrain_result *fit =
        on_paper("x,y\n1700000001,0\n1700000002,1\n1700000003,0\n1700000004,1\n", LRTRAIN_LOGISTIC,
                 0, LRTRAIN_BATCH, LRTRAIN_UNSET, 500);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
}

static void a_plateau_or_a_tiny_rate_is_not_convergence(void) {
    const lrtrain_table *table = read_people(make_people(200, 2));
    lrtrain_settings settings = lrtrain_default_settings();
    settings.loss = LRTRAIN_MSE;
    const lrtrain_result *best = train(table, &settings);
    settings.init = (const double[]){14, 0, 0, 0, 0, 0};
    settings.init_count = 6;
    settings.epochs = 60;
    for (settings.mode = LRTRAIN_BATCH; settings.mode <= LRTRAIN_LBFGS; settings.mode++) {
        const lrtrain_result *fit = train(table, &settings);
        CHECK(best && fit && (fit->status == LRTRAIN_MAX_EPOCHS || fit->cost < 1.01 * best->cost));
    }
    settings = lrtrain_default_settings();
    settings.l1 = 0.001;
    settings.lr = 1e-12;
    settings.epochs = 10;
    const lrtrain_result *fit = train(table, &settings);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
}

static void the_chosen_rate_allows_for_rare_rows(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "x,a,b,c,d,y\n");
    for (int i = 0; i < 30000; i++)
        lr_buffer_format(&csv, "%d,%s,%d\n", i % 7, i % 10000 == 5 ? "1,1,1,1" : "0,0,0,0",
                         i % 7 + i % 3);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.epochs = 1;
    const lrtrain_result *fit = train(read_text(csv.data, nullptr), &settings);
    lr_buffer_free(&csv);
    CHECK(fit && fit->settings.lr == 0.25); /* four equal columns */
}

static void growth_is_divergence_but_noise_is_not(void) {
    /* The curvatures are 1 and 4. A rate of 0.51 settles the bias, and swells the slope's small
     * error. */
    const lrtrain_result *fit =
        on_paper("x,y\n-2,9.9\n2,10.1\n", LRTRAIN_LINEAR, 0, LRTRAIN_BATCH, 0.51, 30);
    CHECK(fit && fit->cost < fit->curve->cost && fit->status == LRTRAIN_DIVERGED && !fit->model);
    fit = on_paper("x,y\n-2,9.9\n2,10.1\n", LRTRAIN_LINEAR, 0, LRTRAIN_BATCH, 0.4, 500);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_STOCHASTIC;
    settings.init = (const double[]){10, 1};
    settings.init_count = 2;
    settings.lr = 0.7;
    settings.epochs = 5;
    fit = train(read_text("x,y\n-1,8.9\n-1,9.1\n1,10.9\n1,11.1\n", nullptr), &settings);
    CHECK(fit && fit->cost > 2 * fit->curve->cost && fit->status != LRTRAIN_DIVERGED);
}

void descent_tests(void) {
    RUN(growth_is_divergence_but_noise_is_not);
    RUN(one_batch_step_of_each_logistic_loss);
    RUN(stochastic_and_minibatch_steps_of_least_squares);
    RUN(the_perceptron_stops_when_no_row_is_wrong);
    RUN(the_perceptron_returns_its_best_epoch);
    RUN(every_mode_finds_the_same_minimum);
    RUN(divergence_comes_with_a_rate_that_works);
    RUN(creeping_is_not_convergence);
    RUN(a_plateau_or_a_tiny_rate_is_not_convergence);
    RUN(the_chosen_rate_allows_for_rare_rows);
}
