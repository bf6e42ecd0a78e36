#include "engine/envelope.h"

#include "base/bounds.h"
#include "base/random.h"

#include <inttypes.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char hex_digits[] = "0123456789abcdef";

static uint64_t word_at(const char *data) {
    const unsigned char *b = (const unsigned char *)data;
    return b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

/* Several lanes, so that one word need not wait for the last. */
uint64_t lr_checksum(uint64_t earlier, Text piece) {
    constexpr int LANES = 4;
    constexpr int STRIDE = 8 * LANES;
    uint64_t lanes[LANES] = {1, 2, 3, 4}, sum = scramble(earlier + piece.size);
    size_t at = 0;
    for (; at + STRIDE <= piece.size; at += STRIDE) {
        for (size_t i = 0; i < LANES; i++) {
            const uint64_t mixed =
                (lanes[i] ^ word_at(piece.data + at + 8 * i)) * 0x9e3779b97f4a7c15U;
            lanes[i] = mixed << 29 | mixed >> 35;
        }
    }
    for (size_t i = 0; i < LANES; i++)
        sum = scramble(sum + lanes[i]);
    for (; at < piece.size; at++)
        sum = scramble(sum + (unsigned char)piece.data[at]);
    return sum;
}

static void put_base64(Buffer *out, Text bytes) {
    char *to = lr_buffer_room(out, bytes.size / 3 * 4 + 4);
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; to && i < bytes.size; i++) {
        bits = bits << 8 | (unsigned char)bytes.data[i];
        for (count += 8; count >= 6; count -= 6)
            *to++ = digits[bits >> (count - 6) & 63];
    }
    if (to && count)
        *to++ = digits[bits << (6 - count) & 63];
    out->size = to ? (size_t)(to - out->data) : out->size;
}

static void take_base64(Buffer *out, Text text) {
    unsigned char values[256] = {};
    for (unsigned char i = 0; i < 64; i++)
        values[(unsigned char)digits[i]] = i;
    char *to = lr_buffer_room(out, text.size);
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; to && i < text.size; i++) {
        bits = bits << 6 | values[(unsigned char)text.data[i]];
        count += 6;
        if (count >= 8)
            to[out->size++] = (char)(bits >> (count -= 8) & 0xff);
    }
}

uint64_t lr_seal(Buffer *out, const char *word, const char *file, Text body) {
    const size_t start = out->size;
    lr_buffer_format(out, "%s %s ", word, LRTRAIN_VERSION);
    for (; *file; file++)
        if (*file > ' ' && *file < 0x7f && *file != '%')
            lr_buffer_add(out, file, 1);
        else
            lr_buffer_format(out, "%%%02x", (unsigned char)*file);
    lr_buffer_put(out, " ");
    put_base64(out, body);
    const uint64_t checksum =
        out->failed ? 0 : lr_checksum(0, (Text){out->data + start, out->size - start});
    lr_buffer_format(out, " %016" PRIx64 "\n", checksum);
    return checksum;
}

static Text take_word(Text *line) {
    const char *space = memchr(line->data, ' ', line->size);
    const Text word = {line->data, space ? (size_t)(space - line->data) : line->size};
    const size_t taken = smaller(word.size + 1, line->size);
    *line = (Text){line->data + taken, line->size - taken};
    return word;
}

static uint64_t from_hex(Text text) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = strchr(hex_digits, text.data[i]);
        value = value << 4 | (digit ? (uint64_t)(digit - hex_digits) : 0);
    }
    return value;
}

static void take_name(Buffer *out, Text name) {
    lr_buffer_put(out, "");
    for (size_t i = 0; i < name.size; i++) {
        const bool is_escape = name.data[i] == '%' && i + 2 < name.size;
        const char byte =
            (char)(is_escape ? (char)from_hex((Text){name.data + i + 1, 2}) : name.data[i]);
        lr_buffer_add(out, &byte, 1);
        i += is_escape ? 2 : 0;
    }
}

bool lr_open_envelope(Envelope *envelope, const char *word, Text line) {
    while (line.size && (line.data[line.size - 1] == '\n' || line.data[line.size - 1] == '\r'))
        line.size--;
    Text rest = line;
    const Text first = take_word(&rest), version = take_word(&rest), name = take_word(&rest),
               body = take_word(&rest);
    envelope->file.size = envelope->body.size = 0;
    envelope->version = lr_excerpt(version);
    envelope->checksum =
        lr_checksum(0, (Text){line.data, (size_t)(body.data + body.size - line.data)});
    envelope->condition =
        !text_equals(first, text_of(word))                             ? NO_ENVELOPE
        : name.size && !text_equals(version, text_of(LRTRAIN_VERSION)) ? ENVELOPE_OF_OTHER_VERSION
        : rest.size != 16 || from_hex(rest) != envelope->checksum      ? ENVELOPE_DAMAGED
                                                                       : ENVELOPE_SOUND;
    take_name(&envelope->file, name);
    if (envelope->condition == ENVELOPE_SOUND)
        take_base64(&envelope->body, body);
    return !envelope->file.failed && !envelope->body.failed;
}

void lr_envelope_free(Envelope *envelope) {
    lr_buffer_free(&envelope->file);
    lr_buffer_free(&envelope->body);
}
