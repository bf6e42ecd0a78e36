/* How well a θ does on some rows. A scorecard can pool several θ, each on its own rows. */
#ifndef MODEL_SCORECARD_H
#define MODEL_SCORECARD_H

#include "design/ranked.h"
#include "fit/objective.h"

/* Only doubles, so that two add up as arrays. */
typedef struct {
    LossSums losses;
    double rows;
    double sum, squares; /* of y, less an origin, for R² */
} Totals;

/* Zero is a blank one. */
typedef struct {
    Totals totals;
    double *confusion;  /* [actual * classes + predicted] */
    Buffer ranked;      /* of Ranked, whose weight is negative for the negative class */
    const char *no_auc; /* why the rows are not ranked, or nullptr */
    Arena arena;
} Scorecard;

bool lr_scorecard_add(Scorecard *card, const Objective *objective, const double *theta);
/* A card of the training rows without another pass, and so without confusion or ranks. */
Scorecard lr_scorecard_of(const Design *design, const Point *point);
bool lr_scorecard_total(Scorecard *card, const Objective *objective, lrtrain_score *score);
void lr_scorecard_free(Scorecard *card);

#endif
