/* A figure as SVG. Lengths are in pixels, at one size of type. */
#include "plot/axis.h"

#include "base/bounds.h"

enum {
    WIDTH = 760,
    MARGIN = 16,
    TITLE_HEIGHT = 40,
    BELOW_PANEL = 58,
    LEGEND_ROW = 22,
    SAMPLE_LENGTH = 30,
    LONGEST_NAME = 80
};
#define LETTER_WIDTH 7.4

typedef struct {
    double left, top, width, height;
} Box;

static void put_escaped(Buffer *out, const char *text) {
    Buffer shown = {0};
    put_fitted(&shown, text, LONGEST_NAME);
    for (size_t i = 0; i < shown.size; i++) {
        const char c = shown.data[i];
        const char *entity = c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
        lr_buffer_add(out, entity ? entity : &c, entity ? strlen(entity) : 1);
    }
    out->failed |= shown.failed;
    lr_buffer_free(&shown);
}

static void put_text(Buffer *out, double x, double y, const char *attributes, const char *text) {
    lr_buffer_format(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    put_escaped(out, text);
    lr_buffer_put(out, "</text>\n");
}

/* Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes extend them. */
static void open_line(Buffer *out, size_t style, bool is_held_out) {
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#222222"};
    static const char *const dashes[] = {"none", "9 4", "10 4 2 4", "4 3"};
    lr_buffer_format(
        out, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"%s d=\"",
        colours[style % COUNT_OF(colours)],
        is_held_out ? "0.1 4.5" : dashes[style / COUNT_OF(colours) % COUNT_OF(dashes)],
        is_held_out || style < COUNT_OF(colours) ? " stroke-linecap=\"round\"" : "");
}

typedef struct {
    Buffer *out;
    Box box;
    double last_x, last_y;
} Path;

static void extend_path(void *state, Vertex vertex) {
    Path *path = state;
    const double x = path->box.left + vertex.x * path->box.width,
                 y = path->box.top + (1 - vertex.y) * path->box.height;
    if (vertex.is_joined && fabs(x - path->last_x) + fabs(y - path->last_y) < 0.9)
        return;
    /* The empty stroke shows a point that stands alone. */
    lr_buffer_format(path->out, vertex.is_joined ? "L%.1f %.1f" : "M%.1f %.1fh0", x, y);
    path->last_x = x;
    path->last_y = y;
}

static void put_axis_label(Buffer *out, double x, double y, bool is_upright, const char *label,
                           Scale scale) {
    char attributes[96], text[128];
    snprintf(attributes, sizeof attributes,
             "text-anchor=\"middle\" font-size=\"14\" transform=\"rotate(%d %.1f %.1f)\"",
             is_upright ? -90 : 0, x, y);
    snprintf(text, sizeof text, "%s%s", label, scale == LINEAR ? "" : " (log scale)");
    put_text(out, x, y, attributes, text);
}

static void put_axes(Buffer *out, const Axes *axes, Box box) {
    const double bottom = box.top + box.height;
    for (size_t i = 0; i < axes->y.tick_count; i++) {
        const double y = bottom - position_on(&axes->y, axes->y.ticks[i]) * box.height;
        lr_buffer_format(out,
                         "<path stroke=\"#e4e4e4\" d=\"M%.1f %.1fh%.1f\"/><path stroke=\"#555\" "
                         "d=\"M%.1f %.1fh-4\"/>\n",
                         box.left, y, box.width, box.left, y);
        put_text(out, box.left - 8, y + 4, "text-anchor=\"end\"", axes->y.labels[i].text);
    }
    for (size_t i = 0; i < axes->x.tick_count; i++) {
        const double x = box.left + position_on(&axes->x, axes->x.ticks[i]) * box.width;
        lr_buffer_format(out, "<path stroke=\"#555\" d=\"M%.1f %.1fv4\"/>\n", x, bottom);
        put_text(out, x, bottom + 19, "text-anchor=\"middle\"", axes->x.labels[i].text);
    }
    lr_buffer_format(out, "<path fill=\"none\" stroke=\"#555\" d=\"M%.1f %.1fV%.1fh%.1f\"/>\n",
                     box.left, box.top, bottom, box.width);
}

static size_t longest_label(const Axis *axis) {
    size_t longest = 0;
    for (size_t i = 0; i < axis->tick_count; i++)
        longest = larger(longest, axis->labels[i].size);
    return longest;
}

static void put_panel(Buffer *out, const Panel *panel, const Axes *axes, Box cell,
                      double label_room) {
    const Box box = {cell.left + label_room, cell.top + 10, cell.width - label_room - MARGIN,
                     cell.height - 10 - BELOW_PANEL};
    put_axes(out, axes, box);
    put_axis_label(out, box.left + box.width / 2, box.top + box.height + 39, false, panel->x_label,
                   axes->x.scale);
    put_axis_label(out, cell.left + 14, box.top + box.height / 2, true, panel->y_label,
                   axes->y.scale);
    for (const Series *series = panel->series; series < panel->series + panel->count; series++) {
        open_line(out, series->style, series->is_held_out);
        trace_series(series, axes, (size_t)box.width / 2, extend_path, &(Path){out, box, 0, 0});
        lr_buffer_put(out, "\"/>\n");
    }
}

/* Below the panels, where it hides nothing, in columns as wide as the longest name. */
typedef struct {
    size_t entries, columns;
    double column_width;
} Legend;

static Legend lay_out_legend(const Figure *figure) {
    size_t longest = figure->has_held_out ? 13 : 0;
    for (size_t i = 0; i < figure->legend_count; i++)
        longest = larger(longest, smaller(display_width(text_of(figure->legend[i])), LONGEST_NAME));
    Legend legend = {figure->legend_count + figure->has_held_out, 1,
                     SAMPLE_LENGTH + 26 + LETTER_WIDTH * (double)longest};
    legend.columns =
        larger(smaller((size_t)((WIDTH - 2 * MARGIN) / legend.column_width), legend.entries), 1);
    return legend;
}

static void put_legend(Buffer *out, const Figure *figure, Legend legend, double top) {
    enum { BLACK = 6 };
    const size_t rows = divide_up(legend.entries, legend.columns);
    const double left =
        (WIDTH - (double)divide_up(legend.entries, larger(rows, 1)) * legend.column_width) / 2 +
        MARGIN;
    for (size_t i = 0; i < legend.entries; i++) {
        const size_t column = i / rows;
        const double x = left + (double)column * legend.column_width,
                     y = top + (double)(i % rows) * LEGEND_ROW;
        const bool is_held_out = i == figure->legend_count;
        open_line(out, is_held_out ? BLACK : i, is_held_out);
        lr_buffer_format(out, "M%.1f %.1fh%d\"/>\n", x, y, SAMPLE_LENGTH);
        put_text(out, x + SAMPLE_LENGTH + 8, y + 4.5, "font-size=\"14\"",
                 is_held_out ? "held-out rows" : figure->legend[i]);
    }
}

void draw_svg(const Figure *figure, Buffer *out) {
    const size_t columns = figure->panel_count > 1 ? 2 : 1,
                 rows = divide_up(figure->panel_count, columns);
    const double cell_width = (WIDTH - MARGIN) / (double)columns, cell_height = columns == 1 ? 400
                                                                                : rows == 1  ? 330
                                                                                             : 270;
    const double legend_top = TITLE_HEIGHT + (double)rows * cell_height + 6;
    const Legend legend = lay_out_legend(figure);
    const double height =
        legend_top + (double)divide_up(legend.entries, legend.columns) * LEGEND_ROW;
    lr_buffer_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" "
                     "height=\"%.0f\" viewBox=\"0 0 %d %.0f\" "
                     "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#222\" "
                     "stroke-linejoin=\"round\">\n<title>",
                     WIDTH, height, WIDTH, height);
    put_escaped(out, figure->title);
    lr_buffer_put(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    put_text(out, WIDTH / 2.0, 27, "text-anchor=\"middle\" font-size=\"16\" font-weight=\"bold\"",
             figure->title);
    Axes axes[MOST_PANELS];
    size_t longest = 0;
    for (size_t p = 0; p < figure->panel_count; p++) {
        axes[p] = choose_axes(figure, &figure->panels[p], columns == 1 ? 8 : 5, rows == 1 ? 7 : 5);
        longest = larger(longest, longest_label(&axes[p].y));
    }
    for (size_t p = 0; p < figure->panel_count; p++) {
        const size_t row = p / columns;
        const Box cell = {MARGIN / 2.0 + (double)(p % columns) * cell_width,
                          TITLE_HEIGHT + (double)row * cell_height, cell_width, cell_height};
        put_panel(out, &figure->panels[p], &axes[p], cell, 36 + LETTER_WIDTH * (double)longest);
    }
    put_legend(out, figure, legend, legend_top);
    lr_buffer_put(out, "</svg>\n");
}
