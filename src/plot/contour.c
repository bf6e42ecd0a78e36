/* Contours, by marching squares. All beyond the grid counts as low, so every contour closes. */
#include "plot/marks.h"

constexpr int LEVELS = 14;

typedef struct {
    int x, y;
} Node;

typedef struct {
    const Relief *relief;
    double level;
    bool *is_traced; /* for each node, the crossing on its left */
    Pen *pen;        /* a point is not joined if it is at the edge of what is known */
    void *state;
} Contour;

static bool is_on_grid(const Relief *relief, Node node) {
    return node.x >= 0 && node.y >= 0 && node.x < (int)relief->side && node.y < (int)relief->side;
}

static size_t index_of(const Relief *relief, Node node) {
    return (size_t)node.y * relief->side + (size_t)node.x;
}

static bool is_high(const Contour *contour, Node node) {
    return is_on_grid(contour->relief, node) &&
           contour->relief->heights[index_of(contour->relief, node)] >= contour->level;
}

static Vertex crossing(const Contour *contour, Node high, Node low) {
    const Relief *relief = contour->relief;
    const double top = relief->heights[index_of(relief, high)], cells = (double)relief->side - 1,
                 bottom =
                     is_on_grid(relief, low) ? relief->heights[index_of(relief, low)] : (double)NAN;
    const double share = isnan(bottom)            ? 0
                         : isfinite(top - bottom) ? (top - contour->level) / (top - bottom)
                                                  : 0.5;
    return (Vertex){(high.x + share * (low.x - high.x)) / cells,
                    (high.y + share * (low.y - high.y)) / cells, !isnan(bottom)};
}

/* Walks round, with a high node on one hand and a low one on the other. */
static void trace_loop(const Contour *contour, Node start) {
    Node high = start, low = {start.x - 1, start.y};
    for (;;) {
        contour->pen(contour->state, crossing(contour, high, low));
        const bool is_on_left = low.x < high.x;
        if (is_on_left && contour->is_traced[index_of(contour->relief, high)])
            break;
        contour->is_traced[index_of(contour->relief, high)] |= is_on_left;

        const Node ahead = {high.y - low.y, low.x - high.x},
                   past_high = {high.x + ahead.x, high.y + ahead.y},
                   past_low = {low.x + ahead.x, low.y + ahead.y};
        if (!is_high(contour, past_high))
            low = past_high;
        else if (is_high(contour, past_low))
            high = past_low;
        else
            high = past_high, low = past_low;
    }
    contour->pen(contour->state, (Vertex){NAN, NAN, false});
}

/* A point that is NaN ends each loop. */
static void trace_level(const Contour *contour) {
    const Relief *relief = contour->relief;
    memset(contour->is_traced, 0, relief->side * relief->side * sizeof(bool));
    for (Node node = {0, 0}; node.y < (int)relief->side; node.y++)
        for (node.x = 0; node.x < (int)relief->side; node.x++)
            if (is_high(contour, node) && !is_high(contour, (Node){node.x - 1, node.y}) &&
                !contour->is_traced[index_of(relief, node)])
                trace_loop(contour, node);
}

typedef struct {
    Buffer *out;
    Box box;
    bool is_in_loop;
} Band;

static void extend_band(void *state, Vertex vertex) {
    Band *band = state;
    if (!isnan(vertex.x))
        lr_buffer_format(band->out, "%c%.1f %.1f", band->is_in_loop ? 'L' : 'M',
                         band->box.left + vertex.x * band->box.width,
                         band->box.top + (1 - vertex.y) * band->box.height);
    band->is_in_loop = !isnan(vertex.x);
}

void put_relief(Buffer *out, const Relief *relief, Box box) {
    const size_t count = relief->side * relief->side;
    const Range range = range_of(relief->heights, count);
    Arena arena = {};
    Contour contour = {relief, 0, NEW(&arena, bool, count), extend_band, &(Band){out, box, false}};
    for (int level = 1; !arena.failed && range.low < range.high && level < LEVELS; level++) {
        /* Closer near the bottom, where a bowl is flat. */
        const double share = (double)level / LEVELS;
        const int grey = 255 - (int)(95 * share);
        contour.level = range.low + (range.high - range.low) * share * share;

        lr_buffer_format(out,
                         "<path fill=\"rgb(%d,%d,%d)\" fill-rule=\"evenodd\" stroke=\"#8c8478\" "
                         "stroke-width=\"0.6\" d=\"",
                         grey, grey - level, grey - 2 * level - 3);
        trace_level(&contour);
        lr_buffer_put(out, "\"/>\n");
    }
    out->failed |= arena.failed;
    lr_arena_free(&arena);
}

typedef struct {
    Sketch sketch;
    const Panel *panel;
} Outline;

static void extend_outline(void *state, Vertex vertex) {
    Outline *outline = state;
    sketch_to(&outline->sketch, along(outline->panel->x, vertex.x),
              vertex.is_joined ? along(outline->panel->y, vertex.y) : (double)NAN);
}

Series outline_of(const Relief *relief, const Panel *panel, Style style, Arena *arena) {
    /* Each node has four sides, and a loop two more points. */
    const size_t count = relief->side * relief->side;
    Outline outline = {new_sketch(MARK_LINE, style, 6 * count, arena), panel};
    const Contour contour = {relief, 0, NEW(arena, bool, count), extend_outline, &outline};
    if (!arena->failed)
        trace_level(&contour);
    return outline.sketch.series;
}
