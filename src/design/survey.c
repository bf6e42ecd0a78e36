#include "design/survey.h"

#include "base/decimal.h"
#include "design/formula.h"

/* A variance taken about a shift loses digits as the shift's distance from the mean takes up more
 * of the squares. Past this share the sums are taken again. */
constexpr double MOST_SHIFT_SHARE = 0.999;
/* Squares of these, and sums of those, stay within a double. */
constexpr double LARGEST_VALUE = 1e140;
constexpr double LARGEST_WEIGHT = 1e100;
/* Missing text of less weight than this share is too little to fit a level to. */
constexpr double LEAST_MISSING_SHARE = 0.01;

/* The reply's sums are four runs of Moments, the count of rows, a count of missing cells for each
 * category, and the weight of each code of each category. */
constexpr int SUMMED_RUNS = 4;
constexpr int MOST_ATTEMPTS = 3;

typedef struct {
    const Schema *schema;
    const Expansion *expansion;
    double *shift;
    const Reply *reply;
} Survey;

static Moments moments_in(const Reply *reply, const double *shift) {
    const size_t width = reply->shape.ranges;
    double *sums = reply->sums;
    return (Moments){shift,        sums,           sums + width, sums + 2 * width, sums + 3 * width,
                     reply->least, reply->greatest};
}

static double *counts_in(const Reply *reply) {
    return reply->sums + SUMMED_RUNS * reply->shape.ranges;
}

static void survey_block(const Request *request, const Block *as_read, const Reply *reply,
                         double *) {
    const Block expanded = lr_expand(as_read, request->expansion), *block = &expanded;
    const Schema *schema =
        request->expansion ? &request->expansion->formula->schema : as_read->schema;
    const Moments moments = moments_in(reply, request->vector);
    const Records records = records_of(block);
    double *counts = counts_in(reply), *weights = counts + 1 + schema->codes;
    counts[0] += (double)block->count;
    block->kernels->add_moments(&records, block->weight, reply->shape.ranges, &moments);
    for (size_t f = 0; schema->codes && f < schema->feature_count; f++) {
        const Column *column = &schema->features[f];
        if (!column->is_category)
            continue;
        size_t missing = 0;
        for (size_t i = 0; i < block->count; i++) {
            const uint32_t code = codes_of(block->records[i], block->layout)[column->slot];
            weights[code] += block->weight[i];
            missing += code == CODE_MISSING;
        }
        counts[1 + column->slot] += (double)missing;
        weights += code_count(&column->levels);
    }
}

static Needs needs_of_survey(const Request *request, const Rows *rows) {
    const Schema *schema =
        request->expansion ? &request->expansion->formula->schema : rows->table->schema;
    const size_t width = round_up(schema->numbers, VECTOR_WIDTH);
    size_t sums = SUMMED_RUNS * width + 1 + schema->codes;
    for (size_t f = 0; f < schema->feature_count; f++)
        sums += schema->features[f].is_category ? code_count(&schema->features[f].levels) : 0;
    return (Needs){{sums, width, 0, 0}, .vector = width};
}

const Question lr_survey_question = {"means and levels", survey_block, needs_of_survey,
                                     NEEDS_NO_DESIGN};

/* Moves each shift to its mean. Returns whether any was so far off that the variance lost digits.
 */
static bool recentre(const Survey *survey) {
    const Moments moments = moments_in(survey->reply, survey->shift);
    bool was_far = false;
    for (size_t slot = 0; slot < survey->schema->numbers; slot++) {
        const double offset =
            moments.weight[slot] > 0 ? moments.sum[slot] / moments.weight[slot] : 0;
        was_far |= offset * moments.sum[slot] > MOST_SHIFT_SHARE * moments.squares[slot] &&
                   moments.least[slot] < moments.greatest[slot];
        moments.squares[slot] -= offset * moments.sum[slot];
        survey->shift[slot] += offset;
    }
    return was_far;
}

/* Sums are taken about the first row, which is seldom far from the mean. */
static bool take_sums(Survey *survey, Executor *executor, const Rows *rows) {
    const size_t numbers = survey->schema->numbers;
    const Remote *remote = rows->table->remote;
    if (!survey->expansion && remote)
        memcpy(survey->shift, remote->typical, numbers * sizeof(double));
    else if (!survey->expansion &&
             !lr_table_numbers(rows->table, 0, survey->shift, numbers, &executor->context->error))
        return false;
    for (size_t slot = 0; slot < round_up(numbers, VECTOR_WIDTH); slot++)
        survey->shift[slot] = slot >= numbers              ? (double)NAN
                              : isnan(survey->shift[slot]) ? 0
                                                           : survey->shift[slot];
    const Request request = {&lr_survey_question, .vector = survey->shift,
                             .expansion = survey->expansion};
    int attempts = 0;
    do
        survey->reply = lr_pass(executor, rows, &request);
    while (survey->reply && recentre(survey) && ++attempts < MOST_ATTEMPTS);
    return survey->reply != nullptr;
}

