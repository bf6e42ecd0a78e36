#include "lrtrain.h"

const char *const lrtrain_model_names[] = {"auto", "logistic", "linear", "perceptron", NULL};
const char *const lrtrain_loss_names[] = {"auto", "cross-entropy", "mse", NULL};
const char *const lrtrain_mode_names[] = {"auto",  "batch",  "stochastic", "minibatch", "newton",
                                          "lbfgs", "direct", "hebb",       NULL};
const char *const lrtrain_schedule_names[] = {"auto", "constant", "decay", "linear", NULL};
const char *const lrtrain_optimizer_names[] = {"auto", "plain",       "momentum",
                                               "adam", "accelerated", NULL};
const char *const lrtrain_status_names[] = {"converged", "max-epochs",    "separated",
                                            "diverged",  "stopped-early", NULL};
