/* The figure of cost curves. */
#include "cli/curves.h"

#include "base/bounds.h"

static bool has_measure(const Curve *curve, Measure measure) {
    return !isnan(curve->measures[measure][0]);
}

static size_t count_with(Curves curves, Measure measure) {
    size_t count = 0;
    for (size_t i = 0; i < curves.count; i++)
        count += has_measure(&curves.items[i], measure);
    return count;
}

/* The measure that a curve's cost is or, for MSE, is half of; COST if it has a penalty too. */
static Measure kind_of_cost(const Curve *curve) {
    for (Measure kind = CROSS_ENTROPY; kind <= ERROR_RATE; kind++) {
        bool matches = true;
        for (size_t i = 0; matches && i < curve->count; i++) {
            const double cost = curve->measures[COST][i];
            matches = isinf(cost) ||
                      fabs(curve->measures[kind][i] / (kind == MSE ? 2 : 1) - cost) <= 1e-12 * cost;
        }
        if (matches)
            return kind;
    }
    return COST;
}

bool seems_to_diverge(const Curve *curve) {
    const double *cost = curve->measures[COST];
    const Measure kind = kind_of_cost(curve);
    /* At θ = 0 with two classes. That of a linear model is not known. */
    const double at_zero = !has_measure(curve, CROSS_ENTROPY) ? 0 : kind == MSE ? 0.125 : log(2);
    return isinf(cost[curve->count - 1]) ||
           (cost[curve->count - 1] > 2 * fmax(cost[0], at_zero) && kind != ERROR_RATE);
}

/* Two runs' minima are the same within this share. */
constexpr double SAME_OPTIMUM = 1e-8;
/* Past this many, curves without dashes need panels of their own. */
constexpr int FEW_CURVES = 4;

typedef struct {
    Curves curves;
    Groups groups;
    Figure *figure;
    bool has_held_out, has_optimum;
    Arena *arena;
} Chart;

/* The mean of the group's runs, in a band of one standard deviation. A run that ended sooner stays
 * where it ended. */
static Series series_of(const Chart *chart, const Group *group, Measure measure, Mark mark) {
    const Curve *runs = chart->curves.items + group->first, *longest = runs;
    Series series = {mark, group->style, .y = runs->measures[measure]};
    for (const Curve *run = runs; run < runs + group->count; run++) {
        longest = run->count > longest->count ? run : longest;
        series.may_overflow |= run->has_diverged;
    }
    series.x = longest->epochs;
    series.count = longest->count;
    if (group->count == 1)
        return series;
    double *mean = NEW(chart->arena, double, series.count),
           *low = NEW(chart->arena, double, series.count),
           *high = NEW(chart->arena, double, series.count);
    for (size_t i = 0; !chart->arena->failed && i < series.count; i++) {
        Tally tally = {};
        for (const Curve *run = runs; run < runs + group->count; run++)
            tally_add(&tally, run->measures[measure][smaller(i, run->count - 1)]);
        mean[i] = tally.mean;
        low[i] = tally.mean - tally_deviation(tally);
        high[i] = tally.mean + tally_deviation(tally);
    }
    series.y = mean;
    series.low = low;
    series.high = high;
    return series;
}

/* The least that the measure can be, if the runs that know it agree; or NaN. */
static double optimum_of(Curves curves, Measure measure) {
    double optimum = NAN;
    for (const Curve *curve = curves.items; curve < curves.items + curves.count; curve++) {
        if (!(curve->optimum > 0) || (measure != COST && kind_of_cost(curve) != measure))
            continue;
        const double own = curve->optimum * (measure == MSE ? 2 : 1);
        if (fabs(own - optimum) > SAME_OPTIMUM * own)
            return NAN;
        optimum = own;
    }
    return optimum;
}

static void add_panel(Chart *chart, Measure measure, const char *label) {
    static const char *const labels[] = {"each run's own cost J",  "cross-entropy",
                                         "mean squared error",     "error rate",
                                         "held-out cross-entropy", "held-out mean squared error",
                                         "held-out error rate"};
    Series *series = NEW(chart->arena, Series, 2 * chart->groups.count + 1);
    size_t count = 0;
    double last_epoch = 0;
    for (size_t g = 0; series && g < chart->groups.count; g++) {
        const Group *group = &chart->groups.items[g];
        const Curve *curve = &chart->curves.items[group->first];
        if (!has_measure(curve, measure))
            continue;
        series[count++] = series_of(chart, group, measure, MARK_CURVE);
        last_epoch = fmax(last_epoch, series[count - 1].x[series[count - 1].count - 1]);
        if (measure != COST && measure <= ERROR_RATE && has_measure(curve, measure + TO_HOLDOUT)) {
            series[count++] = series_of(chart, group, measure + TO_HOLDOUT, MARK_HELD_OUT);
            chart->has_held_out = true;
        }
    }
    const double optimum = optimum_of(chart->curves, measure);
    if (count && optimum > 0) {
        series[count++] =
            guide_between((Range){0, last_epoch}, (Range){optimum, optimum}, chart->arena);
        chart->has_optimum = true;
    }
    if (count)
        chart->figure->panels[chart->figure->panel_count++] =
            (Panel){"epoch", label ? label : labels[measure], series, .count = count};
}

