/* Users' text stays text. */
#include "check.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "plot/figure.h"
#include "table/distinct.h"

static bool becomes(void (*append)(Buffer *, Text), const char *text, const char *wanted) {
    notes.size = 0;
    append(&notes, text_of(text));
    return strcmp(notes.data, wanted) == 0;
}

static void formulas_are_disarmed_and_numbers_are_not(void) {
    CHECK(becomes(lr_buffer_cell, "=1+2", "'=1+2"));
    CHECK(becomes(lr_buffer_cell, "@SUM(A1,A2)", "\"'@SUM(A1,A2)\""));
    CHECK(becomes(lr_buffer_cell, "-2+3", "'-2+3"));
    CHECK(becomes(lr_buffer_cell, "-e1", "'-e1"));
    CHECK(becomes(lr_buffer_cell, "-1.5e-3", "-1.5e-3"));
    CHECK(becomes(lr_buffer_cell, "+1", "+1"));
    CHECK(becomes(lr_buffer_cell, "-$5", "-$5"));
    CHECK(becomes(lr_buffer_cell, "a \"b\"\nc", "\"a \"\"b\"\"\nc\""));
}

static void control_codes_are_spelled_out(void) {
    CHECK(becomes(lr_buffer_printable, "\033[31mé\xc2\x9b\xff", "\\x1b[31mé\\u009b\\xff"));
}

static void only_well_formed_utf8_passes(void) {
    CHECK(lr_utf8_span(text_of("plain ASCII, é, 日本, 😀")) == strlen("plain ASCII, é, 日本, 😀"));
    static const char *const bad[] = {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                      "\xe2\x82", "\x80",         "\xc3("};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(lr_utf8_span(text_of(bad[i])) == 0);
}

static void long_text_is_cut_between_characters(void) {
    CHECK(display_width(text_of("a日本e\xcc\x81")) == 6);
    put_fitted(&notes, "日本語のとても長い列の名前です", 15);
    CHECK(display_width(text_of(notes.data)) <= 15 && strstr(notes.data, "...") &&
          lr_utf8_span(text_of(notes.data)) == notes.size);
    const Excerpt excerpt =
        lr_excerpt(text_of("日本語のとても長い列の名前です日本語のとても長い列の名前です"));
    CHECK(lr_utf8_span(text_of(excerpt.text)) == strlen(excerpt.text));
}

static void json_strings_round_trip(void) {
    const char *awkward = "\"q\" \\ \n\t\x01\x7f é 😀";
    JsonWriter json = {.out = &notes};
    lr_json_strings(&json, nullptr, &awkward, 1);
    const Json *list = lr_json_parse(text_of(notes.data), "x", &arena, &context.error);
    REQUIRE(list && list->count == 1);
    CHECK(strcmp(list->first->string, awkward) == 0);
    const Json *escaped =
        lr_json_parse(text_of("\"\\ud83d\\ude00\\u00e9\\u65e5\\n\""), "x", &arena, &context.error);
    CHECK(escaped && strcmp(escaped->string, "😀é日\n") == 0);
}

static void bad_json_is_refused_with_its_line(void) {
    static const char *const bad[] = {
        "\n[1,",     "\n{\"a\" 1}", "\n[1 2]",    "\n\"\\ud800\"",
        "\n\"\\q\"", "\n[] x",      "\n\"\xff\"", "\n[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]",
        "\n1e999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        CHECK(!lr_json_parse(text_of(bad[i]), "x", &arena, &context.error));
        CHECK_HAS(context.error.message, "x, line 2");
    }
}

static void distinct_values_are_counted_and_then_estimated(void) {
    Distinct distinct = {};
    for (uint64_t i = 0; i < 200000; i++)
        lr_distinct_add(&distinct, i / 2);
    CHECK(distinct_count(&distinct) == 100000);
    for (uint64_t i = 0; i < 700000; i++)
        lr_distinct_add(&distinct, i);
    CHECK_NEAR((double)distinct_count(&distinct), 700000, 0.015);
    lr_distinct_free(&distinct);
}

void text_tests(void) {
    RUN(formulas_are_disarmed_and_numbers_are_not);
    RUN(control_codes_are_spelled_out);
    RUN(only_well_formed_utf8_passes);
    RUN(long_text_is_cut_between_characters);
    RUN(json_strings_round_trip);
    RUN(bad_json_is_refused_with_its_line);
    RUN(distinct_values_are_counted_and_then_estimated);
}
