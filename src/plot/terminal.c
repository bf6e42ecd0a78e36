/* A figure as text. Lines are Braille dots where colour can tell them apart, else a marker each. */
#include "plot/axis.h"

#include "base/bounds.h"

constexpr int MOST_COLUMNS = 100;
constexpr int MOST_ROWS = 13;
constexpr int GUTTER = 2;

typedef struct {
    unsigned char dots;
    char marker;
    size_t style;
} Spot;

typedef struct {
    const Terminal *terminal;
    bool uses_dots;
    const Panel *panel;
    Axes axes;
    int label_width, columns, rows;
    Spot spots[MOST_ROWS][MOST_COLUMNS];
    const Series *series; /* being drawn */
    Vertex last;
} Canvas;

static char marker_of(Mark mark, Style style) {
    static const char markers[] = "*o+x#@%=abcdefghijkmnpqrstuvwyz";
    return (char)(mark == MARK_HELD_OUT ? '.'
                  : mark == MARK_GUIDE  ? '_'
                                        : markers[style.colour % (sizeof markers - 1)]);
}

static void put_spot(Buffer *out, const Terminal *terminal, Spot spot) {
    static const int colours[] = {32, 208, 36, 175, 220, 117, 244, 99, 160, 106, 137, 51};
    const char braille[] = {'\xe2', (char)(0xa0 | spot.dots >> 6),
                            (char)(0x80 | (spot.dots & 0x3f))};
    const bool is_coloured = terminal->has_colour && spot.marker;
    if (is_coloured)
        lr_buffer_format(out, "\033[38;5;%dm", colours[spot.style % COUNT_OF(colours)]);
    lr_buffer_add(out,
                  spot.dots     ? braille
                  : spot.marker ? &spot.marker
                                : " ",
                  spot.dots ? sizeof braille : 1);
    if (is_coloured)
        lr_buffer_put(out, "\033[0m");
}

/* A position runs from the middle of the first character to the middle of the last. */
static int dot_index(double position, int characters, int dots_each) {
    return (int)((position * (characters - 1) + 0.499) * dots_each);
}

static void mark(Canvas *canvas, double x, double y) {
    static const unsigned char bits[4][2] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    const Series *series = canvas->series;
    const int across = dot_index(x, canvas->columns, 2), down = dot_index(1 - y, canvas->rows, 4);
    Spot *spot = &canvas->spots[down / 4][across / 2];
    const size_t colour = series->mark == MARK_GUIDE ? BLACK : series->style.colour;
    if (canvas->uses_dots && series->mark != MARK_CURVE && across / 2 % 2)
        return;
    if (canvas->uses_dots)
        spot->dots |= bits[down % 4][across % 2];
    /* Lines that coincide take turns. */
    if (!spot->marker || ((size_t)across / 2 % 2 == colour % 2 && series->mark == MARK_CURVE)) {
        spot->marker = marker_of(series->mark, series->style);
        spot->style = colour;
    }
}

static void draw_to(void *state, Vertex to) {
    Canvas *canvas = state;
    const Vertex from = to.is_joined ? canvas->last : to;
    const double cells = fmax(fabs(to.x - from.x) * canvas->columns * (canvas->uses_dots ? 2 : 1),
                              fabs(to.y - from.y) * canvas->rows * (canvas->uses_dots ? 4 : 1));
    const int steps = 1 + (int)cells;
    for (int step = 0; step <= steps; step++)
        mark(canvas, from.x + (to.x - from.x) * step / steps,
             from.y + (to.y - from.y) * step / steps);
    canvas->last = to;
}

static void paint(Canvas *canvas, const Figure *figure, int width, int rows) {
    const Panel *panel = canvas->panel;
    canvas->axes = choose_axes(figure, panel, width / 14 + 1, rows / 3 + 1);
    for (size_t i = 0; i < canvas->axes.y.tick_count; i++)
        canvas->label_width =
            (int)larger((size_t)canvas->label_width, canvas->axes.y.labels[i].size);
    canvas->columns = width - canvas->label_width - 2 < 8 ? 8 : width - canvas->label_width - 2;
    canvas->rows = rows;
    for (canvas->series = panel->series; canvas->series < panel->series + panel->count;
         canvas->series++)
        trace_series(canvas->series, &canvas->axes, 2 * (size_t)canvas->columns, draw_to, canvas);
}

static const char *label_of_row(const Canvas *canvas, int row) {
    const Axis *axis = &canvas->axes.y;
    for (size_t i = 0; i < axis->tick_count; i++)
        if (dot_index(1 - position_on(axis, axis->ticks[i]), canvas->rows, 1) == row)
            return axis->labels[i].text;
    return "";
}

static void put_row(Buffer *out, const Canvas *canvas, int row) {
    const char *label = label_of_row(canvas, row);
    const bool is_unicode = canvas->terminal->has_unicode;
    lr_buffer_format(out, "%*s %s", canvas->label_width, label,
                     *label       ? (is_unicode ? "┤" : "+")
                     : is_unicode ? "│"
                                  : "|");
    for (int column = 0; column < canvas->columns; column++)
        put_spot(out, canvas->terminal, canvas->spots[row][column]);
}

