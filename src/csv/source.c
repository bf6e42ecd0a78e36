#include "csv/source.h"

#include "base/bounds.h"

#include <errno.h>

constexpr int PIECE = 1 << 16;
constexpr int SPOOL_IN_MEMORY = 1 << 20;

static bool changed(const Source *source, lrtrain_error *error) {
    return BAD_DATA(error, "%s: the file changed while it was being read", source->name);
}

static bool unreadable(const Source *source, lrtrain_error *error) {
    return errno ? BAD_DATA(error, "%s: %s", source->name, strerror(errno))
                 : changed(source, error);
}

static bool spool_plain(Source *source, lrtrain_error *error) {
    char piece[PIECE];
    for (size_t size; (size = lr_system_read(source->file, piece, sizeof piece)) > 0;)
        if (!lr_store_append(&source->spool, piece, size, error))
            return false;
    return !ferror(source->file) || unreadable(source, error);
}

static bool spool_converted(Source *source, Converter *converter, const char *encoding,
                            lrtrain_error *error) {
    char input[PIECE / 2], output[PIECE / 2];
    size_t waiting = 0; /* the start of a character that the last piece cut */
    Conversion conversion = CONVERTED;
    for (size_t size = 1; size && conversion == CONVERTED;) {
        char *from = input;
        size = lr_system_read(source->file, input + waiting, sizeof input - waiting);
        waiting += size;
        do {
            char *to = output;
            size_t room = sizeof output;
            conversion = lr_system_convert(converter, size ? &from : nullptr, &waiting, &to, &room);
            if (!lr_store_append(&source->spool, output, sizeof output - room, error))
                return false;
        } while (conversion == CONVERSION_NEEDS_ROOM);
        memmove(input, from, waiting);
    }
    if (ferror(source->file))
        return unreadable(source, error);
    return !waiting || BAD_DATA(error, "%s, line %zu: the text is not %s; check --encoding",
                                source->name, lr_source_line(source, source->spool.size), encoding);
}

static bool spool(Source *source, const char *encoding, lrtrain_error *error) {
    source->is_spooled = true;
    if (!lr_store_open(&source->spool, SPOOL_IN_MEMORY, error))
        return false;
    if (!encoding)
        return spool_plain(source, error);
    Converter *converter = lr_system_converter(encoding);
    if (!converter)
        return BAD_USAGE(
            error,
            "--encoding: this build cannot convert from \"%s\"; `iconv -l` lists the usual names",
            encoding);
    const bool done = spool_converted(source, converter, encoding, error);
    lr_system_converter_free(converter);
    return done;
}

bool lr_source_open(Source *source, const char *path, const char *encoding, lrtrain_error *error) {
    const bool is_standard = strcmp(path, "-") == 0;
    *source = (Source){.name = is_standard ? "standard input" : path,
                       .file = is_standard ? stdin : fopen(path, "rb")};
    if (!source->file)
        return unreadable(source, error);
    if (encoding &&
        lr_find_word(text_of(encoding), (const char *const[]){"utf-8", "utf8", nullptr}))
        encoding = nullptr;
    const bool is_file = lr_system_file_state(source->file, &source->state),
               in_place = !encoding && is_file && source->state.size;
    source->is_stream = is_standard || !is_file;
    if (!in_place && !spool(source, encoding, error))
        return false;
    source->size = in_place ? source->state.size : source->spool.size;
    return true;
}

void lr_source_close(Source *source) {
    if (source->file && source->file != stdin)
        fclose(source->file);
    lr_store_close(&source->spool);
    source->file = nullptr;
}

bool lr_source_read(const Source *source, uint64_t offset, void *into, size_t size,
                    lrtrain_error *error) {
    if (source->is_spooled)
        return lr_store_read(&source->spool, offset, into, size, error);
    return lr_system_read_at(source->file, offset, into, size) || unreadable(source, error);
}

bool lr_source_unchanged(const Source *source, lrtrain_error *error) {
    FileState now;
    return source->is_spooled ||
           (lr_system_file_state(source->file, &now) && now.size == source->state.size &&
            now.stamp == source->state.stamp) ||
           changed(source, error);
}

bool lr_source_reopen(Source *source, const char *path, const char *encoding, FileState first,
                      lrtrain_error *error) {
    return lr_source_open(source, path, encoding, error) &&
           ((source->state.size == first.size && source->state.stamp == first.stamp) ||
            changed(source, error));
}

size_t lr_source_line(const Source *source, uint64_t offset) {
    char piece[PIECE];
    lrtrain_error ignored;
    size_t line = 1;
    char previous = 0;
    for (uint64_t at = 0; at < offset; at += PIECE) {
        const size_t size = offset - at < PIECE ? (size_t)(offset - at) : PIECE;
        if (!lr_source_read(source, at, piece, size, &ignored))
            break;
        for (size_t i = 0; i < size; previous = piece[i++])
            line += piece[i] == '\r' || (piece[i] == '\n' && previous != '\r');
    }
    return line;
}

Excerpt lr_source_excerpt(const Source *source, uint64_t offset, size_t size) {
    char text[sizeof(Excerpt)];
    lrtrain_error ignored;
    size = smaller(size, sizeof text);
    return lr_excerpt(
        (Text){text, lr_source_read(source, offset, text, size, &ignored) ? size : 0});
}
