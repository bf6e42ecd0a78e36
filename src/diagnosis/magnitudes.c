#include "diagnosis/diagnosis.h"
#include "diagnosis/separation.h"

#include "base/decimal.h"
#include "design/formula.h"

/* A value below this share of its column's largest keeps few digits once the column is centred. The
 * column is a suspect if it has over this many such values for each other one, zeros aside. */
constexpr double DWARFED_SHARE = 1e-10;
constexpr double DWARFED_ODDS = 4;

static double largest_of(const Feature *feature) {
    const Spread spread = feature->spread;
    return spread.greatest > -spread.least ? spread.greatest : spread.least;
}

/* A suspect's sum is positive. */
static void count_dwarfed(const Request *request, const Block *as_read, const Reply *reply,
                          double *) {
    const Design *design = request->design;
    const Block expanded = lr_expand(as_read, design->expansion), *block = &expanded;
    for (size_t f = 0; f < design->schema->feature_count; f++) {
        const Feature *feature = &design->features[f];
        const double bound = request->threshold * fabs(largest_of(feature));
        for (size_t i = 0; !feature->column->is_category && i < block->count; i++) {
            const double size =
                fabs(number_of(block->records[i], feature->column->slot, block->layout));
            reply->sums[f] += !(size > 0) ? 0 : size < bound ? 1 : -DWARFED_ODDS;
        }
    }
}

static Needs needs_of_magnitudes(const Request *request, const Rows *) {
    return (Needs){.reply.sums = request->design->schema->feature_count};
}

const Question lr_magnitudes_question = {"magnitudes", count_dwarfed, needs_of_magnitudes,
                                         SEES_RECORDS};

static const Reply *find_suspects(const Objective *objective, double share) {
    return lr_pass(objective->executor, &objective->rows,
                   &(Request){&lr_magnitudes_question, objective->design, .threshold = share});
}

bool lr_has_dwarfed_column(const Objective *objective, double share, bool *has_one) {
    const Reply *reply = find_suspects(objective, share);
    *has_one = false;
    for (size_t f = 0; reply && f < objective->design->schema->feature_count; f++)
        *has_one |= reply->sums[f] > 0;
    return reply != nullptr;
}

static bool check_columns(const Problem *problem, bool *is_sound) {
    const Objective *objective = &problem->objective;
    const Design *design = objective->design;
    const Reply *reply = find_suspects(objective, DWARFED_SHARE);
    const Feature *suspect = nullptr;
    for (size_t f = design->schema->feature_count; reply && f-- > 0;)
        if (!(is_sound[f] = reply->sums[f] <= 0))
            suspect = &design->features[f];
    if (!suspect)
        return reply != nullptr;
    /* It is a bystander if the others separate the classes without it. */
    bool is_bystander = false;
    if (may_be_separated(objective) && hessian_fits(design) &&
        !lr_features_separate(problem, is_sound, &is_bystander))
        return false;
    return is_bystander ||
           BAD_DATA(error_of(objective),
                    "%s, column %s: %s dwarfs the other values, so that no fit can be found; "
                    "if it stands for a missing value, say so with --na",
                    objective->rows.table->info.name,
                    lr_excerpt(text_of(suspect->column->name)).text,
                    lr_numeral(largest_of(suspect)).text);
}

bool lr_check_magnitudes(const Problem *problem) {
    Arena arena = {};
    bool *is_sound = NEW(&arena, bool, problem->objective.design->schema->feature_count);
    const bool passes =
        arena_ok(&arena, error_of(&problem->objective)) && check_columns(problem, is_sound);
    lr_arena_free(&arena);
    return passes;
}
