#include "targets.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "cli/curves.h"
#include "csv/cell.h"
#include "kernel/kernel.h"

#include <stdlib.h>

void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "fuzz: not so: %s\n", what);
    abort();
}

const char *save(Text text) {
    const char *path = getenv("FUZZ_FILE");
    FILE *file = path ? fopen(path, "wb") : nullptr;
    require(file && fwrite(text.data, 1, text.size, file) == text.size && fclose(file) == 0,
            "FUZZ_FILE can be written");
    return path;
}

lrtrain_context small_context(lrtrain_kernels kernels) {
    return (lrtrain_context){.threads = 1, .memory = 64 * MIB, .kernels = kernels};
}

static void apply(const lrtrain_model *model, const char *path) {
    lrtrain_context context = small_context(LRTRAIN_KERNELS_FASTEST);
    const char *const first = "1";
    lrtrain_predictions_free(
        lrtrain_predict(&context, model, path, &(lrtrain_apply_options){.keep = {&first, 1}}));
    lrtrain_evaluation_free(lrtrain_evaluate(&context, model, path, nullptr));
}

static bool is_small(const lrtrain_table_info *info) {
    size_t terms = info->column_count;
    for (size_t i = 0; i < info->column_count; i++)
        terms += info->columns[i].levels;
    return terms < 24 && info->rows < 200;
}

/* Every set of kernels must read the same table, and a small one must train or be refused. */
static void fuzz_csv(Text text) {
    const char *path = save(text);
    lrtrain_context fast = small_context(LRTRAIN_KERNELS_FASTEST),
                    portable = small_context(LRTRAIN_KERNELS_PORTABLE);
    const lrtrain_read_options read = {.missing = text.size % 5 ? LRTRAIN_MISSING_AUTO
                                                                : LRTRAIN_MISSING_DROP};
    portable.memory = text.size % 3 ? portable.memory : 1024;
    lrtrain_table *table = lrtrain_read(&fast, path, &read),
                  *twin = lrtrain_read(&portable, path, &read);
    require(table
                ? twin && lrtrain_table_describe(table)->rows == lrtrain_table_describe(twin)->rows
                : !twin && strcmp(fast.error.message, portable.error.message) == 0,
            "the kernels agree");
    lrtrain_table_free(lrtrain_inspect(&fast, path, &read));
    if (table && is_small(lrtrain_table_describe(table))) {
        lrtrain_settings settings = lrtrain_default_settings();
        settings.stats = true;
        settings.mode = (lrtrain_mode)(text.size % 2 ? 0 : text.size / 2 % 6);
        settings.epochs = settings.mode && settings.mode < LRTRAIN_NEWTON ? 2 : LRTRAIN_UNSET;
        lrtrain_result *result = lrtrain_train(&portable, twin, &settings);
        require(result ? !isnan(result->cost)
                       : strncmp(portable.error.message, "the new model", 13) != 0,
                "a fit has a cost and a sound model");
        if (result && result->model)
            apply(result->model, path);
        lrtrain_result_free(result);
    }
    lrtrain_table_free(table);
    lrtrain_table_free(twin);
}

/* Whatever any of the parsers accepts must be what strtod reads, and must print and read back. */
static void fuzz_number(Text text) {
    constexpr int LONGEST = 1200;
    char padded[LONGEST + 2 * TEXT_SLACK] = {};
    if (!text.size || text.size > LONGEST || lr_utf8_span(text) < text.size)
        return;
    char *copy = memcpy(padded + TEXT_SLACK, text.data, text.size), *end;
    const double truth = strtod(copy, &end), parsed = lr_parse_double(text);
    const Cell cell = lr_classify(text);
    require(isnan(parsed) || (parsed == truth && !*end && cell.with_point == truth),
            "the parsers agree with strtod");
    require(!isfinite(parsed) || strtod(lr_numeral(parsed).text, nullptr) == parsed,
            "a number reads back");
    const Span span = {TEXT_SLACK, (uint32_t)(TEXT_SLACK + text.size)},
               cells[5] = {span, span, span, span, span};
    for (lrtrain_kernels set = 0; set <= LRTRAIN_KERNELS_PORTABLE; set++) {
        double values[COUNT_OF(cells)];
        const lrtrain_context context = small_context(set);
        lr_kernels(&context)->parse_numbers(
            &(NumberColumn){padded, cells, values, COUNT_OF(cells), 1, 1, '.'});
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            require(isnan(values[i]) || values[i] == parsed, "the kernel agrees with strtod");
    }
}

