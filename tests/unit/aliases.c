/* Which terms are left out beside large categories. As in R, each is the last of its relation. The
 * tables are synthetic. */
#include "check.h"

constexpr int PEOPLE = 440;
constexpr int FIRMS = 110;
constexpr int ROWS = 3 * PEOPLE;

/* People stay at `home`, but `work` has some of them elsewhere. `shift` is a category that the two
 * set together. `hint` is x but for a trace of one person, and `toll` is nearly set by `work`. */
static const lrtrain_result *fit_terms(const char *terms) {
    Buffer csv = {};
    generator = (Random){3};
    lr_buffer_put(&csv, "who,home,work,region,shift,x,twice,age,young,rent,hint,toll,y\n");
    for (size_t i = 0; i < ROWS; i++) {
        const size_t person = i % PEOPLE, home = person % FIRMS,
                     work = (home + i / PEOPLE * (person % 7)) % FIRMS;
        const double x = round(64 * normal()) / 64;
        lr_buffer_format(&csv, "p%03zu,h%03zu,w%03zu,r%zu,s%03zu,", person, home, work,
                         (home / 40 + 1) % 3, (person * 7 % 53) + (work % 59));
        lr_buffer_format(&csv, "%.17g,%.17g,%zu,%d,%zu,%.17g,%.17g,%.3f\n", x, 2 * x, person % 50,
                         person == 3 || person == 438, work % 9, x + (person == 5) * 0x1p-30,
                         (double)(work * work % 101) * 4096 + x, x + normal());
    }
    const lrtrain_read_options options = {.formula = lr_arena_format(&arena, "y ~ %s", terms)};
    const lrtrain_result *fit = train(read_text(csv.data, &options), nullptr);
    lr_buffer_free(&csv);
    return fit;
}

/* As "term: reason; " for each. */
static const char *left_out_of(const char *terms) {
    const lrtrain_result *fit = fit_terms(terms);
    const char *list = "";
    for (size_t i = 0; fit && i < fit->left_out_count; i++)
        list = lr_arena_format(&arena, "%s%s: %s; ", list, fit->left_out[i].column,
                               fit->left_out[i].reason + strlen("collinear: "));
    return list;
}

static void check_left_out(const char *terms, const char *wanted) {
    const char *list = left_out_of(terms);
    CHECK_HAS(list, wanted);
    CHECK(strlen(list) == strlen(wanted));
}

static void a_category_within_another_loses_a_level_for_each_group(void) {
    check_left_out("who + region", "region=r1: a combination of who; "
                                   "region=r2: a combination of who; ");
    check_left_out("region + who", "who=p409: a combination of region, who; "
                                   "who=p439: a combination of region, who; ");
    check_left_out("region + who - 1", "who=p409: a combination of region, who; "
                                       "who=p439: a combination of region, who; ");
    CHECK_HAS(left_out_of("work + who + region - 1"), "region=r1: a combination of work, who; ");
    CHECK_HAS(left_out_of("who + home"),
              "home=h001: equal to 1*who=p001 + 1*who=p111 + 1*who=p221 + 1*who=p331; ");
    CHECK_HAS(left_out_of("home + who"),
              "who=p331: equal to 1*home=h001 - 1*who=p001 - 1*who=p111 - 1*who=p221; ");
}

static void a_number_gives_way_only_to_earlier_terms(void) {
    check_left_out("x + who + twice + work", "twice: equal to 2*x; ");
    check_left_out("who + work + age + rent", "age: a combination of who; "
                                              "rent: a combination of work; ");
    check_left_out("age + rent + who + work", "who=p439: a combination of age, who; "
                                              "work=w109: a combination of rent, work; ");
    check_left_out("young + who", "who=p438: equal to 1*young - 1*who=p003; ");
}

static void relations_that_end_at_one_level_take_two(void) {
    check_left_out("age + I(age * age) + who",
                   "who=p438: a combination of age, I(age * age), who; "
                   "who=p439: a combination of age, I(age * age), who; ");
}

static void three_categories_may_have_a_relation_that_no_two_have(void) {
    CHECK_HAS(left_out_of("who + work + shift"), ": a combination of who, work, shift; ");
}

static void a_part_that_looks_like_rounding_still_counts(void) {
    CHECK_HAS(left_out_of("x + hint + who"), "who=p005: ");
    check_left_out("toll + work + who + x", "x: a combination of toll, work; ");
}

