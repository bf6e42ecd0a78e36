/* Derivatives, against finite differences. */
#include "synthetic.h"

#include "train/study.h"

static void compare_derivatives(Fit *fit) {
    const Objective *objective = &fit->objective;
    const Curvature *curvature = &fit->curvature;
    const double step = 1e-5;
    for (size_t j = 0; j < theta_size(objective->design); j++)
        fit->at.theta[j] = objective->free[j] * normal() / 2;
    REQUIRE(lr_curvature_open(&fit->curvature, objective) &&
            lr_evaluate(objective, &fit->at, WANT_CURVATURE, curvature->grams));
    lr_curvature_assemble(&fit->curvature, objective, &fit->at);
    for (size_t a = 0; a < curvature->matrix.count; a++) {
        const size_t j = curvature->index[a];
        Point sides[] = {{.theta = fit->trial.theta, .gradient = fit->trial.gradient},
                         {.theta = fit->trial.theta, .gradient = fit->step}};
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            copy_theta(fit, fit->trial.theta, fit->at.theta);
            fit->trial.theta[j] += side ? step : -step;
            REQUIRE(lr_evaluate(objective, &sides[side], WANT_GRADIENT, NULL));
        }
        CHECK(fabs((sides[1].cost - sides[0].cost) / (2 * step) - fit->at.gradient[j]) < 1e-8);
        /* The sigmoid's MSE uses only the convex part of its Hessian. */
        for (size_t b = a; objective->loss->kind != LOSS_SIGMOID_MSE && b < curvature->matrix.count;
             b++) {
            const size_t k = curvature->index[b];
            CHECK(fabs((sides[1].gradient[k] - sides[0].gradient[k]) / (2 * step) -
                       row_of(&curvature->matrix, a)[b]) < 1e-8);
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
    Study study;
    Trial trial = {0};
    const bool is_open = lr_study_open(&study, &context, table, &settings) &&
                         lr_trial_open(&trial, &study, study.split.training, NULL);
    CHECK(is_open);
    if (is_open)
        compare_derivatives(&trial.fit);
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

void objective_tests(void) {
    RUN(cross_entropy_derivatives);
    RUN(sigmoid_mse_gradient);
    RUN(least_squares_derivatives);
    RUN(softmax_derivatives);
}
