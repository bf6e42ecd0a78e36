#include "plot/axis.h"

#include "base/bounds.h"

static double scaled(Scale scale, double value) {
    return scale == LINEAR ? value
                           : log10(scale == LOGARITHMIC ? fmax(value, 1e-300) : 1 + fmax(value, 0));
}

double position_on(const Axis *axis, double value) {
    const double low = scaled(axis->scale, axis->low);
    return (scaled(axis->scale, value) - low) / (scaled(axis->scale, axis->high) - low);
}

static void add_tick(Axis *axis, double value) {
    if (axis->tick_count == MOST_TICKS)
        return;
    const bool is_round_and_long =
        fabs(value) >= 1e6 && lr_parse_double(text_of(lr_rounded_numeral(value, 4).text)) == value;
    axis->ticks[axis->tick_count] = value;
    axis->labels[axis->tick_count++] =
        lr_rounded_numeral(value, is_round_and_long || axis->scale != LINEAR ? 4 : 13);
}

/* Steps are 1, 2 or 5 times a power of ten. With `widen`, the axis ends on ticks. */
static Axis linear_axis(double low, double high, int wanted, double least_step, bool widen) {
    const double least_span =
        fmax((widen ? 1e-5 : 1e-11) * fmax(fabs(low), fabs(high)), least_step);
    if (high - low < least_span || high - low < 1e-290)
        high = low + (least_span > 1e-290 ? least_span : 1);
    const double rough = fmax((high - low) / wanted, least_step),
                 power = pow(10, floor(log10(rough)));
    const double step = power * (rough <= 1.2 * power   ? 1
                                 : rough <= 2.4 * power ? 2
                                 : rough <= 6 * power   ? 5
                                                        : 10);
    Axis axis = {.low = widen ? floor(low / step + 1e-9) * step : low,
                 .high = widen ? ceil(high / step - 1e-9) * step : high};
    const double first = ceil(axis.low / step - 1e-9);
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= axis.high + 1e-9 * step; i++)
        add_tick(&axis, (first + i) * step);
    return axis;
}

/* Ticks at 1, 2 and 5 where the range is short, else at every so many powers of ten. */
static Axis logarithmic_axis(double low, double high, int wanted) {
    const int first = (int)floor(log10(low)), last = (int)ceil(log10(high));
    const bool is_short = 3 * log10(high / low) <= wanted + 1;
    const int every = (last - first + wanted) / (wanted + 1);
    Axis axis = {.scale = LOGARITHMIC};
    for (int i = 0; !axis.tick_count || axis.high < high; i++) {
        const double value =
            is_short ? (const double[]){1, 2, 5}[i % 3] * pow(10, first + (i - i % 3) / 3.0)
                     : pow(10, first + i * every);
        if (value <= low || !axis.tick_count)
            axis = (Axis){.scale = LOGARITHMIC, .low = value};
        add_tick(&axis, axis.high = value);
    }
    return axis;
}

static Axis epoch_axis(double last, int wanted) {
    Axis axis = {.scale = LOGARITHMIC_FROM_ZERO, .high = last};
    const int every = 1 + (int)log10(last) / (wanted + 1);
    add_tick(&axis, 0);
    for (int power = 1; pow(10, power) <= last; power += every)
        add_tick(&axis, pow(10, power));
    return axis;
}

static bool is_drawable(double value) {
    return fabs(value) < 1e200;
}

/* Long runs do most of their work early, where a linear axis would squash it. */
static bool settles_early(const Figure *figure, double last_epoch) {
    const Panel *panel = figure->panels;
    double whole_change = 0, late_change = 0;
    for (const Series *series = panel->series; series < panel->series + panel->count; series++) {
        size_t early = 0;
        while (early + 1 < series->count && series->x[early] < last_epoch / 25)
            early++;
        const double end = series->y[series->count - 1];
        if (!series->may_overflow && series->mark != MARK_GUIDE) {
            whole_change = fmax(whole_change, fabs(series->y[0] - end));
            late_change = fmax(late_change, fabs(series->y[early] - end));
        }
    }
    return last_epoch > 200 && late_change < 0.25 * whole_change;
}

Range range_of(const double *values, size_t count) {
    Range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        if (is_drawable(values[i]))
            range = (Range){fmin(range.low, values[i]), fmax(range.high, values[i])};
    return range;
}

