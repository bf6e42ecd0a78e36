/* Collinear columns and separated classes. */
#include "synthetic.h"

static void a_collinear_column_is_named_with_its_formula(void) {
    const lrtrain_result *fit =
        train_text("years,one,months,y\n1,7,18,2\n2,7,30,1\n3,7,42,5\n5,7,66,3\n");
    REQUIRE(fit && fit->term_count == 2 && fit->left_out_count == 2);
    CHECK_HAS(notes.data, "left out as constant: one");
    CHECK_HAS(notes.data, "left out months: it is equal to 6 + 12*years");
    CHECK(!strstr(lrtrain_model_text(fit->model), "months"));
}

/* The least ridge shares a coefficient equally between twins, where Cholesky sees only noise. */
static void a_slight_ridge_resolves_twins(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = 1e-14;
    const lrtrain_result *fit =
        train(read_text("a,b,y\n1,1,1\n2,2,2\n3,3,4\n4,4,5\n", nullptr), &settings);
    CHECK_NEAR(theta_of(fit, "a"), 0.7, 1e-12);
    CHECK_NEAR(theta_of(fit, "b"), 0.7, 1e-12);
}

static void a_long_combination_is_named_by_its_columns(void) {
    CHECK(train_text("g,size,y\na,1,1\nb,2,4\nc,4,2\nd,8,7\ne,9,1\nf,3,5\na,1,2\nb,2,3\n"));
    CHECK_HAS(notes.data, "left out size: it is a combination of g");
}

static void an_aliased_level_is_left_out(void) {
    const lrtrain_result *fit = train_text("city,land,y\nLyon,FR,0\nLyon,FR,1\nNice,FR,1\nNice,FR,"
                                           "0\nOslo,NO,0\nOslo,NO,1\nOslo,NO,1\n");
    CHECK_NEAR(theta_of(fit, "city=Oslo"), log(2), 1e-12);
    CHECK_HAS(notes.data, "left out land=NO: it is equal to 1*city=Oslo");
}

/* The difference of two timestamps is exact only to their rounding, and the near twin is no alias.
 */
static void rounding_does_not_hide_an_alias_or_invent_one(void) {
    constexpr int ROWS = 3000;
    constexpr int COLUMNS = 4;
    static double x[ROWS][COLUMNS], y[ROWS];
    for (int classes = 0; classes <= 2; classes += 2) {
        for (size_t i = 0; i < ROWS; i++) {
            const double start = 1.7e9 + 1000 * normal(), duration = 60 + 10 * normal(),
                         wobble = normal();
            memcpy(x[i], (const double[]){start, start + duration, duration, start + 1e-3 * wobble},
                   sizeof x[i]);
            y[i] = classes ? wobble + normal() > 0 : wobble + normal() / 100;
        }
        const lrtrain_result *fit =
            train(table_of(&(lrtrain_arrays){.rows = ROWS, .columns = COLUMNS, .x = *x, .y = y}),
                  nullptr);
        REQUIRE(fit && fit->left_out_count == 1 && fit->status == LRTRAIN_CONVERGED);
        CHECK(strcmp(fit->left_out->column, "col3") == 0);
        CHECK_NEAR(theta_of(fit, "col4"), classes ? 1700 : 1000, 0.1);
    }
}

static void more_columns_than_rows(void) {
    constexpr int ROWS = 12;
    constexpr int COLUMNS = 40;
    double x[ROWS * COLUMNS], y[ROWS];
    for (size_t i = 0; i < COUNT_OF(x); i++)
        y[i % ROWS] = x[i] = normal();
    const lrtrain_arrays arrays = {.rows = ROWS, .columns = COLUMNS, .x = x, .y = y};
    const lrtrain_result *fit = train(table_of(&arrays), nullptr);
    CHECK(fit && fit->term_count == ROWS && fit->cost < 1e-25);
    CHECK_HAS(notes.data, "more columns than rows (41 terms, 12 rows)");
    for (size_t i = 0; i < ROWS; i++)
        y[i] = y[i] > 0;
    fit = train(table_of(&arrays), nullptr);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED && fit->term_count == COLUMNS + 1);
}

/* So many classes are first fitted without their Hessian, and then need another proof. */
static void many_classes_overlap_unless_two_groups_are_apart(void) {
    constexpr int ROWS = 2400;
    constexpr int COLUMNS = 20;
    constexpr int CLASSES = 60;
    double *x = NEW(&arena, double, (size_t)ROWS *COLUMNS), *y = NEW(&arena, double, ROWS);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = LRTRAIN_LOGISTIC;
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = (double)(i % CLASSES);
        for (size_t j = 0; j < COLUMNS; j++)
            x[i * COLUMNS + j] = normal();
    }
    const lrtrain_arrays arrays = {ROWS, COLUMNS, x, .y = y};
    const lrtrain_result *fit = train(table_of(&arrays), &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && !fit->left_out_count);
    for (size_t i = 0; i < ROWS; i++)
        x[i * COLUMNS + 2] = x[i * COLUMNS] + x[i * COLUMNS + 1];
    fit = train(table_of(&arrays), &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->left_out_count == 1);
    for (size_t i = 0; i < ROWS; i++)
        x[i * COLUMNS + 2] += (i % 2 ? 1 : -1) * (0.1 + fabs(normal()));
    fit = train(table_of(&arrays), &settings);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
}

