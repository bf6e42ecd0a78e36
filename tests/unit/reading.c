/* Files as people save them. */
#include "check.h"

#include "table/table.h"

/* Every one of these is the table y = 1 + 2 x + 10 (city = b), with x in thousands. */
static void other_layouts_give_the_same_fit(void) {
    static const char *const files[] = {
        "x,city,y\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n",
        "\xef\xbb\xbfx,city,y\r\n1000.5,a,2002\r\n2000,b,4011\r\n3000,a,6001\r\n4000,b,8011",
        "x,city,y\r1000.5,a,2002\r2000,b,4011\r\r3000,a,6001\n4000,b,8011\r",
        "x\tcity\ty\n1000.5\ta\t2002\n2000\tb\t4011\n3000\ta\t6001\n4000\tb\t8011\n",
        "x|city|y|\n1000.5|a|2002\n2000|b|4011\n3000|a|6001||\n4000|b|8011|\n",
        "  x   city y\n1000.5  a\t2002 \n  2000 \"b\" 4011\n3000 a 6001\n4000 b 8011\n",
        "x;city;y\n1.000,5;a;2.002\n2.000;b;4.011\n3.000;a;6.001\n4.000;b;8.011\n;;\n;;\n",
        "sep=;\nx;city;y\n1 000,5;a;2002\n2 000;b;4011\n3 000;a;6001\n4 000;b;8011\n",
        "\"x\",\"city\",\"y\"\n\"1,000.5\",\"a\",\"2002\"\n\"2,000\",\"b\",\"4011\"\n\"3,000\","
        "\"a\",\"6001\"\n\"4,000\",\"b\",\"8011\"\n",
        "x , city , y\n1000.5 , \"a\" , 2002\n2e3 , b , 4011\n+3000 , a , 6001.0\n 4000 , b , "
        "8011\n   \n",
        "Sales report,,\nExported on "
        "Monday\n,,\nx,city,y\nkg,,EUR\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n",
        "x,city,y\n-,,---\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n",
        "in,,out\nx,city,y\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n10000.5,Total,"
        "20025\n",
        "x,city,y\n1000.5,a,2002\nx,city,y\n2000,b,4011\n3000,a,6001\n\xef\xbb\xbfx,city,y\n4000,b,"
        "8011\n",
        "# x,city,y\n$1000.5,a,2002\n$2000,b,4011\n$3000,a,6001\n$4000,b,8011\n$1,a,NA\n",
        "\"x\" \"city\" \"y\"\n\"1\" 1000.5 \"a\" 2002\n\"2\" 2000 \"b\" 4011\n\"3\" 3000 \"a\" "
        "6001\n\"4\" 4000 \"b\" 8011\n",
        ",CustomerID,day,x,city,y,\n0,7,20240101,1000.5,a,2002,\n1,9,20240102,2000,b,4011,\n2,4,"
        "20240102,3000,a,6001,\n3,1,20240105,4000,b,8011,\n",
        "x,city,y\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n10000.5,Total,20025\n2500."
        "1,Average,5006\n,,\nSource: finance,,\n",
        "```csv\nx,city,y\n100050%,a,2002\n200000%,b,4011\n300000%,a,6001\n400000%,b,8011\n```\n",
        "# x city y\n1000.5 a 2002\n2000 b 4011\n3000 a 6001\n4000 b 8011\n",
        "x,city,y\n1,1000.5,a,2002\n4,2000,b,4011\n7,3000,a,6001\n9,4000,b,8011\n",
        "x,city,y\nHow much?,Where?,And "
        "then?\nQ1,Q2,Q3\n1000.5,a,2002\n2000,b,4011\n3000,a,6001\n4000,b,8011\n",
        " x | city | y\n---+------+---\n1000.5 | a | 2002\n2000 | b | 4011\n3000 | a | 6001\n4000 "
        "| b | 8011\n(4 rows)\n",
        "x,list,city,y\n1000.5,1 2 3 4 5,a,2002\n2000,1 2 3 4 5,b,4011\n3000,1 2 3 4 "
        "5,a,6001\n4000,1 2 3 4 5,b,8011\n",
        "x,city,y\n$ -,a,1\n$   2000,b,4011\n$3000,a,6001\n$4000,b,8011\n",
        "index,x,city,y\n0,1000.5,a,2002\n1,2000,b,4011\n2,3000,a,6001\n3,4000,b,8011\n\nNote: "
        "rounded, mostly\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const lrtrain_result *fit = train_text(files[i]);
        check(fit && fit->training.rows == 4 && fit->term_count == 3 &&
                  fabs(theta_of(fit, "x") - 2) < 1e-12 && fabs(theta_of(fit, "city=b") - 10) < 1e-9,
              files[i], __FILE__, __LINE__);
    }
}

