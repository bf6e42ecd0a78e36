/* Momentum and Adam on paper, and every optimizer against the exact fit. */
#include "synthetic.h"

static lrtrain_settings descent(lrtrain_mode mode, lrtrain_optimizer optimizer) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = mode;
    settings.optimizer = optimizer;
    return settings;
}

/* J = ½ (θ - 2)², so g = θ - 2. */
static const lrtrain_result *two_steps(lrtrain_mode mode, lrtrain_optimizer optimizer) {
    lrtrain_settings settings = descent(mode, optimizer);
    settings.model = LRTRAIN_LINEAR;
    settings.bias = settings.scale = false;
    settings.lr = 0.25;
    settings.momentum = 0.5;
    settings.epochs = mode == LRTRAIN_STOCHASTIC ? 1 : 2;
    return train(read_text("x,y\n1,2\n-1,-2\n", nullptr), &settings);
}

static void momentum_and_adam_on_paper(void) {
    /* Adam: g is -2 and then -1.75, so m is -1.375 and v is 0.001 (0.999 × 4 + 1.75²). */
    const double adam = 0.25 + 0.25 * (1.375 / 0.75) / sqrt((0.999 * 4 + 1.75 * 1.75) / 1.999);
    for (lrtrain_mode mode = LRTRAIN_BATCH; mode <= LRTRAIN_MINIBATCH; mode++) {
        /* v is -2, and then -1 - 1.5. */
        CHECK_NEAR(theta_of(two_steps(mode, LRTRAIN_MOMENTUM), "x"), 0.5 + 0.625, 1e-15);
        CHECK_NEAR(theta_of(two_steps(mode, LRTRAIN_ADAM), "x"), adam, 1e-7);
    }
}

static void every_optimizer_finds_the_penalised_optimum(void) {
    const lrtrain_table *table = read_people(make_people(200, 2));
    lrtrain_settings settings = descent(LRTRAIN_NEWTON, LRTRAIN_OPTIMIZER_AUTO);
    settings.l1 = settings.l2 = 0.05;
    const lrtrain_result *exact = train(table, &settings);
    REQUIRE(exact);
    for (settings.mode = LRTRAIN_BATCH; settings.mode <= LRTRAIN_MINIBATCH; settings.mode++) {
        for (settings.optimizer = LRTRAIN_PLAIN; settings.optimizer <= LRTRAIN_ACCELERATED;
             settings.optimizer++) {
            const lrtrain_result *fit = train(table, &settings);
            REQUIRE(fit);
            /* Adam divides a row's gradient by its own size, which biases it. */
            CHECK_NEAR(fit->cost, exact->cost, settings.optimizer == LRTRAIN_ADAM ? 1e-2 : 1e-3);
            CHECK_NEAR(fit->optimum, exact->cost, 1e-12);
            for (size_t t = 0; settings.optimizer == LRTRAIN_ACCELERATED && t < fit->term_count;
                 t++)
                CHECK((fit->terms[t].value == 0) == (exact->terms[t].value == 0));
        }
    }
}

/* Momentum of 0 is the plain rule, with every penalty applied at every step. */
static void a_level_that_waits_for_its_penalty_ends_the_same(void) {
    const lrtrain_table *table = read_people(make_people(300, 2));
    for (int is_lasso = 0; is_lasso <= 1; is_lasso++) {
        lrtrain_settings settings = descent(LRTRAIN_STOCHASTIC, LRTRAIN_PLAIN);
        *(is_lasso ? &settings.l1 : &settings.l2) = 0.01;
        settings.lr = 0.05;
        settings.epochs = 3;
        const lrtrain_result *lazy = train(table, &settings);
        settings.optimizer = LRTRAIN_MOMENTUM;
        settings.momentum = 0;
        const lrtrain_result *eager = train(table, &settings);
        REQUIRE(lazy && eager);
        for (size_t t = 0; t < lazy->term_count; t++)
            CHECK(fabs(lazy->terms[t].value - eager->terms[t].value) < 1e-12);
    }
}

