/* What must leave the rows that are used, and every figure, unchanged: on seeded tables. */
#include "synthetic.h"

#include "table/table.h"

/* Words that a reader might be tempted to act on. */
static const char *const words[] = {
    "Total", "total",      "Sum", "Subtotal", "Grand Total", "North total", "mean", "Average",
    "max",   "SD",         "All", "None",     "id",          "index",       "row",  "Source: x",
    "* est", "(120 rows)", "kg",  "true",     "date",        "unknown",     "Max",  "y"};

typedef struct {
    const char *columns[3], *levels[3];
} Names;

static const char *named_csv(People people, Names names) {
    Buffer csv = {};
    lr_buffer_format(&csv, "%s,%s,%s\n", names.columns[0], names.columns[1], names.columns[2]);
    for (const Person *person = people.rows; person < people.rows + people.count; person++)
        lr_buffer_format(&csv, "%s,%.3f,%g\n", names.levels[person->level], person->x[0],
                         person->y);
    const char *text = lr_arena_text(&arena, csv.data, csv.size);
    lr_buffer_free(&csv);
    return text;
}

static void pick_words(const char *picked[3]) {
    const size_t first = random_below(&generator, COUNT_OF(words)),
                 step = 1 + random_below(&generator, 7);
    for (size_t i = 0; i < 3; i++)
        picked[i] = words[(first + i * step) % COUNT_OF(words)];
}

static void names_and_the_order_of_rows_change_nothing(void) {
    for (int round = 0; round < 150; round++) {
        const People people = make_people(40 + random_below(&generator, 100), round % 2 ? 2 : 0);
        Names names = {{"g", "a", "b"}, {"p", "q", "r"}};
        const lrtrain_result *plain = train_text(named_csv(people, names));
        pick_words(names.columns);
        pick_words(names.levels);
        shuffle_people(people);
        const char *csv = named_csv(people, names);
        const lrtrain_result *renamed = train_text(csv);
        /* A penalty, as separation brings, depends on which of three levels is the baseline. */
        check(plain && renamed && renamed->training.rows == people.count &&
                  renamed->term_count == plain->term_count && renamed->status == plain->status &&
                  (plain->status == LRTRAIN_SEPARATED ||
                   fabs(renamed->cost / plain->cost - 1) < 1e-9),
              csv, __FILE__, __LINE__);
    }
}

/* Small whole numbers are the likeliest to add up by chance. */
static void chance_makes_no_total(void) {
    for (int round = 0; round < 600; round++) {
        const size_t rows = 4 + random_below(&generator, 30),
                     columns = round % 5 == 0  ? 2U
                               : round % 5 > 2 ? 4U
                                               : 3U,
                     range = 2 + random_below(&generator, round % 2 ? 8 : 200);
        Buffer csv = {};
        for (size_t cell = 0; cell < (rows + 1) * columns; cell++) {
            const int value =
                (int)random_below(&generator, range) - (round % 3 ? 0 : (int)range / 2);
            lr_buffer_format(&csv, cell < columns ? "x%d%c" : "%d%c",
                             cell < columns ? (int)cell : value, (cell + 1) % columns ? ',' : '\n');
        }
        const lrtrain_table *table = read_text(csv.data, nullptr);
        check(table && table->rows == rows, csv.data, __FILE__, __LINE__);
        lr_buffer_free(&csv);
    }
}

static void two_levels_fit_as_zero_and_one_do(void) {
    static const Names spellings[] = {{{"g", "a", "y"}, {"0", "1", "0"}},
                                      {{"g", "a", "y"}, {"absent", "present", "absent"}},
                                      {{"g", "a", "y"}, {"zero", "one", "zero"}}};
    const People people = make_people(120, 2);
    for (int round = 0; round < 3; round++) {
        lrtrain_settings settings = lrtrain_default_settings();
        *(round == 0 ? &settings.l2 : round == 1 ? &settings.l1 : &settings.lr) = 0.02;
        settings.epochs = round == 2 ? 10 : LRTRAIN_UNSET;
        const lrtrain_result *fits[COUNT_OF(spellings)];
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            fits[i] = train(read_text(named_csv(people, spellings[i]), nullptr), &settings);
        CHECK(theta_of(fits[0], "g") != 0);
        CHECK_NEAR(theta_of(fits[1], "g=present"), theta_of(fits[0], "g"), 1e-9);
        CHECK_NEAR(theta_of(fits[2], "g=zero"), -theta_of(fits[0], "g"), 1e-9);
    }
}

static void check_same_metrics(const lrtrain_metrics *got, const lrtrain_metrics *wanted) {
    double a[sizeof *got / sizeof(double)], b[COUNT_OF(a)];
    memcpy(a, got, sizeof a);
    memcpy(b, wanted, sizeof b);
    for (size_t i = 0; i < COUNT_OF(a); i++)
        CHECK(isnan(b[i]) ? isnan(a[i]) : fabs(a[i] - b[i]) <= 1e-8 * (1 + fabs(b[i])));
}

static void check_same_figures(const lrtrain_result *got, const lrtrain_result *wanted) {
    REQUIRE(got && wanted && got->term_count == wanted->term_count &&
            got->status == wanted->status);
    CHECK_NEAR(got->cost, wanted->cost, 1e-9);
    check_same_metrics(&got->training.metrics, &wanted->training.metrics);
    check_same_metrics(&got->holdout.metrics, &wanted->holdout.metrics);
    check_same_metrics(&got->cv.metrics, &wanted->cv.metrics);
    for (size_t t = 0; t < got->term_count; t++) {
        CHECK_NEAR(got->terms[t].value, wanted->terms[t].value, 1e-7);
        if (!isnan(wanted->terms[t].p_value))
            CHECK_NEAR(got->terms[t].p_value, wanted->terms[t].p_value, 1e-6);
    }
}

