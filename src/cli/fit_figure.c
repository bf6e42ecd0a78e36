/* The rows, with each run's fitted line or decision boundary. */
#include "cli/gallery.h"

#include "base/bounds.h"
#include "base/decimal.h"

constexpr int CURVE_POINTS = 120;
constexpr int GRID_SIDE = 101;
constexpr int MOST_NAMED_CLASSES = 12;

constexpr double INVISIBLE_SHARE = 1e-9;

/* z = bias + slope[0] x₁ + slope[1] x₂ */
typedef struct {
    double bias, slope[2];
} Score;

static Score score_of(const lrtrain_result *result, const lrtrain_sample *sample, size_t output) {
    const size_t count = result->term_count / outputs_of(result);
    const lrtrain_term *terms = result->terms + output * count;
    Score score = {result->settings.bias ? terms->value : 0, {0, 0}};
    for (size_t t = result->settings.bias; t < count; t++)
        for (size_t a = 0; a < 2; a++)
            if (sample->names[a] && strcmp(terms[t].name, sample->names[a]) == 0)
                score.slope[a] = terms[t].value;
    return score;
}

static Score difference(Score a, Score b) {
    return (Score){a.bias - b.bias, {a.slope[0] - b.slope[0], a.slope[1] - b.slope[1]}};
}

/* The z from which a run of two classes predicts the second. */
static double cut_of(const lrtrain_settings *settings) {
    const double p = settings->threshold;
    return settings->model == LRTRAIN_LINEAR     ? p
           : settings->model == LRTRAIN_LOGISTIC ? log(p / (1 - p))
                                                 : 0;
}

/* The x at which a run of one feature changes its prediction. What cannot be told from 0 is 0. */
static double crossing(const lrtrain_result *result, Score score, Range range) {
    const double x = (cut_of(&result->settings) - score.bias) / score.slope[0];
    return fabs(x) < INVISIBLE_SHARE * (range.high - range.low) ? 0 : x;
}

static Series fitted_line(const lrtrain_result *result, const lrtrain_sample *sample, Range range,
                          Style style, Arena *arena) {
    const Score score = score_of(result, sample, 0);
    const lrtrain_model_kind model = result->settings.model;
    Sketch line = new_sketch(MARK_LINE, style, CURVE_POINTS + 1, arena);
    for (int i = 0; i <= CURVE_POINTS; i++) {
        const double x = along(range, (double)i / CURVE_POINTS),
                     z = score.bias + score.slope[0] * x;
        sketch_to(&line, x,
                  model == LRTRAIN_LINEAR     ? z
                  : model == LRTRAIN_LOGISTIC ? 1 / (1 + exp(-z))
                                              : z >= 0);
    }
    return line.series;
}

/* The points origin + t × direction, for t in a range. */
typedef struct {
    double origin[2], direction[2];
    Range t;
} Segment;

/* Keeps the part on which the score is 0 or more. */
static void keep_where_positive(Segment *segment, Score score) {
    const double start = score.bias + score.slope[0] * segment->origin[0] +
                         score.slope[1] * segment->origin[1],
                 rise = score.slope[0] * segment->direction[0] +
                        score.slope[1] * segment->direction[1];
    if (rise > 0)
        segment->t.low = fmax(segment->t.low, -start / rise);
    else if (rise < 0)
        segment->t.high = fmin(segment->t.high, -start / rise);
    else if (start < 0)
        segment->t.high = -INFINITY;
}

/* Where the score is 0, within the panel. */
static Segment zero_line(Score score, const Panel *panel) {
    const double *w = score.slope, squares = w[0] * w[0] + w[1] * w[1];
    Segment line = {{-score.bias * w[0] / squares, -score.bias * w[1] / squares},
                    {-w[1], w[0]},
                    {-INFINITY, INFINITY}};
    keep_where_positive(&line, (Score){-panel->x.low, {1, 0}});
    keep_where_positive(&line, (Score){panel->x.high, {-1, 0}});
    keep_where_positive(&line, (Score){-panel->y.low, {0, 1}});
    keep_where_positive(&line, (Score){panel->y.high, {0, -1}});
    return line;
}