/* The x axis's rule or, below it, those of its labels that have room. */
static void put_x_axis(Buffer *out, const Canvas *canvas, bool is_rule) {
    const Axis *axis = &canvas->axes.x;
    const bool is_unicode = canvas->terminal->has_unicode;
    const char *fill = !is_rule ? " " : is_unicode ? "─" : "-";
    lr_buffer_format(out, "%*s %s", canvas->label_width, "",
                     !is_rule     ? " "
                     : is_unicode ? "└"
                                  : "+");
    int used = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        const int size = is_rule ? 1 : (int)axis->labels[i].size;
        int start = dot_index(position_on(axis, axis->ticks[i]), canvas->columns, 1) - size / 2;
        start = start < 0 ? 0 : start + size > canvas->columns ? canvas->columns - size : start;
        if (start < used + (used && !is_rule))
            continue;
        lr_buffer_repeat(out, fill, (size_t)(start - used));
        lr_buffer_put(out, !is_rule ? axis->labels[i].text : is_unicode ? "┬" : "+");
        used = start + size;
    }
    lr_buffer_repeat(out, fill, (size_t)(canvas->columns - used));
}

static void put_caption(Buffer *out, const Canvas *canvas, const char *label, Scale scale,
                        bool is_centred) {
    Phrase text = {};
    const size_t width = (size_t)canvas->label_width + 2 + (size_t)canvas->columns,
                 start = out->size;
    const char *heading = is_centred ? nullptr : canvas->panel->heading;
    lr_phrase_add(&text, "%s%s", heading ? heading : label, scale == LINEAR ? "" : " (log)");
    if (is_centred && text.size < (size_t)canvas->columns)
        lr_buffer_repeat(out, " ", width - ((size_t)canvas->columns + text.size) / 2);
    put_fitted(out, text.text, width);
    if (!out->failed)
        lr_buffer_repeat(
            out, " ",
            width - smaller(width, display_width((Text){out->data + start, out->size - start})));
}

static void end_line(Buffer *out) {
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    lr_buffer_put(out, "\n");
}

static void put_side_by_side(Buffer *out, const Canvas *canvases, size_t count) {
    const int rows = canvases->rows;
    for (int line = -1; line <= rows + 2; line++) {
        for (const Canvas *canvas = canvases; canvas < canvases + count; canvas++) {
            if (line < 0)
                put_caption(out, canvas, canvas->panel->y_label, canvas->axes.y.scale, false);
            else if (line < rows)
                put_row(out, canvas, line);
            else if (line < rows + 2)
                put_x_axis(out, canvas, line == rows);
            else
                put_caption(out, canvas, canvas->panel->x_label, canvas->axes.x.scale, true);
            lr_buffer_repeat(out, " ", GUTTER);
        }
        end_line(out);
    }
}

static void put_legend(Buffer *out, const Figure *figure, const Terminal *terminal,
                       bool uses_dots) {
    constexpr int SAMPLE = 3;
    size_t used = 0;
    for (const Key *key = figure->legend; key < figure->legend + figure->legend_count; key++) {
        const char *name = key->name;
        const size_t width = SAMPLE + 1 + display_width(text_of(name)) + SAMPLE;
        if (used && used + width > terminal->width)
            end_line(out), used = 0;
        for (int k = 0; k < SAMPLE; k++) {
            const Spot spot = {uses_dots ? 0x12 : 0, marker_of(key->mark, key->style),
                               key->style.colour};
            put_spot(out, terminal,
                     key->mark != MARK_CURVE && uses_dots && k % 2 ? (Spot){} : spot);
        }
        lr_buffer_put(out, " ");
        put_fitted(out, name, terminal->width - SAMPLE - 1);
        lr_buffer_repeat(out, " ", SAMPLE);
        used += width;
    }
    end_line(out);
}

void draw_in_terminal(const Figure *figure, const Terminal *terminal, Buffer *out) {
    size_t curves = 0;
    for (size_t i = 0; i < figure->legend_count; i++)
        curves += figure->legend[i].mark == MARK_CURVE;
    const bool uses_dots = terminal->has_unicode && (terminal->has_colour || curves == 1);
    const size_t across = figure->panel_count > 1 && terminal->width >= 72 ? 2 : 1;
    const size_t width =
        smaller((terminal->width - 1 - GUTTER * (across - 1)) / across, MOST_COLUMNS);
    if (figure->shares_axes)
        lr_buffer_format(out, "%s\n", figure->panels->y_label);
    for (size_t first = 0; first < figure->panel_count; first += across) {
        Canvas canvases[2];
        const size_t count = smaller(across, figure->panel_count - first);
        for (size_t i = 0; i < count; i++) {
            canvases[i] = (Canvas){
                .terminal = terminal, .uses_dots = uses_dots, .panel = &figure->panels[first + i]};
            paint(&canvases[i], figure, (int)width, figure->panel_count > 2 ? 9 : MOST_ROWS);
        }
        put_side_by_side(out, canvases, count);
    }
    if (figure->legend_count > 1)
        put_legend(out, figure, terminal, uses_dots);
}