#define TEN_ROWS "1,0\n2,1\n3,0\n4,1\n5,1\n6,0\n7,1\n8,0\n9,1\n10,1\n"

static void bad_files_name_the_place_and_the_cause(void) {
    static const char *const cases[][2] = {
        {"x,y\n" TEN_ROWS "about 5,1\n", "line 12, column x: \"about 5\" is not a number"},
        {"x,y\r\n\"1\r\n\",0\r\n" TEN_ROWS, "line 2, column x"},
        {"x,y\n" TEN_ROWS "-inf,1\n", "line 12, column x: \"-inf\" is infinite"},
        {"x,y\n" TEN_ROWS "1,1,1\n", "line 12: 3 fields where the header has 2"},
        {"x,y\n1,0\n2\n3,1\n", "line 3: 1 field where"},
        {"1,2\n1,2,3\n4,5,6\n7,8,9\n", "line 1: 2 fields"},
        {"x,y\n1,0\n\"2,1\n3,1\n", "line 3: the quote that opens \"2,1 is never closed"},
        {"x,y\n1,0\n\"2,1\n\"3\",1\n", "line 3: the quote"},
        {"x,y\n1,0\n2,caf\xe9\n",
         "line 3: byte 0xE9 is not UTF-8 text; name the file's encoding with --encoding"},
        {"x;y\n1.234;0\n5.678;1\n",
         "line 2, column x: \"1.234\" may have a decimal mark or a thousands separator"},
        {"x;y\n1,5;0\n2,5;1\n3.5;1\n",
         "line 4, column x: \"3.5\" is not a number with a decimal comma"},
        {"x,y\n" TEN_ROWS "5%,1\n", "\"5%\" has a currency or percent sign"},
        {"x,y\n5%,0\n6%,1\n7%,0\n8%,1\n9%,0\n5%,1\n6%,1\n7%,0\n8%,1\n9%,0\n12,1\n", "percent sign"},
        {"1 1:0.5 3:1\n-1 2:0.25\n1 1:2 2:1 3:4\n", "LIBSVM"},
        {"x,y\n" TEN_ROWS "Paris\n", "line 12: 1 field"},
        {"x,y\n1,2,5\n2,4,1\n3,6,2\n", "line 2: 3 fields"},
        {"x,y\n", "no data rows"},
        {" \n\n", "is empty"},
        {"\x1f\x8b", "compressed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!read_text(cases[i][0], nullptr) && context.error.fault == LRTRAIN_BAD_DATA);
        CHECK_HAS(context.error.message, cases[i][1]);
    }
}

static void missing_cells_follow_the_rules(void) {
    const char *csv = "x,code,y\n1,NA,1\n,DE,2\n?,NA,3\n-200.0,,4\n5,DE,#N/A\n9,DE,6\n";
    const char *const marker = "-200";
    lrtrain_read_options options = {.na = {&marker, 1}};
    const lrtrain_result *fit = train(read_text(csv, &options), nullptr);
    REQUIRE(fit && fit->training.rows == 5);
    CHECK_HAS(lrtrain_model_text(fit->model), "\"fill\": 5,");
    CHECK_HAS(lrtrain_model_text(fit->model), "[\"DE\", \"NA\", null]");
    CHECK_HAS(notes.data, "dropped 1 row where the target, y, is missing");
    CHECK_HAS(notes.data, "3 in x (the mean), 1 in code (a level of their own)");
    options.missing = LRTRAIN_MISSING_DROP;
    const lrtrain_table *complete = read_text(csv, &options);
    CHECK(complete && complete->rows == 2);
    options.missing = LRTRAIN_MISSING_ERROR;
    CHECK(!read_text(csv, &options));
    CHECK_HAS(context.error.message, "line 3, column x");
}

static void rare_missing_text_takes_the_commonest_level(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "g,y\n,400\n");
    lr_buffer_repeat(&csv, "a,1\nb,0\nb,0\n", 50);
    CHECK_NEAR(theta_of(train_text(csv.data), "g=b"), 400.0 / 101 - 1, 1e-12);
    lr_buffer_free(&csv);
}

