#include "cli/outputs.h"

#include "base/bounds.h"
#include "cli/values.h"

#include <errno.h>

constexpr int MOST_FIGURES = 8;
constexpr int MOST_OUTPUTS = OPTION_COUNT + MOST_FIGURES;

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool cannot_write(const char *name, lrtrain_error *error) {
    return BAD_DATA(error, "cannot write %s: %s", name, strerror(errno));
}

/* Beside the target, so that a rename stays within one file system. */
static FILE *create_beside(const char *target, char path[PATH_CAPACITY]) {
    const char *slash = strrchr(target, '/');
    const size_t folder_size = slash ? (size_t)(slash + 1 - target) : 0;
    memmove(path, target, folder_size);
    FILE *file = nullptr;
    errno = EEXIST;
    for (unsigned number = 0; !file && errno == EEXIST && number < 100000; number++) {
        snprintf(path + folder_size, PATH_CAPACITY - folder_size, ".lrtrain-%u.tmp", number);
        file = lr_system_create_like(path, target);
    }
    if (!file)
        *path = '\0';
    return file;
}

static void discard(char *path) {
    if (*path)
        remove(path);
    *path = '\0';
}

/* Makes an empty file beside the target. */
static bool reserve_name(const Output *output, char path[PATH_CAPACITY], lrtrain_error *error) {
    FILE *file = create_beside(output->target, path);
    if (!file)
        return cannot_write(output->path, error);
    fclose(file);
    return true;
}

