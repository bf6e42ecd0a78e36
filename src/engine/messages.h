/* What requests and replies hold. Each function serves both ends: see wire.h.
 *
 * A request has a number that no other has, its task and the options of reading. All tasks but the
 * first description then have the plan of the whole table. The last two have its levels and its
 * stage too. A reply has the request's checksum, and either a fault or the file's checksum and the
 * task's answer. */
#ifndef ENGINE_MESSAGES_H
#define ENGINE_MESSAGES_H

#include "design/dataset.h"
#include "design/formula.h"
#include "engine/wire.h"

typedef enum { TASK_LOCATE, TASK_DESCRIBE, TASK_RESTATE, TASK_PASS } Task;

/* ---- plans.c ---- */

/* Fails for a spline, whose knots need the rows in one place. */
bool lr_check_engine_formula(const Syntax *syntax, lrtrain_error *error);
lrtrain_read_options lr_wire_options(Wire *wire, lrtrain_read_options options);
/* The names of the columns, and how they were found. */
void lr_wire_heading(Wire *wire, Dialect *dialect);
Plan lr_wire_plan(Wire *wire, Plan plan);
/* Every field's type and plan, and if it has them, its levels. */
void lr_wire_plans(Wire *wire, Reading *reading, bool has_levels);
void lr_write_levels(Wire *wire, const Levels *levels);
/* Adds them to any that are there. Returns the code that each has here, by its code there. */
const uint32_t *lr_read_levels(Wire *wire, Levels *levels, size_t *count);
Sighting lr_wire_sighting(Wire *wire, Sighting sighting);

/* ---- reports.c: what a file has shown ---- */

void lr_write_report(Wire *wire, Reading *reading, const lrtrain_table *table);

/* What the reports add up to, beside the whole's own tallies. */
typedef struct {
    Reading *whole;
    Plan *plans; /* by which the files were read */
    bool has_plans, plans_differ;
    double *typical; /* for each field */
    Labels *labels;
} Summary;

/* From after the heading, which has made the file's fields. */
void lr_read_report(Wire *wire, Reading *file, Summary *summary);
/* The target's distinct values, if they may be classes; or else that there are too many. */
void lr_write_labels(Wire *wire, const lrtrain_table *table, bool wants_classes);
/* `codes` maps so many of a text target's codes, or is nullptr for numbers. */
void lr_read_labels(Wire *wire, Labels *labels, const uint32_t *codes, size_t count);
/* The mean of a slot's first values, or NaN. */
double lr_typical_value(const lrtrain_table *table, size_t slot);

/* ---- questions.c ---- */

/* Start with its schema and response set, and when it is read, nothing else. */
void lr_wire_design(Wire *wire, Design *design);

/* A pass, as lr_shared_pass takes it. */
typedef struct {
    Rows rows;
    Request requests[MOST_TOGETHER];
    size_t count;
    Needs needs;
} Inquiry;

/* Start with the table set in `rows`. What is read has been checked against that table. */
void lr_wire_inquiry(Wire *wire, Inquiry *inquiry);

#endif