constexpr int HARD_ROWS = 60;
constexpr int HARD_COLUMNS = 3;

/* The bits of `kind` choose heavy tails, correlated columns, skewed weights and a rare class. */
static const lrtrain_table *hard_table(unsigned kind, int classes) {
    double x[HARD_ROWS][HARD_COLUMNS], y[HARD_ROWS], weights[HARD_ROWS];
    for (size_t i = 0; i < HARD_ROWS; i++) {
        const double shared = normal();
        for (size_t j = 0; j < HARD_COLUMNS; j++) {
            const double own = normal();
            x[i][j] = (kind & 1 ? own / normal() : own) * (kind & 2 ? 1e-3 : 1) + shared;
        }
        const double z = shared + 2 * normal();
        y[i] = !classes              ? z
               : i < (size_t)classes ? (double)i
                                     : (z > (kind & 8 ? 3.5 : 0)) + (classes > 2 && z > 1);
        weights[i] = kind & 4 ? exp(3 * normal()) : 1;
    }
    return table_of(&(lrtrain_arrays){HARD_ROWS, HARD_COLUMNS, *x, y, .weights = weights});
}

static void converged_is_never_said_falsely(void) {
    constexpr int PROBLEMS = 288;
    size_t textbook_converged = 0;
    for (unsigned problem = 0; problem < PROBLEMS; problem++) {
        const int classes = (const int[]){0, 2, 3}[problem / 16 % 3];
        const lrtrain_table *table = hard_table(problem, classes);
        lrtrain_settings settings = descent(LRTRAIN_NEWTON, LRTRAIN_OPTIMIZER_AUTO);
        settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
        settings.l2 = problem % 5 == 1 ? 1e-4 : LRTRAIN_UNSET;
        settings.l1 = problem % 5 == 2 ? 1e-3 : LRTRAIN_UNSET;
        const lrtrain_result *exact = train(table, &settings);
        settings.mode = (lrtrain_mode)(LRTRAIN_BATCH + problem / 48 % 3);
        const lrtrain_result *fast = train(table, &settings);
        settings.optimizer = (lrtrain_optimizer)(LRTRAIN_PLAIN + problem % 3);
        settings.epochs = 60;
        const lrtrain_result *slow = train(table, &settings);
        REQUIRE(exact && fast && slow);
        const bool has_optimum = exact->status == LRTRAIN_CONVERGED;
        CHECK((fast->status == LRTRAIN_CONVERGED) == has_optimum);
        CHECK(!has_optimum || fast->cost <= exact->cost * (1 + 1e-4));
        CHECK(slow->status != LRTRAIN_DIVERGED);
        CHECK(slow->status != LRTRAIN_CONVERGED ||
              (has_optimum && slow->cost <= exact->cost * (1 + 1e-4)));
        textbook_converged += slow->status == LRTRAIN_CONVERGED;
    }
    CHECK(textbook_converged > 10);
}

static void accelerated_mse_ends_where_newton_does(void) {
    const lrtrain_table *table = read_people(make_people(300, 3));
    lrtrain_settings settings = descent(LRTRAIN_NEWTON, LRTRAIN_OPTIMIZER_AUTO);
    settings.model = LRTRAIN_LOGISTIC;
    settings.loss = LRTRAIN_MSE;
    settings.l2 = 1e-3;
    const lrtrain_result *newton = train(table, &settings);
    for (settings.mode = LRTRAIN_BATCH; settings.mode <= LRTRAIN_MINIBATCH; settings.mode++) {
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(newton && fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 40);
        CHECK_NEAR(fit->cost, newton->cost, 1e-9);
    }
}

