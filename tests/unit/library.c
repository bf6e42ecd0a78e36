/* The library as a host program uses it. */
#include "synthetic.h"

#include "base/cgroup.h"

#include <locale.h>
#include <stdlib.h>

constexpr int ROWS = 150;
constexpr int COLUMNS = 3;
constexpr int CLASSES = 3;

static void a_saved_model_predicts_the_same_bits(void) {
    double x[ROWS][COLUMNS], y[ROWS], before[ROWS * CLASSES], after[ROWS * CLASSES], cost = 0;
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = (double)(i % CLASSES);
        memcpy(x[i],
               (const double[]){1e9 + y[i] + normal(), 5, i % 9 ? 1e-9 * normal() : (double)NAN},
               sizeof x[i]);
    }
    const lrtrain_arrays arrays = {.rows = ROWS, .columns = COLUMNS, .x = *x, .y = y};
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = LRTRAIN_LOGISTIC;
    const lrtrain_result *fit = train(table_of(&arrays), &settings);
    REQUIRE(fit && lrtrain_predict_arrays(&context, fit->model, &arrays, before));
    lrtrain_model *loaded =
        lrtrain_model_load(&context, scratch_file(lrtrain_model_text(fit->model)));
    const bool predicted = loaded && lrtrain_predict_arrays(&context, loaded, &arrays, after);
    lrtrain_model_free(loaded);
    REQUIRE(predicted);
    for (size_t i = 0; i < COUNT_OF(before); i++)
        CHECK_NEAR(after[i], before[i], 0);
    for (size_t i = 0; i < ROWS; i++)
        cost -= log(before[i * CLASSES + i % CLASSES]) / ROWS;
    CHECK_NEAR(cost, fit->cost, 1e-13);
    CHECK(!lrtrain_predict_arrays(&context, fit->model,
                                  &(lrtrain_arrays){.rows = 1, .columns = 1, .x = *x}, after));
    CHECK_HAS(context.error.message, "col3");
}

static void bad_arrays_and_settings_are_refused(void) {
    const double good[] = {1, 2, 4}, infinite[] = {1, INFINITY, 3}, negative[] = {1, -1, 1};
    CHECK(!table_of(&(lrtrain_arrays){.rows = 3, .columns = 1, .x = infinite, .y = good}));
    CHECK_HAS(context.error.message, "x[1][0]");
    CHECK(!table_of(&(lrtrain_arrays){.rows = 3, .columns = 1, .x = good, .y = infinite}));
    CHECK(!table_of(
        &(lrtrain_arrays){.rows = 3, .columns = 1, .x = good, .y = good, .weights = negative}));
    CHECK(!table_of(&(lrtrain_arrays){.rows = 3, .columns = 1, .x = good}));
    const lrtrain_table *table =
        table_of(&(lrtrain_arrays){.rows = 3, .columns = 1, .x = good, .y = good, .weights = good});
    lrtrain_settings cases[7];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = lrtrain_default_settings();
    cases[0].lr = 0;
    cases[1].l2 = NAN;
    cases[2].folds = 1;
    cases[3].threshold = 1;
    cases[4].epochs = -5;
    cases[5].mode = (lrtrain_mode)(LRTRAIN_HEBB + 1);
    cases[6].test = read_text("x,y\n1,2\n", nullptr);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK(table && !train(table, &cases[i]) && context.error.fault == LRTRAIN_BAD_USAGE);
}

static void long_arrays_keep_their_order_among_threads(void) {
    constexpr int MANY = 200'000;
    static double x[MANY], y[MANY], weights[MANY];
    for (size_t i = 0; i < MANY; i++)
        x[i] = normal(), y[i] = x[i] + normal(), weights[i] = (double)(i % 3);
    weights[MANY - 1] = 0.5;
    const lrtrain_arrays arrays = {.rows = MANY, .columns = 1, .x = x, .y = y, .weights = weights};
    context.threads = 1;
    const lrtrain_result *alone = train(table_of(&arrays), nullptr);
    context.threads = 3;
    const lrtrain_table *table = table_of(&arrays);
    const lrtrain_result *shared = train(table, nullptr);
    REQUIRE(alone && shared);
    CHECK_NEAR(shared->terms[1].value, alone->terms[1].value, 0);
    CHECK(lrtrain_table_describe(table)->weighting == LRTRAIN_SAMPLING_WEIGHTS);
    for (size_t i = 10900; i < MANY; i++)
        x[i] = INFINITY;
    CHECK(!table_of(&arrays));
    CHECK_HAS(context.error.message, "x[10900][0]");
}

static void the_hosts_locale_changes_nothing(void) {
    const char *csv = "x,y\n0.5,1.25\n1.50000000000000000000000001,2.5\n2.5e-120,1e-90\n";
    const lrtrain_result *before = train_text(csv);
    if (!setlocale(LC_ALL, "de_DE.UTF-8") || *localeconv()->decimal_point != ',') {
        setlocale(LC_ALL, "C");
        skip_test("no locale with a decimal comma");
        return;
    }
    const lrtrain_result *after = train_text(csv);
    setlocale(LC_ALL, "C");
    CHECK(before && after &&
          strcmp(lrtrain_model_text(before->model), lrtrain_model_text(after->model)) == 0);
}

static GroupLimits limits_in(const char *fixture) {
    const char *root = getenv("ROOT");
    return lr_cgroup_limits(
        lr_arena_format(&arena, "%s/tests/fixtures/%s", root ? root : ".", fixture));
}

static void limits_come_from_the_own_group_and_those_above(void) {
    const GroupLimits v1 = limits_in("cgroup1"), v2 = limits_in("cgroup2"),
                      none = limits_in("none");
    CHECK(v1.processors == 5 && v1.memory == 2e6);
    CHECK(v2.processors == 3 && v2.memory == 1e6);
    CHECK(isinf(none.processors) && isinf(none.memory));
}

void library_tests(void) {
    RUN(limits_come_from_the_own_group_and_those_above);
    RUN(a_saved_model_predicts_the_same_bits);
    RUN(bad_arrays_and_settings_are_refused);
    RUN(long_arrays_keep_their_order_among_threads);
    RUN(the_hosts_locale_changes_nothing);
}