static void labels_are_ordered_and_merged(void) {
    static const char *const cases[][3] = {{"10", "9", "10"},         {"+1", "-1", "+1"},
                                           {"002", "001", "002"},     {"Yes", "no", "Yes"},
                                           {"TRUE", "false", "TRUE"}, {"b", "C", "C"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lrtrain_result *fit =
            train_text(lr_arena_format(&arena, "x,y\n1,%s\n2,%s\n3,%s\n4,%s\n", cases[i][0],
                                       cases[i][1], cases[i][0], cases[i][1]));
        CHECK(fit && fit->class_count == 2 && strcmp(fit->classes[1], cases[i][2]) == 0);
    }
    const lrtrain_result *fit = train_text(
        "pet,car,y\ncat,Yes,no\nCat,YES,Yes\ndog,Yes,yes\ndog,No,NO\ncat,no,yes\ncat,No,no\n");
    CHECK(fit && fit->class_count == 2 && !isnan(theta_of(fit, "car=Yes")) && fit->term_count == 4);
    CHECK_HAS(notes.data, "differ only by case");
}

static void columns_are_chosen_by_name_or_number(void) {
    const char *csv = "id,\"a,b\",Rank,w,y,y\n1,5,2,1,3,0\n2,1,10,2,1,0\n3,4,2.0,1,4,0\n4,2,10,1,9,"
                      "0\n5,7,2,3,2,0\n";
    const char *const features = "rank,a,b,1", *const categorical = "3";
    const lrtrain_result *fit =
        train(read_text(csv, &(lrtrain_read_options){.target = "Y",
                                                     .weights = "w",
                                                     .features = {&features, 1},
                                                     .categorical = {&categorical, 1}}),
              nullptr);
    REQUIRE(fit && fit->term_count == 4);
    CHECK(strcmp(fit->terms[1].name, "Rank=10") == 0 && strcmp(fit->terms[2].name, "a,b") == 0 &&
          strcmp(fit->terms[3].name, "id") == 0);
    CHECK_HAS(notes.data, "y.6");
    CHECK(!read_text(csv, &(lrtrain_read_options){.target = "Rnak"}) &&
          context.error.fault == LRTRAIN_BAD_USAGE);
    CHECK_HAS(context.error.message, "\"Rank\"");
    CHECK(!read_text(csv, &(lrtrain_read_options){.target = "rank", .drop = {&categorical, 1}}) &&
          context.error.fault == LRTRAIN_BAD_USAGE);
    CHECK(!read_text("w,y\n1,2\n-1,3\n", &(lrtrain_read_options){.weights = "w"}));
    CHECK_HAS(context.error.message, "line 3, column w: \"-1\" is negative");
}

static const lrtrain_table *read_late(const char *header, const char *early, const char *late,
                                      size_t late_rows) {
    Buffer csv = {};
    lr_buffer_put(&csv, header);
    lr_buffer_repeat(&csv, early, 40000);
    lr_buffer_repeat(&csv, late, late_rows);
    const lrtrain_table *table = read_text(csv.data, nullptr);
    lr_buffer_free(&csv);
    return table;
}

static void late_rows_decide_a_column(void) {
    const lrtrain_table *table = read_late("x,y\n", "1,0\n2,1\n", "k,1\n", 10000);
    CHECK(table && table->schema->features->is_category && table->rows == 90000);
    CHECK_HAS(notes.data, "mostly numbers");
    CHECK(!read_late("x,y\n", "1,0\n2,1\n", "k,1\n", 1));
    CHECK_HAS(context.error.message, "line 80002");
    CHECK_NEAR(theta_of(train(read_late("x;y\n", "1;2\n2;4\n", "2,5;5\n", 1), nullptr), "x"), 2,
               1e-12);
    CHECK_NEAR(theta_of(train(read_late("x,y\n", "1,2\n2,4\n", "\"2,5\",5\n", 1), nullptr), "x"), 2,
               1e-12);
    table = read_late("x,y,z\n", "1,0,\n2,1,\n", "3,1,7\n", 5);
    CHECK(table && table->rows == 5 && strcmp(table->schema->target.name, "z") == 0);
}

/* The quoted lines look like rows, so that chunks start in the wrong place without knowing it. */
static void quoted_line_breaks_cross_chunks(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "x,note,y\n");
    for (size_t row = 0; row < 6000; row++) {
        lr_buffer_format(&csv, "%zu,\"%zu says \"\"hi\"\"\r\n", row, row);
        lr_buffer_repeat(&csv, "7,fake,7\n", row == 3000 ? 40000 : random_below(&generator, 20));
        lr_buffer_format(&csv, "\",%zu\r\n", 3 * row);
    }
    const lrtrain_result *fit = train_text(csv.data);
    CHECK(fit && fit->training.rows == 6000 && fit->term_count == 2);
    CHECK_NEAR(theta_of(fit, "x"), 3, 1e-14);
    CHECK_HAS(notes.data, "note (free text)");
    lr_buffer_free(&csv);
}