static void patience_returns_the_best_epoch(void) {
    const lrtrain_table *table = read_people(make_people(200, 2));
    lrtrain_settings settings = lrtrain_default_settings();
    settings.holdout = 0.9;
    settings.lr = 1;
    settings.patience = 7;
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit && fit->status == LRTRAIN_STOPPED_EARLY && fit->epochs == fit->best_epoch + 7);
    for (size_t epoch = 0; epoch <= fit->epochs; epoch++)
        CHECK(fit->curve[epoch].holdout.cross_entropy >=
              fit->curve[fit->best_epoch].holdout.cross_entropy);
    settings.patience = 0;
    settings.epochs = (int64_t)fit->best_epoch;
    const lrtrain_result *shorter = train(table, &settings);
    CHECK(shorter && shorter->cost == fit->cost && theta_of(shorter, "a") == theta_of(fit, "a"));
}

static void a_model_starts_another_by_its_names(void) {
    const People people = make_people(100, 3);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = LRTRAIN_LOGISTIC;
    const lrtrain_result *first = train(read_people(people), &settings);
    REQUIRE(first);
    settings.init_model = first->model;
    settings.epochs = 0;
    const lrtrain_result *same =
        train(read_text(as_csv(people, (Style){.columns = "gcbay", .delimiter = ','}), nullptr),
              &settings);
    REQUIRE(same);
    CHECK_NEAR(same->training.metrics.cross_entropy, first->training.metrics.cross_entropy, 1e-12);
    CHECK(train(read_text(as_csv(people, (Style){.columns = "aby", .delimiter = ','}), nullptr),
                &settings) != nullptr);
    CHECK_HAS(notes.data, "3 of that model's");
    CHECK(!train(read_people(make_people(100, 2)), &settings));
    CHECK_HAS(context.error.message, "classes");
}

static void too_wide_a_model_takes_plain_steps(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "g,y\n");
    for (int i = 0; i < 8400; i++)
        lr_buffer_format(&csv, "g%d,%d\n", i / 2, i % 2);
    const lrtrain_table *table =
        read_text(csv.data, &(lrtrain_read_options){.categorical = {(const char *[]){"g"}, 1}});
    lr_buffer_free(&csv);
    lrtrain_settings settings = descent(LRTRAIN_STOCHASTIC, LRTRAIN_OPTIMIZER_AUTO);
    const lrtrain_result *fit = train(table, &settings);
    CHECK(fit && fit->settings.optimizer == LRTRAIN_PLAIN && fit->settings.lr > 0);
    settings.optimizer = LRTRAIN_ACCELERATED;
    CHECK(!train(table, &settings) && context.error.fault == LRTRAIN_BAD_USAGE);
}

static void runs_that_share_passes_end_as_they_would_alone(void) {
    constexpr int RUNS = 4;
    const lrtrain_table *table = read_people(make_people(30000, 2));
    lrtrain_settings settings[RUNS];
    lrtrain_result *results[RUNS];
    for (int i = 0; i < RUNS; i++) {
        settings[i] = descent(LRTRAIN_BATCH, i == 2 ? LRTRAIN_ADAM : LRTRAIN_PLAIN);
        settings[i].loss = i % 2 ? LRTRAIN_MSE : LRTRAIN_CROSS_ENTROPY;
        settings[i].epochs = 2 + (i + 2) % RUNS;
        settings[i].l2 = i / 100.0;
        settings[i].scale = i < 3;
    }
    REQUIRE(lrtrain_train_many(&context, table, settings, RUNS, results));
    for (int i = 0; i < RUNS; i++) {
        const lrtrain_result *alone = train(table, &settings[i]);
        CHECK(alone && alone->epochs == results[i]->epochs &&
              !strcmp(lrtrain_model_text(alone->model), lrtrain_model_text(results[i]->model)));
        lrtrain_result_free(results[i]);
    }
}

void optimizer_tests(void) {
    RUN(runs_that_share_passes_end_as_they_would_alone);
    RUN(momentum_and_adam_on_paper);
    RUN(every_optimizer_finds_the_penalised_optimum);
    RUN(a_level_that_waits_for_its_penalty_ends_the_same);
    RUN(converged_is_never_said_falsely);
    RUN(accelerated_mse_ends_where_newton_does);
    RUN(patience_returns_the_best_epoch);
    RUN(a_model_starts_another_by_its_names);
    RUN(too_wide_a_model_takes_plain_steps);
}