static bool is_within_range(const Moments *moments, size_t slot) {
    const double spread = moments->greatest[slot] - moments->least[slot];
    const double largest = fmax(moments->greatest[slot], -moments->least[slot]);
    return largest < LARGEST_VALUE && (spread <= 0 || spread > 1 / LARGEST_VALUE) &&
           (largest <= 0 || largest > 1 / LARGEST_VALUE);
}

static void choose_scale(Feature *feature, const Design *design, bool standardise) {
    const Spread spread = feature->spread;
    feature->center = standardise && design->has_bias ? spread.mean : 0;
    feature->scale = !standardise       ? 1
                     : design->has_bias ? spread.deviation
                                        : hypot(spread.deviation, spread.mean);
}

static void describe_number(Feature *feature, const Design *design, const Moments *moments,
                            bool standardise) {
    const size_t slot = feature->column->slot;
    const bool has_values = moments->weight[slot] > 0;
    const double least = has_values ? moments->least[slot] : 0,
                 greatest = has_values ? moments->greatest[slot] : 0;
    const bool varies = least < greatest;
    /* Filled cells lie at the mean: they add to m, and nothing to the squares. */
    feature->spread =
        (Spread){varies ? moments->shift[slot] : least,
                 varies ? sqrt(moments->squares[slot] / design->weight) : 0, least, greatest};
    feature->missing = count_in(moments->missing[slot]);
    feature->is_constant = !varies && ((design->has_bias && standardise) || least == 0);
    /* Only 0 and 1 give values between them as large a variance as they can have. */
    const double mean = feature->spread.mean;
    feature->is_zero_or_one =
        least == 0 && greatest == 1 &&
        moments->squares[slot] / moments->weight[slot] > (1 - 1e-9) * mean * (1 - mean);
    choose_scale(feature, design, standardise);
}

static void sort_levels(Feature *feature, const double *weights, Arena *arena) {
    const Levels *levels = &feature->column->levels;
    Arena scratch = {};
    SortKey *keys = NEW(&scratch, SortKey, levels->keys.count);
    arena->failed |= scratch.failed;
    for (uint32_t code = FIRST_CODE; !arena->failed && code < code_count(levels); code++)
        if (weights[code] > 0)
            keys[feature->level_count++] =
                (SortKey){level_of(levels, code)->name, level_of(levels, code)->number, code};
    if (feature->level_count)
        lr_sort_keys(keys, feature->level_count, false);
    for (size_t level = 0; level < feature->level_count; level++) {
        const bool is_baseline = keys[level].code == feature->column->baseline;
        if (is_baseline)
            memmove(feature->levels + 1, feature->levels, level * sizeof *feature->levels);
        feature->levels[is_baseline ? 0 : level] = keys[level].code;
    }
    lr_arena_free(&scratch);
}

/* Missing cells are a last level of their own, unless they are too few to fit one. Those join the
 * commonest. */
static void describe_category(Feature *feature, double *weights, double total_weight,
                              Arena *arena) {
    const size_t codes = code_count(&feature->column->levels);
    feature->levels = NEW(arena, uint32_t, codes);
    feature->shares = NEW(arena, double, codes);
    sort_levels(feature, weights, arena);
    if (arena->failed)
        return;
    for (size_t level = 0; level < feature->level_count; level++)
        if (weights[feature->levels[level]] > weights[feature->levels[feature->fallback]])
            feature->fallback = level;
    if (weights[CODE_MISSING] / total_weight >= LEAST_MISSING_SHARE) {
        feature->fallback = feature->level_count;
        feature->levels[feature->level_count++] = CODE_MISSING;
    } else {
        weights[feature->levels[feature->fallback]] += weights[CODE_MISSING];
    }
    for (size_t level = 0; level < feature->level_count; level++)
        feature->shares[level] = weights[feature->levels[level]] / total_weight;
    feature->is_constant = feature->level_count < 2;
}

