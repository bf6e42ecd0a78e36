/* Numbers in and out, against the C library. */
#include "check.h"

#include "base/decimal.h"
#include "csv/cell.h"
#include "kernel/kernel.h"
#include "model/distributions.h"

#include <float.h>
#include <stdlib.h>

constexpr int RUN_LENGTH = 9;
constexpr int CELL_ROOM = 48;

static void spell_at_random(char *text, int style) {
    const double value = normal() * pow(10, (double)random_below(&generator, 14) - 6);
    if (style == 0)
        snprintf(text, CELL_ROOM, "%.*f", (int)random_below(&generator, 8), value);
    else if (style == 1)
        snprintf(text, CELL_ROOM, "%.17g", value);
    else if (style == 2)
        snprintf(text, CELL_ROOM, "%.18e",
                 value * pow(10, (double)random_below(&generator, 120) - 60));
    else if (style == 3) /* all but half-way between two doubles */
        snprintf(text, CELL_ROOM, "%.*Lg", 19 + (int)random_below(&generator, 4),
                 ((long double)value + nextafter(value, 1e30)) / 2);
    else /* exactly half-way */
        snprintf(text, CELL_ROOM, "%llu",
                 (unsigned long long)(random_bits(&generator) >> 11 | (uint64_t)1 << 53 | 1));
}

/* Converts the texts in one call, and returns how many the kernel left to the slow path. */
static size_t parse_run(char texts[RUN_LENGTH][CELL_ROOM], char mark, double values[RUN_LENGTH]) {
    char line[RUN_LENGTH * CELL_ROOM + 2 * TEXT_SLACK] = {};
    Span cells[RUN_LENGTH];
    uint32_t at = TEXT_SLACK;
    for (size_t i = 0; i < RUN_LENGTH; i++) {
        cells[i] = (Span){at, at + (uint32_t)strlen(texts[i])};
        at += (uint32_t)snprintf(line + at, CELL_ROOM + 1, "%.47s;", texts[i]);
    }
    return lr_kernels(&context)->parse_numbers(
        &(NumberColumn){line, cells, values, RUN_LENGTH, 1, 1, mark});
}

static void parsers_agree_with_strtod(void) {
    size_t left = 0;
    for (int round = 0; round < 5000; round++) {
        char texts[RUN_LENGTH][CELL_ROOM];
        double values[RUN_LENGTH];
        for (size_t i = 0; i < RUN_LENGTH; i++)
            spell_at_random(texts[i], round % 5);
        const size_t failures = parse_run(texts, '.', values);
        left += round % 5 < 3 ? failures : 0;
        for (size_t i = 0; i < RUN_LENGTH; i++) {
            const double truth = strtod(texts[i], nullptr);
            CHECK_NEAR(isnan(values[i]) ? truth : values[i], truth, 0);
            CHECK_NEAR(lr_classify(text_of(texts[i])).with_point, truth, 0);
            CHECK_NEAR(lr_parse_double(text_of(texts[i])), truth, 0);
        }
    }
    CHECK(left < 3000 * RUN_LENGTH / 8);
}

static void the_kernel_takes_only_numbers(void) {
    char texts[RUN_LENGTH][CELL_ROOM] = {"", "-", ",", "1,2,3", "1-2", "--1", "1.5", "12a", "-,"};
    char long_texts[RUN_LENGTH][CELL_ROOM] = {"1234567890123456,7,8",
                                              "123456789012345678x",
                                              "-",
                                              "1,5,",
                                              "1234567890-1234567",
                                              "",
                                              ",",
                                              "1e",
                                              "- 1"};
    double values[RUN_LENGTH];
    CHECK(parse_run(texts, ',', values) == RUN_LENGTH);
    CHECK(parse_run(long_texts, ',', values) == RUN_LENGTH);
}

static void extreme_decimals_are_rounded_correctly(void) {
    static const char *const texts[] = {"4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.2250738585072011e-308",
                                        "1.7976931348623157e308",
                                        "1e23",
                                        "0e999",
                                        "9007199254740993",
                                        "9007199254740993.00000000000000000000001",
                                        "1e-400",
                                        "000000000000000000000001.5",
                                        ".5",
                                        "5."};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        CHECK_NEAR(lr_parse_double(text_of(texts[i])), strtod(texts[i], nullptr), 0);
    const char *above_a_tie = lr_arena_format(&arena, "9007199254740993.%0900d", 1);
    CHECK_NEAR(lr_parse_double(text_of(above_a_tie)), 9007199254740994.0, 0);
}

