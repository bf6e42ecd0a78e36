/* Which rows of a file are data: headers, units and totals. */
#include "check.h"

#include "table/table.h"

#define TEN_ROWS "1,0\n2,1\n3,0\n4,1\n5,1\n6,0\n7,1\n8,0\n9,1\n10,1\n"
#define PETS "1.5,0.2,cat\n0.7,1.1,dog\n2.2,0.4,cat\n1.1,1.9,dog\n"
#define SHOPS "a,10,1.5\na,32,2.25\na Total,42,3.75\nb,7,4.5\nb,9,1.25\n"

/* 0 rows stands for an error with the message. */
typedef struct {
    const char *csv;
    size_t rows;
} Case;

static void check_cases(const Case *cases, size_t count, const char *message) {
    for (const Case *one = cases; one < cases + count; one++) {
        const lrtrain_table *table = read_text(one->csv, nullptr);
        check(table ? table->rows + table->info.dropped_rows == one->rows
                    : !one->rows && strstr(context.error.message, message),
              one->csv, __FILE__, __LINE__);
    }
}

static void headers_are_told_from_data(void) {
    static const Case cases[] = {
        {"1,2\n3,4\n", 2},
        {"1,2,3\n2,4,5\n3,7,9\n", 3},
        {"1,2,3,4\n2,3,4,5\n7,8,9,10\n", 3},
        {"NA,,1\n1,2,0\n3,1,1\n", 3},
        {",,1\n1,2,0\n3,1,1\n", 3},
        {",,cat\n" PETS, 5},
        {"Report,,\n" PETS, 4},
        {"red,yes\nblue,yes\nred,no\n", 3},
        {"hue,sold\nred,yes\nblue,no\nred,no\n", 3},
        {"0,1,2\n0.5,1.5,1\n2.5,0.1,0\n", 2},
        {"0,1,pet\n" PETS, 4},
        {"1.3,0.9,fox\n" PETS, 5},
        {"land,2019,2020\nA,1,2\nB,3,9\n", 2},
        {"land,2010,2000,1995\nA,1,2,4\nB,3,9,1\n", 2},
        {"1990,2000\n1985,2003\n1999,2001\n", 3},
        {"land,2019,2020,2021\nA,2786,2541,3167\nB,620,537,614\n", 2},
        {"# Run 4 data\n# x z y\n1 2 3\n4 5 7\n9 1 1\n", 3},
        {"dose,0,15,60\na,1.5,2.5,0.5\nb,2.2,0.1,1.1\n", 0},
        {"-,8.37\n8.22,1.11\n9.04,6.21\n", 0},
        {"a,1.5\nb,2.5\nc,0.5\n", 3},
        {"size,spam\n1,spam\n2,ham\n3,spam\n", 3},
        {",city,age,y\nr1,Oslo,NA,maybe\nr2,Rome,30,no\nr3,Bern,41,yes\n", 3},
        {"town\nNew York\nSan Jose\n", 2},
        {"name,n,y\nBob,absent,\nAnn,1,2\nEve,2,3\nJoe,3,5\n", 4},
        {"hue,spam\nred,spam\nblue,ham\nred,spam\nblue,ham\n", 0},
        {"0,1,2,3\n2,0,1,5\n1,3,3,2\n0,2,1,1\n", 0},
        {"400.5,410.5,425.5\n0.1,0.3,0.2\n0.4,0.1,0.3\n", 0},
    };
    check_cases(cases, COUNT_OF(cases), "--header or --no-header");
    CHECK_HAS(notes.data, "took line 1 as the header");
    const lrtrain_table *skipped = read_text(
        "9,9\n8,8\n1,2\n3,4\n", &(lrtrain_read_options){.skip = 2, .header = LRTRAIN_HEADER_YES});
    CHECK(skipped && skipped->rows == 1 && strcmp(skipped->schema->target.name, "2") == 0);
}

