/* Student's t, with the normal as its limit at infinite degrees of freedom. */
#ifndef MODEL_DISTRIBUTIONS_H
#define MODEL_DISTRIBUTIONS_H

#include <stddef.h>

/* P(|T| > |t|), with its relative accuracy kept far into the tail. */
double lr_two_sided_p(double t, double degrees);
/* P(F > f). At infinite degrees of freedom below, that of χ² > f × degrees_above. */
double lr_f_tail(double f, size_t degrees_above, double degrees_below);
/* The t at which that is `p`. */
double lr_critical_value(double p, double degrees);

#endif
