/* Fits with no room for their Hessian, most of them softmax, against Newton's method with it. The
 * tables are synthetic. */
#include "linalg/eigen.h"
#include "train/study.h"

#include "check.h"

constexpr int ROWS = 900;
constexpr int COLUMNS = 12;
constexpr int CLASSES = 6;
constexpr int SCANT_ROOM = 2000;

typedef struct {
    double x[ROWS][COLUMNS], y[ROWS];
    bool is_linear;
} Sample;

typedef struct {
    lrtrain_status status;
    size_t epochs;
    double cost;
    Phrase parted;
} Outcome;

static Sample *overlapping_classes(void) {
    Sample *sample = NEW(&arena, Sample, 1);
    for (size_t i = 0; i < ROWS; i++) {
        sample->y[i] = (double)(i % CLASSES);
        for (size_t j = 0; j < COLUMNS; j++)
            sample->x[i][j] = normal() + (j == i % CLASSES);
    }
    return sample;
}

static Sample *two_classes(void) {
    Sample *sample = overlapping_classes();
    for (size_t i = 0; i < ROWS; i++)
        sample->y[i] = i % CLASSES == 0;
    return sample;
}

static Outcome fit_in(const Sample *sample, size_t room, double l2) {
    const lrtrain_table *table =
        table_of(&(lrtrain_arrays){ROWS, COLUMNS, *sample->x, .y = sample->y});
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = sample->is_linear ? LRTRAIN_LINEAR : LRTRAIN_LOGISTIC;
    settings.mode = room < SIZE_MAX ? LRTRAIN_LBFGS : LRTRAIN_NEWTON;
    settings.l2 = l2 > 0 ? l2 : settings.l2;
    Study study;
    Trial trial = {};
    Outcome outcome = {.status = LRTRAIN_DIVERGED};
    if (lr_study_open(&study, &context, table, &settings) &&
        lr_trial_open(&trial, &study, study.split.training, nullptr)) {
        trial.design.matrix_room = room;
        const Solution *solution = &trial.driver.fit.solution;
        if (lr_drive(&trial.driver, &trial.problem))
            outcome = (Outcome){solution->status, epochs_done(solution), solution->at.cost,
                                trial.driver.parted_classes};
    }
    lr_trial_close(&trial);
    lr_study_close(&study);
    return outcome;
}

static Outcome check_against_newton(const Sample *sample, double l2, lrtrain_status status) {
    const Outcome scant = fit_in(sample, SCANT_ROOM, l2), exact = fit_in(sample, SIZE_MAX, l2);
    CHECK(scant.status == status && exact.status == status);
    CHECK_NEAR(scant.cost, exact.cost, 1e-10);
    return scant;
}

static void part(Sample *sample, size_t first_class, size_t classes) {
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = CLASSES; j < COLUMNS; j++)
            sample->x[i][j] += i % CLASSES - first_class < classes ? 3.5 : 0;
}

static void classes_that_are_parted_from_the_rest_are_named(void) {
    Sample *sample = overlapping_classes();
    CHECK(!check_against_newton(sample, 0, LRTRAIN_CONVERGED).parted.size);
    part(sample, 3, 1);
    Outcome outcome = check_against_newton(sample, 0, LRTRAIN_SEPARATED);
    CHECK_HAS(outcome.parted.text, "the class 3 is separated from the others");
    part(sample, 4, 1);
    outcome = check_against_newton(sample, 0, LRTRAIN_SEPARATED);
    CHECK_HAS(outcome.parted.text, "the classes 3, 4 are separated from the others");
}

static void a_theta_that_drifts_shows_what_two_columns_separate(void) {
    Sample *sample = overlapping_classes();
    for (size_t i = 0; i < ROWS; i++)
        sample->x[i][1] = sample->x[i][0] + (i % CLASSES == 2 && i < 100);
    CHECK(!check_against_newton(sample, 0, LRTRAIN_SEPARATED).parted.size);
}

/* Its margin grows as if it were separated, until the other rows can be heard. */
static void an_outlier_settles_or_is_named(void) {
    Sample *sample = overlapping_classes();
    sample->x[1][0] = 1e6;
    check_against_newton(sample, 0, LRTRAIN_CONVERGED);
    /* Two classes have no Gram matrix to help them. */
    sample = two_classes();
    for (int power = 3; power < 6; power++) {
        sample->x[0][0] = pow(10, power);
        CHECK(fit_in(sample, 0, 0).status == LRTRAIN_CONVERGED);
    }
    sample->x[0][0] = 1e11;
    fit_in(sample, 0, 0);
    CHECK_HAS(context.error.message, "dwarfs the other values");
}

static void an_outlier_on_its_own_side_separates_nothing(void) {
    for (int table = 0; table < 4; table++) {
        Sample *sample = overlapping_classes();
        sample->x[0][0] = 3e7;
        CHECK(fit_in(sample, SCANT_ROOM, 0).status != LRTRAIN_SEPARATED);
    }
}

