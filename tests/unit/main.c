/* Runs every test with every set of kernels that the processor has, in the current folder. Prints a
 * line for each, starting with ok, skip or FAIL. */
#include "check.h"

#include "kernel/kernel.h"

#include <stdlib.h>

lrtrain_context context;
Buffer notes;
Arena arena;
Random generator;

static lrtrain_kernels kernels;
static int failed_checks;
static const char *skipped;

/* What the current test has made. */
typedef struct Made {
    lrtrain_table *table;
    lrtrain_result *result;
    struct Made *next;
} Made;
static Made *made;

static void keep(lrtrain_table *table, lrtrain_result *result) {
    Made *item = NEW(&arena, Made, 1);
    if (!item)
        abort();
    *item = (Made){table, result, made};
    made = item;
}

static void keep_note(void *user, const char *text) {
    lr_buffer_format(user, "%s\n", text);
}

void run_test(const char *name, void (*test)(void)) {
    context = (lrtrain_context){
        .threads = 2, .memory = 256 * MIB, .kernels = kernels, .note = keep_note, .user = &notes};
    generator = (Random){42};
    lr_buffer_put(&notes, "");
    failed_checks = 0;
    skipped = nullptr;
    test();
    printf("%s %s (%s)%s%s\n",
           failed_checks ? "FAIL"
           : skipped     ? "skip"
                         : "ok",
           name, lr_kernels(&context)->name, skipped ? ": " : "", skipped ? skipped : "");
    fflush(stdout);
    for (; made; made = made->next) {
        lrtrain_result_free(made->result);
        lrtrain_table_free(made->table);
    }
    lr_buffer_free(&notes);
    lr_arena_free(&arena);
}

void skip_test(const char *why) {
    skipped = why;
}

static bool may_report(void) {
    return ++failed_checks <= 8;
}

bool check(bool holds, const char *what, const char *file, int line) {
    if (!holds && may_report())
        printf("  %s:%d: %s (last error: %s)\n", file, line, what, context.error.message);
    return holds;
}

bool check_near(double got, double wanted, double tolerance, const char *file, int line) {
    const bool holds = got == wanted || fabs(got - wanted) <= tolerance * fabs(wanted);
    if (!holds && may_report())
        printf("  %s:%d: got %.17g, wanted %.17g\n", file, line, got, wanted);
    return holds;
}

bool check_has(const char *text, const char *part, const char *file, int line) {
    const bool holds = text && strstr(text, part);
    if (!holds && may_report())
        printf("  %s:%d: no \"%s\" in \"%s\"\n", file, line, part, text ? text : "(null)");
    return holds;
}

double normal(void) {
    const double radius = sqrt(-2 * log(1 - random_unit(&generator)));
    return radius * cos(6.283185307179586 * random_unit(&generator));
}

const char *scratch_file(const char *text) {
    FILE *file = fopen("data.csv", "wb");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
    return "data.csv";
}

lrtrain_table *read_text(const char *csv, const lrtrain_read_options *options) {
    keep(lrtrain_read(&context, scratch_file(csv), options), nullptr);
    return made->table;
}

lrtrain_table *table_of(const lrtrain_arrays *arrays) {
    keep(lrtrain_table_from_arrays(&context, arrays), nullptr);
    return made->table;
}

const lrtrain_result *train(const lrtrain_table *table, const lrtrain_settings *settings) {
    keep(nullptr, table ? lrtrain_train(&context, table, settings) : nullptr);
    return made->result;
}

const lrtrain_result *train_text(const char *csv) {
    return train(read_text(csv, nullptr), nullptr);
}

double first_in_model(const lrtrain_result *result, const char *key) {
    const char *features = strstr(lrtrain_model_text(result->model), "\"features\":");
    const char *found = features ? strstr(features, key) : nullptr;
    return found ? strtod(found + strlen(key), nullptr) : (double)NAN;
}

double theta_of(const lrtrain_result *result, const char *term) {
    for (size_t t = 0; result && t < result->term_count; t++)
        if (strcmp(result->terms[t].name, term) == 0)
            return result->terms[t].value;
    return NAN;
}

int main(void) {
    static void (*const suites[])(void) = {
        number_tests,     text_tests,        kernel_tests,   reading_tests,   row_tests,
        invariance_tests, objective_tests,   descent_tests,  optimizer_tests, formula_tests,
        level_tests,      level_error_tests, wald_tests,     alias_tests,     separated_level_tests,
        path_tests,       wide_tests,        crew_tests,     exact_tests,     diagnosis_tests,
        class_tests,      safeguard_tests,   property_tests, library_tests};
    const Kernels *tested = nullptr;
    for (kernels = LRTRAIN_KERNELS_FASTEST; kernels <= LRTRAIN_KERNELS_PORTABLE; kernels++) {
        const Kernels *set = lr_kernels(&(lrtrain_context){.kernels = kernels});
        for (size_t i = 0; set != tested && i < COUNT_OF(suites); i++)
            suites[i]();
        tested = set;
    }
    return EXIT_SUCCESS;
}
