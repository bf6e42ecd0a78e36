/* The kernels and factors, against plain loops and libm. */
#include "check.h"

#include "linalg/panel.h"

static Matrix random_matrix(size_t rows, size_t width) {
    const Matrix matrix = {NEW(&arena, double, (rows + VECTOR_WIDTH) * width), rows, width, width};
    for (size_t i = 0; matrix.x && i < rows * width; i++)
        matrix.x[i] = normal();
    return matrix;
}

static double column_product(const Matrix *x, size_t a, size_t b) {
    double sum = 0;
    for (size_t i = 0; i < x->count; i++)
        sum += row_of(x, i)[a] * row_of(x, i)[b];
    return sum;
}

static void cross_entropy_keeps_its_digits_at_any_score(void) {
    for (int i = 0; i < 4000; i++) {
        double z[VECTOR_WIDTH] = {normal() * pow(10, (double)(i % 6) - 3)}, h[VECTOR_WIDTH],
               slope[VECTOR_WIDTH], curvature[VECTOR_WIDTH];
        const double y[VECTOR_WIDTH] = {i % 7 < 3}, weight[VECTOR_WIDTH] = {1},
                     margin = *y > 0 ? *z : -*z;
        LossSums sums = {};
        lr_kernels(&context)->apply_loss(
            lr_loss(LRTRAIN_LOGISTIC, LRTRAIN_CROSS_ENTROPY),
            &(Scores){1, 1, VECTOR_WIDTH, y, weight, 0.5, z, h, slope, curvature}, &sums);
        CHECK_NEAR(*h, 1 / (1 + exp(-*z)), 1e-15);
        CHECK_NEAR(fabs(*slope), 1 / (1 + exp(margin)), 1e-15);
        CHECK_NEAR(sums.cross_entropy, fmax(-margin, 0) + log1p(exp(-fabs(margin))), 1e-15);
    }
}

static void products_match_plain_loops(void) {
    const Kernels *kernels = lr_kernels(&context);
    for (size_t width = VECTOR_WIDTH; width <= 120; width += VECTOR_WIDTH) {
        const Matrix x = random_matrix(1 + random_below(&generator, 40), width),
                     theta = random_matrix(1, width), gram = lr_new_square(width, &arena);
        double *z = NEW(&arena, double, x.count + VECTOR_WIDTH), *sum = NEW(&arena, double, width);
        kernels->multiply(&x, theta.x, z);
        kernels->add_rows(&x, z, sum);
        kernels->add_gram(&x, nullptr, 1, &gram, NEW(&arena, double, GRAM_MAX_ROWS *width));
        for (size_t a = 0; a < width; a++) {
            double wanted = 0;
            for (size_t b = 0; b < width; b++) {
                wanted += column_product(&x, a, b) * theta.x[b];
                CHECK(b < a || fabs(row_of(&gram, a)[b] - column_product(&x, a, b)) < 1e-12);
            }
            CHECK(fabs(sum[a] - wanted) < 1e-10);
        }
    }
}

static void exact_dot_survives_cancellation(void) {
    const double a[16] = {1e6, 3, 0, 0, 0, 0, 0, 0, 0, 1 + 0x1p-30, -1, -1e6},
                 b[16] = {1, 1, 0, 0, 0, 0, 0, 0, 0, 1 + 0x1p-30, 4, 1};
    const Twofold sum = lr_kernels(&context)->exact_dot(a, b, COUNT_OF(a));
    CHECK_NEAR(sum.high + sum.low, 0x1p-29 + 0x1p-60, 0);
}

