/* Contours, by marching squares. All beyond the grid counts as low, so every contour closes. */
#include "plot/marks.h"

enum { LEVELS = 14 };

typedef struct {
    int x, y;
} Node;

typedef struct {
    const Relief *relief;
    double level;
    bool *is_traced; /* for each node, the crossing on its left */
    Box box;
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

static void put_crossing(Buffer *out, const Contour *contour, char command, Node high, Node low) {
    const Relief *relief = contour->relief;
    const double top = relief->heights[index_of(relief, high)], cells = (double)relief->side - 1;
    const double share =
        is_on_grid(relief, low) && isfinite(top)
            ? (top - contour->level) / (top - relief->heights[index_of(relief, low)])
            : 0;
    lr_buffer_format(
        out, "%c%.1f %.1f", command,
        contour->box.left + (high.x + share * (low.x - high.x)) / cells * contour->box.width,
        contour->box.top + (1 - (high.y + share * (low.y - high.y)) / cells) * contour->box.height);
}

/* Walks round, with a high node on one hand and a low one on the other. */
static void put_loop(Buffer *out, const Contour *contour, Node start) {
    Node high = start, low = {start.x - 1, start.y};
    for (char command = 'M';; command = 'L') {
        const bool is_on_left = low.x < high.x;
        if (is_on_left && contour->is_traced[index_of(contour->relief, high)])
            break;
        contour->is_traced[index_of(contour->relief, high)] |= is_on_left;
        put_crossing(out, contour, command, high, low);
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
    lr_buffer_put(out, "z");
}

void put_relief(Buffer *out, const Relief *relief, Box box) {
    const size_t count = relief->side * relief->side;
    const Range range = range_of(relief->heights, count);
    Arena arena = {0};
    Contour contour = {relief, 0, NEW(&arena, bool, count), box};
    for (int level = 1; !arena.failed && range.low < range.high && level < LEVELS; level++) {
        /* Closer near the bottom, where a bowl is flat. */
        const double share = (double)level / LEVELS;
        const int grey = 255 - (int)(95 * share);
        contour.level = range.low + (range.high - range.low) * share * share;
        memset(contour.is_traced, 0, count * sizeof(bool));
        lr_buffer_format(out,
                         "<path fill=\"rgb(%d,%d,%d)\" fill-rule=\"evenodd\" stroke=\"#8c8478\" "
                         "stroke-width=\"0.6\" d=\"",
                         grey, grey - level, grey - 2 * level - 3);
        for (Node node = {0, 0}; node.y < (int)relief->side; node.y++)
            for (node.x = 0; node.x < (int)relief->side; node.x++)
                if (is_high(&contour, node) && !is_high(&contour, (Node){node.x - 1, node.y}) &&
                    !contour.is_traced[index_of(relief, node)])
                    put_loop(out, &contour, node);
        lr_buffer_put(out, "\"/>\n");
    }
    out->failed |= arena.failed;
    lr_arena_free(&arena);
}