/* Two classes meet where their scores tie, and no third is higher. */
static Series boundary(const lrtrain_result *result, const lrtrain_sample *sample,
                       const Panel *panel, Style style, Arena *arena) {
    const size_t classes = result->class_count;
    Score *scores = NEW(arena, Score, classes);
    Sketch lines = new_sketch(MARK_LINE, style, 3 * classes * classes / 2, arena);
    for (size_t k = 0; scores && k < classes; k++)
        scores[k] = classes > 2 ? score_of(result, sample, k)
                    : k         ? score_of(result, sample, 0)
                                : (Score){cut_of(&result->settings), {0, 0}};
    for (size_t k = 0; scores && k < classes; k++) {
        for (size_t l = k + 1; l < classes; l++) {
            Segment line = zero_line(difference(scores[k], scores[l]), panel);
            for (size_t other = 0; other < classes; other++)
                if (other != k && other != l)
                    keep_where_positive(&line, difference(scores[k], scores[other]));
            const double ends[] = {line.t.low, line.t.high, NAN};
            for (size_t i = 0; line.t.low < line.t.high && i < COUNT_OF(ends); i++)
                sketch_to(&lines, line.origin[0] + ends[i] * line.direction[0],
                          line.origin[1] + ends[i] * line.direction[1]);
        }
    }
    return lines.series;
}

/* A formula's curves have no equation, so the model is asked for h at each point of a line or grid.
 */
static double *predict_over(lrtrain_context *context, const lrtrain_result *result,
                            const Panel *panel, size_t rows, Arena *arena) {
    const lrtrain_sample *sample = &result->training.sample;
    const size_t count = GRID_SIDE * rows, columns = sample->inputs;
    double *x = NEW(arena, double, count *columns),
           *h = NEW(arena, double, count *outputs_of(result));
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const size_t row = i / GRID_SIDE;
        x[i * columns] = along(panel->x, (double)(i % GRID_SIDE) / (GRID_SIDE - 1));
        if (columns > 1)
            x[i * columns + 1] = along(panel->y, (double)row / (GRID_SIDE - 1));
    }
    arena->failed =
        arena->failed ||
        !lrtrain_predict_arrays(context, result->model,
                                &(lrtrain_arrays){count, columns, x, .names = sample->names}, h);
    return arena->failed ? nullptr : h;
}

static Series curved_line(lrtrain_context *context, const lrtrain_result *result,
                          const Panel *panel, Style style, Arena *arena) {
    const double *h = predict_over(context, result, panel, 1, arena);
    Sketch line = new_sketch(MARK_LINE, style, GRID_SIDE, arena);
    for (int i = 0; h && i < GRID_SIDE; i++)
        sketch_to(&line, along(panel->x, (double)i / (GRID_SIDE - 1)), h[i]);
    return line.series;
}

/* How far a class leads the others, on the scale of z where it can be, which is smoother than h. */
static double lead_of(const lrtrain_result *result, const double *h, size_t class) {
    const size_t outputs = outputs_of(result);
    if (result->settings.model != LRTRAIN_LOGISTIC)
        return h[outputs > 1 ? class : 0] - result->settings.threshold;
    double rival = outputs > 1 ? 0 : 1 - *h;
    for (size_t k = 0; outputs > 1 && k < outputs; k++)
        rival = k == class ? rival : fmax(rival, h[k]);
    return outputs > 1 ? log(h[class] / rival) : log(*h / rival) - cut_of(&result->settings);
}

