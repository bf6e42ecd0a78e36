/* The aliases that a search in the terms' order would find, in far less time beside large
 * categories.
 *
 * If the levels are independent, each relation is a c with Sc = 0, and -αc for the levels. Which
 * terms they make aliases is then settled by elimination, from the last term back. */
#include "diagnosis/relation.h"

typedef struct {
    Ranking *ranking;
    Hessian hessian;
    Matrix relations;
    const Term **owners; /* of each relation, once it has been found */
    Arena arena;
} Absorber;

/* Keeps the relations that are exact, each as shares of its suspect's size. */
static bool list_relations(Absorber *self, bool *has_acquitted) {
    const Objective *objective = &self->ranking->objective;
    const Hessian *hessian = &self->hessian;
    for (size_t j = 0; j < hessian->matrix.count; j++) {
        if (row_of(&hessian->matrix, j)[j] != 0)
            continue;
        double *relation = row_of(&self->relations, self->relations.count);
        bool is_exact;
        lr_suspect_relation(self->ranking, hessian, j, relation);
        if (!lr_confirm_relation(self->ranking, relation, hessian->terms[j], &is_exact))
            return false;
        scale_vector(objective, relation, 1 / typical_size(hessian->terms[j]));
        self->relations.count += is_exact;
        *has_acquitted |= !is_exact;
    }
    return true;
}

/* Of the relations that have no owner, the one with the most of this term; or their count. */
static size_t find_pivot(const Absorber *self, const Term *term) {
    size_t pivot = self->relations.count;
    double greatest = VISIBLE_SHARE / typical_size(term);
    for (size_t r = 0; r < self->relations.count; r++) {
        const double part = fabs(row_of(&self->relations, r)[term->parameter]);
        if (!self->owners[r] && part > greatest)
            pivot = r, greatest = part;
    }
    return pivot;
}

/* Gauss and Jordan's elimination, which leaves each relation ending at an owner of its own. */
static void find_owners(const Absorber *self) {
    const Objective *objective = &self->ranking->objective;
    const Matrix *relations = &self->relations;
    for (size_t t = objective->design->term_count; t-- > 0;) {
        const Term *term = &objective->design->terms[t];
        const size_t j = term->parameter, pivot = find_pivot(self, term);
        if (pivot < relations->count) {
            self->owners[pivot] = term;
            scale_vector(objective, row_of(relations, pivot), 1 / row_of(relations, pivot)[j]);
        }
        for (size_t r = 0; r < relations->count; r++) {
            double *relation = row_of(relations, r);
            if (pivot < relations->count && r != pivot)
                add_multiple(objective, relation, -relation[j], row_of(relations, pivot));
            relation[j] = self->owners[r] ? relation[j] : 0;
        }
    }
}

static bool search(Absorber *self, bool *is_settled) {
    Ranking *ranking = self->ranking;
    const Objective *objective = &ranking->objective;
    Hessian *hessian = &self->hessian;
    bool is_sound, has_acquitted = false;
    if (!lr_absorb_exactly(ranking, hessian, &is_sound))
        return false;
    if (!is_sound || hessian->least_pivot < WEAK_PIVOT)
        return true;
    const size_t most = hessian->matrix.count, size = objective->design->parameters;
    self->relations = (Matrix){NEW(&self->arena, double, most *size), 0, size, size};
    self->owners = NEW(&self->arena, const Term *, most);
    if (!arena_ok(&self->arena, error_of(objective)) || !list_relations(self, &has_acquitted))
        return false;
    find_owners(self);
    /* Elimination drops the parts that look like rounding, and so may have spoilt a relation. */
    *is_settled = true;
    for (size_t r = 0; *is_settled && r < self->relations.count; r++) {
        if (!lr_confirm_relation(ranking, row_of(&self->relations, r), self->owners[r], is_settled))
            return false;
        lr_accept_relation(ranking, row_of(&self->relations, r), self->owners[r]);
    }
    return !*is_settled || !has_acquitted || lr_clear_free_terms(ranking, is_settled);
}

bool lr_find_aliases_by_absorbing(Ranking *ranking, bool *is_settled) {
    Absorber absorber = {.ranking = ranking};
    *is_settled = false;
    const bool done = search(&absorber, is_settled);
    lr_hessian_close(&absorber.hessian);
    lr_arena_free(&absorber.arena);
    return done;
}
