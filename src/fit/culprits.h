/* Names the columns at fault when an exact fit finds no optimum. */
#ifndef FIT_CULPRITS_H
#define FIT_CULPRITS_H

#include "fit/separation.h"

/* For a fit that has ended on separation: "the classes are separated by a, b", or the like. */
bool lr_explain_separation(Fit *fit, Phrase *cause);

/* Fails if a few values so dwarf the rest of a column that, once it is centred, the rest are all
 * the same to a double. That can pass for separation. */
bool lr_check_magnitudes(Fit *fit);

#endif