/* Too many for a Hessian. Each level's fit is its own mean. */
static void thousands_of_levels(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "g,y\n");
    for (int i = 0; i < 3 * 4200; i++)
        lr_buffer_format(&csv, "g%04d,%d\n", i / 3, i / 3 % 7 + i % 3);
    const lrtrain_table *table = read_text(csv.data, nullptr);
    lr_buffer_free(&csv);
    lrtrain_settings settings = lrtrain_default_settings();
    CHECK_NEAR(theta_of(train(table, &settings), "g=g0012"), 5, 1e-13);
    settings.mode = LRTRAIN_LBFGS;
    CHECK_NEAR(theta_of(train(table, &settings), "g=g0012"), 5, 1e-5);
    settings.mode = LRTRAIN_MINIBATCH;
    settings.optimizer = LRTRAIN_ACCELERATED;
    CHECK(!train(table, &settings) && context.error.fault == LRTRAIN_BAD_USAGE);
}

static void separation_falls_back_on_a_ridge(void) {
    static const char *const cases[][2] = {
        {"a,b,y\n1,5,0\n2,3,0\n3,4,1\n4,4,1\n0,4,0\n", "by a, so"},
        {"a,b,y\n1,5,0\n2,3,0\n2,3,1\n4,4,1\n0,1,0\n", "by a, so"},
        {"g,y\nu,0\nu,1\nv,0\nv,1\nw,1\n", "by g=w, so"},
        {"a,n,b,y\n1,1,2,1\n2,1,1,0\n3,2,4,1\n4,2,3,0\n5,1,6,1\n6,1,5,0\n2,2,2,0\n2,2,2,1\n5,1,5,"
         "1\n5,1,5,0\n1,1,1,0\n1,1,1,1\n",
         "by a, b together"},
        {"a,y\n1,p\n2,p\n3,q\n4,r\n5,q\n6,r\n", "by a, so"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const lrtrain_table *table = read_text(cases[i / 2][0], nullptr);
        lrtrain_settings settings = lrtrain_default_settings();
        settings.mode = i % 2 ? LRTRAIN_LBFGS : LRTRAIN_NEWTON;
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->status == LRTRAIN_SEPARATED);
        settings.l2 = 1 / (double)fit->training.rows;
        const lrtrain_result *ridge = train(table, &settings);
        CHECK(ridge && ridge->cost == fit->cost && fit->settings.l2 == settings.l2);
        settings.l2 = 0;
        CHECK(!train(table, &settings) && context.error.fault == LRTRAIN_NO_FIT);
        CHECK_HAS(context.error.message, cases[i / 2][1]);
    }
}

static void overlap_however_slight_is_not_separation(void) {
    static const char *const files[] = {"x,y\n-2,0\n-1,0\n-1e-9,1\n1e-9,0\n1,1\n2,1\n",
                                        "x,y\n-1e6,0\n-1,1\n-2,0\n1,0\n2,1\n1e6,1\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const lrtrain_result *fit = train_text(files[i]);
        CHECK(fit && fit->status == LRTRAIN_CONVERGED && theta_of(fit, "x") > 0.1);
    }
}

static void a_huge_stand_in_value_is_named(void) {
    CHECK(!train_text("x,y\n1,0\n2,1\n3,0\n4,1\n5,0\n6,1\n1e20,1\n"));
    CHECK_HAS(context.error.message, "column x: 1e+20 dwarfs");
    const lrtrain_result *fit = train_text(
        "p,dose,y\n0.5,4,1\n1e-20,1,0\n1e-30,5,1\n1e-25,2,0\n1e-22,6,1\n1e-28,3,0\n1e-21,7,1\n");
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
    CHECK_HAS(notes.data, "by dose");
}

/* A rare level that a sample would miss, first with one class and then with both. */
static void one_rare_level_in_many_rows(void) {
    const People people = make_people(20000, 2);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_LBFGS;
    people.rows[777] = people.rows[12345] = (Person){{20, 20, 20}, 1, 9, 1};
    const lrtrain_result *fit = train(read_people(people), &settings);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
    people.rows[777].y = 0;
    fit = train(read_people(people), &settings);
    REQUIRE(fit && fit->status == LRTRAIN_CONVERGED);
    const double z = theta_of(fit, "(bias)") +
                     20 * (theta_of(fit, "a") + theta_of(fit, "b") + theta_of(fit, "c")) +
                     theta_of(fit, "g=kind 9");
    CHECK(fabs(z) < 1e-5);
}

static void descent_never_calls_runaway_theta_converged(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_BATCH;
    settings.tol = 1e-4;
    const lrtrain_result *fit = train(read_text("g,y\nu,0\nu,1\nw,1\n", nullptr), &settings);
    CHECK(fit && fit->status == LRTRAIN_MAX_EPOCHS);
    CHECK_HAS(notes.data, "separated");
    /* No row is wrong at this threshold, but without a bias the classes overlap. */
    settings.bias = false;
    settings.threshold = 0.65;
    fit = train(read_text("x,y\n1,0\n2,0\n3,1\n4,1\n", nullptr), &settings);
    CHECK(fit && fit->status == LRTRAIN_CONVERGED);
}

void diagnosis_tests(void) {
    RUN(a_collinear_column_is_named_with_its_formula);
    RUN(a_slight_ridge_resolves_twins);
    RUN(a_long_combination_is_named_by_its_columns);
    RUN(an_aliased_level_is_left_out);
    RUN(rounding_does_not_hide_an_alias_or_invent_one);
    RUN(more_columns_than_rows);
    RUN(many_classes_overlap_unless_two_groups_are_apart);
    RUN(thousands_of_levels);
    RUN(separation_falls_back_on_a_ridge);
    RUN(overlap_however_slight_is_not_separation);
    RUN(a_huge_stand_in_value_is_named);
    RUN(one_rare_level_in_many_rows);
    RUN(descent_never_calls_runaway_theta_converged);
}
