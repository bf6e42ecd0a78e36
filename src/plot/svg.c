/* A figure as SVG: its panels, axes and words. Lengths are in pixels, at one size of type. */
#include "plot/marks.h"

#include "base/bounds.h"

constexpr int MARGIN = 16;
constexpr int LINE_HEIGHT = 19;
constexpr int HEADING_HEIGHT = 22;
constexpr int BELOW_PANEL = 58;
constexpr int ROW_HEIGHT = 22; /* in a legend, or for a named row */
constexpr int SPECIMEN_LENGTH = 30;
constexpr int LONGEST_TEXT = 600;
/* On average, and in a name of capitals or a wide font. */
constexpr double LETTER_WIDTH = 7.2;
constexpr double WIDE_LETTER = 8.2;

void put_escaped(Buffer *out, const char *text, size_t width) {
    Buffer shown = {};
    put_fitted(&shown, text, width);
    for (size_t i = 0; i < shown.size; i++) {
        const char c = shown.data[i];
        const char *entity = c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : nullptr;
        lr_buffer_add(out, entity ? entity : &c, entity ? strlen(entity) : 1);
    }
    out->failed |= shown.failed;
    lr_buffer_free(&shown);
}

static size_t letters_in(double room) {
    return (size_t)(room / LETTER_WIDTH);
}

