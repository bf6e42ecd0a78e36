#include "design/profile.h"
#include "diagnosis/separation.h"

/* A sample of about this many cells, and no fewer rows, is tried first if it is a small enough
 * part. */
constexpr int SAMPLE_CELLS = 1 << 18;
constexpr int FEWEST_SAMPLE_ROWS = 256;
constexpr int LEAST_STRIDE = 8;

/* Whether some classes lie wholly at or below a cut, and the others at or above it. Without a bias
 * the cut can only be at 0. In a sample, whatever the other rows could make so counts too. */
static bool number_separates(const Profile *profile, const Feature *feature, bool is_sample) {
    const size_t classes = profile->design->response->class_count;
    for (size_t low = 0; low < classes; low++) {
        const Range own = lr_profile_range(profile, low, feature);
        const double cut = profile->design->has_bias ? own.greatest : 0;
        bool divides = own.greatest <= cut && lr_profile_has_class(profile, low), has_above = false;
        for (size_t c = 0; divides && c < classes; c++) {
            const Range range = lr_profile_range(profile, c, feature);
            if (c == low || !lr_profile_has_class(profile, c))
                continue;
            divides = range.greatest <= cut || range.least >= cut;
            has_above |= range.least >= cut && (range.greatest > cut || own.least < cut);
        }
        if (divides && (has_above || is_sample))
            return true;
    }
    return false;
}

/* A category separates by the first level that never occurs with some class. */
static const char *name_separator(const Profile *profile, const Feature *feature, bool is_sample,
                                  Arena *arena) {
    if (feature->is_constant)
        return nullptr;
    if (!feature->column->is_category)
        return number_separates(profile, feature, is_sample) ? feature->column->name : nullptr;
    for (size_t level = 0; level < feature->level_count; level++)
        for (size_t c = 0; c < profile->design->response->class_count; c++)
            if (lr_profile_has_class(profile, c) &&
                !lr_profile_has_level(profile, c, feature, level))
                return lr_level_term_name(feature, level, arena);
    return nullptr;
}

static bool search(const Objective *objective, size_t stride, Separators *separators) {
    const Design *design = objective->design;
    Rows rows = objective->rows;
    rows.stride = stride;
    Profile profile;
    if (!lr_profile(&profile, objective->executor, &rows, design))
        return false;
    separators->count = 0;
    for (size_t f = 0; f < design->schema->feature_count; f++) {
        separators->names[f] =
            name_separator(&profile, &design->features[f], stride > 1, separators->arena);
        separators->count += separators->names[f] != nullptr;
    }
    for (size_t c = 0; stride > 1 && c < design->response->class_count; c++)
        separators->count += !lr_profile_has_class(&profile, c);
    return arena_ok(separators->arena, error_of(objective));
}

/* A column that does not separate a sample cannot separate all the rows. */
bool lr_find_separators(const Objective *objective, Separators *separators) {
    const Design *design = objective->design;
    const size_t stride =
        design->is_remote ? 1
                          : design->rows / larger(SAMPLE_CELLS / design->width, FEWEST_SAMPLE_ROWS);
    if (separators->names)
        return true;
    separators->names = NEW(separators->arena, const char *, design->schema->feature_count);
    if (!arena_ok(separators->arena, error_of(objective)) ||
        (stride >= LEAST_STRIDE && !search(objective, stride, separators)))
        return false;
    return (stride >= LEAST_STRIDE && !separators->count) || search(objective, 1, separators);
}
