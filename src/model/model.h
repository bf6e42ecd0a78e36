/* A trained model. It is always made by parsing a model file's text, so one that was saved and
 * loaded is the same as one fresh from training, to the bit. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "design/formula.h"
#include "fit/fit.h"

#define MODEL_FORMAT "lrtrain-model"
constexpr int MODEL_VERSION = 2;

/* Of θ on the scale of training, for one output. A file holds that of so many terms at most.
 * Only a model's cells, and not a fit's, are in both triangles. */
typedef struct {
    double *cells;         /* a row for each parameter, or nullptr */
    double *root;          /* likewise W, with WᵀW = V, if the cells have lost digits; or nullptr */
    double degrees, sigma; /* of freedom, or infinity; and the noise of a linear model, or 0 */
} Covariance;

constexpr int MOST_SAVED_TERMS = 500;

struct lrtrain_model {
    Arena arena;
    Buffer text;
    const Loss *loss;
    double threshold;
    Schema schema;   /* of the files that it is applied to */
    Formula formula; /* if that has one */
    Response response;
    Design design;
    double *theta;
    Covariance covariance;
};

void lr_model_describe(const Fit *fit, const Covariance *covariance, Buffer *text);
/* Takes the buffer. `name` stands for the text in messages. */
lrtrain_model *lr_model_parse(Buffer *text, const char *name, lrtrain_error *error);

#endif
