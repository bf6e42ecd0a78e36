#include "kernel/loss.h"

#include "base/bounds.h"

/* clang-format off */
static const Loss losses[] = {
    {LRTRAIN_LOGISTIC, LRTRAIN_CROSS_ENTROPY, LINK_LOGISTIC, LOSS_CROSS_ENTROPY, SOFTMAX_CROSS_ENTROPY,
     .curvature_bound = 0.25, .is_convex = true, .is_likelihood = true},
    /* Its own bound is lower. It takes cross-entropy's, so that the two are compared at one rate. */
    {LRTRAIN_LOGISTIC, LRTRAIN_MSE, LINK_LOGISTIC, LOSS_SIGMOID_MSE, SOFTMAX_MSE,
     .curvature_bound = 0.25},
    {LRTRAIN_LINEAR, LRTRAIN_MSE, LINK_IDENTITY, LOSS_SQUARED_ERROR, NO_CLASS_FORMULA,
     .curvature_bound = 1, .is_convex = true, .is_quadratic = true, .is_likelihood = true},
    {LRTRAIN_PERCEPTRON, LRTRAIN_LOSS_AUTO, LINK_STEP, LOSS_PERCEPTRON, MULTICLASS_PERCEPTRON,
     .curvature_bound = 0},
};
/* clang-format on */

const Loss *lr_loss(lrtrain_model_kind model, lrtrain_loss name) {
    for (const Loss *loss = losses; loss < losses + COUNT_OF(losses); loss++)
        if (loss->model == model && (!name || loss->name == name))
            return loss;
    return nullptr;
}

bool lr_has_choice_of_loss(lrtrain_model_kind model) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        count += losses[i].model == model;
    return count > 1;
}
