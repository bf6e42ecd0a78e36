/* The lasso's optimality, and the choice of a penalty along a path. The tables are synthetic. */
#include "synthetic.h"

typedef struct {
    lrtrain_arrays arrays;
    const lrtrain_table *table;
} Spectra;

/* Each column is the last one plus `roughness` times noise, and y depends on three of them. */
static Spectra make_spectra(size_t rows, size_t columns, double roughness, bool has_classes) {
    double *x = NEW(&arena, double, rows *columns), *y = NEW(&arena, double, rows);
    for (size_t i = 0; i < rows; i++) {
        double *row = x + i * columns, slope = 0;
        for (size_t j = 0; j < columns; j++) {
            slope += roughness * normal();
            row[j] = !j ? normal() : roughness < 1 ? row[j - 1] + slope : normal();
        }
        const double z = row[0] - 2 * row[columns / 2] + row[columns - 1] + normal() / 4;
        y[i] = has_classes ? z > 0 : z;
    }
    const lrtrain_arrays arrays = {rows, columns, x, .y = y};
    return (Spectra){arrays, table_of(&arrays)};
}

/* At the optimum, each term's gradient is minus λ times its sign, or within λ if it is 0. */
static void check_optimality(Spectra data, double l1) {
    const lrtrain_arrays *arrays = &data.arrays;
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l1 = l1;
    const lrtrain_result *fit = train(data.table, &settings);
    double *h = NEW(&arena, double, arrays->rows);
    REQUIRE(fit && fit->status == LRTRAIN_CONVERGED && fit->epochs < 40 &&
            lrtrain_predict_arrays(&context, fit->model, arrays, h));
    for (size_t j = 0; j < arrays->columns; j++) {
        const lrtrain_term *term = &fit->terms[j + 1];
        double gradient = 0;
        for (size_t i = 0; i < arrays->rows; i++)
            gradient += (h[i] - arrays->y[i]) * arrays->x[i * arrays->columns + j] / term->unit /
                        (double)arrays->rows;
        CHECK(term->value == 0 ? fabs(gradient) < 1.0001 * l1
                               : fabs(gradient + copysign(l1, term->value)) < 1e-4 * l1);
    }
}

static void the_lasso_is_optimal_on_correlated_columns(void) {
    check_optimality(make_spectra(150, 80, 1e-4, false), 1e-6);
}

static void and_on_a_working_set_of_many(void) {
    check_optimality(make_spectra(60, 4200, 1, true), 0.02);
    check_optimality(make_spectra(300, 400, 1, false), 0.01);
}

static void a_path_starts_at_nothing_and_picks_its_lowest_cost(void) {
    const Spectra data = make_spectra(80, 400, 1, false);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l1 = LRTRAIN_CHOSEN;
    const lrtrain_result *fit = train(data.table, &settings);
    REQUIRE(fit && fit->path_count > 20 && fit->settings.folds == 5);
    const lrtrain_penalty *best = &fit->path[fit->path_best];
    CHECK(fit->path[0].nonzero == 0 && fit->path[1].nonzero > 0 && best->l1 == fit->settings.l1);
    CHECK_NEAR(fit->path[1].l1 / fit->path[0].l1, pow(1e-2, 1.0 / 99), 1e-12);
    for (size_t i = 0; i < fit->path_count; i++)
        CHECK(fit->path[i].cv_cost >= best->cv_cost &&
              (i >= fit->path_sparest || fit->path[i].cv_cost > best->cv_cost + best->cv_se));
    CHECK_NEAR(2 * best->cv_cost, fit->cv.metrics.mse, 1e-4);
    CHECK_NEAR(best->theta[201], fit->terms[201].value, 1e-5);
}

static void a_ridge_path_keeps_a_fixed_lasso(void) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l2 = LRTRAIN_CHOSEN;
    settings.l1 = 0.01;
    settings.folds = 3;
    const lrtrain_table *table = make_spectra(60, 5, 1, true).table;
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit && fit->path[0].l2 == 1000 && fit->settings.l1 == 0.01 && fit->settings.l2 < 1);
    CHECK_NEAR(fit->path[fit->path_best].cv_cost, fit->cv.metrics.cross_entropy, 1e-5);
    settings.l1 = LRTRAIN_CHOSEN;
    CHECK(!train(table, &settings) && context.error.fault == LRTRAIN_BAD_USAGE);
}

static void check_ridge_path(double l1) {
    lrtrain_settings settings = lrtrain_default_settings();
    settings.l1 = l1;
    settings.l2 = LRTRAIN_CHOSEN;
    const lrtrain_table *table = make_spectra(90, 80, 1, false).table;
    const lrtrain_result *fit = train(table, &settings);
    REQUIRE(fit && fit->path_count > 50);
    settings.l2 = fit->path[50].l2;
    settings.folds = 5;
    const lrtrain_result *single = train(table, &settings);
    REQUIRE(single);
    CHECK_NEAR(2 * fit->path[50].cv_cost, single->cv.metrics.mse, 1e-4);
    CHECK_NEAR(fit->path[50].theta[1], single->terms[1].value, 1e-3);
}

static void a_ridge_path_agrees_with_single_fits(void) {
    check_ridge_path(LRTRAIN_UNSET);
    check_ridge_path(0.001);
}

/* Least squares on many rows is followed from sums, where the chosen fit's folds make passes. */
static void check_path_from_sums(const lrtrain_table *table) {
    for (int is_lasso = 0; is_lasso < 2; is_lasso++) {
        lrtrain_settings settings = lrtrain_default_settings();
        *(is_lasso ? &settings.l1 : &settings.l2) = LRTRAIN_CHOSEN;
        const lrtrain_result *fit = train(table, &settings);
        REQUIRE(fit && fit->path_count > 10);
        CHECK_NEAR(2 * fit->path[fit->path_best].cv_cost, fit->cv.metrics.mse, 1e-6);
    }
}

static void a_path_from_sums_agrees_with_passes(void) {
    check_path_from_sums(
        read_text(as_csv(make_people(300, 0), (Style){.columns = "abcgwy", .delimiter = ','}),
                  &(lrtrain_read_options){.weights = "w"}));
}

static void sums_give_way_to_a_pass_near_a_perfect_fit(void) {
    constexpr int ROWS = 64;
    double x[ROWS], y[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        x[i] = normal(), y[i] = 3 * x[i];
    check_path_from_sums(table_of(&(lrtrain_arrays){ROWS, 1, x, .y = y}));
}

void path_tests(void) {
    RUN(the_lasso_is_optimal_on_correlated_columns);
    RUN(and_on_a_working_set_of_many);
    RUN(a_path_starts_at_nothing_and_picks_its_lowest_cost);
    RUN(a_ridge_path_agrees_with_single_fits);
    RUN(a_ridge_path_keeps_a_fixed_lasso);
    RUN(a_path_from_sums_agrees_with_passes);
    RUN(sums_give_way_to_a_pass_near_a_perfect_fit);
}
