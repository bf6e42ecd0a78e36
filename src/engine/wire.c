#include "engine/wire.h"

static unsigned char wire_byte(Wire *wire, unsigned char byte) {
    if (wire->out) {
        lr_buffer_add(wire->out, &byte, 1);
        return byte;
    }
    if (!wire_require(wire, wire->in.size > 0))
        return 0;
    wire->in.size--;
    return (unsigned char)*wire->in.data++;
}

/* Seven bits to a byte, the lowest first. The eighth says that more follow. */
uint64_t lr_wire_whole(Wire *wire, uint64_t value, uint64_t most) {
    uint64_t whole = 0;
    unsigned char byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        const uint64_t rest = value >> shift;
        byte = wire_byte(wire, (unsigned char)((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)));
        whole |= (uint64_t)(byte & 0x7f) << shift;
    }
    return wire->out || wire_require(wire, whole <= most) ? whole : 0;
}

uint64_t lr_wire_bits(Wire *wire, uint64_t bits) {
    unsigned char bytes[8];
    for (unsigned i = 0; i < 8; i++)
        bytes[i] = (unsigned char)(wire->out ? bits >> 8 * i : wire_byte(wire, 0));
    if (wire->out)
        lr_buffer_add(wire->out, bytes, sizeof bytes);
    bits = 0;
    for (unsigned i = 0; i < 8; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

double lr_wire_number(Wire *wire, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits = lr_wire_bits(wire, bits);
    memcpy(&number, &bits, sizeof number);
    return number;
}

size_t lr_wire_length(Wire *wire, size_t length, size_t most) {
    length = (size_t)lr_wire_whole(wire, length, most);
    return wire->out || wire_require(wire, length <= wire->in.size) ? length : 0;
}

Text lr_wire_text(Wire *wire, Text text) {
    text.size = lr_wire_length(wire, text.size, SIZE_MAX);
    if (wire->out) {
        lr_buffer_add(wire->out, text.data, text.size);
        return text;
    }
    text.data = text.size ? wire->in.data : "";
    wire->in = (Text){wire->in.data + text.size, wire->in.size - text.size};
    return text;
}

const char *lr_wire_string(Wire *wire, const char *string) {
    const Text text = lr_wire_text(wire, text_of(wire->out ? string : ""));
    string = wire->out ? string : lr_arena_text(wire->arena, text.data, text.size);
    return string ? string : "";
}

const char *lr_wire_optional_string(Wire *wire, const char *string) {
    return wire_flag(wire, string != nullptr) ? lr_wire_string(wire, string ? string : "")
                                              : nullptr;
}

lrtrain_list lr_wire_list(Wire *wire, lrtrain_list list) {
    const size_t count = lr_wire_length(wire, list.count, SIZE_MAX);
    for (size_t i = 0; wire->out && i < count; i++)
        lr_wire_string(wire, list.items[i]);
    if (wire->out)
        return list;
    const char **items = NEW(wire->arena, const char *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = lr_wire_string(wire, "");
    return (lrtrain_list){items, items ? count : 0};
}

/* In turn: how many zeros, how many others, and those. */
void lr_write_numbers(Wire *wire, const double *numbers, size_t count) {
    for (size_t at = 0; at < count;) {
        size_t start = at, end;
        while (start < count && numbers[start] == 0)
            start++;
        for (end = start; end < count && numbers[end] != 0;)
            end++;
        wire_count(wire, start - at);
        wire_count(wire, end - start);
        for (at = start; at < end; at++)
            lr_wire_number(wire, numbers[at]);
    }
}

void lr_read_numbers(Wire *wire, double *numbers, size_t count) {
    memset(numbers, 0, count * sizeof *numbers);
    for (size_t at = 0; at < count && is_sound(wire);) {
        at += (size_t)lr_wire_whole(wire, 0, count - at);
        for (size_t left = lr_wire_length(wire, 0, count - at); left; left--)
            numbers[at++] = lr_wire_number(wire, 0);
    }
}

const double *lr_wire_numbers(Wire *wire, const double *numbers, size_t count) {
    if (wire->out) {
        lr_write_numbers(wire, numbers, count);
        return numbers;
    }
    double *room = NEW(wire->arena, double, count);
    if (room)
        lr_read_numbers(wire, room, count);
    return room;
}