/* Person 5 gives way, and `hint` then has only its trace to itself. */
static void such_a_part_is_fitted_in_full(void) {
    const lrtrain_result *fit = fit_terms("work + x + shift + hint + home + age + who"),
                         *wanted = fit_terms("work + x + shift + who");
    REQUIRE(fit && wanted);
    CHECK_NEAR(fit->cost, wanted->cost, 1e-7);
}

/* The same model twice, as `near` is a number for each level plus d / 2²⁰. The last level's number
 * is nearly the baseline's, so that no pivot is weak in the terms' order. */
static void a_near_relation_that_no_pivot_shows_costs_no_digits(void) {
    constexpr int LEVELS = 50;
    Buffer csv = {};
    lr_buffer_put(&csv, "g,d,near,y\n");
    for (size_t i = 0; i < 1000; i++) {
        const size_t level = i % LEVELS;
        const double d = round(4 * normal()) / 4,
                     number = level == LEVELS - 1 ? 0x1p-9 : (double)(level % 5);
        lr_buffer_format(&csv, "g%02zu,%g,%.17g,%.3f\n", level, d, number + d * 0x1p-20, normal());
    }
    lrtrain_settings settings = lrtrain_default_settings();
    settings.stats = settings.robust = true;
    const lrtrain_read_options apart = {.formula = "y ~ d + g"}, near = {.formula = "y ~ near + g"};
    const lrtrain_result *wanted = train(read_text(csv.data, &apart), &settings),
                         *fit = train(read_text(csv.data, &near), &settings);
    lr_buffer_free(&csv);
    REQUIRE(fit && wanted && !fit->no_stats);
    CHECK_NEAR(fit->terms[1].std_error * 0x1p-20, wanted->terms[1].std_error, 1e-8);
}

/* Each column has 1/1000 to itself, until the last, whose pivot is then all rounding but not weak.
 */
static void check_hidden_relation(size_t rows, const char *formula) {
    Buffer csv = {};
    lr_buffer_put(&csv, "a,b,c,d,who,y\n");
    for (size_t i = 0; i < rows; i++) {
        const double a = round(999 * normal()), u = round(999 * normal()),
                     d = round(999 * normal());
        lr_buffer_format(&csv, "%.0f,%.0f,%.0f,%.0f,p%zu,%.3f\n", a, 1000 * a + u, 1000 * u + d, d,
                         i % PEOPLE, normal());
    }
    const lrtrain_result *fit =
        train(read_text(csv.data, &(lrtrain_read_options){.formula = formula}), nullptr);
    lr_buffer_free(&csv);
    CHECK(fit && fit->left_out_count == 1 && isnan(theta_of(fit, "d")));
}

static void an_exact_relation_that_no_pivot_shows_is_found(void) {
    for (int table = 0; table < 16; table++)
        check_hidden_relation(200, "y ~ a + b + c + d");
    for (int table = 0; table < 4; table++)
        check_hidden_relation(ROWS, "y ~ a + b + c + d + who");
}

/* Firms in a row, each linked to the next by one observation in very many. */
static void a_number_that_a_weak_chain_of_levels_sets_is_left_out(void) {
    Buffer csv = {};
    lr_buffer_put(&csv, "who,firm,age,n,y\n");
    for (size_t i = 0; i < (size_t)9 * FIRMS; i++) {
        const size_t person = i / 3, firm = smaller(i / 9 + (i % 9 == 0), FIRMS - 1);
        lr_buffer_format(&csv, "p%03zu,f%03zu,%zu,%d,%.3f\n", person, firm,
                         person * person % 47 + firm, i % 9 ? 100000 : 1, normal());
    }
    const lrtrain_read_options options = {.formula = "y ~ who + firm + age", .weights = "n"};
    const lrtrain_result *fit = train(read_text(csv.data, &options), nullptr);
    lr_buffer_free(&csv);
    CHECK(fit && fit->left_out_count == 1 && isnan(theta_of(fit, "age")));
}

void alias_tests(void) {
    RUN(a_category_within_another_loses_a_level_for_each_group);
    RUN(a_number_gives_way_only_to_earlier_terms);
    RUN(relations_that_end_at_one_level_take_two);
    RUN(three_categories_may_have_a_relation_that_no_two_have);
    RUN(a_part_that_looks_like_rounding_still_counts);
    RUN(such_a_part_is_fitted_in_full);
    RUN(a_near_relation_that_no_pivot_shows_costs_no_digits);
    RUN(an_exact_relation_that_no_pivot_shows_is_found);
    RUN(a_number_that_a_weak_chain_of_levels_sets_is_left_out);
}