static bool can_create(Output *output, lrtrain_error *error) {
    lr_system_hold_interrupts(true);
    const bool created = reserve_name(output, output->temporary, error);
    discard(output->temporary);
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
    /* A model may be trained further in place. */
    const char *start = output->option == OPT_OUTPUT ? nullptr : init_path(arguments);
    is_input |= start && is_same_path(output->path, start);
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_input |= is_same_path(output->path, arguments->operands.items[i]);
    const char *extension = strrchr(output->path, '.');
    if (strstr(options[output->option].argument, ".svg") && extension &&
        lr_find_word(text_of(extension),
                     (const char *const[]){".png", ".pdf", ".jpg", ".jpeg", nullptr}))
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

static bool add_output(Outputs *outputs, OptionId option, const char *path,
                       const Arguments *arguments, lrtrain_error *error) {
    Output *output = &outputs->files[outputs->count++];
    if (option == OPT_FIGURE && !parse_figure(&path, &output->kind, error))
        return false;
    output->option = option;
    output->path = path;
    if (!*path || strlen(path) > LONGEST_PATH)
        return BAD_USAGE(error, "--%s needs a file name, of up to %d bytes", options[option].name,
                         LONGEST_PATH);
    if (is_standard(path) && (outputs->takes_stdout || is_given(arguments, OPT_JSON)))
        return BAD_USAGE(error, "--%s -: only one result can go to standard output",
                         options[option].name);
    outputs->takes_stdout |= is_standard(path);
    output->standard = is_standard(path) ? stdout : lr_system_standard_stream(path);
    output->is_replaced = !output->standard && lr_system_replaceable(path, output->target);
    return !output->is_replaced ||
           (check_file(outputs, output, arguments, error) && can_create(output, error));
}

bool outputs_open(Outputs *outputs, const Arguments *arguments, Arena *arena,
                  lrtrain_error *error) {
    static const OptionId writers[] = {OPT_OUTPUT, OPT_CURVE,     OPT_SUMMARY, OPT_TRACE,
                                       OPT_PLOT,   OPT_LANDSCAPE, OPT_REPORT};
    const lrtrain_list figures = arguments->values[OPT_FIGURE];
    if (figures.count > MOST_FIGURES)
        return BAD_USAGE(error, "--figure may be given up to %d times", MOST_FIGURES);
    size_t room = 1 + figures.count;
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        room += is_given(arguments, writers[i]);
    outputs->files = NEW(arena, Output, room);
    bool ok = arena_ok(arena, error);
    for (size_t i = 0; ok && i < COUNT_OF(writers); i++) {
        const char *path = value_of(arguments, writers[i]);
        if (path || (writers[i] == OPT_OUTPUT && arguments->command == PREDICT))
            ok = add_output(outputs, writers[i], path ? path : "-", arguments, error);
    }
    for (size_t i = 0; ok && i < figures.count; i++)
        ok = add_output(outputs, OPT_FIGURE, figures.items[i], arguments, error);
    return ok;
}

Output *output_for(Outputs *outputs, OptionId option) {
    for (Output *output = outputs->files; output < outputs->files + outputs->count; output++) {
        if (output->option == option) {
            output->is_ready = true;
            return output;
        }
    }
    return nullptr;
}

/* Closes the stream, unless it is a standard one. */
static bool write_stream(const Output *output, FILE *stream, lrtrain_context *context) {
    const char *name = is_standard(output->path) ? "to standard output" : output->path;
    lrtrain_error *error = &context->error;
    if (!stream)
        return cannot_write(name, error);
    const Buffer *text = &output->text;
    bool written = output->predictions
                       ? lrtrain_predictions_write(context, output->predictions, stream, name)
                       : !text->size || lr_system_write(stream, text->data, text->size) ||
                             cannot_write(name, error);
    written =
        written && (!output->is_replaced || lr_system_sync(stream) || cannot_write(name, error));
    const bool closed = (output->standard ? fflush(stream) : fclose(stream)) == 0;
    return written && (closed || cannot_write(name, error));
}

static bool set_older_aside(Output *output, lrtrain_error *error) {
    if (!reserve_name(output, output->older, error))
        return false;
    if (rename(output->target, output->older) == 0)
        return true;
    const bool is_new = errno == ENOENT || cannot_write(output->path, error);
    discard(output->older);
    return is_new;
}

/* Renames the temporary files of these outputs, all or none. Each older file waits under another
 * name until the rest are in place. The first, which is the model if there is one, goes last and so
 * is replaced in one step. */
static bool rename_all(Output *const *outputs, size_t count, lrtrain_error *error) {
    Output *output = outputs[count - 1];
    if (count > 1 && !set_older_aside(output, error))
        return false;
    const bool is_placed =
        rename(output->temporary, output->target) == 0 || cannot_write(output->path, error);
    if (is_placed)
        *output->temporary = '\0';
    const bool ok = is_placed && (count == 1 || rename_all(outputs, count - 1, error));
    if (ok)
        discard(output->older);
    else if (*output->older)
        rename(output->older, output->target);
    else if (is_placed)
        remove(output->target);
    return ok;
}

/* An interrupt waits until the temporary files are gone again. */
static bool replace_files(Outputs *outputs, lrtrain_context *context) {
    Output *replaced[MOST_OUTPUTS];
    size_t count = 0;
    for (Output *output = outputs->files; output < outputs->files + outputs->count; output++)
        if (output->is_ready && output->is_replaced)
            replaced[count++] = output;
    if (!count)
        return true;
    bool ok = true;
    lr_system_hold_interrupts(true);
    for (size_t i = 0; ok && i < count; i++)
        ok = write_stream(replaced[i], create_beside(replaced[i]->target, replaced[i]->temporary),
                          context) &&
             (!lr_system_interrupted() || BAD_DATA(&context->error, "interrupted"));
    ok = ok && rename_all(replaced, count, &context->error);
    for (size_t i = 0; i < count; i++)
        discard(replaced[i]->temporary);
    lr_system_hold_interrupts(false);
    return ok;
}

bool outputs_commit(Outputs *outputs, lrtrain_context *context) {
    bool ok = buffer_ok(&outputs->report, &context->error);
    for (size_t i = 0; ok && i < outputs->count; i++)
        ok = buffer_ok(&outputs->files[i].text, &context->error);
    /* What cannot be taken back goes first, so that its failure leaves the older files alone. */
    if (ok && !outputs->takes_stdout)
        ok = write_stream(&(Output){.path = "-", .text = outputs->report, .standard = stdout},
                          stdout, context);
    for (const Output *output = outputs->files; ok && output < outputs->files + outputs->count;
         output++)
        if (output->is_ready && !output->is_replaced)
            ok = write_stream(
                output, output->standard ? output->standard : fopen(output->path, "ab"), context);
    return ok && replace_files(outputs, context);
}

void outputs_close(Outputs *outputs) {
    for (size_t i = 0; i < outputs->count; i++)
        lr_buffer_free(&outputs->files[i].text);
    lr_buffer_free(&outputs->report);
}
