/* What must leave a fit unchanged, on seeded tables. */
#include "synthetic.h"

#include "table/table.h"

#include <stdlib.h>

static const int class_counts[] = {0, 2, 3};

static const lrtrain_result *fit_as(People people, Style style, int classes) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
    settings.stats = true;
    const lrtrain_read_options options = {.target = "y"};
    return train(read_text(as_csv(people, style), &options), &settings);
}

static const lrtrain_term *twin_of(const lrtrain_term *term, const lrtrain_result *other) {
    for (const lrtrain_term *twin = other->terms; twin < other->terms + other->term_count; twin++)
        if (strcmp(twin->name, term->name) == 0 &&
            (!term->class_name || strcmp(twin->class_name, term->class_name) == 0))
            return twin;
    return nullptr;
}

/* Column a of the second fit is in units of `unit`. */
static void check_same(const lrtrain_result *first, const lrtrain_result *second, double unit,
                       double tolerance) {
    REQUIRE(first && second && first->term_count == second->term_count);
    CHECK_NEAR(second->cost, first->cost, tolerance);
    for (const lrtrain_term *term = first->terms; term < first->terms + first->term_count; term++) {
        const lrtrain_term *twin = twin_of(term, second);
        const double scale = strcmp(term->name, "a") == 0 ? unit : 1;
        REQUIRE(twin);
        CHECK_NEAR(twin->value * scale, term->value, tolerance);
        if (!isnan(term->std_error))
            CHECK_NEAR(twin->std_error * scale, term->std_error, tolerance);
    }
}

static const Style plain = {.columns = "abcgy", .delimiter = ','};

static void order_dialect_and_units_change_nothing(void) {
    for (size_t round = 0; round < 12; round++) {
        const int classes = class_counts[round % COUNT_OF(class_counts)];
        const People people = make_people(150 + random_below(&generator, 300), classes);
        const lrtrain_result *fit = fit_as(people, plain, classes);
        const double unit = pow(10, 28 * random_unit(&generator) - 14);
        check_same(fit, fit_as(people, (Style){"abcgy", "\t;|"[round / 4], round % 2, 0}, classes),
                   1, 0);
        check_same(fit, fit_as(people, (Style){"ycgab", ',', false, 0}, classes), 1, 1e-9);
        check_same(fit, fit_as(people, (Style){"abcgy", ',', false, unit}, classes), unit, 1e-9);
        shuffle_people(people);
        check_same(fit, fit_as(people, plain, classes), 1, 1e-9);
    }
}

static const char *model_of(const char *csv, const lrtrain_settings *settings) {
    const lrtrain_result *fit = train(read_text(csv, nullptr), settings);
    return fit ? lr_arena_format(&arena, "%s %a %a", lrtrain_model_text(fit->model),
                                 fit->holdout.metrics.auc, fit->cv.metrics.mse)
               : "";
}

/* Large enough for several chunks, tasks and threads, and for L-BFGS to start from a sample. */
static void threads_and_streaming_change_no_bit(void) {
    const char *csv = as_csv(make_people(140000, 2), plain);
    lrtrain_settings cases[4];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = lrtrain_default_settings();
    cases[1].model = LRTRAIN_LINEAR;
    cases[1].holdout = 0.2;
    cases[1].folds = 2;
    cases[2].mode = LRTRAIN_STOCHASTIC;
    cases[3].mode = LRTRAIN_MINIBATCH;
    cases[2].epochs = cases[3].epochs = 1;
    cases[3].shuffle = false;
    const size_t memory = context.memory;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        context.threads = 1;
        context.memory = memory;
        const char *alone = model_of(csv, &cases[i]);
        context.threads = 5;
        CHECK(*alone && strcmp(model_of(csv, &cases[i]), alone) == 0);
        context.memory = i ? 256 * KIB : 3 * MIB; /* at once, or after memory has filled */
        const char *streamed = model_of(csv, &cases[i]);
        if (cases[i].mode) { /* a file is shuffled, and cut into blocks, in another way */
            context.threads = 1;
            alone = model_of(csv, &cases[i]);
        }
        CHECK(*streamed && strcmp(streamed, alone) == 0);
    }
}

static void packing_changes_no_bit(void) {
    const People people = make_people(3000, 0);
    for (int misfit = 0; misfit <= 1; misfit++) {
        people.rows[2900].x[1] = misfit ? 0.123456789 : (double)NAN;
        const char *csv = as_csv(people, plain);
        context.memory = 64 * MIB;
        const char *unpacked = model_of(csv, nullptr);
        context.memory = 100 * KIB;
        const lrtrain_table *table = read_text(csv, nullptr);
        CHECK(table && (table->layout.packing == nullptr) == misfit);
        CHECK(*unpacked && strcmp(model_of(csv, nullptr), unpacked) == 0);
    }
}

static void streamed_minibatches_keep_the_files_order(void) {
    const People people = make_people(3000, 2);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.mode = LRTRAIN_MINIBATCH;
    settings.batch_size = 50;
    settings.epochs = 2;
    settings.shuffle = false;
    const lrtrain_result *in_memory = train(read_people(people), &settings);
    context.memory = 4 * KIB;
    check_same(in_memory, train(read_people(people), &settings), 1, 1e-12);
}

static int by_label(const void *left, const void *right) {
    return (int)(((const Person *)left)->y - ((const Person *)right)->y);
}

static void stochastic_descent_streams_a_sorted_file(void) {
    const People people = make_people(30000, 2);
    qsort(people.rows, people.count, sizeof *people.rows, by_label);
    context.memory = 64 * KIB;
    const lrtrain_table *table = read_people(people);
    REQUIRE(table && !is_in_memory(table));
    lrtrain_settings settings = lrtrain_default_settings();
    const lrtrain_result *exact = train(table, &settings);
    settings.epochs = 3;
    for (settings.mode = LRTRAIN_STOCHASTIC; settings.mode <= LRTRAIN_MINIBATCH; settings.mode++) {
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && exact);
        CHECK_NEAR(fit->cost, exact->cost, 0.02);
    }
}

void property_tests(void) {
    RUN(order_dialect_and_units_change_nothing);
    RUN(threads_and_streaming_change_no_bit);
    RUN(packing_changes_no_bit);
    RUN(streamed_minibatches_keep_the_files_order);
    RUN(stochastic_descent_streams_a_sorted_file);
}
