#include "linalg/triangle.h"

/* Threads share the rows below a band a stripe at a time, if there are enough for each. */
constexpr int BAND = 64;
constexpr int STRIPE = 32;
constexpr int STRIPES_PER_THREAD = 4;

typedef struct {
    const Kernels *kernels;
    Matrix band, rest;
    const double *prepared;
    atomic_size_t next_row;
} Update;

/* Takes from row j what the rows of its band above it account for. */
static void eliminate(const Matrix *a, size_t band, size_t j, const Kernels *kernels) {
    double factors[BAND];
    for (size_t k = band; k < j; k++)
        factors[k - band] = -row_of(a, k)[j];
    const size_t first = j - j % VECTOR_WIDTH;
    const Matrix above = {row_of(a, band) + first, j - band,
                          round_up(a->count, VECTOR_WIDTH) - first, a->stride};
    kernels->add_rows(&above, factors, row_of(a, j) + first);
}

/* About where the zeros end that a band has beside it, as levels of one category have. */
static size_t first_touched(const Matrix *a, size_t band, size_t end) {
    for (size_t j = end; j < a->count; j++)
        for (size_t i = band; i < end; i++)
            if (row_of(a, i)[j] != 0)
                return j - j % VECTOR_WIDTH;
    return a->count;
}

static void update_stripes(void *state) {
    Update *update = state;
    const size_t size = update->rest.count;
    for (size_t row; (row = atomic_fetch_add(&update->next_row, STRIPE)) < size;)
        update->kernels->add_gram_rows(&update->band,
                                       (Span){(uint32_t)row, (uint32_t)smaller(row + STRIPE, size)},
                                       -1, &update->rest, update->prepared);
}

/* Takes from the rows from `next` on what a finished band accounts for. */
static void update_rest(const Matrix *a, size_t band, size_t next, double *scratch,
                        Workers workers) {
    const size_t size = round_up(a->count, VECTOR_WIDTH) - next,
                 threads = smaller(workers.threads, size / STRIPE / STRIPES_PER_THREAD);
    Update update = {workers.kernels,
                     {row_of(a, band) + next, BAND, size, a->stride},
                     {row_of(a, next) + next, size, size, a->stride},
                     scratch,
                     0};
    workers.kernels->prepare_gram(&update.band, nullptr, scratch);
    if (threads > 1)
        lr_crew_run(workers.crew, (unsigned)threads, update_stripes, &update);
    else
        update_stripes(&update);
}

double lr_cholesky(const Matrix *matrix, PivotRule rule, double *scratch, Workers workers) {
    const size_t size = matrix->count, padded = round_up(size, VECTOR_WIDTH);
    double *diagonal = scratch, least = 1;
    for (size_t j = 0; j < size; j++)
        diagonal[j] = row_of(matrix, j)[j];
    for (size_t band = 0; band < size; band += BAND) {
        const size_t end = smaller(band + BAND, size);
        for (size_t j = band; j < end; j++) {
            double *row = row_of(matrix, j);
            eliminate(matrix, band, j, workers.kernels);
            const double pivot = diagonal[j] > 0 ? row[j] / diagonal[j] : 0;
            least = pivot >= least ? least : pivot;
            const bool is_noise = !(pivot >= (rule == SKIP_WEAK_PIVOTS ? WEAK_PIVOT : NOISE_PIVOT));
            const double root = !is_noise                  ? sqrt(row[j])
                                : rule == SKIP_WEAK_PIVOTS ? 0
                                                           : sqrt(NOISE_PIVOT * diagonal[j]);
            const double inverse = is_noise ? 0 : 1 / root;
            for (size_t k = j + 1; k < size; k++)
                row[k] *= inverse;
            row[j] = root;
        }
        const size_t next = first_touched(matrix, band, end);
        if (next < size)
            update_rest(matrix, band, next, scratch + padded, workers);
    }
    return least;
}
