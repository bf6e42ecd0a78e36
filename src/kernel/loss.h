/* The losses, a table row each. Their formulas are in losses.h. The rest of lrtrain asks what a
 * loss is like, and never which one it is. */
#ifndef KERNEL_LOSS_H
#define KERNEL_LOSS_H

#include "lrtrain.h"

/* For one score z, and for a score for each of three or more classes. */
typedef enum {
    LOSS_CROSS_ENTROPY,
    LOSS_SIGMOID_MSE,
    LOSS_SQUARED_ERROR,
    LOSS_PERCEPTRON
} LossFormula;
typedef enum {
    NO_CLASS_FORMULA,
    SOFTMAX_CROSS_ENTROPY,
    SOFTMAX_MSE,
    MULTICLASS_PERCEPTRON
} ClassFormula;

/* How z becomes h: a number, a probability or a class. */
typedef enum { LINK_IDENTITY, LINK_LOGISTIC, LINK_STEP } Link;

typedef struct Loss {
    lrtrain_model_kind model;
    lrtrain_loss name; /* as --loss has it; a model's first row is its default */
    Link link;
    LossFormula formula;
    ClassFormula class_formula;
    double curvature_bound; /* on d² loss / dz², for one score; a rate is chosen by it */
    bool is_convex;
    bool is_quadratic;  /* so that the Hessian is the same at every θ */
    bool is_likelihood; /* minus its logarithm, which standard errors rest on */
} Loss;

/* nullptr if the model has no such loss. */
const Loss *lr_loss(lrtrain_model_kind model, lrtrain_loss name);
bool lr_has_choice_of_loss(lrtrain_model_kind model);

/* The cost of a step function is flat, so only a rule of thumb can descend it. */
static inline bool is_smooth(const Loss *loss) {
    return loss->link != LINK_STEP;
}

#endif
