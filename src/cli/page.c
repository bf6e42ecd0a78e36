#include "cli/page.h"

/* Both layouts of a figure are on the page, and the window's width picks one. */
static const char style[] =
    ":root{color-scheme:light}"
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:68rem;"
    "margin:0 auto;padding:1rem;overflow-wrap:anywhere}"
    "h1{font-size:1.5rem}h2{font-size:1.15rem;margin:2rem 0 .5rem}"
    "pre{background:#f4f4f4;padding:.7rem;white-space:pre-wrap}"
    "dl{display:grid;grid-template-columns:5rem 1fr;margin:.2rem 0}dt{font-weight:600}dd{margin:0}"
    ".table{overflow-x:auto;margin:1rem 0}"
    "table{border-collapse:collapse;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2rem .7rem;text-align:right;border-bottom:1px solid #e4e4e4}"
    "th{border-color:#555}.left{text-align:left}"
    "figure{margin:2rem 0}svg{max-width:100%;height:auto}.narrow{display:none}"
    "@media(max-width:700px){.wide{display:none}.narrow{display:block}}";

static void put_element(const Page *page, const char *tag, const char *text) {
    lr_buffer_format(page->out, "<%s>", tag);
    put_escaped(page->out, text, SIZE_MAX);
    lr_buffer_format(page->out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

static void put_folded(Buffer *out, size_t width, const char *label, const char *text) {
    constexpr int INDENT = 8;
    Buffer shown = {};
    lr_buffer_printable(&shown, text_of(text));
    lr_buffer_format(out, "%-*s", INDENT - 1, label);
    for (size_t at = 0, used = INDENT - 1; at < shown.size && !shown.failed;) {
        const Text word = {shown.data + at, strcspn(shown.data + at, " ")};
        if (used >= INDENT && used + 1 + display_width(word) > width) {
            lr_buffer_format(out, "\n%*s", INDENT - 1, "");
            used = INDENT - 1;
        }
        lr_buffer_format(out, " %.*s", (int)word.size, word.data);
        used += 1 + display_width(word);
        at += word.size + 1;
    }
    lr_buffer_put(out, "\n");
    out->failed |= shown.failed;
    lr_buffer_free(&shown);
}

void put_fact(const Page *page, const char *label, const char *text) {
    if (!page->is_html) {
        put_folded(page->out, page->width, label, text);
        return;
    }
    lr_buffer_put(page->out, "<dl>");
    put_element(page, "dt", label);
    put_element(page, "dd", text);
    lr_buffer_put(page->out, "</dl>\n");
}

void put_remark(const Page *page, const char *text) {
    if (page->is_html)
        put_element(page, "p", text);
    else {
        lr_buffer_printable(page->out, text_of(text));
        lr_buffer_put(page->out, "\n");
    }
}

/* As a shell would need it. */
static void put_word(Buffer *line, const char *word) {
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= (unsigned char)*at > 127 ||
                    (lower_case(*at) >= 'a' && lower_case(*at) <= 'z') ||
                    strchr("0123456789-_=.,/:+@%", *at);
    lr_buffer_put(line, is_plain ? " " : " '");
    for (; *word; word++)
        lr_buffer_add(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    lr_buffer_put(line, is_plain ? "" : "'");
}

Page open_html(Buffer *out, const char *title, lrtrain_list command) {
    const Page page = {out, SIZE_MAX, true};
    Buffer line = {};
    lr_buffer_put(&line, "lrtrain");
    for (size_t i = 0; i < command.count; i++)
        put_word(&line, command.items[i]);
    lr_buffer_put(out,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    put_element(&page, "title", title ? title : "");
    lr_buffer_format(out, "\n<style>%s</style>\n</head>\n<body>\n", style);
    put_element(&page, "h1", title ? title : "");
    put_element(&page, "pre", line.failed ? "" : line.data);
    out->failed |= line.failed;
    lr_buffer_free(&line);
    return page;
}

void put_heading(const Page *page, const char *text) {
    put_element(page, "h2", text);
}

void put_figure(const Page *page, const Figure *figure) {
    lr_buffer_put(page->out, "<figure class=\"wide\">");
    draw_svg(figure, LAYOUT_WIDE, page->out);
    lr_buffer_put(page->out, "</figure>\n<figure class=\"narrow\">");
    draw_svg(figure, LAYOUT_NARROW, page->out);
    lr_buffer_put(page->out, "</figure>\n");
}

void put_html_table(const Page *page, const Text *cells, size_t count, size_t columns,
                    size_t left_columns) {
    static const char *const tags[2][2] = {{"td", "td class=\"left\""},
                                           {"th", "th class=\"left\""}};
    lr_buffer_put(page->out, "<div class=\"table\"><table>\n");
    for (size_t first = 0; first < count; first += columns) {
        lr_buffer_put(page->out, "<tr>");
        for (size_t column = 0; column < columns; column++)
            put_element(page, tags[first == 0][column < left_columns], cells[first + column].data);
        lr_buffer_put(page->out, "</tr>\n");
    }
    lr_buffer_put(page->out, "</table></div>\n");
}

void put_notes(const Page *page, const Buffer *notes) {
    for (size_t at = 0; at < notes->size; at += strlen(notes->data + at) + 1)
        put_fact(page, at ? "" : "Notes", notes->data + at);
    page->out->failed |= notes->failed;
}

void close_html(const Page *page) {
    put_remark(page, "lrtrain " LRTRAIN_VERSION);
    lr_buffer_put(page->out, "\n</body>\n</html>\n");
}