static void fuzz_model(Text text) {
    lrtrain_context context = small_context(LRTRAIN_KERNELS_FASTEST);
    lrtrain_model *model = lrtrain_model_load(&context, save(text));
    require(model || context.error.fault == LRTRAIN_BAD_DATA, "a bad model is bad data");
    if (model)
        apply(model, save(text_of("age,city,y\n30,Lyon,yes\n,Oslo,no\n41,,maybe\n")));
    lrtrain_model_free(model);
}

/* A formula is refused, or makes a model that its own file can give back and that can be applied.
 */
static void fuzz_formula(Text text) {
    lrtrain_context context = small_context(LRTRAIN_KERNELS_FASTEST);
    Buffer formula = {};
    lr_buffer_add(&formula, text.data, text.size);
    const char *path = save(text_of("a,b,g,odd "
                                    "name,k,n,y\n1,2,p,1,0,3,2\n2,,q,2,1,3,5\n3,7,r,1,2,4,1\n5,1,p,"
                                    "2,2,2,7\n8,0,,1,1,5,3\n9,4,q,2,,6,4\n"));
    lrtrain_table *table =
        lrtrain_read(&context, path,
                     &(lrtrain_read_options){.formula = formula.data ? formula.data : "",
                                             .proportions = text.size % 2});
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = true;
    lrtrain_result *result = table && lrtrain_table_describe(table)->terms.count < 30
                                 ? lrtrain_train(&context, table, &settings)
                                 : nullptr;
    require(result || strncmp(context.error.message, "the new model", 13) != 0,
            "the model is sound");
    if (result && result->model)
        apply(result->model, path);
    lrtrain_result_free(result);
    lrtrain_table_free(table);
    lr_buffer_free(&formula);
}

static void fuzz_curve(Text text) {
    Session session = {.context = small_context(LRTRAIN_KERNELS_FASTEST)};
    Buffer list = {}, drawn = {};
    Figure figure;
    if (read_curve_file(&session.context, save(text), &list, &session.arena) &&
        curve_figure(&session, (Curves){(Curve *)(void *)list.data, list.size / sizeof(Curve)},
                     (CurveChoice){-1, text.size % 2, text.size % 7 < 3}, &figure)) {
        figure.title = "Curves";
        draw_svg(&figure, (FigureLayout)(text.size / 2 % 2), &drawn);
        require(lr_utf8_span((Text){drawn.data, drawn.size}) == drawn.size &&
                    !strchr(drawn.data, '\033'),
                "the SVG is clean text");
        draw_in_terminal(&figure,
                         &(Terminal){24 + text.size % 200, text.size % 3 == 0, text.size % 5 == 0},
                         &drawn);
    }
    lr_buffer_free(&list);
    lr_buffer_free(&drawn);
    lr_arena_free(&session.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const struct {
        const char *name;
        void (*run)(Text);
    } targets[] = {{"csv", fuzz_csv},     {"number", fuzz_number},   {"model", fuzz_model},
                   {"curve", fuzz_curve}, {"formula", fuzz_formula}, {"engine", fuzz_engine}};
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0) {
            targets[i].run((Text){(const char *)bytes, size});
            return 0;
        }
    }
    require(false, "FUZZ_TARGET names a target");
    return 0;
}
