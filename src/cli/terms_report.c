/* The tables of a run's terms, for people. */
#include "cli/report.h"

#include "base/bounds.h"
#include "base/decimal.h"

/* A category with more terms than the first is summed up in a line. */
constexpr int MOST_OF_A_GROUP = 60;
constexpr int MOST_TERMS_SHOWN = 120;
constexpr int WIDEST_TABLE = 120;

static size_t end_of_group(const lrtrain_term *terms, size_t first, size_t count) {
    size_t end = first + 1;
    while (end < count && strcmp(terms[end].group, terms[first].group) == 0)
        end++;
    return end;
}

/* Lists the terms that get a row, and returns how many there are. */
static size_t choose_rows(const lrtrain_term *terms, size_t count, size_t most, size_t *rows) {
    size_t shown = 0;
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_group(terms, first, count);
        for (size_t t = first; end - first <= MOST_OF_A_GROUP && t < end; t++, shown++)
            if (shown < most)
                rows[shown] = t;
    }
    return shown;
}

static void sum_up_large_groups(const Page *page, const lrtrain_term *terms, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_group(terms, first, count);
        double least = INFINITY, greatest = -INFINITY;
        for (size_t t = first; t < end; t++)
            least = fmin(least, terms[t].value), greatest = fmax(greatest, terms[t].value);
        Phrase line = {};
        lr_phrase_add(&line, "%s: %zu terms, from %s to %s, which --json lists",
                      lr_excerpt(text_of(terms[first].group)).text, end - first,
                      lr_rounded_numeral(least, 4).text, lr_rounded_numeral(greatest, 4).text);
        if (end - first > MOST_OF_A_GROUP)
            put_remark(page, line.text);
    }
}

/* A column for each class. */
static void put_theta(const Page *page, const lrtrain_result *result) {
    const size_t outputs = outputs_of(result), count = result->term_count / outputs;
    size_t rows[MOST_TERMS_SHOWN];
    const size_t all = choose_rows(result->terms, count, MOST_TERMS_SHOWN, rows);
    Sheet sheet = {.left_columns = 1};
    sheet_text(&sheet, "term");
    for (size_t k = 0; k < outputs; k++)
        sheet_text(&sheet, outputs > 1 ? result->classes[k] : "theta");
    sheet_end_row(&sheet);
    for (size_t i = 0; i < smaller(all, MOST_TERMS_SHOWN); i++) {
        sheet_text(&sheet, result->terms[rows[i]].name);
        for (size_t k = 0; k < outputs; k++)
            sheet_number(&sheet, result->terms[k * count + rows[i]].value, 6);
    }
    sheet_print(&sheet, page);
    Phrase more = {};
    lr_phrase_add(&more, "... and %zu more terms, which --json lists", all - MOST_TERMS_SHOWN);
    if (all > MOST_TERMS_SHOWN)
        put_remark(page, more.text);
    sum_up_large_groups(page, result->terms + (outputs > 1 ? count : 0), count);
}

static void sheet_p(Sheet *sheet, double p) {
    if (p < 1e-300)
        sheet_text(sheet, "<1e-300");
    else
        sheet_number(sheet, p, 2);
}

/* An odds ratio near 1 gets enough digits to show how far from 1 it and its interval are. */
static void sheet_odds(Sheet *sheet, const lrtrain_term *term, bool is_bias) {
    constexpr int FEWEST_DIGITS = 3;
    constexpr int MOST_DIGITS = 12;
    const double size = fmax(fabs(term->value), term->std_error),
                 values[] = {term->value, term->ci_low, term->ci_high};
    const int digits =
        (int)fmin(fmax(FEWEST_DIGITS - floor(log10(size)) - 1, FEWEST_DIGITS), MOST_DIGITS);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        sheet_number(sheet, is_bias ? (double)NAN : exp(values[i]), digits);
}

static void put_inference(const Page *page, const lrtrain_result *result, const lrtrain_term *terms,
                          size_t count) {
    const bool is_linear = result->settings.model == LRTRAIN_LINEAR;
    Phrase first = {};
    if (terms->class_name)
        lr_phrase_add(&first, "%s vs %s", terms->class_name, result->classes[0]);
    const char *headings[] = {
        terms->class_name ? first.text : "term", "theta", "std err", is_linear ? "t" : "z", "p",
        is_linear ? nullptr : "odds ratio",      "2.5%",  "97.5%"};
    Sheet sheet = {.left_columns = 1};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (headings[i])
            sheet_text(&sheet, headings[i]);
    sheet_end_row(&sheet);
    size_t rows[MAX_DENSE_COEFFICIENTS];
    const size_t shown = smaller(choose_rows(terms, count, COUNT_OF(rows), rows), COUNT_OF(rows));
    for (size_t i = 0; i < shown; i++) {
        const lrtrain_term *term = &terms[rows[i]];
        sheet_text(&sheet, term->name);
        sheet_number(&sheet, term->value, 4);
        sheet_number(&sheet, term->std_error, 3);
        sheet_number(&sheet, term->statistic, 3);
        sheet_p(&sheet, term->p_value);
        if (is_linear) {
            sheet_number(&sheet, term->ci_low, 4);
            sheet_number(&sheet, term->ci_high, 4);
        } else {
            sheet_odds(&sheet, term, result->settings.bias && term == terms);
        }
    }
    sheet_print(&sheet, &(Page){page->out, larger(page->width, WIDEST_TABLE), page->is_html});
    sum_up_large_groups(page, terms, count);
}

static void put_tests(const Page *page, const lrtrain_result *result) {
    Sheet sheet = {.left_columns = 1};
    sheet_text(&sheet, "joint test");
    sheet_text(&sheet, "df");
    sheet_text(&sheet, result->settings.model == LRTRAIN_LINEAR ? "F" : "chi-squared");
    sheet_text(&sheet, "p");
    sheet_end_row(&sheet);
    for (const lrtrain_test *test = result->tests; test < result->tests + result->test_count;
         test++) {
        sheet_text(&sheet, test->term);
        sheet_count(&sheet, test->df);
        sheet_number(&sheet, test->statistic, 4);
        sheet_p(&sheet, test->p_value);
    }
    sheet_print(&sheet, page);
}

void put_terms(const Page *page, const lrtrain_result *result) {
    const size_t count = result->term_count / outputs_of(result);
    if (!count)
        return;
    if (!result->settings.stats || result->no_stats) {
        put_theta(page, result);
        return;
    }
    for (size_t first = result->terms->class_name ? count : 0; first < result->term_count;
         first += count)
        put_inference(page, result, result->terms + first, count);
    if (result->test_count)
        put_tests(page, result);
}
