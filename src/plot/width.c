/* How much room text takes. */
#include "plot/figure.h"

#include "base/bounds.h"

static size_t character_width(uint32_t code) {
    static const struct {
        uint32_t first, last;
        size_t width;
    } ranges[] = {{0x300, 0x36f, 0},    {0x200b, 0x200f, 0}, {0xfe00, 0xfe0f, 0},
                  {0x1100, 0x115f, 2},  {0x2e80, 0xa4cf, 2}, {0xac00, 0xd7a3, 2},
                  {0xf900, 0xfaff, 2},  {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2},
                  {0x20000, 0x3ffff, 2}};
    for (size_t i = 0; code >= 0x300 && i < COUNT_OF(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

/* The size of the longest prefix that fits in `*width`, which becomes the width that it takes. */
static size_t prefix_within(Text text, size_t *width) {
    size_t size = 0, taken = 0;
    while (size < text.size) {
        uint32_t code;
        const size_t bytes =
            larger(lr_utf8_next((Text){text.data + size, text.size - size}, &code), 1);
        if (taken + character_width(code) > *width)
            break;
        taken += character_width(code);
        size += bytes;
    }
    *width = taken;
    return size;
}

size_t display_width(Text text) {
    size_t width = SIZE_MAX;
    prefix_within(text, &width);
    return width;
}

void put_fitted(Buffer *out, const char *text, size_t width) {
    const size_t start = out->size;
    lr_buffer_printable(out, text_of(text));
    if (out->failed || out->size == start)
        return;
    const Text shown = {out->data + start, out->size - start};
    const size_t whole = display_width(shown);
    if (whole <= width)
        return;
    size_t head_width = (larger(width, 8) - 3) / 2, skipped_width = whole - head_width + 1;
    const size_t head = prefix_within(shown, &head_width),
                 tail = larger(prefix_within(shown, &skipped_width), smaller(head + 3, shown.size));
    memset(out->data + start + head, '.', tail - head < 3 ? tail - head : 3);
    memmove(out->data + start + smaller(head + 3, tail), shown.data + tail, shown.size - tail + 1);
    out->size -= tail - smaller(head + 3, tail);
}