static void totals_are_known_by_their_numbers(void) {
    static const Case cases[] = {
        {"x,y\n" TEN_ROWS "55,6\n", 10},
        {"x,y\n" TEN_ROWS ",6\n", 10},
        {"x,y\n" TEN_ROWS "Total,6\nAverage,0.6\n", 10},
        {"x,y\n" TEN_ROWS "55,1\n", 11},
        {"t,d\n1.125,314.159\n2.25,628.318\n3.375,942.477\n", 3},
        {"state,y\nAL,30\nAK,72\nAZ,51\nSD,51\nTX,40\n", 5},
        {"name,y\nAl,30\nBo,72\nCy,10\nMean,37\nDi,40\n", 5},
        {"s,a,b\np,633,957\nq,335,744\nr,748,502\nEvery one,1716,2203\n", 3},
        {"s,a,b\nUSA,1716,2203\np,633,957\nq,335,744\nr,748,502\n", 3},
        {"s,a,b\np,633,957\nq,335,744\nr,749,502\nMedia,572.33,734.33\n", 3},
        {"s,n,price\np,595,1.45\nq,751,7.14\nr,244,0.15\nAll,1590,3.94\n", 3},
        {"s,a\np,4.5\nq,3.9\nr,1.2\ns,2.8\nTotal,12.3\n", 4},
        {"g,n,y\na Total,42,3.75\na,10,1.5\na,32,2.25\nb "
         "Total,16,5.75\nb,7,4.5\nb,9,1.25\nTotal,58,9.5\n",
         4},
        {"g,n,y\n" SHOPS "Total Wine,1,1\nb Total,17,6.75\n", 5},
        {"x,y\n0.25,0.5\n0.5,1\n1,2\n2,4\n4,8\n8,16\n16,32\n32,64\n64,128\n128,256\n256,512\n", 11},
        {"firm,y\nTotal,1\nShell,2\nTotal,3\n", 3},
        {"pool,y\nmax,1\nmean,1\nsum,2\nmax,0\nmean,1\nsum,0\n", 6},
        {"state,y\nND,1\nMN,5\nSD,2\n", 3},
        {"g,n,y\n" SHOPS "b Total,16,5.75\nGrand Total,58,9.5\n", 4},
        {"g,n,y\n" SHOPS "b Total,16,5.75\nc,3,1\nc Total,3,1\n", 5},
        {"g,n,y\nTotal,49,8.25\na,10,1.5\na,32,2.25\nb,7,4.5\n", 3},
        {"g,n,y\na,1,1.33\nb,2,1.33\nc,4,1.33\nd,4,10.33\nSum,11,14.33\n", 4},
        {"g,n,y\n" SHOPS "b Total,16,5.75\nc,1,1\nc,2,3\nc Total,9,7\nd,1,1\n", 0},
        {"g,n,y\na,10,1.5\nb,32,2.25\nTotal,41,2\n", 0},
        {"g,n,y\na,10,1.5\nb,32,2.25\nTotal,42,3.75\nMax,32,2.25\n", 0},
    };
    check_cases(cases, COUNT_OF(cases), "--literal");
    CHECK_HAS(notes.data, "skipped 1 row of totals, from line 12");
}

static void a_label_counts_in_a_column_that_is_not_read(void) {
    const char *const group = "g";
    const lrtrain_table *table = read_text("g,n,y\n" SHOPS "b Total,16,5.75\n",
                                           &(lrtrain_read_options){.drop = {&group, 1}});
    CHECK(table && table->rows == 4 && table->info.skipped_rows == 2);
}

/* The quoted lines look like a footer, if the end of the file is read from inside them. */
static void a_long_last_field_is_no_footer(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "y,a,b\n1,2,x\n2,3,y\n3,5,\"");
    lr_buffer_repeat(&csv, "1, more, words\n", 9000);
    lr_buffer_put(&csv, "Source: tax\"\n");
    const lrtrain_table *table = read_text(csv.data, &(lrtrain_read_options){.target = "y"});
    CHECK(table && table->rows == 3);
    lr_buffer_free(&csv);
}

static void a_literal_reading_skips_only_blank_rows(void) {
    const lrtrain_table *table = read_text("a,b\nkg,m\n1,2\n\na,b\n3,4\nTotal,6\nNote: x,\n",
                                           &(lrtrain_read_options){.literal = true});
    CHECK(table && table->rows + table->info.dropped_rows == 6 && !table->info.skipped_rows);
}

void row_tests(void) {
    RUN(headers_are_told_from_data);
    RUN(totals_are_known_by_their_numbers);
    RUN(a_label_counts_in_a_column_that_is_not_read);
    RUN(a_long_last_field_is_no_footer);
    RUN(a_literal_reading_skips_only_blank_rows);
}