static const lrtrain_table *read_weighted(People people, const lrtrain_read_options *options) {
    return read_text(as_csv(people, (Style){.columns = "abwcgy", .delimiter = ','}), options);
}

static void a_count_is_that_many_rows_in_every_figure(void) {
    for (int round = 0; round < 18; round++) {
        const int classes = round % 3 ? 1 + round % 3 : 0;
        const People people = make_people(200, classes);
        People repeated = {NEW(&arena, Person, 3 * people.count), 0};
        REQUIRE(repeated.rows);
        for (size_t i = 0; i < people.count; i++)
            for (int copy = 0; copy < people.rows[i].weight; copy++)
                repeated.rows[repeated.count++] = people.rows[i];
        lrtrain_settings settings = lrtrain_default_settings();
        settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
        settings.stats = true;
        settings.seed = (uint64_t)round;
        settings.holdout = round % 2 ? 0.3 : 0;
        settings.folds = round < 12 ? 4 : 0;
        settings.epochs = round / 6 == 1 ? 5 : LRTRAIN_UNSET;
        context.memory = round % 4 ? MIB : 2 * KIB;
        check_same_figures(
            train(read_weighted(people, &(lrtrain_read_options){.weights = "w"}), &settings),
            train(read_people(repeated), &settings));
    }
}

static void huge_counts_are_dealt_in_proportion(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.folds = 3;
    settings.holdout = 0.25;
    const lrtrain_read_options options = {.weights = "n"};
    const lrtrain_result *fit =
        train(read_text("g,n,y\na,3e12,0\na,1e12,1\nb,1e12,0\nb,3e12,1\n", &options), &settings);
    REQUIRE(fit && fit->training.rows == 4 && fit->cv.rows == 4);
    CHECK_NEAR(fit->weight, 6e12, 0);
    CHECK_NEAR(fit->cv.metrics.accuracy, 0.75, 1e-9);
    CHECK(!train(read_text("n,y\n1e16,0\n1,1\n", &options), &settings));
    CHECK_HAS(context.error.message, "too many rows");
}

static void the_scale_of_sampling_weights_changes_nothing(void) {
    for (int classes = 0; classes <= 3; classes += classes ? 1 : 2) {
        const People people = make_people(200, classes);
        const lrtrain_read_options options = {.weights = "w", .sampling_weights = true};
        lrtrain_settings settings = lrtrain_default_settings();
        settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
        settings.stats = true;
        settings.folds = 3;
        const lrtrain_result *fit = train(read_weighted(people, &options), &settings);
        for (size_t i = 0; i < people.count; i++)
            people.rows[i].weight *= 1000;
        CHECK(fit && !fit->no_stats);
        check_same_figures(train(read_weighted(people, &options), &settings), fit);
    }
}

static size_t count_predictions(const lrtrain_model *model, const char *csv) {
    lrtrain_predictions *predictions = lrtrain_predict(&context, model, scratch_file(csv), nullptr);
    FILE *file = fopen("predictions.csv", "w+b");
    size_t lines = 0;
    if (file && predictions && lrtrain_predictions_write(&context, predictions, file, "") &&
        fseek(file, 0, SEEK_SET) == 0)
        for (int c; (c = getc(file)) != EOF;)
            lines += c == '\n';
    if (file)
        fclose(file);
    lrtrain_predictions_free(predictions);
    return lines - 1;
}

static void predict_has_a_row_for_every_row(void) {
    static const char *const numbers[] = {"", "NA", "0", "1", "2", "1990", "2000", "20.5"};
    for (int round = 0; round < 150; round++) {
        Names names = {{"g", "a", "b"}, {nullptr}};
        pick_words(names.levels);
        const char *training = named_csv(make_people(60, 0), names);
        const bool has_header = round % 2;
        const lrtrain_result *fit =
            train(read_text(has_header ? training : strchr(training, '\n'),
                            &(lrtrain_read_options){.header = has_header ? LRTRAIN_HEADER_YES
                                                                         : LRTRAIN_HEADER_NO}),
                  nullptr);
        REQUIRE(fit);
        const size_t rows = 1 + random_below(&generator, 6);
        Buffer csv = {};
        lr_buffer_put(&csv, has_header ? "g,a\n" : "");
        for (size_t row = 0; row < rows; row++) {
            const size_t level = random_below(&generator, row + 1 < rows ? 4 : 3);
            lr_buffer_format(&csv, "%s,%s\n", level < 3 ? names.levels[level] : "",
                             numbers[random_below(&generator, COUNT_OF(numbers))]);
        }
        check(count_predictions(fit->model, csv.data) == rows, csv.data, __FILE__, __LINE__);
        lr_buffer_free(&csv);
    }
}

void invariance_tests(void) {
    RUN(names_and_the_order_of_rows_change_nothing);
    RUN(chance_makes_no_total);
    RUN(two_levels_fit_as_zero_and_one_do);
    RUN(a_count_is_that_many_rows_in_every_figure);
    RUN(huge_counts_are_dealt_in_proportion);
    RUN(the_scale_of_sampling_weights_changes_nothing);
    RUN(predict_has_a_row_for_every_row);
}
