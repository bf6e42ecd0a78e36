#include "engine/exchange.h"

#include "base/bounds.h"
#include "base/random.h"
#include "engine/envelope.h"
#include "table/dictionary.h"

#include <errno.h>
#include <math.h>
#include <time.h>

/* Where a file's reply lies in the engine's output. */
typedef struct {
    uint64_t offset, file_checksum;
    size_t size; /* 0 until there is one */
    bool is_fault;
} Arrival;

typedef struct {
    Engine *engine;
    lrtrain_error *error;
    unsigned pass;
    uint64_t request; /* its checksum */
    FILE *names, *output;
    int status;
    Dictionary files;  /* that were asked for; one that is listed twice is asked once */
    Arrival *arrivals; /* for each of those */
    Buffer line;
    Envelope envelope;
    Arena arena;
} Exchange;

Wire lr_start_request(const Engine *engine, Buffer *body) {
    struct timespec now = {};
    timespec_get(&now, TIME_UTC);
    Wire wire = {.out = body};
    lr_wire_bits(&wire,
                 scramble(scramble((uint64_t)now.tv_sec) + (uint64_t)now.tv_nsec) + engine->passes);
    return wire;
}

static bool fault_of(const Exchange *self, const char *file, const char *what) {
    Phrase status = {};
    if (self->status)
        lr_phrase_add(&status, ", which ended with status %d", self->status);
    return BAD_DATA(self->error, "%s: in pass %u of the engine%s, %s", file, self->pass,
                    status.text, what);
}

static bool unusable(const Exchange *self) {
    return BAD_DATA(self->error, "cannot run the engine: %s",
                    errno ? strerror(errno) : "this build of lrtrain starts no programs");
}

/* An engine may put ./ before a name. */
static Text key_of(Text name) {
    while (lr_text_take(&name, "./")) {
    }
    return name;
}

static size_t index_of(const Exchange *self, Text name) {
    return dictionary_find(&self->files, key_of(name), hash_text(key_of(name)));
}

static bool send_request(Exchange *self, Text body, size_t first, size_t end) {
    self->names = lr_system_temporary_file();
    self->output = lr_system_temporary_file();
    bool ok = self->names && self->output;
    for (size_t i = first; ok && i < end; i++) {
        const char *name = self->engine->files.items[i];
        const Text key = key_of(text_of(name));
        if (index_of(self, key) != NOT_FOUND)
            continue;
        if (lr_dictionary_add(&self->files, key, hash_text(key)) == NOT_FOUND)
            return out_of_memory(self->error);
        ok = fprintf(self->names, "%s\n", name) > 0;
    }
    if (!ok || fflush(self->names) != 0 || fseek(self->names, 0, SEEK_SET) != 0)
        return unusable(self);
    self->arrivals = NEW(&self->arena, Arrival, self->files.count);
    self->request = lr_seal(&self->line, REQUEST_WORD, "-", body);
    return arena_ok(&self->arena, self->error) && buffer_ok(&self->line, self->error) &&
           ((self->engine->run(&(ShellCommand){self->engine->command, "LRTRAIN_REQUEST",
                                               self->line.data, self->line.size, self->names,
                                               self->output},
                               &self->status) &&
             fseek(self->output, 0, SEEK_SET) == 0) ||
            unusable(self));
}

/* Reads the start of the open envelope's body. */
static Wire read_head(Exchange *self, Arena *arena, uint64_t *request, lrtrain_fault *fault) {
    Wire wire = {.in = text_in(&self->envelope.body), .arena = arena};
    *request = lr_wire_bits(&wire, 0);
    *fault = wire_choice(&wire, 0, LRTRAIN_NO_FIT);
    return wire;
}

/* A line that is no reply is the engine's own, such as a log's. A fault gives way to an answer,
 * which a second try may bring. */
static bool note_arrival(Exchange *self, uint64_t offset) {
    Envelope *envelope = &self->envelope;
    if (!lr_open_envelope(envelope, REPLY_WORD, text_in(&self->line)))
        return out_of_memory(self->error);
    const size_t index = index_of(self, text_in(&envelope->file));
    const Excerpt name = lr_excerpt(text_in(&envelope->file));
    const char *file = index == NOT_FOUND ? name.text : envelope->file.data;
    if (envelope->condition == NO_ENVELOPE ||
        (index == NOT_FOUND && envelope->condition != ENVELOPE_SOUND))
        return true; /* and some file is then found to have no reply */
    if (envelope->condition == ENVELOPE_OF_OTHER_VERSION)
        return BAD_DATA(self->error,
                        "%s: the reply is from lrtrain %s, and this is %s; every machine needs the "
                        "same version",
                        file, envelope->version.text, LRTRAIN_VERSION);
    uint64_t request;
    lrtrain_fault fault;
    Wire wire = read_head(self, nullptr, &request, &fault);
    const Arrival arrival = {offset, fault ? 0 : lr_wire_bits(&wire, 0), self->line.size,
                             fault != LRTRAIN_OK};
    if (!is_sound(&wire))
        return fault_of(self, file,
                        "the reply is damaged: it was cut short, or mixed with another line");
    if (request != self->request)
        return fault_of(self, file, "the reply is stale: it answers another request");
    if (index == NOT_FOUND)
        return fault_of(self, file,
                        "a reply came for this file, which was not asked for; give `lrtrain part` "
                        "each name as it is");
    Arrival *first = &self->arrivals[index];
    if (!first->size || first->is_fault)
        *first = arrival;
    return arrival.is_fault || arrival.file_checksum == first->file_checksum ||
           fault_of(self, file, "two replies came from copies of the file that differ");
}

