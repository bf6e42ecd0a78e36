/* Derivatives, against finite differences. */
#include "train/study.h"

#include "synthetic.h"

static void compare_derivatives(const Objective *objective, Hessian *hessian) {
    const double step = 1e-5;
    Point at = new_point(objective, &arena),
          sides[] = {new_point(objective, &arena), new_point(objective, &arena)};
    REQUIRE(!arena.failed);
    for (size_t j = 0; j < theta_size(objective->design); j++)
        at.theta[j] = objective->free[j] * normal() / 2;
    REQUIRE(lr_hessian_open(hessian, objective) && lr_hessian_at(hessian, objective, &at));
    for (size_t a = 0; a < hessian->matrix.count; a++) {
        const size_t j = hessian->index[a];
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            copy_vector(objective, sides[side].theta, at.theta);
            sides[side].theta[j] += side ? step : -step;
            REQUIRE(lr_evaluate(objective, &sides[side], WANT_GRADIENT));
        }
        CHECK(fabs((sides[1].cost - sides[0].cost) / (2 * step) - at.gradient[j]) < 1e-8);
        /* A cost that is not convex has only the convex part of its Hessian. */
        for (size_t b = a; objective->loss->is_convex && b < hessian->matrix.count; b++) {
            const size_t k = hessian->index[b];
            CHECK(fabs((sides[1].gradient[k] - sides[0].gradient[k]) / (2 * step) -
                       row_of(&hessian->matrix, a)[b]) < 1e-8);
        }
    }
}

static void check_loss(int classes, lrtrain_loss loss) {
    const lrtrain_table *table =
        read_text(as_csv(make_people(77, classes), (Style){.columns = "agbcwy", .delimiter = ','}),
                  &(lrtrain_read_options){.weights = "w"});
    REQUIRE(table);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = classes ? LRTRAIN_LOGISTIC : LRTRAIN_LINEAR;
    settings.loss = loss;
    settings.l2 = 0.3;
    settings.epochs = 0;
    Hessian hessian = {};
    Study study;
    Trial trial = {};
    const bool is_open = lr_study_open(&study, &context, table, &settings) &&
                         lr_trial_open(&trial, &study, study.split.training, nullptr) &&
                         lr_drive(&trial.driver, &trial.problem);
    CHECK(is_open);
    if (is_open)
        compare_derivatives(&trial.driver.fit.problem.objective, &hessian);
    lr_hessian_close(&hessian);
    lr_trial_close(&trial);
    lr_study_close(&study);
}

static void cross_entropy_derivatives(void) {
    check_loss(2, LRTRAIN_CROSS_ENTROPY);
}

static void sigmoid_mse_gradient(void) {
    check_loss(2, LRTRAIN_MSE);
}

static void least_squares_derivatives(void) {
    check_loss(0, LRTRAIN_MSE);
}

static void softmax_derivatives(void) {
    check_loss(4, LRTRAIN_CROSS_ENTROPY);
}

static void softmax_mse_gradient(void) {
    check_loss(4, LRTRAIN_MSE);
}

void objective_tests(void) {
    RUN(cross_entropy_derivatives);
    RUN(sigmoid_mse_gradient);
    RUN(least_squares_derivatives);
    RUN(softmax_derivatives);
    RUN(softmax_mse_gradient);
}
