/* Parts of a Variance's V: the standard errors, and the covariance of some terms. */
#ifndef MODEL_ERRORS_H
#define MODEL_ERRORS_H

#include "model/variance.h"

/* Sets the `std_error`, in the file's units, of each term that can have one. It is NaN if it is
 * robust and 0, as for a term that has a cluster to itself. */
bool lr_find_standard_errors(const Variance *variance, lrtrain_term *terms);
/* The upper triangle of V, on the scale of training, for these rows of the Hessian. It is empty if
 * the arena has failed. */
Matrix lr_covariance_of(const Variance *variance, const size_t *rows, size_t count, Arena *arena);

#endif
