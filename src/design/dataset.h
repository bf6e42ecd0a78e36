/* Reads a table and makes it ready to fit: with its formula's terms, its target and its clusters.
 */
#ifndef DESIGN_DATASET_H
#define DESIGN_DATASET_H

#include "table/table.h"

/* Rows for scoring, in a table that borrows the schema. */
lrtrain_table *lr_read_with_schema(lrtrain_context *context, const char *path,
                                   const lrtrain_read_options *options, const Schema *schema);

#endif
