/* A fit through an engine that works in this process, and that changes one message on its way.
 *
 * The input's first bytes pick the fit, the pass and which message. Each three after those are a
 * place in its body and a byte to put there. The message is then sealed again, so that what lies
 * behind the checksum is reached. */
#include "targets.h"

#include "engine/envelope.h"
#include "engine/part.h"
#include "engine/remote.h"

constexpr int HEAD = 3;
constexpr int MOST_PASSES = 14;

static Text edits;
static unsigned passes;

static void tamper(Buffer *line, const char *word, unsigned side) {
    const unsigned char *bytes = (const unsigned char *)edits.data;
    Envelope envelope = {};
    if (passes == bytes[1] % MOST_PASSES && side == bytes[2] % 2 &&
        lr_open_envelope(&envelope, word, text_in(line)) && envelope.body.size) {
        for (size_t at = HEAD; at + 3 <= edits.size; at += 3)
            envelope.body.data[(size_t)(bytes[at] << 8 | bytes[at + 1]) % envelope.body.size] =
                edits.data[at + 2];
        line->size = 0;
        lr_seal(line, word, envelope.file.data, text_in(&envelope.body));
    }
    lr_envelope_free(&envelope);
}

static bool run_here(const ShellCommand *command, int *status) {
    lrtrain_context context = small_context(LRTRAIN_KERNELS_FASTEST);
    Buffer request = {}, reply = {};
    bool is_answer;
    lr_buffer_add(&request, command->contents, command->size);
    tamper(&request, REQUEST_WORD, 0);
    require(lr_answer(&context, text_in(&request), command->text, &reply, &is_answer),
            "a sealed request has a reply");
    tamper(&reply, REPLY_WORD, 1);
    fwrite(reply.data, 1, reply.size, command->output);
    lr_buffer_free(&request);
    lr_buffer_free(&reply);
    *status = ++passes > MOST_PASSES;
    return true;
}

static const char *save_table(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "id,x,g,two,w,p,y\n");
    for (int i = 0; i < 24; i++)
        lr_buffer_format(&csv, "%d,%s%d,g%d,%s,%d,0.%d,%d\n", i, i % 5 ? "1." : "", i * 7 % 11,
                         i % 3, i % 2 ? "Yes" : "no", 1 + i % 4, i * 3 % 10, i * i % 7 < 2);
    const char *path = save(text_in(&csv));
    lr_buffer_free(&csv);
    return path;
}

void fuzz_engine(Text text) {
    static const lrtrain_read_options reads[] = {
        {.weights = "w"},
        {.target = "g", .classes = true},
        {.target = "x"},
        {.formula = "cbind(y, w) ~ . - p + log(x + 1):g"},
        {.target = "p", .classes = true, .proportions = true}};
    Envelope envelope = {};
    lr_open_envelope(&envelope, REPLY_WORD, text);
    lr_envelope_free(&envelope);
    if (text.size < HEAD)
        return;
    const unsigned choice = (unsigned char)*text.data, way = choice / COUNT_OF(reads);
    const char *path = save_table();
    lrtrain_context context = small_context(LRTRAIN_KERNELS_FASTEST);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.robust = way % 2;
    settings.balance = way % 7 == 6;
    settings.firth = way % 5 == 4 ? LRTRAIN_FIRTH_ALWAYS : LRTRAIN_FIRTH_AUTO;
    settings.epochs = way % 3 == 2 ? 1 : LRTRAIN_UNSET;
    edits = text;
    passes = 0;
    lrtrain_table *table =
        lr_read_remotely(&context, path, &reads[choice % COUNT_OF(reads)], path, run_here);
    lrtrain_result *result = table ? lrtrain_train(&context, table, &settings) : nullptr;
    require(result || *context.error.message, "a failure has a message");
    lrtrain_result_free(result);
    lrtrain_table_free(table);
}
