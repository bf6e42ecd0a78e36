/* Student's t, with the normal as its limit at infinite degrees of freedom. */
#ifndef MODEL_DISTRIBUTIONS_H
#define MODEL_DISTRIBUTIONS_H

/* P(|T| > |t|), with its relative accuracy kept far into the tail. */
double lr_two_sided_p(double t, double degrees);
/* The t at which that is `p`. */
double lr_critical_value(double p, double degrees);

#endif