static bool note_arrivals(Exchange *self) {
    char piece[1 << 16];
    uint64_t start = 0, offset = 0;
    self->line.size = 0;
    for (size_t size; (size = fread(piece, 1, sizeof piece, self->output)) > 0;) {
        for (const char *rest = piece; rest < piece + size;) {
            const char *end = memchr(rest, '\n', (size_t)(piece + size - rest));
            const size_t length = (size_t)((end ? end + 1 : piece + size) - rest);
            if (self->line.size < MAX_MESSAGE_MIB * MIB) /* or it is cut short, and so damaged */
                lr_buffer_add(&self->line, rest, length);
            rest += length;
            offset += length;
            if (!buffer_ok(&self->line, self->error) || (end && !note_arrival(self, start)))
                return false;
            start = end ? offset : start;
            self->line.size = end ? 0 : self->line.size;
        }
    }
    return (!ferror(self->output) || unusable(self)) && note_arrival(self, start);
}

static bool has_all(const Exchange *self, size_t first, size_t end) {
    const char *lacking = nullptr;
    size_t count = 0;
    for (size_t i = end; i-- > first;) {
        const Arrival *arrival =
            &self->arrivals[index_of(self, text_of(self->engine->files.items[i]))];
        if (arrival->is_fault) /* which may be why the engine gave up on the rest */
            return true;
        if (!arrival->size)
            lacking = self->engine->files.items[i], count++;
    }
    Phrase what = {};
    lr_phrase_add(&what, "no reply came for this file");
    if (count > 1)
        lr_phrase_add(&what, ", nor for %zu more", count - 1);
    if (lacking)
        return fault_of(self, lacking, what.text);
    return !self->status || BAD_DATA(self->error, "in pass %u, the engine ended with status %d",
                                     self->pass, self->status);
}

/* Most messages name their file already. */
static void pass_on_fault(const Exchange *self, const char *file, lrtrain_fault fault,
                          const char *message) {
    const bool is_named = strstr(message, key_of(text_of(file)).data) != nullptr;
    lr_set_error(self->error, fault, "%s%s%s", is_named ? "" : file, is_named ? "" : ": ", message);
}

static bool hand_over(Exchange *self, size_t index, const Errand *errand) {
    Engine *engine = self->engine;
    const char *file = engine->files.items[index];
    const Arrival *arrival = &self->arrivals[index_of(self, text_of(file))];
    if (!arrival->size) /* a later file's fault is what will be told */
        return true;
    self->line.size = 0;
    char *line = lr_buffer_room(&self->line, arrival->size);
    if (line && !lr_system_read_at(self->output, arrival->offset, line, arrival->size))
        return unusable(self);
    if (!line || !lr_open_envelope(&self->envelope, REPLY_WORD, (Text){line, arrival->size}))
        return out_of_memory(self->error);
    Arena arena = {};
    uint64_t request;
    lrtrain_fault fault;
    Wire wire = read_head(self, &arena, &request, &fault);
    const uint64_t checksum = fault ? 0 : lr_wire_bits(&wire, 0);
    if (!engine->has_checksums)
        engine->checksums[index] = checksum;
    if (fault)
        /* Options that suit the first file are not at fault in a later one. */
        pass_on_fault(self, file, index ? LRTRAIN_BAD_DATA : fault, lr_wire_string(&wire, ""));
    const bool done =
        !fault &&
        (checksum == engine->checksums[index] ||
         fault_of(self, file,
                  "the file is not as it was in the first; it must not change during a fit")) &&
        errand->take(errand->state, index, &wire) && arena_ok(&arena, self->error) &&
        (wire_require(&wire, !wire.in.size) ||
         fault_of(self, file, "the reply is damaged: it is not an answer to the request"));
    lr_arena_free(&arena);
    return done;
}

bool lr_exchange(Engine *engine, lrtrain_context *context, Buffer *body, const Errand *errand) {
    Exchange self = {engine, &context->error, .pass = ++engine->passes};
    const size_t first = errand->only == ALL_FILES ? 0 : errand->only,
                 end = errand->only == ALL_FILES ? engine->files.count : first + 1;
    Phrase stage = {};
    lr_phrase_add(&stage, "pass %u: %s", self.pass, errand->topic);
    lr_progress(context, stage.text, NAN);
    bool ok = buffer_ok(body, self.error) && send_request(&self, text_in(body), first, end) &&
              note_arrivals(&self) && has_all(&self, first, end);
    for (size_t i = first; ok && i < end; i++)
        ok = hand_over(&self, i, errand);
    if (self.names)
        fclose(self.names);
    if (self.output)
        fclose(self.output);
    lr_dictionary_free(&self.files);
    lr_buffer_free(&self.line);
    lr_buffer_free(body);
    lr_envelope_free(&self.envelope);
    lr_arena_free(&self.arena);
    return ok;
}