/* Adds the outline of each class but the first, whose edges are all theirs too. */
static void add_curved_boundary(lrtrain_context *context, const lrtrain_result *result,
                                Panel *panel, Series *series, Style style, Arena *arena) {
    constexpr int COUNT = GRID_SIDE * GRID_SIDE;
    const double *h = predict_over(context, result, panel, GRID_SIDE, arena);
    double *leads = NEW(arena, double, COUNT);
    for (size_t k = 1; h && leads && k < result->class_count; k++) {
        for (size_t i = 0; i < COUNT; i++)
            leads[i] = lead_of(result, h + i * outputs_of(result), k);
        series[panel->count++] = outline_of(&(Relief){leads, GRID_SIDE}, panel, style, arena);
    }
}

/* Those of one class, or all if there are none. */
static Series rows_of(const lrtrain_sample *sample, size_t class, bool has_classes, Arena *arena) {
    const double share = (double)MOST_DOTS / (double)sample->count;
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++)
        count += !has_classes || sample->rows[i].y == (double)class;
    Sketch dots = new_sketch(MARK_ROWS, (Style){class, 0}, count, arena);
    for (size_t i = 0; i < sample->count; i++) {
        const lrtrain_row *row = &sample->rows[i];
        if ((!has_classes || row->y == (double)class) && is_among_dots(i, share))
            sketch_to(&dots, row->x[0], sample->names[1] ? row->x[1] : row->y);
    }
    return dots.series;
}

void fit_figure(lrtrain_context *context, const Runs *runs, Figure *figure, Arena *arena) {
    const lrtrain_result *first = runs->results[0];
    const lrtrain_sample *sample = &first->training.sample;
    const size_t classes = first->class_count, kinds = larger(classes, 1);
    Series *series = NEW(arena, Series, kinds * (1 + runs->groups.count));
    Panel *panel = &figure->panels[figure->panel_count++];
    add_legend(figure, &runs->groups, MARK_LINE, kinds, arena);
    if (arena->failed)
        return;
    *panel = (Panel){sample->names[0], sample->names[1] ? sample->names[1] : first->target, series,
                     .count = kinds};
    for (size_t k = 0; k < kinds; k++) {
        series[k] = rows_of(sample, k, classes > 0, arena);
        if (classes && classes <= MOST_NAMED_CLASSES)
            add_key(figure, lr_arena_format(arena, "%s = %s", first->target, first->classes[k]),
                    MARK_ROWS, k);
    }
    frame_series(panel, classes && !sample->names[1] ? 0.2 : 0.05);
    Phrase caption = {};
    if (classes)
        lr_phrase_add(&caption, sample->names[1] ? "Each line is where a run's prediction changes. "
                                                 : "Each line is a run's h. ");
    for (size_t g = 0; g < runs->groups.count; g++) {
        const lrtrain_result *result = first_of_group(runs, g);
        const Style style = runs->groups.items[g].style;
        if (!result->model)
            continue;
        if (runs->data->formula && sample->names[1])
            add_curved_boundary(context, result, panel, series, style, arena);
        else if (runs->data->formula) {
            const Series line = curved_line(context, result, panel, style, arena);
            series[panel->count++] = line;
        }
        if (runs->data->formula)
            continue;
        series[panel->count++] = sample->names[1]
                                     ? boundary(result, sample, panel, style, arena)
                                     : fitted_line(result, sample, panel->x, style, arena);
        const Score score = score_of(result, sample, 0);
        if (classes && !sample->names[1] && score.slope[0] != 0 && runs->groups.count <= 4)
            lr_phrase_add(&caption, "The boundary of %s is at %s. ",
                          lr_excerpt(text_of(runs->groups.items[g].name)).text,
                          lr_rounded_numeral(crossing(result, score, panel->x), 3).text);
    }
    if (first->training.rows > MOST_DOTS)
        lr_phrase_add(&caption, "About %d of the %zu rows are drawn.", MOST_DOTS,
                      first->training.rows);
    figure->caption = lr_arena_string(arena, caption.text);
}
