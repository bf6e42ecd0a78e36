/* A small harness. A test is a function; a failed check is reported and the test goes on. */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include "base/bounds.h"
#include "base/random.h"
#include "base/text.h"

#include <math.h>

void run_test(const char *name, void (*test)(void));
void skip_test(const char *why);
bool check(bool holds, const char *what, const char *file, int line);
/* Within `tolerance` of `wanted`, relative to it. */
bool check_near(double got, double wanted, double tolerance, const char *file, int line);
bool check_has(const char *text, const char *part, const char *file, int line);

#define RUN(test) run_test(#test, test)
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_NEAR(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)
#define CHECK_HAS(text, part) check_has(text, part, __FILE__, __LINE__)
/* A check that the rest of the test cannot do without. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            check(false, #condition, __FILE__, __LINE__);                                          \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* Each test starts with these afresh, and what the helpers below make is freed when it ends. */
extern lrtrain_context context; /* with the set of kernels under test */
extern Buffer notes;
extern Arena arena;
extern Random generator;

double normal(void);
const char *scratch_file(const char *text);
lrtrain_table *read_text(const char *csv, const lrtrain_read_options *options);
lrtrain_table *table_of(const lrtrain_arrays *arrays);
const lrtrain_result *train(const lrtrain_table *table, const lrtrain_settings *settings);
/* With the defaults. */
const lrtrain_result *train_text(const char *csv);
/* NaN if there is no such term. */
double theta_of(const lrtrain_result *result, const char *term);
/* The number after the first `key` in the model file's features. */
double first_in_model(const lrtrain_result *result, const char *key);

void number_tests(void);
void text_tests(void);
void kernel_tests(void);
void reading_tests(void);
void row_tests(void);
void invariance_tests(void);
void objective_tests(void);
void descent_tests(void);
void optimizer_tests(void);
void formula_tests(void);
void level_tests(void);
void level_error_tests(void);
void wald_tests(void);
void alias_tests(void);
void separated_level_tests(void);
void path_tests(void);
void wide_tests(void);
void crew_tests(void);
void exact_tests(void);
void diagnosis_tests(void);
void class_tests(void);
void safeguard_tests(void);
void property_tests(void);
void library_tests(void);

#endif
