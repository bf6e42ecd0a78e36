/* How well predictions match the rows: ranking and calibration for classes, residuals for numbers.
 */
#include "cli/gallery.h"

#include "base/bounds.h"
#include "model/distributions.h"
#include "model/scorecard.h"

constexpr int CALIBRATION_BINS = 10;
constexpr int QUANTILES = 200;
constexpr int THRESHOLD_STEPS = 10;
/* A curve gets a new point once it has moved by this share of its panel. */
constexpr double LEAST_MOVE = 0.002;
/* A residual of this many RMSE is drawn even where most are not. */
constexpr double OUTLIER = 4;

/* The rows in rising order of some value, with their weights signed by class. nullptr on failure.
 */
static const Ranked *rank_rows(const lrtrain_sample *sample, bool by_residual, Arena *arena) {
    Ranked *rows = NEW(arena, Ranked, 2 * sample->count);
    for (size_t i = 0; rows && i < sample->count; i++) {
        const lrtrain_row *row = &sample->rows[i];
        rows[i] = by_residual ? (Ranked){row->y - row->h, row->weight}
                              : (Ranked){row->z, row->weight * (2 * row->y - 1)};
    }
    if (rows)
        lr_sort_ranked(rows, rows + sample->count, sample->count);
    return rows;
}

static void sketch_if_moved(Sketch *sketch, double x, double y, bool is_last) {
    const size_t count = sketch->series.count;
    if (!count || is_last ||
        fabs(x - sketch->x[count - 1]) + fabs(y - sketch->y[count - 1]) >= LEAST_MOVE)
        sketch_to(sketch, x, y);
}

/* As the threshold falls through the rows. */
static void trace_ranking(const lrtrain_sample *sample, Style style, Series *roc, Series *precision,
                          Arena *arena) {
    Arena scratch = {};
    const Ranked *rows = rank_rows(sample, false, &scratch);
    Sketch curves[] = {new_sketch(MARK_LINE, style, sample->count + 1, arena),
                       new_sketch(MARK_LINE, style, sample->count + 1, arena)};
    double positives = 0, negatives = 0, found = 0, mistaken = 0;
    for (size_t i = 0; rows && i < sample->count; i++)
        *(rows[i].weight > 0 ? &positives : &negatives) += fabs(rows[i].weight);
    sketch_to(&curves[0], 0, 0);
    for (size_t i = sample->count; rows && i-- > 0;) {
        *(rows[i].weight > 0 ? &found : &mistaken) += fabs(rows[i].weight);
        if (i && rows[i - 1].z == rows[i].z)
            continue;
        sketch_if_moved(&curves[0], mistaken / negatives, found / positives, !i);
        if (!curves[1].series.count)
            sketch_to(&curves[1], 0, found / (found + mistaken));
        sketch_if_moved(&curves[1], found / positives, found / (found + mistaken), !i);
    }
    *roc = curves[0].series;
    *precision = curves[1].series;
    arena->failed |= scratch.failed;
    lr_arena_free(&scratch);
}

static Series calibration(const Scored *scored, Style style, Arena *arena) {
    const lrtrain_sample *sample = &scored->score->sample;
    struct {
        double weight, predicted, observed;
    } bins[CALIBRATION_BINS] = {{}};
    for (const lrtrain_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        const size_t bin = smaller((size_t)(row->h * CALIBRATION_BINS), CALIBRATION_BINS - 1);
        bins[bin].weight += row->weight;
        bins[bin].predicted += row->weight * row->h;
        bins[bin].observed +=
            row->weight * (scored->classes > 2 ? row->y == (double)row->predicted : row->y);
    }
    Sketch line = new_sketch(MARK_LINE, style, CALIBRATION_BINS, arena);
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++)
        if (bins[bin].weight > 0)
            sketch_to(&line, bins[bin].predicted / bins[bin].weight,
                      bins[bin].observed / bins[bin].weight);
    return line.series;
}

static void add_class_panels(const Scored *scored, const Groups *groups, Figure *figure,
                             Arena *arena) {
    const Range unit = {0, 1}, framed = {-0.02, 1.02};
    Series *roc = NEW(arena, Series, groups->count + 1),
           *precision = NEW(arena, Series, groups->count),
           *calibrated = NEW(arena, Series, 2 * groups->count + 1);
    size_t ranked = 0, lines = 1;
    if (arena->failed)
        return;
    roc[0] = calibrated[0] = guide_between(unit, unit, arena);
    for (size_t g = 0; g < groups->count; g++) {
        if (scored[g].score && scored->classes == 2) {
            trace_ranking(&scored[g].score->sample, groups->items[g].style, &roc[1 + ranked],
                          &precision[ranked], arena);
            ranked++;
        }
        if (scored[g].score && scored[g].model == LRTRAIN_LOGISTIC) {
            calibrated[lines] = calibrated[lines + 1] =
                calibration(&scored[g], groups->items[g].style, arena);
            calibrated[lines + 1].mark = MARK_POINTS;
            lines += 2;
        }
    }
    if (scored->classes == 2) {
        figure->panels[figure->panel_count++] =
            (Panel){"false positive rate", "recall", roc, ranked + 1, "ROC", framed, .y = framed};
        figure->panels[figure->panel_count++] =
            (Panel){"recall", "precision", precision, ranked, "Precision against recall",
                    framed,   .y = framed};
    }
    if (lines > 1 || scored->classes > 2)
        figure->panels[figure->panel_count++] =
            (Panel){scored->classes > 2 ? "h of the predicted class, in tenths" : "h, in tenths",
                    scored->classes > 2 ? "share that is right" : "share that is positive",
                    calibrated,
                    lines,
                    "Calibration",
                    framed,
                    .y = framed};
}