static void a_decimal_mark_needs_fair_evidence(void) {
    const char *const unwanted = "picks";
    const lrtrain_table *table =
        read_text("x,picks,y\n1.250,\"1,2\",5\n2.500,\"2,3\",10\n3.750,3,15\n",
                  &(lrtrain_read_options){.drop = {&unwanted, 1}});
    CHECK_NEAR(theta_of(train(table, nullptr), "x"), 4, 1e-15);
    CHECK(read_text("a;y\n1.25;2,5\n2.5;1,5\n", nullptr));
    CHECK_HAS(notes.data, "a decimal point in a, but a decimal comma in y");
    table = read_text("y\n1,5\n2,5\n", &(lrtrain_read_options){.decimal = ','});
    CHECK(table && table->labels.values[0] == 1.5);
    table = read_text("x\ty\n1.000,5\t1\n2.500\t2\n", nullptr);
    REQUIRE(table);
    CHECK(!lrtrain_read_like(&context, scratch_file("x\ty\n2.500\t2\n"), nullptr, table));
    CHECK_HAS(context.error.message, "--decimal");
}

static void markers_depend_on_the_column(void) {
    static const struct {
        const char *values[2], *marker;
        bool is_missing;
    } cases[] = {{{"1", "2"}, ".", true},          {{"1", "2"}, "None", true},
                 {{"1", "2"}, "<NA>", true},       {{"1", "2"}, "#N/D", true},
                 {{"1", "2"}, "\\N", true},        {{"low", "high"}, "\\N", true},
                 {{"low", "high"}, "NA", true},    {{"low", "high"}, "?", true},
                 {{"low", "high"}, "None", false}, {{"DE", "ZA"}, "NA", false},
                 {{"DE", "ZA"}, "\\N", true},      {{"M", "F"}, "NA", true},
                 {{"YES", "NO"}, "NA", true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *csv =
            lr_arena_format(&arena, "x,y\n%s,1\n%s,2\n%s,4\n%s,3\n", cases[i].values[0],
                            cases[i].values[1], cases[i].marker, cases[i].values[0]);
        const lrtrain_table *as_feature = read_text(csv, nullptr),
                            *as_target = read_text(csv, &(lrtrain_read_options){.target = "x"});
        check(as_feature && as_feature->info.columns->missing == cases[i].is_missing && as_target &&
                  as_target->info.dropped_rows == cases[i].is_missing,
              csv, __FILE__, __LINE__);
    }
}

static void many_numbers_make_a_column_numeric(void) {
    const char *const column = "x";
    for (int spellings = 3; spellings <= 4; spellings++) {
        Buffer csv = {};
        lr_buffer_put(&csv, "x,y\n");
        for (int i = 0; i < 200; i++)
            lr_buffer_format(&csv, i % 5 ? "unk%d,%d\n" : "%d,%d\n",
                             i % 5 ? i % spellings : i % 105, i % 7);
        CHECK(!read_text(csv.data, nullptr) == (spellings == 3));
        CHECK(read_text(csv.data, &(lrtrain_read_options){.categorical = {&column, 1}}));
        lr_buffer_free(&csv);
    }
    CHECK_HAS(context.error.message, "with --na, make the column a category with --categorical");
}

static void codes_are_categories_however_late_the_zero_comes(void) {
    CHECK_NEAR(theta_of(train(read_late("zip,y\n", "94110,3\n10001,2\n", "02134,7\n", 1), nullptr),
                        "zip=94110"),
               -4, 1e-9);
    const lrtrain_table *table = read_late("x,y\n", "94110,3\n10001,2\n", "02134,7\n7,1\n", 1);
    CHECK(table && !table->schema->features->is_category);
    table = read_text("day,y\n01,3\n02,2\n11,5\n", nullptr);
    CHECK(table && !table->schema->features->is_category);
}

static void levels_and_labels_keep_their_spelling(void) {
    const char *csv = "v,y\n3.1,1\n3.10,2\n3.1,1\n10,4\n10.0,4\n10.0,4\n", *const column = "v";
    const lrtrain_result *fit =
        train(read_text(csv, &(lrtrain_read_options){.categorical = {&column, 1}}), nullptr);
    CHECK_NEAR(theta_of(fit, "v=3.10"), 1, 1e-12);
    CHECK_NEAR(theta_of(fit, "v=10.0"), 3, 1e-12);
    fit = train(read_text(csv, &(lrtrain_read_options){.target = "v", .classes = true}), nullptr);
    CHECK(fit && fit->class_count == 3 && strcmp(fit->classes[1], "3.10") == 0);
    lrtrain_settings settings = lrtrain_default_settings();
    settings.model = LRTRAIN_LOGISTIC;
    CHECK(!train(read_text(csv, &(lrtrain_read_options){.target = "v"}), &settings));
    CHECK_HAS(context.error.message, "both \"3.1\" and \"3.10\"");
    fit = train_text("g,y\nNo,1\nUnknown,2\nYes,4\n");
    CHECK(fit && strcmp(fit->baselines.items[0], "g=No") == 0);
}

static void a_late_long_number_leaves_no_error(void) {
    context.memory = MIB; /* so that the table is packed at first */
    const lrtrain_table *table = read_late("x,y\n", "1.5,0\n2.5,1\n", "0.1234567890123,1\n", 1);
    CHECK(table && table->rows == 80001 && !table->layout.packing && !context.error.fault);
}

void reading_tests(void) {
    RUN(other_layouts_give_the_same_fit);
    RUN(bad_files_name_the_place_and_the_cause);
    RUN(missing_cells_follow_the_rules);
    RUN(rare_missing_text_takes_the_commonest_level);
    RUN(labels_are_ordered_and_merged);
    RUN(columns_are_chosen_by_name_or_number);
    RUN(a_decimal_mark_needs_fair_evidence);
    RUN(late_rows_decide_a_column);
    RUN(quoted_line_breaks_cross_chunks);
    RUN(markers_depend_on_the_column);
    RUN(many_numbers_make_a_column_numeric);
    RUN(codes_are_categories_however_late_the_zero_comes);
    RUN(levels_and_labels_keep_their_spelling);
    RUN(a_late_long_number_leaves_no_error);
}