/* Without a bias, the levels of the first category take its place. */
static void choose_baselines(Design *design, bool standardise) {
    bool has_constant = design->has_bias;
    for (Feature *feature = design->features;
         feature < design->features + design->schema->feature_count; feature++) {
        if (!feature->column->is_category || feature->is_constant)
            continue;
        feature->has_baseline = has_constant;
        feature->is_indicator = has_constant && feature->level_count == 2;
        has_constant = true;
        if (!feature->is_indicator)
            continue;
        feature->spread =
            (Spread){feature->shares[1], sqrt(feature->shares[0] * feature->shares[1]), 0, 1};
        choose_scale(feature, design, standardise);
    }
}

static bool describe_features(Design *design, const Survey *survey, const char *file,
                              bool standardise, Arena *arena, lrtrain_error *error) {
    const Schema *schema = design->schema;
    const Moments moments = moments_in(survey->reply, survey->shift);
    const double *counts = counts_in(survey->reply);
    double *weights = counts_in(survey->reply) + 1 + schema->codes;
    design->rows = count_in(counts[0]);
    design->weight = moments.weight[0];
    design->target_mean = moments.shift[0];
    design->target_variance = moments.squares[0] / design->weight;
    if (!design->rows || !(design->weight < LARGEST_WEIGHT && design->weight > 1 / LARGEST_WEIGHT))
        return BAD_DATA(error, "%s: the weights of the training rows add up to %s", file,
                        lr_numeral(design->weight).text);
    const Column *out_of_range =
        design->response->kind == RESPONSE_NUMBER && !is_within_range(&moments, 0) ? &schema->target
                                                                                   : nullptr;
    for (size_t f = 0; f < schema->feature_count; f++) {
        Feature *feature = &design->features[f];
        feature->column = &schema->features[f];
        if (feature->column->is_category) {
            feature->missing = count_in(counts[1 + feature->column->slot]);
            describe_category(feature, weights, design->weight, arena);
            weights += code_count(&feature->column->levels);
        } else {
            describe_number(feature, design, &moments, standardise);
            out_of_range =
                is_within_range(&moments, feature->column->slot) ? out_of_range : feature->column;
        }
    }
    if (out_of_range)
        return BAD_DATA(error,
                        "%s: column %s passes the limits of 1e-140 to 1e140 for its scale; change "
                        "its unit, or mark a stand-in value with --na",
                        file, lr_excerpt(text_of(out_of_range->name)).text);
    return arena_ok(arena, error);
}

bool lr_survey(Design *design, Executor *executor, const Rows *rows, bool standardise,
               Arena *arena) {
    const Schema *schema = design->schema;
    lrtrain_error *error = &executor->context->error;
    Arena scratch = {};
    const size_t width = round_up(schema->numbers, VECTOR_WIDTH);
    Survey survey = {schema, design->expansion, NEW(&scratch, double, width), nullptr};
    design->features = NEW(arena, Feature, schema->feature_count);
    const bool done =
        arena_ok(&scratch, error) && arena_ok(arena, error) && take_sums(&survey, executor, rows) &&
        describe_features(design, &survey, rows->table->info.name, standardise, arena, error);
    lr_arena_free(&scratch);
    if (!done)
        return false;
    design->is_remote = rows->table->remote != nullptr;
    design->has_counts = rows->table->info.weighting == LRTRAIN_COUNTS;
    design->observations = design->has_counts ? design->weight : (double)design->rows;
    choose_baselines(design, standardise);
    return lr_design_lay_out(design, arena, error);
}

static void weigh_classes(const Request *, const Block *block, const Reply *reply, double *) {
    for (size_t i = 0; i < block->count; i++)
        reply->sums[(int)block->y[i]] += block->weight[i];
}

static Needs needs_of_classes(const Request *, const Rows *rows) {
    return (Needs){.reply.sums = rows->response->class_count,
                   .is_absurd = !rows->response->class_count};
}

const Question lr_classes_question = {"the size of each class", weigh_classes, needs_of_classes,
                                      NEEDS_NO_DESIGN};

const double *lr_class_totals(Executor *executor, const Rows *rows) {
    const Reply *reply = lr_pass(executor, rows, &(Request){.question = &lr_classes_question});
    return reply ? reply->sums : nullptr;
}

const double *lr_balancing_weights(Executor *executor, const Rows *rows, Arena *arena) {
    const size_t classes = rows->response->class_count;
    double *weights = NEW(arena, double, classes);
    const double *totals =
        arena_ok(arena, &executor->context->error) ? lr_class_totals(executor, rows) : nullptr;
    if (!totals)
        return nullptr;
    double total = 0, present = 0;
    for (size_t c = 0; c < classes; c++) {
        total += totals[c];
        present += totals[c] > 0;
    }
    for (size_t c = 0; c < classes; c++)
        weights[c] = totals[c] > 0 ? total / (present * totals[c]) : 0;
    return weights;
}
