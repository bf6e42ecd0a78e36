#include "plot/marks.h"

#include "base/bounds.h"

/* A point this many panels outside is as good as any further one. */
constexpr double FARTHEST = 1e3;
/* Points nearer than this, in pixels, are one. */
constexpr double LEAST_MOVE = 0.9;
constexpr int BAND_POINTS = 200;

/* Okabe and Ito's, which colour-blind readers can tell apart. */
static const char *colour_of(Style style) {
    static const char *const colours[COLOURS] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                 "#e69f00", "#56b4e9", "#222222"};
    return colours[style.colour % COLOURS];
}

static void open_path(Buffer *out, Mark mark, Style style) {
    static const char *const dashes[DASHES] = {"none", "8 4", "10 3 2 3", "3 3", "16 4"};
    static const char *const row_colours[] = {"#909090", "#303030", "#8c6bb1", "#a6761d",
                                              "#1b9e9e"};
    static const struct {
        double width, opacity;
        bool is_solid;
    } pens[] = {[MARK_CURVE] = {2, 1, false}, [MARK_HELD_OUT] = {2, 1, false},
                [MARK_GUIDE] = {1, 1, true},  [MARK_LINE] = {2, 1, false},
                [MARK_TRAIL] = {2, 1, false}, [MARK_DOTS] = {4, 0.5, true},
                [MARK_POINTS] = {8, 1, true}, [MARK_ROWS] = {1.3, 0.85, true},
                [MARK_STAR] = {1.5, 1, true}};
    const size_t dash = pens[mark].is_solid ? 0 : (style.dash + style.colour / COLOURS) % DASHES;
    lr_buffer_format(
        out,
        "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\" stroke-opacity=\"%.2f\" "
        "stroke-dasharray=\"%s\"%s d=\"",
        mark == MARK_ROWS    ? row_colours[style.colour % COUNT_OF(row_colours)]
        : mark == MARK_GUIDE ? "#777"
        : mark == MARK_STAR  ? "#000"
                             : colour_of(style),
        pens[mark].width, pens[mark].opacity, mark == MARK_HELD_OUT ? "0.1 4.5" : dashes[dash],
        mark == MARK_HELD_OUT || !dash ? " stroke-linecap=\"round\"" : "");
}

/* What is drawn at each point of a mark that does not join them, or nullptr. */
static const char *shape_of(Mark mark, Style style) {
    static const char *const shapes[] = {"m-3 0a3 3 0 1 0 0-.1", "m-3.5 0h7m-3.5-3.5v7",
                                         "m-3 3h6l-3-6z",        "m-3-3h6v6h-6z",
                                         "m-3-3l6 6m0-6l-6 6",   "m0-4l4 4l-4 4l-4-4z"};
    return mark == MARK_ROWS                          ? shapes[style.colour % COUNT_OF(shapes)]
           : mark == MARK_STAR                        ? "m-7 0h14m-7-7v14m-5-2l10-10m-10 0l10 10"
           : mark == MARK_DOTS || mark == MARK_POINTS ? "h0"
                                                      : nullptr;
}

typedef struct {
    Buffer *out;
    Box box;
    const char *shape;
    double x, y; /* of the last point */
} Path;

static void extend_path(void *state, Vertex vertex) {
    Path *path = state;
    const double x = path->box.left + vertex.x * path->box.width,
                 y = path->box.top + (1 - vertex.y) * path->box.height;
    if (path->shape || !vertex.is_joined) /* the empty stroke shows a point that stands alone */
        lr_buffer_format(path->out, "M%.1f %.1f%s", x, y, path->shape ? path->shape : "h0");
    else if (fabs(x - path->x) + fabs(y - path->y) >= LEAST_MOVE)
        lr_buffer_format(path->out, "L%.1f %.1f", x, y);
    else
        return;
    path->x = x;
    path->y = y;
}

/* A far point is drawn in towards the panel, so that the line to it keeps its direction. */
static Vertex vertex_at(const Axes *axes, double x, double y, bool is_joined) {
    const Vertex at = {position_on(&axes->x, x), position_on(&axes->y, y), is_joined};
    const double share = fmin(1, FARTHEST / fmax(fabs(at.x), fabs(at.y)));
    return (Vertex){at.x * share, at.y * share, is_joined};
}

static void put_band(Path *path, const Series *series, const Axes *axes) {
    lr_buffer_format(path->out, "<path fill=\"%s\" fill-opacity=\"0.18\" d=\"",
                     colour_of(series->style));
    for (size_t k = 0; k < 2 * (size_t)BAND_POINTS; k++) {
        /* Out along the top and back, with more points where curves are steep. */
        const double share = (double)smaller(k, 2 * BAND_POINTS - 1 - k) / (BAND_POINTS - 1);
        const size_t i = (size_t)(share * share * (double)(series->count - 1));
        const double y = (k < BAND_POINTS ? series->high : series->low)[i];
        extend_path(path, vertex_at(axes, series->x[i], fmin(y, 1e300), k > 0));
    }
    lr_buffer_put(path->out, "z\"/>\n");
}

static void put_end(Buffer *out, Style style, double x, double y, bool is_start) {
    lr_buffer_format(out,
                     "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"%s\" stroke=\"%s\" "
                     "stroke-width=\"1.5\"/>\n",
                     x, y, is_start ? "#fff" : colour_of(style),
                     is_start ? colour_of(style) : "#fff");
}

void put_series(Buffer *out, const Series *series, const Axes *axes, Box box) {
    Path path = {out, box, shape_of(series->mark, series->style), 0, 0}, start = path;
    const bool is_curve = series->mark == MARK_CURVE || series->mark == MARK_HELD_OUT;
    if (series->low)
        put_band(&path, series, axes);
    open_path(out, series->mark, series->style);
    if (is_curve)
        trace_series(series, axes, (size_t)box.width / 2, extend_path, &path);
    bool is_joined = false;
    for (size_t i = 0; !is_curve && i < series->count; i++) {
        const Vertex vertex = vertex_at(axes, series->x[i], series->y[i], is_joined);
        is_joined = isfinite(vertex.x + vertex.y);
        if (is_joined)
            extend_path(&path, vertex);
        start = i ? start : path;
    }
    lr_buffer_put(out, "\"/>\n");
    if (series->mark == MARK_TRAIL) {
        put_end(out, series->style, start.x, start.y, true);
        put_end(out, series->style, path.x, path.y, false);
    }
}

void put_specimen(Buffer *out, const Key *key, double x, double y, double length) {
    const char *shape = shape_of(key->mark, key->style);
    open_path(out, key->mark, key->style);
    if (shape)
        lr_buffer_format(out, "M%.1f %.1f%s\"/>\n", x + length / 2, y, shape);
    else
        lr_buffer_format(out, "M%.1f %.1fh%.0f\"/>\n", x, y, length);
}
