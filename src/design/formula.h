/* What a formula makes of a table's columns.
 *
 * It turns each record into another, with a column for each of its terms, and the design is then
 * that of a table of those. This is done block by block, so no such table ever exists. */
#ifndef DESIGN_FORMULA_H
#define DESIGN_FORMULA_H

#include "design/pass.h"
#include "design/spline.h"
#include "formula/syntax.h"

/* A category, or some arithmetic on columns, or a spline of that. */
typedef struct {
    const Node *node;
    size_t degrees;     /* of a spline, else 0 */
    size_t first_value; /* among those of all the variables: one, or one for each degree */
} Variable;

typedef struct {
    size_t variable;
    uint32_t part; /* a level's code, a spline's term from 0, or a number's power */
} Factor;

/* How a term's column is made. A category alone stays a category, and its part is unused. */
typedef struct {
    const Factor *factors;
    size_t count;
} Product;

/* What the training rows decide. */
typedef struct Expansion {
    const struct Formula *formula;
    Design inputs;   /* the table's own columns, with what fills their gaps */
    Spline *splines; /* one for each variable, if it is one */
} Expansion;

typedef struct Formula {
    const char *text;
    const Node *left; /* nullptr if the target is read as it is */
    bool has_bias;
    Variable *variables;
    size_t variable_count, value_count;
    Schema schema;       /* of the records that it makes */
    Product *products;   /* one for each feature of that */
    Expansion whole;     /* from all the table's rows, without splines; or a saved model's */
    Design first_inputs; /* whose levels made the terms, before any rows were restated */
} Formula;

static inline bool is_category_variable(const Variable *variable) {
    return variable->node->kind == NODE_NAME && variable->node->column->is_category;
}

/* The schema that a design of the table has. */
static inline const Schema *schema_of_terms(const Schema *schema) {
    return schema->formula ? &schema->formula->schema : schema;
}

/* ---- arithmetic.c ---- */

constexpr int FORMULA_RUN = 64; /* rows that are worked out together */

/* Whether the node is arithmetic on numeric columns, whose names have been found. */
bool lr_check_arithmetic(const Syntax *syntax, const Node *node, lrtrain_error *error);
bool lr_check_left_side(const Syntax *syntax, lrtrain_error *error);
/* Its value in up to FORMULA_RUN records, with the gaps filled as `inputs` says unless that is
 * nullptr. */
void lr_calculate(const Node *node, const Block *run, const Design *inputs, double *values);

/* Up to FORMULA_RUN of a block's records. The block needs only those, its layout and kernels. */
static inline Block run_from(const Block *block, size_t first) {
    return (Block){block->kernels, smaller(FORMULA_RUN, block->count - first),
                   .records = block->records + first, .layout = block->layout};
}

/* "log(x) has no finite value where x = 0" */
Phrase lr_describe_undefined(const Node *node, const void *record, const Layout *layout);

/* ---- expansion.c ---- */

/* A view of the block with the formula's records in place of its own, or the block as it is if the
 * expansion is nullptr. It lasts until the next such view of that block or a slice of it. */
Block lr_expand(const Block *block, const Expansion *expansion);
/* The first variable that has no finite value in one of the records from `row` on, or nullptr.
 * `row` then becomes the index of that record, or the block's count. */
const Node *lr_find_undefined(const Expansion *expansion, const Block *block, size_t *row);

/* ---- knots.c ---- */

/* From the training rows. The second leaves out the splines. */
bool lr_learn_expansion(Expansion *expansion, const Formula *formula, Executor *executor,
                        const Rows *rows, Arena *arena);
bool lr_learn_inputs(Design *inputs, Executor *executor, const Rows *rows, Arena *arena);

/* ---- crossing.c and terms.c ---- */

/* Fills in the variables and terms of a formula whose `whole` has its inputs. */
bool lr_make_terms(Formula *formula, const Syntax *syntax, Arena *arena, lrtrain_error *error);

#endif