/* The size takes Cholesky through more than two bands. */
static void both_factors_solve_the_normal_equations(void) {
    constexpr int SIZE = 139;
    constexpr int ROWS = 200;
    const Kernels *kernels = lr_kernels(&context);
    const Matrix x = random_matrix(ROWS, SIZE), columns = random_matrix(SIZE, ROWS),
                 factors[] = {lr_new_square(SIZE, &arena), lr_new_square(SIZE, &arena)};
    double sums[2][SIZE] = {{}};
    for (size_t a = 0; a < SIZE; a++) {
        for (size_t b = 0; b < SIZE; b++)
            sums[1][a] = sums[0][a] +=
                (row_of(&factors[0], a)[b] = column_product(&x, a, b)) * (double)(b + 1);
        for (size_t i = 0; i < ROWS; i++)
            row_of(&columns, a)[i] = row_of(&x, i)[a];
    }
    CHECK(lr_cholesky(&factors[0], RAISE_NOISE_PIVOTS,
                      NEW(&arena, double, cholesky_scratch_size(SIZE)),
                      (Workers){.kernels = kernels}) > 0.01);
    lr_reflect_rows(&factors[1], &columns, kernels);
    for (size_t f = 0; f < COUNT_OF(factors); f++) {
        lr_solve_transposed(&factors[f], sums[f], kernels);
        lr_solve_upper(&factors[f], sums[f], kernels);
        for (size_t a = 0; a < SIZE; a++)
            CHECK_NEAR(sums[f][a], (double)(a + 1), 1e-10);
    }
}

/* Diagonal at first, as levels are; then sparse, and then full. Its diagonal outweighs the rest. */
static Matrix patchy_matrix(size_t size) {
    const Matrix matrix = lr_new_square(size, &arena);
    generator = (Random){11};
    for (size_t i = 0; i < size; i++) {
        row_of(&matrix, i)[i] = (double)size;
        for (size_t j = larger(i + 1, size / 8); j < size; j++)
            if (j > size / 2 || random_below(&generator, 20) == 0)
                row_of(&matrix, i)[j] = random_unit(&generator);
    }
    return matrix;
}

static void factor(const Matrix *matrix, Workers workers) {
    double *scratch = NEW(&arena, double, cholesky_scratch_size(matrix->count));
    CHECK(lr_cholesky(matrix, RAISE_NOISE_PIVOTS, scratch, workers) > 0.5);
}

static void threads_change_no_bit_of_a_factor(void) {
    const Matrix alone = patchy_matrix(350), shared = patchy_matrix(350);
    Crew crew = {};
    factor(&alone, (Workers){.kernels = lr_kernels(&context)});
    factor(&shared, (Workers){lr_kernels(&context), &crew, 2});
    lr_crew_dismiss(&crew);
    size_t differences = 0;
    for (size_t at = 0; at < alone.count * alone.stride; at++)
        differences += alone.x[at] != shared.x[at];
    CHECK(differences == 0);
}

static void a_panel_is_multiplied_and_solved_back(void) {
    const Kernels *kernels = lr_kernels(&context);
    for (size_t size = 89; size < 89 + BAND_ROWS; size++) {
        const Matrix a = patchy_matrix(size), r = patchy_matrix(size),
                     x = random_matrix(size, PANEL_WIDTH), y = random_matrix(size, PANEL_WIDTH);
        factor(&r, (Workers){.kernels = kernels});
        const Pattern of_a = lr_pattern_of(&a, kernels, &arena),
                      of_r = lr_pattern_of(&r, kernels, &arena);
        double forms[PANEL_WIDTH], squares[PANEL_WIDTH], worst = 0;
        lr_panel_forms(&of_a, x.x, forms);
        lr_panel_multiply(&of_a, x.x, y.x);
        lr_panel_solve_transposed(&of_r, y.x);
        lr_panel_squares(y.x, size, squares);
        lr_panel_solve_upper(&of_r, y.x);
        for (size_t at = 0; at < size * PANEL_WIDTH; at++)
            worst = fmax(worst, fabs(y.x[at] - x.x[at]));
        CHECK(worst < 1e-13);
        CHECK_NEAR(forms[size % PANEL_WIDTH], squares[size % PANEL_WIDTH], 1e-13);
    }
}

void kernel_tests(void) {
    RUN(cross_entropy_keeps_its_digits_at_any_score);
    RUN(products_match_plain_loops);
    RUN(exact_dot_survives_cancellation);
    RUN(both_factors_solve_the_normal_equations);
    RUN(threads_change_no_bit_of_a_factor);
    RUN(a_panel_is_multiplied_and_solved_back);
}