static void put_text(Buffer *out, double x, double y, const char *attributes, const char *text,
                     double room) {
    lr_buffer_format(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    put_escaped(out, text, letters_in(room));
    lr_buffer_put(out, "</text>\n");
}

/* Centres the text in the box, folded at spaces, and returns the height that it took. */
static double put_paragraph(Buffer *out, Box box, const char *attributes, const char *text) {
    Buffer line = {};
    double height = 0;
    for (size_t size; text && *text; text += size + strspn(text + size, " ")) {
        size = strcspn(text, " ");
        for (size_t longer = size; text[longer]; size = longer) {
            longer += 1 + strcspn(text + longer + 1, " ");
            if (display_width((Text){text, longer}) > letters_in(box.width))
                break;
        }
        line.size = 0;
        lr_buffer_format(&line, "%.*s", (int)size, text);
        height += LINE_HEIGHT;
        put_text(out, box.left, box.top + height, attributes, line.failed ? "" : line.data,
                 box.width);
    }
    out->failed |= line.failed;
    lr_buffer_free(&line);
    return height;
}

static void put_axis_label(Buffer *out, double x, double y, bool is_upright, const char *label,
                           Scale scale, double room) {
    char attributes[96];
    Phrase text = {};
    snprintf(attributes, sizeof attributes,
             "text-anchor=\"middle\" font-size=\"14\" transform=\"rotate(%d %.1f %.1f)\"",
             is_upright ? -90 : 0, x, y);
    lr_phrase_add(&text, "%s%s", label, scale == LINEAR ? "" : " (log scale)");
    put_text(out, x, y, attributes, text.text, room);
}

static void put_ticks(Buffer *out, const Panel *panel, const Axes *axes, Box box,
                      double label_room) {
    const double bottom = box.top + box.height;
    const lrtrain_list names = panel->row_names;
    for (size_t i = 0; i < (names.items ? names.count : axes->y.tick_count); i++) {
        const double y =
            bottom - position_on(&axes->y, names.items ? (double)i : axes->y.ticks[i]) * box.height;
        lr_buffer_format(out,
                         "<path stroke=\"#e4e4e4\" d=\"M%.1f %.1fh%.1f\"/><path stroke=\"#555\" "
                         "d=\"M%.1f %.1fh-4\"/>\n",
                         box.left, y, box.width, box.left, y);
        put_text(out, box.left - 8, y + 4, "text-anchor=\"end\"",
                 names.items ? names.items[i] : axes->y.labels[i].text,
                 (label_room + 1) * LETTER_WIDTH / WIDE_LETTER);
    }
    double free_from = 0; /* labels that would overprint are left out */
    for (size_t i = 0; i < axes->x.tick_count; i++) {
        const double x = box.left + position_on(&axes->x, axes->x.ticks[i]) * box.width;
        lr_buffer_format(out, "<path stroke=\"#555\" d=\"M%.1f %.1fv4\"/>\n", x, bottom);
        const double half = WIDE_LETTER * (double)(axes->x.labels[i].size + 1) / 2;
        if (x - half < free_from)
            continue;
        put_text(out, x, bottom + 19, "text-anchor=\"middle\"", axes->x.labels[i].text, box.width);
        free_from = x + half;
    }
}

static size_t longest_label(const Panel *panel, const Axis *axis) {
    size_t longest = 0;
    for (size_t i = 0; panel->row_names.items && i < panel->row_names.count; i++)
        longest = larger(longest, display_width(text_of(panel->row_names.items[i])));
    for (size_t i = 0; !panel->row_names.count && i < axis->tick_count; i++)
        longest = larger(longest, axis->labels[i].size);
    return longest;
}

static void put_panel(Buffer *out, const Panel *panel, const Axes *axes, Box cell,
                      double label_room) {
    const double above = 10 + (panel->heading ? HEADING_HEIGHT : 0),
                 beside = label_room + (*panel->y_label ? 34 : 10);
    const Box box = {cell.left + beside, cell.top + above, cell.width - beside - MARGIN,
                     cell.height - above - BELOW_PANEL};
    const double middle = box.left + box.width / 2, bleed = panel->relief.heights ? 0 : 2;
    put_ticks(out, panel, axes, box, label_room);
    if (panel->heading)
        put_text(out, middle, box.top - 9, "text-anchor=\"middle\" font-size=\"14\"",
                 panel->heading, cell.width);
    put_axis_label(out, middle, box.top + box.height + 39, false, panel->x_label, axes->x.scale,
                   cell.width);
    put_axis_label(out, cell.left + 14, box.top + box.height / 2, true, panel->y_label,
                   axes->y.scale, cell.height + MARGIN);
    /* An inner svg clips what it holds, with no id that could clash on a page of several. */
    const Box inner = {bleed, bleed, box.width, box.height};
    lr_buffer_format(out, "<svg x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">\n",
                     box.left - bleed, box.top - bleed, box.width + 2 * bleed,
                     box.height + 2 * bleed);
    if (panel->relief.heights) {
        lr_buffer_put(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
        put_relief(out, &panel->relief, inner);
    }
    for (const Series *series = panel->series; series < panel->series + panel->count; series++)
        put_series(out, series, axes, inner);
    lr_buffer_format(out,
                     "</svg>\n<path fill=\"none\" stroke=\"#555\" d=\"M%.1f %.1fv%.1fh%.1f\"/>\n",
                     box.left, box.top, box.height, box.width);
}

/* Returns the height that they take. */
static double put_panels(Buffer *out, const Figure *figure, Box box, size_t columns) {
    const Panel *first = figure->panels;
    const double width = box.width / (double)columns,
                 height = first->row_names.items
                              ? 20 + BELOW_PANEL +
                                    (double)(first->row_names.count *
                                             larger(ROW_HEIGHT, 5 * first->count))
                          : first->relief.heights ? fmin(width + 20, 520)
                          : width > 500           ? 400
                                                  : 330;
    Axes axes[MOST_PANELS];
    size_t longest = 0;
    for (size_t p = 0; p < figure->panel_count; p++) {
        axes[p] = choose_axes(figure, &figure->panels[p], (int)(width / 85) + 1, 6);
        longest = larger(longest, longest_label(&figure->panels[p], &axes[p].y));
    }
    for (size_t p = 0; p < figure->panel_count; p++) {
        const size_t row = p / columns;
        const Box cell = {box.left + (double)(p % columns) * width, box.top + (double)row * height,
                          width, height};
        put_panel(out, &figure->panels[p], &axes[p], cell,
                  fmin(WIDE_LETTER * (double)longest, 0.45 * width));
    }
    return (double)divide_up(figure->panel_count, columns) * height;
}

static double key_width(const Key *key, double room) {
    return fmin(SPECIMEN_LENGTH + 28 + WIDE_LETTER * (double)display_width(text_of(key->name)),
                room);
}

/* Below the panels, where it hides nothing. Returns its height. */
static double put_legend(Buffer *out, const Figure *figure, Box box) {
    double height = 0;
    for (const Key *key = figure->legend, *end = key + figure->legend_count; key < end;
         height += ROW_HEIGHT) {
        const Key *next = key;
        double used = 0;
        while (next < end && used + key_width(next, box.width) <= box.width)
            used += key_width(next++, box.width);
        for (double x = box.left + (box.width - used) / 2 + 10; key < next;
             x += key_width(key++, box.width)) {
            put_specimen(out, key, x, box.top + height + 6, SPECIMEN_LENGTH);
            put_text(out, x + SPECIMEN_LENGTH + 8, box.top + height + 10.5, "font-size=\"14\"",
                     key->name, box.width - 2 * SPECIMEN_LENGTH);
        }
    }
    return height;
}

void draw_svg(const Figure *figure, FigureLayout layout, Buffer *out) {
    const size_t count = figure->panel_count, columns = layout == LAYOUT_NARROW    ? 1
                                                        : count == 2 || count == 4 ? 2
                                                        : count > 2                ? 3
                                                                                   : 1;
    const double width = layout == LAYOUT_NARROW                          ? 380
                         : columns == 3                                   ? 1060
                         : figure->panels->relief.heights && columns == 1 ? 560
                                                                          : 760,
                 room = width - MARGIN;
    Buffer body = {};
    double top = 8;
    top += 10 + put_paragraph(&body, (Box){width / 2, top, room * 13 / 16, 0},
                              "text-anchor=\"middle\" font-size=\"16\" font-weight=\"bold\"",
                              figure->title);
    top += put_panels(&body, figure, (Box){MARGIN / 2.0, top, room, 0}, columns);
    top += put_legend(&body, figure, (Box){MARGIN / 2.0, top, room, 0});
    top += 10 + put_paragraph(&body, (Box){width / 2, top - 4, room, 0},
                              "text-anchor=\"middle\" fill=\"#555\"", figure->caption);
    lr_buffer_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%.0f\" "
                     "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
                     "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#222\" "
                     "stroke-linejoin=\"round\">\n<title>",
                     width, top, width, top);
    put_escaped(out, figure->title, LONGEST_TEXT);
    lr_buffer_put(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    lr_buffer_add(out, body.data, body.size);
    lr_buffer_put(out, "</svg>\n");
    out->failed |= body.failed;
    lr_buffer_free(&body);
}
