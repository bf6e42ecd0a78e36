#include "lrtrain.h"

const char *const lrtrain_model_names[] = {"auto", "logistic", "linear", "perceptron", nullptr};
const char *const lrtrain_loss_names[] = {"auto", "cross-entropy", "mse", nullptr};
const char *const lrtrain_mode_names[] = {"auto",  "batch",  "stochastic", "minibatch", "newton",
                                          "lbfgs", "direct", "hebb",       nullptr};
const char *const lrtrain_schedule_names[] = {"auto", "constant", "decay", "linear", nullptr};
const char *const lrtrain_optimizer_names[] = {"auto", "plain",       "momentum",
                                               "adam", "accelerated", nullptr};
const char *const lrtrain_status_names[] = {"converged", "max-epochs",    "separated",
                                            "diverged",  "stopped-early", nullptr};
