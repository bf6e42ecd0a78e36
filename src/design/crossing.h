/* The algebra of a formula's right side, by Wilkinson and Rogers: which things are crossed with
 * which. */
#ifndef DESIGN_CROSSING_H
#define DESIGN_CROSSING_H

#include "design/formula.h"

/* A column or a call, which may have several parts, such as levels or powers. */
typedef struct {
    const Node *node;
    const char *name;
} Atom;

/* Atoms by their index, in ascending order. Those unused are 0, so that it can be compared as
 * bytes. */
typedef struct {
    uint32_t count, atoms[MAX_FORMULA_CROSSING];
} Crossing;

typedef struct {
    const Atom *atoms; /* in the order of the text */
    size_t atom_count;
    const Crossing *crossings; /* single atoms first, then pairs, and so on */
    size_t count;
    bool has_bias;
} Crossings;

bool lr_cross(Crossings *crossings, const Syntax *syntax, const Schema *schema, Arena *arena,
              lrtrain_error *error);

#endif
