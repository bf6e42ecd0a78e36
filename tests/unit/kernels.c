/* The kernels and factors, against plain loops and libm. */
#include "check.h"

#include "linalg/triangle.h"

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
        LossSums sums = {0};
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
        kernels->add_gram(&x, NULL, 1, &gram, NEW(&arena, double, GRAM_MAX_ROWS *width));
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
    enum { SIZE = 139, ROWS = 200 };
    const Kernels *kernels = lr_kernels(&context);
    const Matrix x = random_matrix(ROWS, SIZE), columns = random_matrix(SIZE, ROWS),
                 factors[] = {lr_new_square(SIZE, &arena), lr_new_square(SIZE, &arena)};
    double sums[2][SIZE] = {{0}};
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

void kernel_tests(void) {
    RUN(cross_entropy_keeps_its_digits_at_any_score);
    RUN(products_match_plain_loops);
    RUN(exact_dot_survives_cancellation);
    RUN(both_factors_solve_the_normal_equations);
}