static Range joined(Range a, Range b) {
    return (Range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static Range with_margin(Range range, double share) {
    if (range.low > range.high)
        return (Range){0, 1};
    const double span = range.high - range.low,
                 margin = span > 0 ? share * span : fmax(fabs(range.low), 1);
    return (Range){range.low - margin, range.high + margin};
}

void frame_series(Panel *panel, double y_margin) {
    Range x = range_of(nullptr, 0), y = x;
    for (const Series *series = panel->series; series < panel->series + panel->count; series++) {
        x = joined(x, range_of(series->x, series->count));
        y = joined(y, range_of(series->y, series->count));
    }
    panel->x = with_margin(x, 0.05);
    panel->y = with_margin(y, y_margin);
}

/* The axes of curves, which all the panels from `first` to `end` then fit. */
static Axes axes_for_curves(const Figure *figure, const Panel *first, const Panel *end, int x_ticks,
                            int y_ticks) {
    size_t overflowing = 0, curves = 0;
    for (const Panel *panel = first; panel < end; panel++) {
        for (size_t s = 0; s < panel->count; s++) {
            overflowing += panel->series[s].may_overflow;
            curves += panel->series[s].mark != MARK_GUIDE;
        }
    }
    const bool all_overflow = overflowing == curves;
    Range x = range_of(nullptr, 0), y = x;
    for (const Panel *panel = first; panel < end; panel++) {
        for (const Series *series = panel->series; series < panel->series + panel->count;
             series++) {
            x = joined(x, (Range){series->x[0], series->x[series->count - 1]});
            y = joined(
                y, range_of(series->y, series->may_overflow && !all_overflow ? 1 : series->count));
        }
    }
    double low = y.low, high = y.high;
    if (low > high)
        low = high = 0;
    if (overflowing && !all_overflow) /* room to see them leave */
        high += 0.15 * (high - low);
    Axes axes;
    axes.x = figure->counts_epochs && settles_early(figure, x.high)
                 ? epoch_axis(x.high, x_ticks)
                 : linear_axis(x.low, x.high, x_ticks, figure->counts_epochs, false);
    const bool spans_decades = figure->counts_epochs && low > 1e-100 && high > 25 * low;
    axes.y = spans_decades ? logarithmic_axis(low, high, y_ticks)
                           : linear_axis(low, high, y_ticks, 0, true);
    return axes;
}

Axes choose_axes(const Figure *figure, const Panel *panel, int x_ticks, int y_ticks) {
    if (figure->shares_axes)
        return axes_for_curves(figure, figure->panels, figure->panels + figure->panel_count,
                               x_ticks, y_ticks);
    if (panel->x.low == panel->x.high)
        return axes_for_curves(figure, panel, panel + 1, x_ticks, y_ticks);
    return (Axes){linear_axis(panel->x.low, panel->x.high, x_ticks, 0, false),
                  panel->row_names.items
                      ? (Axis){.low = panel->y.low, .high = panel->y.high}
                      : linear_axis(panel->y.low, panel->y.high, y_ticks, 0, false)};
}

typedef struct {
    Pen *pen;
    void *state;
    Vertex last;
    bool has_last;
} Clipper;

static Vertex at_edge(Vertex inside, Vertex outside, bool is_joined) {
    const double edge = outside.y > 1 ? 1 : 0;
    return (Vertex){inside.x + (outside.x - inside.x) * (edge - inside.y) / (outside.y - inside.y),
                    edge, is_joined};
}

static void clip(Clipper *clipper, Vertex next) {
    const Vertex last = clipper->last;
    const bool was_in = last.y >= 0 && last.y <= 1, is_in = next.y >= 0 && next.y <= 1;
    if (clipper->has_last && was_in != is_in)
        clipper->pen(clipper->state,
                     was_in ? at_edge(last, next, true) : at_edge(next, last, false));
    if (is_in)
        clipper->pen(clipper->state, (Vertex){next.x, next.y, clipper->has_last});
    clipper->last = next;
    clipper->has_last = true;
}

static Vertex vertex_of(const Series *series, const Axes *axes, size_t i) {
    const double y = position_on(&axes->y, series->y[i]);
    return (Vertex){position_on(&axes->x, series->x[i]),
                    fabs(y - 0.5) < 0.5 + 1e-9 ? fmin(fmax(y, 0), 1) : fmin(fmax(y, -1e6), 1e6),
                    true};
}

void trace_series(const Series *series, const Axes *axes, size_t columns, Pen *pen, void *state) {
    Clipper clipper = {.pen = pen, .state = state};
    for (size_t first = 0, end; first < series->count; first = end) {
        const double strip_end =
            (floor(position_on(&axes->x, series->x[first]) * (double)columns) + 1) /
            (double)columns;
        size_t lowest = first, highest = first;
        for (end = first + 1; end < series->count && !isnan(series->y[end]) &&
                              position_on(&axes->x, series->x[end]) < strip_end;
             end++) {
            lowest = series->y[end] < series->y[lowest] ? end : lowest;
            highest = series->y[end] > series->y[highest] ? end : highest;
        }
        if (isnan(series->y[first])) {
            clipper.has_last = false;
            end = first + 1;
            continue;
        }
        clip(&clipper, vertex_of(series, axes, smaller(lowest, highest)));
        if (lowest != highest)
            clip(&clipper, vertex_of(series, axes, larger(lowest, highest)));
    }
}
