/* Times one piece of work, and writes its seconds and the process's peak memory to standard error.
 *
 * usage: stages command ARGUMENT...   the lrtrain command itself, which is linked in
 *        stages read|fit FILE         one library call
 *        stages arrays|scores ROWS    training on arrays, or predicting them */
#include "base/random.h"
#include "clock.h"
#include "lrtrain.h"

#include <stdlib.h>
#include <string.h>

int command_main(int count, char **words);

/* 0 where the system does not say. */
static double peak_megabytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kibibytes = 0;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, nullptr);
    if (status)
        fclose(status);
    return kibibytes * 1024 / 1e6;
}

static bool time_file(const char *stage, const char *path, double *start) {
    lrtrain_context context = lrtrain_default_context();
    const lrtrain_table *table = lrtrain_read(&context, path, nullptr);
    if (!table || strcmp(stage, "read") == 0)
        return table != nullptr;
    *start = now();
    return lrtrain_train(&context, table, nullptr) != nullptr;
}

static bool time_arrays(const char *stage, size_t rows, double *start) {
    constexpr int COLUMNS = 28;
    lrtrain_context context = lrtrain_default_context();
    Random random = {1};
    double *x = calloc(rows, (COLUMNS + 1) * sizeof *x);
    if (!x)
        return false;
    double *y = x + rows * COLUMNS;
    for (size_t i = 0; i < rows * COLUMNS; i++)
        x[i] = random_unit(&random);
    for (size_t i = 0; i < rows; i++)
        y[i] = random_unit(&random) < x[i * COLUMNS];
    const lrtrain_arrays arrays = {.rows = rows, .columns = COLUMNS, .x = x, .y = y};
    *start = now();
    const lrtrain_table *table = lrtrain_table_from_arrays(&context, &arrays);
    const lrtrain_result *result = table ? lrtrain_train(&context, table, nullptr) : nullptr;
    bool done = result != nullptr;
    if (done && strcmp(stage, "scores") == 0) {
        *start = now();
        done = lrtrain_predict_arrays(&context, result->model, &arrays, y);
    }
    free(x);
    return done;
}

int main(int count, char **words) {
    if (count < 3)
        return EXIT_FAILURE;
    const char *stage = words[1];
    double start = now();
    bool done;
    if (strcmp(stage, "command") == 0)
        done = command_main(count - 1, words + 1) == 0;
    else if (strcmp(stage, "read") == 0 || strcmp(stage, "fit") == 0)
        done = time_file(stage, words[2], &start);
    else
        done = time_arrays(stage, strtoul(words[2], nullptr, 10), &start);
    if (done)
        fprintf(stderr, "%8.3f %8.0f\n", now() - start, peak_megabytes());
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