static void choose_panels(Chart *chart, bool show_all) {
    static const char *const cost_labels[] = {"cost J, with any penalty", "cost J: cross-entropy",
                                              "cost J: half the mean squared error",
                                              "cost J: error rate"};
    static const Measure preferred[] = {CROSS_ENTROPY, ERROR_RATE, MSE};
    const Curves curves = chart->curves;
    const Measure kind = kind_of_cost(curves.items);
    bool is_one_kind = kind != COST || curves.count == 1 || optimum_of(curves, COST) > 0;
    for (size_t i = 1; i < curves.count; i++)
        is_one_kind &=
            kind_of_cost(&curves.items[i]) == kind &&
            (kind != COST || isnan(curves.items[i].optimum) == isnan(curves.items->optimum));
    if (is_one_kind && !count_with(curves, HOLDOUT_MSE))
        add_panel(chart, COST, cost_labels[kind]);
    else if (is_one_kind && kind != COST)
        add_panel(chart, kind, nullptr); /* held-out rows have measures, but no cost */
    /* Costs of different kinds are never set side by side, since the smaller would seem better. */
    for (Measure measure = CROSS_ENTROPY; show_all && !is_one_kind && measure <= ERROR_RATE;
         measure++)
        if (count_with(curves, measure) == curves.count)
            add_panel(chart, measure, nullptr);
    for (size_t i = 0; i < COUNT_OF(preferred) && !chart->figure->panel_count; i++)
        if (count_with(curves, preferred[i]) == curves.count)
            add_panel(chart, preferred[i], nullptr);
    if (!chart->figure->panel_count)
        add_panel(chart, COST, nullptr);
}

/* A terminal has no dashes, so the first panel becomes one for each. */
static void split_by_dash(Chart *chart) {
    Figure *figure = chart->figure;
    const Panel whole = *figure->panels;
    Series *series = NEW(chart->arena, Series, whole.count + chart->groups.dash_count);
    for (size_t dash = 0; series && dash < chart->groups.dash_count; dash++) {
        Panel *panel = &figure->panels[dash];
        *panel =
            (Panel){whole.x_label, whole.y_label, series, .heading = chart->groups.dashes[dash]};
        for (size_t i = 0; i < whole.count; i++)
            if (whole.series[i].style.dash == dash || whole.series[i].mark == MARK_GUIDE)
                series[panel->count++] = whole.series[i];
        series += panel->count;
    }
    figure->panel_count = chart->groups.dash_count;
    figure->shares_axes = true;
    chart->groups.dash_count = 0;
}

static Groups groups_of(Curves curves, Arena *arena) {
    const char **names = NEW(arena, const char *, curves.count);
    for (size_t i = 0; names && i < curves.count; i++) {
        const Curve *curve = &curves.items[i];
        bool is_repeated = false;
        for (const Curve *other = curves.items; other < curves.items + curves.count; other++)
            is_repeated |= other->file != curve->file && strcmp(other->name, curve->name) == 0;
        names[i] =
            is_repeated ? lr_arena_format(arena, "%s: %s", curve->file, curve->name) : curve->name;
    }
    return group_runs(names, curves.count, arena);
}

static void explain_chart(const Chart *chart) {
    Phrase diverged = {};
    add_legend(chart->figure, &chart->groups, MARK_CURVE, 2, chart->arena);
    if (chart->has_held_out)
        add_key(chart->figure, "held-out rows", MARK_HELD_OUT, BLACK);
    if (chart->has_optimum)
        add_key(chart->figure, "minimum", MARK_GUIDE, BLACK);
    for (const Curve *curve = chart->curves.items;
         curve < chart->curves.items + chart->curves.count; curve++)
        if (curve->has_diverged)
            lr_phrase_list(&diverged, "%s%s", diverged.size ? "" : "These diverged: ",
                           lr_excerpt(text_of(curve->name)).text);
    chart->figure->caption = lr_arena_format(
        chart->arena, "%s%s%s",
        chart->groups.count < chart->curves.count
            ? "A curve is the mean over its seeds, in a band of one standard deviation. "
            : "",
        diverged.text, diverged.size ? "." : "");
}

bool curve_figure(Session *session, Curves curves, CurveChoice choice, Figure *figure) {
    Chart chart = {curves, groups_of(curves, &session->arena), figure, .arena = &session->arena};
    const int measure = choice.measure;
    *figure = (Figure){.counts_epochs = true};
    if (measure >= 0)
        add_panel(&chart, (Measure)measure, nullptr);
    else
        choose_panels(&chart, choice.shows_all &&
                                  (!choice.is_for_terminal || chart.groups.count <= FEW_CURVES));
    if (choice.is_for_terminal && chart.groups.dash_count && figure->panel_count)
        split_by_dash(&chart);
    explain_chart(&chart);
    if (!arena_ok(chart.arena, &session->context.error))
        return false;
    if (measure >= 0 && !figure->panel_count)
        return BAD_USAGE(&session->context.error, "--measure: no run has %s",
                         measure_names[measure]);
    if (measure >= 0 && count_with(curves, (Measure)measure) < curves.count)
        lr_note(&session->context, "only %zu of the %zu runs have %s to draw",
                count_with(curves, (Measure)measure), curves.count, measure_names[measure]);
    return figure->panel_count || BAD_DATA(&session->context.error,
                                           "%s: the curve has no cost to draw", curves.items->file);
}
