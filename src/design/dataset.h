/* Reads a table and makes it ready to fit: with its formula's terms, its target and its clusters.
 */
#ifndef DESIGN_DATASET_H
#define DESIGN_DATASET_H

#include "design/design.h"
#include "table/reading.h"

/* Rows for scoring, in a table that borrows the schema. */
lrtrain_table *lr_read_with_schema(lrtrain_context *context, const char *path,
                                   const lrtrain_read_options *options, const Schema *schema);

/* For a table whose reading has been finished. */
bool lr_prepare_table(Reading *reading, lrtrain_table *table);

/* The same steps for a part of a table, which follow what was decided for the whole. */
void lr_leave_out_of_formula(lrtrain_table *table, const Syntax *syntax, size_t feature);
bool lr_give_formula_to_part(Reading *reading, lrtrain_table *table, const Design *inputs);
/* `checks` is for the formula's domain. */
bool lr_finish_part(Reading *reading, lrtrain_table *table, bool checks, bool restates);

#endif