static void numerals_read_back(void) {
    for (int i = 0; i < 20000; i++) {
        const uint64_t bits = random_bits(&generator);
        double value = normal() * pow(10, (double)(bits % 180) - 90);
        if (i % 8 == 0)
            memcpy(&value, &bits, sizeof value);
        if (isfinite(value))
            CHECK_NEAR(strtod(lr_numeral(value).text, nullptr), value, 0);
    }
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0.1, "0.1"},
                 {-2.5, "-2.5"},
                 {1e15, "1000000000000000"},
                 {1e-5, "1e-05"},
                 {0.00012, "0.00012"},
                 {1e100, "1e+100"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {-0.0, "0"},
                 {DBL_MAX, "1.7976931348623157e+308"},
                 {-INFINITY, "-inf"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK(strcmp(lr_numeral(cases[i].value).text, cases[i].text) == 0);
    CHECK(strcmp(lr_rounded_numeral(0.99996, 4).text, "1") == 0);
}

static void cells_are_told_apart(void) {
    static const struct {
        const char *text;
        CellKind kind;
        double value;
    } cases[] = {{"+12", CELL_WHOLE, 12},
                 {"1,234,567.5", CELL_POINT, 1234567.5},
                 {"1.234,5", CELL_COMMA, 1234.5},
                 {"1\xc2\xa0"
                  "234,5",
                  CELL_COMMA, 1234.5},
                 {"1'234", CELL_WHOLE, 1234},
                 {"12,34,567", CELL_POINT, 1234567},
                 {"1,234", CELL_COMMA_OR_THOUSANDS, 1234},
                 {"0,234", CELL_COMMA, 0.234},
                 {"1.234", CELL_POINT_OR_THOUSANDS, 1.234},
                 {"-$3.5", CELL_POINT, -3.5},
                 {"($3.5)", CELL_POINT, -3.5},
                 {"3.5-", CELL_POINT, -3.5},
                 {"12 %", CELL_WHOLE, 0.12},
                 {"\xe2\x88\x92"
                  "4",
                  CELL_WHOLE, -4},
                 {"1,5E+3", CELL_COMMA, 1500},
                 {"n/a", CELL_MARKER, 0},
                 {"#DIV/0!", CELL_MARKER, 0},
                 {"-Inf", CELL_INFINITE, 0},
                 {"1e999", CELL_INFINITE, 0},
                 {"0x10", CELL_WORD, 0},
                 {"1,23,4", CELL_WORD, 0},
                 {"5-", CELL_WORD, 0},
                 {"2024-01-31", CELL_DATE, 0},
                 {"31.01.2024", CELL_DATE, 0},
                 {"1/31/24 9:05 PM", CELL_DATE, 0},
                 {"20141013T000000", CELL_DATE, 0},
                 {"Wed, 31 Jan 2024 09:05:00 GMT", CELL_DATE, 0},
                 {"January 31st, 2024", CELL_DATE, 0},
                 {"2024-01-31T09:05:00.123+01:00", CELL_DATE, 0},
                 {"18.00.00", CELL_DATE, 0},
                 {"2024-01", CELL_DATE, 0},
                 {"10.0.0.1", CELL_WORD, 0},
                 {"18-24", CELL_WORD, 0},
                 {"March", CELL_WORD, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Cell cell = lr_classify(text_of(cases[i].text));
        check(cell.kind == cases[i].kind &&
                  (!is_number(cell.kind) ||
                   cell_value(&cell, cell.kind == CELL_COMMA ? ',' : '.') == cases[i].value),
              cases[i].text, __FILE__, __LINE__);
    }
    CHECK(lr_classify(text_of("20240131")).is_compact_date &&
          !lr_classify(text_of("20241331")).is_compact_date);
}

/* The values are R's pt, pnorm and qt. */
static void tail_probabilities_match_r(void) {
    static const double cases[][3] = {
        {2, 5, 0.101939478829858},          {0.1, 1, 0.936548965138893},
        {50, 3, 1.7617152041272e-05},       {30, 100, 8.38033255868834e-52},
        {1.96, 1e+06, 0.0499960675852698},  {12, 2.5, 0.00283621503007832},
        {37, 10000, 5.62263123527906e-281}, {35, INFINITY, 2.24982141294481e-268}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_NEAR(lr_two_sided_p(cases[i][0], cases[i][1]), cases[i][2], 1e-10);
    CHECK_NEAR(lr_critical_value(0.05, 1), 12.7062047361747, 1e-12);
    CHECK_NEAR(lr_critical_value(0.05, 7), 2.36462425159278, 1e-12);
    CHECK_NEAR(lr_critical_value(0.05, INFINITY), 1.959963984540054, 1e-14);
}

void number_tests(void) {
    RUN(parsers_agree_with_strtod);
    RUN(the_kernel_takes_only_numbers);
    RUN(extreme_decimals_are_rounded_correctly);
    RUN(numerals_read_back);
    RUN(cells_are_told_apart);
    RUN(tail_probabilities_match_r);
}
