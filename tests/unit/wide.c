/* Ridges with more terms than rows, on synthetic tables.
 *
 * Repeating each column k times, at k times the penalty, leaves the cost as it is and divides each
 * θ by k. So a narrow table, which is solved with its Hessian, tells what a wide one must give. */
#include "check.h"

constexpr int ROWS = 45;
constexpr int COLUMNS = 24;
constexpr int COPIES = 32;
constexpr int MANY_COPIES = 256;

/* Each column is the last plus `roughness` times noise. One cell is missing. */
static lrtrain_arrays make_narrow(double roughness, bool has_classes) {
    double *x = NEW(&arena, double, (size_t)ROWS *COLUMNS), *y = NEW(&arena, double, ROWS),
           *weights = NEW(&arena, double, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        double *row = x + i * COLUMNS;
        for (size_t j = 0; j < COLUMNS; j++)
            row[j] = j ? row[j - 1] + roughness * normal() : 3 + normal();
        const double z = row[0] - 3 + (row[2] - row[1]) / roughness + normal() / 4;
        y[i] = has_classes ? z > 0 : z;
        weights[i] = (double)(1 + i % 3);
    }
    x[COLUMNS + 7] = NAN;
    return (lrtrain_arrays){ROWS, COLUMNS, x, y, .weights = weights};
}

static const lrtrain_table *widen(lrtrain_arrays arrays, size_t copies) {
    double *x = NEW(&arena, double, arrays.rows *arrays.columns *copies);
    for (size_t cell = 0; cell < arrays.rows * arrays.columns * copies; cell++)
        x[cell] = arrays.x[cell / copies];
    arrays.x = x;
    arrays.columns *= copies;
    return table_of(&arrays);
}

static void check_against_narrow(lrtrain_arrays arrays, size_t copies, lrtrain_settings settings,
                                 double tolerance) {
    const lrtrain_result *narrow = train(table_of(&arrays), &settings);
    settings.l2 *= (double)copies;
    const lrtrain_result *wide = train(widen(arrays, copies), &settings);
    REQUIRE(narrow && wide && wide->status == LRTRAIN_CONVERGED);
    CHECK(wide->epochs <= 4);
    double error = 0, size = 0;
    for (size_t j = 0; j < arrays.columns; j++) {
        const double wanted = narrow->terms[settings.bias + j].value;
        error = fmax(error,
                     fabs(wide->terms[settings.bias + j * copies].value * (double)copies - wanted));
        size = fmax(size, fabs(wanted));
    }
    CHECK(error <= tolerance * size);
    CHECK_NEAR(wide->cost, narrow->cost, 1e-10);
}

static lrtrain_settings ridge(double l2) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = l2;
    return settings;
}

static void least_squares_keeps_its_last_digits(void) {
    check_against_narrow(make_narrow(1, false), COPIES, ridge(0.1), 1e-15);
    check_against_narrow(make_narrow(1e-2, false), COPIES, ridge(1e-7), 1e-15);
}

static void and_under_a_ridge_too_weak_for_the_rows_space(void) {
    check_against_narrow(make_narrow(1e-2, false), COPIES, ridge(1e-15), 1e-10);
}

static void a_logistic_fit_takes_a_few_epochs_however_alike_the_columns(void) {
    check_against_narrow(make_narrow(1, true), COPIES, ridge(0.1), 1e-10);
    check_against_narrow(make_narrow(1e-2, true), MANY_COPIES, ridge(1e-10), 1e-9);
}

/* Then some rows are predicted with certainty, and Newton's whole step can overshoot. */
static void or_however_unlike_the_rows(void) {
    for (int table = 0; table < 8; table++) {
        lrtrain_arrays arrays = make_narrow(1, true);
        double *x = lr_arena_copy(&arena, arrays.x, (size_t)ROWS * COLUMNS * sizeof *x);
        arrays.x = x;
        for (size_t i = 0; i < ROWS; i++) {
            const double size = exp(3 * normal());
            for (size_t j = 0; j < COLUMNS; j++)
                x[i * COLUMNS + j] *= size;
        }
        check_against_narrow(arrays, COPIES, ridge(1e-8), 1e-7);
    }
}

