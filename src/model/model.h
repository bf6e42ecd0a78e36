/* A trained model. It is always made by parsing a model file's text, so one that was saved and
 * loaded is the same as one fresh from training, to the bit. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "fit/fit.h"

#define MODEL_FORMAT "lrtrain-model"
enum { MODEL_VERSION = 2 };

struct lrtrain_model {
    Arena arena;
    Buffer text;
    const Loss *loss;
    double threshold;
    Schema schema;
    Response response;
    Design design;
    double *theta;
};

void lr_model_describe(const Fit *fit, Buffer *text);
/* Takes the buffer. `name` stands for the text in messages. */
lrtrain_model *lr_model_parse(Buffer *text, const char *name, lrtrain_error *error);

#endif