/* Only what the twin leaves of the other values has to fall. */
static void nor_does_a_lesser_one_beside_a_twin(void) {
    for (int table = 0; table < 4; table++) {
        Sample *sample = two_classes();
        for (size_t i = 0; i < ROWS; i++)
            sample->x[i][0] = sample->x[i][7] + sample->x[i][0] / 100;
        sample->x[0][0] = 1e6;
        CHECK(fit_in(sample, 0, 0).status != LRTRAIN_SEPARATED);
    }
}

/* The columns span the same space before and after. */
static void check_near_twin(Sample *sample, size_t room) {
    const double least = fit_in(sample, SIZE_MAX, 0).cost;
    for (size_t i = 0; i < ROWS; i++)
        sample->x[i][1] = sample->x[i][0] + 1e-7 * sample->x[i][1];
    const Outcome outcome = fit_in(sample, room, 0);
    CHECK(outcome.status == LRTRAIN_CONVERGED);
    CHECK_NEAR(outcome.cost, least, 1e-8);
}

static void a_near_twin_hides_none_of_the_fall(void) {
    check_near_twin(overlapping_classes(), SCANT_ROOM);
    check_near_twin(two_classes(), 0);
    Sample *sample = overlapping_classes();
    sample->is_linear = true;
    check_near_twin(sample, 0);
}

static void a_nearly_perfect_fit_stops_at_its_rounding(void) {
    Sample *sample = overlapping_classes();
    sample->is_linear = true;
    for (size_t i = 0; i < ROWS; i++) {
        sample->y[i] = sample->x[i][1] + 1e-7 * normal();
        sample->x[i][1] = sample->x[i][0] + 1e-3 * sample->x[i][1];
    }
    const Outcome outcome = fit_in(sample, 0, 0);
    CHECK(outcome.status == LRTRAIN_CONVERGED && outcome.epochs < 200);
    CHECK_NEAR(outcome.cost, fit_in(sample, SIZE_MAX, 0).cost, 1e-5);
}

/* Any class is then parted from a few rows of that one. */
static void a_few_marked_rows_name_no_class(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "a,b,y\n");
    for (int i = 0; i < 400; i++)
        lr_buffer_format(&csv, "%d,%d,c%d\n", i % 7, i % 7 + (i == 43 || i == 63), i % 20);
    const lrtrain_result *fit = train_text(csv.data);
    lr_buffer_free(&csv);
    CHECK(fit && fit->status == LRTRAIN_SEPARATED);
    CHECK_HAS(notes.data, "separated in part by several columns");
}

static void correlated_columns_take_few_epochs(void) {
    Sample *sample = overlapping_classes();
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 1; j < COLUMNS; j++)
            sample->x[i][j] = sample->x[i][j - 1] + sample->x[i][j] / (double)(j * j);
    CHECK(check_against_newton(sample, 0, LRTRAIN_CONVERGED).epochs < 50);
    CHECK(check_against_newton(sample, 1e-4, LRTRAIN_CONVERGED).epochs < 50);
    for (size_t i = 0; i < ROWS; i++)
        sample->x[i][1] = sample->x[i][0];
    check_against_newton(sample, 0, LRTRAIN_CONVERGED);
}

static void so_does_a_contrast_that_is_in_no_doubt(void) {
    Sample *sample = overlapping_classes();
    part(sample, 2, 3);
    CHECK(check_against_newton(sample, 1e-6, LRTRAIN_CONVERGED).epochs < 100);
}

static void eigenvectors_and_their_values_rebuild_the_matrix(void) {
    constexpr int SIZE = 9;
    const Matrix matrix = lr_new_square(SIZE, &arena), vectors = lr_new_square(SIZE, &arena);
    double given[SIZE][SIZE];
    for (size_t i = 0; i < SIZE; i++)
        for (size_t j = 0; j <= i; j++)
            row_of(&matrix, i)[j] = row_of(&matrix, j)[i] = given[i][j] = normal();
    lr_diagonalise(&matrix, &vectors);
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t j = 0; j <= i; j++) {
            double cell = 0, product = 0;
            for (size_t k = 0; k < SIZE; k++) {
                cell += row_of(&vectors, k)[i] * row_of(&matrix, k)[k] * row_of(&vectors, k)[j];
                product += row_of(&vectors, i)[k] * row_of(&vectors, j)[k];
            }
            CHECK(fabs(cell - given[i][j]) < 1e-13 && fabs(product - (i == j)) < 1e-13);
        }
    }
}

void class_tests(void) {
    RUN(classes_that_are_parted_from_the_rest_are_named);
    RUN(a_theta_that_drifts_shows_what_two_columns_separate);
    RUN(an_outlier_settles_or_is_named);
    RUN(an_outlier_on_its_own_side_separates_nothing);
    RUN(nor_does_a_lesser_one_beside_a_twin);
    RUN(a_near_twin_hides_none_of_the_fall);
    RUN(a_nearly_perfect_fit_stops_at_its_rounding);
    RUN(a_few_marked_rows_name_no_class);
    RUN(correlated_columns_take_few_epochs);
    RUN(so_does_a_contrast_that_is_in_no_doubt);
    RUN(eigenvectors_and_their_values_rebuild_the_matrix);
}
