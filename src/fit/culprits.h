/* Names the columns that separate the classes. */
#ifndef FIT_CULPRITS_H
#define FIT_CULPRITS_H

#include "fit/separation.h"

/* For a fit that has ended on separation: "the classes are separated by a, b", or the like. */
bool lr_explain_separation(Fit *fit, Phrase *cause);

#endif
