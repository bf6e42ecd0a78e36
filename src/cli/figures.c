/* What the figures show. */
#include "cli/curves.h"

#include "base/bounds.h"

#include <math.h>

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

static void add_panel(Figure *figure, Curves curves, Measure measure, const char *label,
                      Arena *arena) {
    static const char *const labels[] = {"each run's own cost J",  "cross-entropy",
                                         "mean squared error",     "error rate",
                                         "held-out cross-entropy", "held-out mean squared error",
                                         "held-out error rate"};
    Series *series = NEW(arena, Series, 2 * curves.count);
    size_t count = 0;
    for (size_t i = 0; series && i < curves.count; i++) {
        const Curve *curve = &curves.items[i];
        if (!has_measure(curve, measure))
            continue;
        series[count++] = (Series){curve->epochs, curve->measures[measure], curve->count, i,
                                   false,         curve->has_diverged};
        if (measure != COST && measure <= ERROR_RATE && has_measure(curve, measure + TO_HOLDOUT)) {
            series[count++] = (Series){curve->epochs, curve->measures[measure + TO_HOLDOUT],
                                       curve->count,  i,
                                       true,          curve->has_diverged};
            figure->has_held_out = true;
        }
    }
    if (count)
        figure->panels[figure->panel_count++] =
            (Panel){"epoch", label ? label : labels[measure], series, count};
}

static const char *const *legend_of(Curves curves, Arena *arena) {
    const char **legend = NEW(arena, const char *, curves.count);
    for (size_t i = 0; legend && i < curves.count; i++) {
        const Curve *curve = &curves.items[i];
        bool is_repeated = false;
        for (const Curve *other = curves.items; other < curves.items + curves.count; other++)
            is_repeated |= other->file != curve->file && strcmp(other->name, curve->name) == 0;
        legend[i] = lr_arena_format(arena, "%s%s%s%s", is_repeated ? curve->file : "",
                                    is_repeated ? ": " : "", curve->name,
                                    curve->has_diverged ? " (diverged)" : "");
    }
    return legend;
}

static void choose_panels(Figure *figure, Curves curves, bool show_all, Arena *arena) {
    static const char *const cost_labels[] = {"cost J, with any penalty", "cost J: cross-entropy",
                                              "cost J: half the mean squared error",
                                              "cost J: error rate"};
    const Measure kind = kind_of_cost(curves.items);
    bool is_one_kind = kind != COST || curves.count == 1;
    for (size_t i = 1; i < curves.count; i++)
        is_one_kind &= kind_of_cost(&curves.items[i]) == kind;
    if (is_one_kind && !count_with(curves, HOLDOUT_MSE)) {
        add_panel(figure, curves, COST, cost_labels[kind], arena);
    } else if (is_one_kind && kind != COST) {
        add_panel(figure, curves, kind, NULL, arena); /* held-out rows have measures, but no cost */
    } else if (show_all && !is_one_kind) {
        for (Measure measure = COST; measure <= ERROR_RATE; measure++)
            if (count_with(curves, measure) == curves.count)
                add_panel(figure, curves, measure, NULL, arena);
    } else {
        static const Measure preferred[] = {CROSS_ENTROPY, ERROR_RATE, MSE};
        for (size_t i = 0; i < COUNT_OF(preferred) && !figure->panel_count; i++)
            if (count_with(curves, preferred[i]) == curves.count)
                add_panel(figure, curves, preferred[i], NULL, arena);
    }
    if (!figure->panel_count)
        add_panel(figure, curves, COST, NULL, arena);
}

bool curve_figure(Session *session, Curves curves, int measure, bool show_all, Figure *figure) {
    Arena *arena = &session->arena;
    *figure = (Figure){.title = "Cost curves",
                       .legend = legend_of(curves, arena),
                       .legend_count = curves.count,
                       .counts_epochs = true};
    if (measure >= 0)
        add_panel(figure, curves, (Measure)measure, NULL, arena);
    else
        choose_panels(figure, curves, show_all, arena);
    if (!arena_ok(arena, &session->context.error))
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

bool landscape_figure(Session *session, const lrtrain_table *table,
                      const lrtrain_settings *settings, Figure *figure) {
    enum { POINTS = 181 };
    const double first = settings->init_count ? -1 : -4, last = settings->init_count ? 2 : 5;
    Arena *arena = &session->arena;
    Curve line;
    lrtrain_measures *measures = NEW(arena, lrtrain_measures, POINTS);
    Series *series = NEW(arena, Series, 2);
    if (!allocate_curve(&line, POINTS, arena))
        return out_of_memory(&session->context.error);
    for (size_t i = 0; i < POINTS; i++)
        line.epochs[i] = first + (last - first) * (double)i / (POINTS - 1);
    if (!lrtrain_landscape(&session->context, table, settings, line.epochs, POINTS, measures))
        return false;
    for (size_t i = 0; i < POINTS; i++) {
        line.measures[CROSS_ENTROPY][i] = measures[i].cross_entropy;
        line.measures[MSE][i] = measures[i].mse / 2;
    }
    *figure =
        (Figure){.title = lr_arena_format(arena, "The cost along a line through the optimum: %s",
                                          base_name(lrtrain_table_describe(table)->name))};
    for (Measure measure = CROSS_ENTROPY; measure <= MSE; measure++) {
        Series *own = &series[measure - CROSS_ENTROPY];
        *own = (Series){.x = line.epochs,
                        .y = line.measures[measure],
                        .count = POINTS,
                        .style = measure - CROSS_ENTROPY};
        if (has_measure(&line, measure))
            figure->panels[figure->panel_count++] = (Panel){
                "θ along the line (0 = start, 1 = best fit)",
                measure == MSE ? "cost J: half the mean squared error" : "cost J: cross-entropy",
                own, 1};
    }
    return arena_ok(arena, &session->context.error);
}