/* Each residual, over their root mean square, against the normal quantile at its rank. */
static Series quantiles(const lrtrain_score *score, Style style, Arena *arena) {
    const size_t count = score->sample.count;
    Arena scratch = {};
    const Ranked *rows = rank_rows(&score->sample, true, &scratch);
    Sketch dots = new_sketch(MARK_DOTS, style, count, arena);
    double whole = 0, below = 0, drawn = -1;
    for (size_t i = 0; rows && i < count; i++)
        whole += rows[i].weight;
    for (size_t i = 0; rows && i < count; below += rows[i++].weight) {
        const double p = (below + rows[i].weight / 2) / whole, tail = fmin(p, 1 - p);
        if (p - drawn < tail * 4 / QUANTILES || tail <= 0) /* closer in the tails */
            continue;
        sketch_to(&dots, copysign(lr_critical_value(2 * tail, INFINITY), p - 0.5),
                  rows[i].z == 0 ? 0 : rows[i].z / score->metrics.rmse);
        drawn = p;
    }
    arena->failed |= scratch.failed;
    lr_arena_free(&scratch);
    return dots.series;
}

static void add_residual_panels(const Scored *scored, const Groups *groups, Figure *figure,
                                Arena *arena) {
    Series *residuals = NEW(arena, Series, groups->count + 1),
           *normal = NEW(arena, Series, groups->count + 1);
    size_t count = 0;
    if (arena->failed)
        return;
    for (size_t g = 0; g < groups->count; g++) {
        if (!scored[g].score)
            continue;
        const lrtrain_sample *sample = &scored[g].score->sample;
        Sketch dots = new_sketch(MARK_DOTS, groups->items[g].style, sample->count, arena);
        for (size_t i = 0; i < sample->count; i++)
            if (is_among_dots(i, (double)MOST_DOTS / (double)(sample->count * groups->count)) ||
                (fabs(sample->rows[i].y - sample->rows[i].h) >
                     OUTLIER * scored[g].score->metrics.rmse &&
                 dots.series.count < 2 * (size_t)MOST_DOTS))
                sketch_to(&dots, sample->rows[i].h, sample->rows[i].y - sample->rows[i].h);
        residuals[count] = dots.series;
        normal[count++] = quantiles(scored[g].score, groups->items[g].style, arena);
    }
    Panel *panels = figure->panels;
    panels[0] = (Panel){"prediction h", "residual y − h", residuals, count, .heading = "Residuals"};
    panels[1] =
        (Panel){"normal quantile", "residual / RMSE", normal, count, .heading = "Normal Q-Q plot"};
    frame_series(&panels[0], 0.05);
    frame_series(&panels[1], 0.05);
    residuals[panels[0].count++] = guide_between(panels[0].x, (Range){0, 0}, arena);
    normal[panels[1].count++] = guide_between(panels[1].x, panels[1].x, arena);
    figure->panel_count = 2;
}

void scores_figure(const Scored *scored, const Groups *groups, const char *rows, Figure *figure,
                   Arena *arena) {
    bool is_linear = true;
    const lrtrain_score *score = nullptr;
    for (size_t g = 0; g < groups->count; g++) {
        is_linear &= scored[g].model == LRTRAIN_LINEAR;
        score = score ? score : scored[g].score;
    }
    add_legend(figure, groups, is_linear ? MARK_POINTS : MARK_LINE, 0, arena);
    (is_linear ? add_residual_panels : add_class_panels)(scored, groups, figure, arena);
    Phrase caption = {};
    if (score && score->sample.count < score->rows)
        lr_phrase_add(&caption, "From a sample of %zu of the %zu %s.", score->sample.count,
                      score->rows, rows);
    else if (score)
        lr_phrase_add(&caption, "From the %zu %s.", score->rows, rows);
    if (score && is_linear && score->sample.count * groups->count > MOST_DOTS)
        lr_phrase_add(&caption, " About %d residuals are drawn, and the outliers.", MOST_DOTS);
    figure->caption = lr_arena_string(arena, caption.text);
}

void put_thresholds(const Page *page, const Scored *scored) {
    static const char *const headings[] = {"threshold", "precision", "recall", "f1"};
    const lrtrain_sample *sample = &scored->score->sample;
    const bool is_step = scored->model == LRTRAIN_PERCEPTRON; /* every threshold is the same */
    Sheet sheet = {};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        sheet_text(&sheet, headings[i]);
    sheet_end_row(&sheet);
    for (int step = 1; step < THRESHOLD_STEPS; step++) {
        const double threshold = (double)step / THRESHOLD_STEPS;
        double found = 0, predicted = 0, positives = 0;
        if (is_step && threshold != 0.5)
            continue;
        for (const lrtrain_row *row = sample->rows; row < sample->rows + sample->count; row++) {
            found += row->weight * row->y * (row->h >= threshold);
            predicted += row->weight * (row->h >= threshold);
            positives += row->weight * row->y;
        }
        sheet_number(&sheet, threshold, 2);
        sheet_number(&sheet, found / predicted, 4);
        sheet_number(&sheet, found / positives, 4);
        sheet_number(&sheet, 2 * found / (predicted + positives), 4);
    }
    sheet_print(&sheet, page);
}
