/* Prints the library's best time, from arrays in memory to a fitted model, and its cost, as JSON.
 *
 * usage: arrays linear|logistic L2 FILE
 *
 * The file has a header and then only numbers, with y last. It is read off the clock. */
#include "base/memory.h"
#include "clock.h"
#include "lrtrain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int FEWEST_ROUNDS = 3;
constexpr double LEAST_SECONDS = 0.5;

static bool read_arrays(FILE *file, Buffer *x, Buffer *y) {
    char cell[64], after;
    if (fscanf(file, "%*[^\n]\n") == EOF)
        return false;
    while (fscanf(file, "%63[^,\n]%c", cell, &after) == 2) {
        const double value = strtod(cell, nullptr);
        lr_buffer_add(after == ',' ? x : y, &value, sizeof value);
    }
    return y->size && !x->failed && !y->failed;
}

/* NaN if it fails. */
static double fit(lrtrain_context *context, const lrtrain_arrays *arrays,
                  const lrtrain_settings *settings) {
    lrtrain_table *table = lrtrain_table_from_arrays(context, arrays);
    lrtrain_result *result = table ? lrtrain_train(context, table, settings) : nullptr;
    const double cost = result ? result->cost : (double)NAN;
    lrtrain_result_free(result);
    lrtrain_table_free(table);
    return cost;
}

int main(int count, char **words) {
    FILE *file = count == 4 ? fopen(words[3], "r") : nullptr;
    Buffer x = {}, y = {};
    if (!file)
        return EXIT_FAILURE;
    const bool is_read = read_arrays(file, &x, &y);
    fclose(file);
    if (!is_read)
        return EXIT_FAILURE;
    const lrtrain_arrays arrays = {y.size / sizeof(double), x.size / y.size, (const void *)x.data,
                                   .y = (const void *)y.data};
    lrtrain_context context = lrtrain_default_context();
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = strcmp(words[1], "linear") == 0 ? LRTRAIN_LINEAR : LRTRAIN_LOGISTIC;
    settings.l2 = strtod(words[2], nullptr);
    double best = INFINITY, cost = NAN;
    const double end = now() + LEAST_SECONDS;
    for (int round = 0; round < FEWEST_ROUNDS || now() < end; round++) {
        const double start = now();
        cost = fit(&context, &arrays, &settings);
        best = fmin(best, now() - start);
    }
    printf("{\"seconds\": %g, \"cost\": %.17g}\n", best, cost);
    lr_buffer_free(&x);
    lr_buffer_free(&y);
    return isnan(cost) ? EXIT_FAILURE : EXIT_SUCCESS;
}
