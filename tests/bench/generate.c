/* Writes a synthetic table to standard output: correlated features with scales from 0.1 to 100 and
 * offsets, and a noisy target.
 *
 * usage: generate ROWS NUMBERS TEXTS CLASSES STYLE
 * CLASSES is 0 for a numeric target. STYLE is plain (5 decimals), long (17 digits), quoted,
 * semicolon (with decimal commas), crlf, gaps (5% of the numbers missing), few (only 20 columns
 * matter), sharp (effects so large that rare classes are separated), sure (so large that few rows
 * are in doubt), panel (the two texts are people, and the firms that they mostly stay in) or nested
 * (they always do). */
#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int LEVEL_LISTS = 8;
constexpr int MOST_LEVELS = 80;
constexpr int FEW = 20;
constexpr int ROWS_EACH = 50;
constexpr int FIRMS = 500;
constexpr double MOVERS = 0.05;
static const size_t level_counts[LEVEL_LISTS] = {2, 3, 5, 8, 16, 35, 50, MOST_LEVELS};

typedef struct {
    size_t rows, numbers, texts, classes, outputs, people;
    const char *style;
    double *scale, *offset, *effects, *z;
    Random random;
} Generator;

static bool has_style(const Generator *generator, const char *style) {
    return strcmp(generator->style, style) == 0;
}

static bool is_panel(const Generator *generator) {
    return has_style(generator, "panel") || has_style(generator, "nested");
}

static double normal(Random *random) {
    const double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(6.283185307179586 * random_unit(random));
}

static void put_cell(const Generator *generator, char *text, bool is_last) {
    char *point = has_style(generator, "semicolon") ? strchr(text, '.') : nullptr;
    if (point)
        *point = ',';
    const char *quote = has_style(generator, "quoted") ? "\"" : "";
    const char *end = !is_last ? (has_style(generator, "semicolon") ? ";" : ",")
                      : has_style(generator, "crlf") ? "\r\n"
                                                     : "\n";
    printf("%s%s%s%s", quote, text, quote, end);
}

static void add_effect(const Generator *generator, size_t term, double amount) {
    for (size_t k = 0; k < generator->outputs; k++)
        generator->z[k] += amount * generator->effects[term * generator->outputs + k];
}

static void put_target(Generator *generator) {
    char text[64];
    size_t label = generator->z[0] > log(1 / random_unit(&generator->random) - 1);
    /* The largest score after Gumbel noise is a draw from the softmax. */
    for (size_t k = 0; generator->classes > 2 && k < generator->classes; k++) {
        generator->z[k] -= log(-log(random_unit(&generator->random)));
        label = k == 0 || generator->z[k] > generator->z[label] ? k : label;
    }
    if (generator->classes)
        snprintf(text, sizeof text, "%zu", label);
    else
        snprintf(text, sizeof text, "%.5f", 10 + generator->z[0] + normal(&generator->random));
    put_cell(generator, text, true);
}

static void put_levels(Generator *generator) {
    char text[64];
    for (size_t j = 0; j < generator->texts; j++) {
        const size_t level = (size_t)(pow(random_unit(&generator->random), 1.5) *
                                      (double)level_counts[j % LEVEL_LISTS]);
        add_effect(generator, generator->numbers + j * MOST_LEVELS + level, 1);
        snprintf(text, sizeof text, "%s%zu", (const char *[]){"a", "type_", "region "}[j % 3],
                 level);
        put_cell(generator, text, false);
    }
}

static void put_person_and_firm(Generator *generator) {
    Random *random = &generator->random;
    const double movers = has_style(generator, "nested") ? 0 : MOVERS;
    const size_t person = (size_t)(random_unit(random) * (double)generator->people),
                 firm = random_unit(random) < movers ? (size_t)(random_unit(random) * FIRMS)
                                                     : person % FIRMS;
    add_effect(generator, generator->numbers + person, 1);
    add_effect(generator, generator->numbers + generator->people + firm, 1);
    printf("p%zu,f%zu,", person, firm);
}

static void put_row(Generator *generator) {
    Random *random = &generator->random;
    char text[64];
    memset(generator->z, 0, generator->outputs * sizeof(double));
    const double common = normal(random);
    double chain = normal(random);
    for (size_t j = 0; j < generator->numbers; j++) {
        chain = 0.6 * chain + 0.8 * normal(random);
        const double x = 0.4 * common + 0.9165 * chain,
                     value = generator->offset[j] + generator->scale[j] * x;
        add_effect(generator, j, x);
        snprintf(text, sizeof text, has_style(generator, "long") ? "%.17g" : "%.5f", value);
        if (has_style(generator, "gaps") && random_unit(random) < 0.05)
            *text = '\0';
        put_cell(generator, text, false);
    }
    (is_panel(generator) ? put_person_and_firm : put_levels)(generator);
    put_target(generator);
}

int main(int count, char **words) {
    if (count != 6) {
        fputs("usage: generate ROWS NUMBERS TEXTS CLASSES STYLE\n", stderr);
        return EXIT_FAILURE;
    }
    Generator generator = {.rows = strtoul(words[1], nullptr, 10),
                           .numbers = strtoul(words[2], nullptr, 10),
                           .texts = strtoul(words[3], nullptr, 10),
                           .classes = strtoul(words[4], nullptr, 10),
                           .style = words[5],
                           .random = {2027}};
    generator.outputs = generator.classes > 2 ? generator.classes : 1;
    generator.people = generator.rows / ROWS_EACH;
    const size_t columns = generator.numbers + generator.texts,
                 levels = is_panel(&generator) ? generator.people + FIRMS
                                               : generator.texts * MOST_LEVELS,
                 effects = (generator.numbers + levels) * generator.outputs;
    double *room = calloc(2 * generator.numbers + effects + generator.outputs, sizeof *room);
    if (!room)
        return EXIT_FAILURE;
    generator.scale = room;
    generator.offset = generator.scale + generator.numbers;
    generator.effects = generator.offset + generator.numbers;
    generator.z = generator.effects + effects;
    for (size_t j = 0; j < generator.numbers; j++) {
        generator.scale[j] = pow(10, 3 * random_unit(&generator.random) - 1);
        generator.offset[j] = generator.scale[j] * normal(&generator.random);
    }
    const bool has_few = has_style(&generator, "few");
    const double size = has_style(&generator, "sure")    ? 25
                        : has_style(&generator, "sharp") ? 6
                                                         : 1.5;
    for (size_t i = 0; i < effects; i += has_few ? effects / FEW : 1)
        generator.effects[i] =
            size * normal(&generator.random) / sqrt((double)(has_few ? FEW : columns));
    for (size_t j = 0; j <= columns; j++) {
        char name[32];
        snprintf(name, sizeof name, "%c%zu", j < generator.numbers ? 'x' : 't', j + 1);
        put_cell(&generator, j < columns ? name : (char[]){"y"}, j == columns);
    }
    for (size_t row = 0; row < generator.rows; row++)
        put_row(&generator);
    free(room);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