static void other_settings_carry_over(void) {
    for (int variant = 0; variant < 6; variant++) {
        lrtrain_settings settings = ridge(0.01);
        settings.bias = variant / 2 != 0;
        settings.scale = variant / 2 != 1;
        settings.holdout = variant / 2 == 2 ? 0.25 : 0;
        check_against_narrow(make_narrow(1, variant % 2), COPIES, settings, 1e-10);
    }
}

static void so_does_a_path(void) {
    for (int has_classes = 0; has_classes < 2; has_classes++) {
        const lrtrain_table *table = widen(make_narrow(1, has_classes), COPIES);
        lrtrain_settings settings = ridge(LRTRAIN_CHOSEN);
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->path_count > 10);
        const lrtrain_penalty *best = &fit->path[fit->path_best];
        CHECK_NEAR(best->cv_cost,
                   has_classes ? fit->cv.metrics.cross_entropy : fit->cv.metrics.mse / 2, 1e-9);
        CHECK_NEAR(best->theta[1], fit->terms[1].value, 1e-9);
    }
}

/* Of a few rows, with too many columns for a Hessian. */
static const lrtrain_result *fit_without_ridge(size_t rows, double roughness, long epochs) {
    lrtrain_settings settings = lrtrain_default_settings();
    lrtrain_arrays arrays = make_narrow(roughness, false);
    settings.mode = LRTRAIN_LBFGS;
    settings.epochs = epochs;
    arrays.rows = rows;
    return train(widen(arrays, MANY_COPIES), &settings);
}

static void a_perfect_fit_converges(void) {
    for (size_t rows = 4; rows < 16; rows++) {
        const lrtrain_result *fit = fit_without_ridge(rows, 1e-3, 100);
        CHECK(fit && fit->status == LRTRAIN_CONVERGED && fit->cost < 1e-19);
    }
}

static void a_conjugate_step_that_rounding_spoils_is_not_the_end(void) {
    constexpr int EPOCHS = 100;
    for (size_t rows = 4; rows < 12; rows++) {
        const lrtrain_result *fit = fit_without_ridge(rows, 1e-7, EPOCHS);
        CHECK(fit && (fit->status == LRTRAIN_CONVERGED || fit->epochs == EPOCHS));
    }
}

/* Alone, a descent works from the records. In a shared pass it works from rows of X. */
static void a_descent_has_the_same_bits_alone_and_shared(void) {
    const lrtrain_table *table = widen(make_narrow(1, true), COPIES + 1);
    lrtrain_settings settings[2] = {lrtrain_default_settings()};
    settings->mode = LRTRAIN_BATCH;
    settings->epochs = 5;
    settings->lr = 0.001;
    settings[1] = *settings;
    settings[1].lr = 0.002;
    lrtrain_result *shared[2];
    context.threads = 1;
    const lrtrain_result *alone = train(table, settings);
    REQUIRE(alone && lrtrain_train_many(&context, table, settings, 2, shared));
    CHECK(strcmp(lrtrain_model_text(alone->model), lrtrain_model_text(shared[0]->model)) == 0);
    lrtrain_result_free(shared[0]);
    lrtrain_result_free(shared[1]);
}

void wide_tests(void) {
    RUN(least_squares_keeps_its_last_digits);
    RUN(and_under_a_ridge_too_weak_for_the_rows_space);
    RUN(a_logistic_fit_takes_a_few_epochs_however_alike_the_columns);
    RUN(or_however_unlike_the_rows);
    RUN(other_settings_carry_over);
    RUN(so_does_a_path);
    RUN(a_perfect_fit_converges);
    RUN(a_conjugate_step_that_rounding_spoils_is_not_the_end);
    RUN(a_descent_has_the_same_bits_alone_and_shared);
}
