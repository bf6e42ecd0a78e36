/* The standard errors that a Variance gives. */
#ifndef MODEL_ERRORS_H
#define MODEL_ERRORS_H

#include "model/variance.h"

/* Sets the `std_error`, in the file's units, of each term that can have one. It is NaN if it is
 * robust and 0, as for a term that has a cluster to itself. Returns false after a failure, and
 * otherwise says in `has_zeros` whether there is such a term. */
bool lr_find_standard_errors(const Variance *variance, lrtrain_term *terms, bool *has_zeros);

#endif
