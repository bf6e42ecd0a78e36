#include "cli/outputs.h"

#include "base/bounds.h"

#include <errno.h>

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool cannot_write(const char *name, lrtrain_error *error) {
    return BAD_DATA(error, "cannot write %s: %s", name, strerror(errno));
}

/* Beside the target, so that the rename stays within one file system. */
static FILE *create_temporary(Output *output) {
    const char *slash = strrchr(output->target, '/');
    const int folder_size = slash ? (int)(slash + 1 - output->target) : 0;
    FILE *file = NULL;
    errno = EEXIST;
    for (unsigned number = 0; !file && errno == EEXIST && number < 100000; number++) {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.lrtrain-%u.tmp", folder_size,
                 output->target, number);
        file = lr_system_create_like(output->temporary, output->target);
    }
    if (!file)
        *output->temporary = '\0';
    return file;
}

static void remove_temporary(Output *output) {
    if (*output->temporary)
        remove(output->temporary);
    *output->temporary = '\0';
}

static bool can_create(Output *output, lrtrain_error *error) {
    lr_system_hold_interrupts(true);
    FILE *file = create_temporary(output);
    const bool created = file || cannot_write(output->path, error);
    if (file)
        fclose(file);
    remove_temporary(output);
    lr_system_hold_interrupts(false);
    return created;
}

static bool is_same_name(const char *first, const char *second) {
    Text a = text_of(first), b = text_of(second);
    lr_text_take(&a, "./");
    lr_text_take(&b, "./");
    return text_equals(a, b);
}

static bool is_same_path(const char *first, const char *second) {
    return is_same_name(first, second) || lr_system_same_file(first, second);
}

static bool check_file(const Outputs *outputs, const Output *output, const Arguments *arguments,
                       lrtrain_error *error) {
    const char *name = options[output->option].name, *test = value_of(arguments, OPT_TEST);
    bool is_input = test && is_same_path(output->path, test);
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_input |= is_same_path(output->path, arguments->operands.items[i]);
    const char *extension = strrchr(output->path, '.');
    if ((output->option == OPT_PLOT || output->option == OPT_LANDSCAPE) && extension &&
        lr_find_word(text_of(extension),
                     (const char *const[]){".png", ".pdf", ".jpg", ".jpeg", NULL}))
        return BAD_USAGE(
            error,
            "--%s writes SVG, so name the file .svg; rsvg-convert makes other formats from it",
            name);
    if (is_input)
        return BAD_USAGE(error, "--%s %s would overwrite an input", name, output->path);
    for (const Output *other = outputs->files; other < output; other++)
        if (other->is_replaced && is_same_name(other->target, output->target))
            return BAD_USAGE(error, "--%s and --%s both name %s", options[other->option].name, name,
                             output->path);
    return true;
}

bool outputs_open(Outputs *outputs, const Arguments *arguments, lrtrain_error *error) {
    static const OptionId writers[MOST_OUTPUTS] = {OPT_OUTPUT, OPT_CURVE, OPT_SUMMARY, OPT_PLOT,
                                                   OPT_LANDSCAPE};
    for (size_t i = 0; i < MOST_OUTPUTS; i++) {
        const char *path = value_of(arguments, writers[i]);
        if (!path && !(writers[i] == OPT_OUTPUT && arguments->command == PREDICT))
            continue;
        Output *output = &outputs->files[outputs->count++];
        output->option = writers[i];
        output->path = path = path ? path : "-";
        if (!*path || strlen(path) > PATH_CAPACITY - 64)
            return BAD_USAGE(error, "--%s needs a file name, of up to %d bytes",
                             options[writers[i]].name, PATH_CAPACITY - 64);
        if (is_standard(path) && (outputs->takes_stdout || is_given(arguments, OPT_JSON)))
            return BAD_USAGE(error, "--%s -: only one result can go to standard output",
                             options[writers[i]].name);
        outputs->takes_stdout |= is_standard(path);
        output->is_replaced = !is_standard(path) && lr_system_replaceable(path, output->target);
        if (output->is_replaced &&
            !(check_file(outputs, output, arguments, error) && can_create(output, error)))
            return false;
    }
    return true;
}

Output *output_for(Outputs *outputs, OptionId option) {
    for (Output *output = outputs->files; output < outputs->files + outputs->count; output++) {
        if (output->option == option) {
            output->is_ready = true;
            return output;
        }
    }
    return NULL;
}

/* Closes the stream, unless it is standard output. */
static bool write_stream(const Output *output, FILE *stream, lrtrain_context *context) {
    const char *name = is_standard(output->path) ? "to standard output" : output->path;
    if (!stream)
        return cannot_write(name, &context->error);
    const Buffer *text = &output->text;
    const bool written = output->predictions
                             ? lrtrain_predictions_write(context, output->predictions, stream, name)
                             : !text->size ||
                                   fwrite(text->data, 1, text->size, stream) == text->size ||
                                   cannot_write(name, &context->error);
    const bool closed = (stream == stdout ? fflush(stream) : fclose(stream)) == 0;
    return written && (closed || cannot_write(name, &context->error));
}

/* An interrupt waits until the temporary files are gone again. */
static bool replace_files(Outputs *outputs, lrtrain_context *context) {
    Output *const end = outputs->files + outputs->count;
    bool ok = true;
    lr_system_hold_interrupts(true);
    for (Output *output = outputs->files; ok && output < end; output++)
        if (output->is_ready && output->is_replaced)
            ok = write_stream(output, create_temporary(output), context) &&
                 (!lr_system_interrupted() || BAD_DATA(&context->error, "interrupted"));
    for (Output *output = outputs->files; output < end; output++) {
        if (ok && *output->temporary)
            ok = rename(output->temporary, output->target) == 0 ||
                 cannot_write(output->path, &context->error);
        if (!ok)
            remove_temporary(output);
    }
    lr_system_hold_interrupts(false);
    return ok;
}

bool outputs_commit(Outputs *outputs, lrtrain_context *context) {
    bool ok = buffer_ok(&outputs->report, &context->error);
    for (size_t i = 0; ok && i < outputs->count; i++)
        ok = buffer_ok(&outputs->files[i].text, &context->error);
    /* What cannot be taken back goes first, so that its failure leaves the older files alone. */
    if (ok && !outputs->takes_stdout)
        ok = write_stream(&(Output){.path = "-", .text = outputs->report}, stdout, context);
    for (const Output *output = outputs->files; ok && output < outputs->files + outputs->count;
         output++)
        if (output->is_ready && !output->is_replaced)
            ok = write_stream(
                output, is_standard(output->path) ? stdout : fopen(output->path, "ab"), context);
    return ok && (!outputs->count || replace_files(outputs, context));
}

void outputs_close(Outputs *outputs) {
    for (size_t i = 0; i < outputs->count; i++)
        lr_buffer_free(&outputs->files[i].text);
    lr_buffer_free(&outputs->report);
}
