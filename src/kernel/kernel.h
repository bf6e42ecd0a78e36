/* The inner loops, as a table of functions chosen for the processor at run time. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "base/twofold.h"
#include "kernel/loss.h"

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define INLINE static inline __attribute__((always_inline))
#else
#define PREFETCH(address) (void)(address)
#define INLINE static inline
#endif

/* Widths are multiples of this, and arrays of rows are padded to one. */
constexpr int VECTOR_WIDTH = 8;
constexpr int TEXT_SLACK = 64;     /* text kernels may read this far before and after their text */
constexpr int GRAM_MAX_ROWS = 128; /* in one call */
constexpr int BAND_ROWS = 4;       /* of factors, which share each load of what they multiply */
/* From this width, a product has the same bits from records as from rows. */
constexpr int WIDE_ROW = 512;

typedef struct {
    uint32_t start, end;
} Span;

/* One column of a run of CSV rows. Both strides count items. */
typedef struct {
    const char *text;
    const Span *cells;
    double *values;
    size_t count, cell_stride, value_stride;
    char mark; /* the decimal mark, or 0 to take only whole numbers */
} NumberColumn;

/* Rows of `width` numbers, `stride` apart. */
typedef struct {
    double *x;
    size_t count, width, stride;
} Matrix;

static inline double *row_of(const Matrix *matrix, size_t row) {
    return matrix->x + row * matrix->stride;
}

/* Numbers of a few digits kept, without loss, as 32-bit multiples of a power of ten for each slot.
 * INT32_MIN is a missing one. Slots past a record's numbers have a NaN multiplier. */
typedef struct {
    double *multiplier;
    double *inverse, *inverse_low; /* their sum is 1 / multiplier, to twice the digits */
} Packing;

typedef struct {
    const void *const *rows;
    size_t count;
    const Packing *packing; /* or nullptr for doubles */
    const char *upcoming;   /* as many records again, which will soon be wanted; or nullptr */
} Records;

/* A number x becomes (x - center) × factor or, if x or the center is NaN, `blank`. That one rule
 * fills missing cells, and with a NaN center it also zeroes unused slots and makes x₀ = 1. */
typedef struct {
    double *center, *factor, *blank;
} Scaling;

/* Weighted sums for each slot of a record, of d = x - shift where x is not missing. */
typedef struct {
    const double *shift;
    double *weight, *sum, *squares, *missing, *least, *greatest;
} Moments;

/* What a loss is given and gives back. z, h and slope have one run of `stride` for each output. */
typedef struct {
    size_t count, outputs, stride;
    const double *y, *weight;
    double threshold;
    double *z;
    double *h;
    double *slope;     /* weight × d loss / dz */
    double *curvature; /* weight × d² loss / dz², for one output */
} Scores;

/* Weighted sums over rows. */
typedef struct {
    double weight, loss, cross_entropy, squared_error, absolute_error, residual, wrong;
} LossSums;

/* Rows of X, for one output's θ. */
typedef struct {
    Matrix dense;
    uint32_t *sparse; /* for each row, the places in θ of its other entries, which are all 1 */
    size_t sparse_count;
} DesignRows;

/* What a step of descent works on. Each array is laid out as θ is. */
typedef struct {
    double *theta;
    size_t size;
    double rate;
    const double *free;  /* 1 where θ may move, else 0 */
    const double *ridge; /* the L2 penalty's second derivative, or nullptr to leave that out */
} Descent;

/* The L1 penalty that each parameter has been due so far, and what shrinking has moved it by. */
typedef struct {
    const double *gain, *penalised;
    double *due, *paid;
} Shrinking;

typedef struct {
    const char *name;

    /* Lists where the delimiter, quotes and line ends are, and a tab too if the delimiter is a
     * space. Needs room for size + TEXT_SLACK. Returns whether all bytes are ASCII and not NUL. */
    bool (*find_marks)(const char *text, size_t size, char delimiter, uint32_t *marks);
    /* Converts the cells that are plain decimal numbers. Returns how many it left as NaN. */
    size_t (*parse_numbers)(const NumberColumn *column);

    /* False if a number would not come back the same. Rows are written in order, each with some
     * bytes to spare. */
    bool (*pack)(const Matrix *rows, const Packing *packing, char *packed, size_t packed_size);
    void (*standardise)(const Records *records, const Scaling *scaling, const Matrix *out);
    /* z = Xθ, and sum += Xᵀ factors, for the X that `standardise` would make. */
    void (*multiply_records)(const Records *records, const Scaling *scaling, size_t width,
                             const double *theta, double *z);
    void (*add_records)(const Records *records, const Scaling *scaling, const double *factors,
                        const Matrix *sum);
    /* One slot of each record, with `fill` where it is missing. */
    void (*read_slot)(const Records *records, size_t slot, double fill, double *values);
    void (*add_moments)(const Records *records, const double *weight, size_t width,
                        const Moments *moments);

    /* z = Xθ */
    void (*multiply)(const Matrix *rows, const double *theta, double *z);
    /* sum += Xᵀ factors */
    void (*add_rows)(const Matrix *rows, const double *factors, double *sum);
    /* Likewise for a band of factors, each row of which has its own sum. The sums lie end to end.
     */
    void (*add_rows_by_band)(const Matrix *rows, const double *factors, size_t stride,
                             double *sums);
    /* The upper triangle of `gram` += sign × Xᵀ diag(weight) X. Cells just below the diagonal
     * change too. `scratch` holds GRAM_MAX_ROWS × width. */
    void (*add_gram)(const Matrix *rows, const double *weight, double sign, const Matrix *gram,
                     double *scratch);
    /* The same in two steps, so that threads can share the second by the rows of `gram`. */
    void (*prepare_gram)(const Matrix *rows, const double *weight, double *scratch);
    void (*add_gram_rows)(const Matrix *rows, Span part, double sign, const Matrix *gram,
                          const double *scratch);

    /* These take any size. */
    double (*dot)(const double *a, const double *b, size_t size);
    void (*add_scaled)(double *sum, double factor, const double *x, size_t size);

    Twofold (*exact_dot)(const double *a, const double *b, size_t width);
    void (*exact_add_scaled)(double *high, double *low, Twofold factor, const double *x,
                             size_t width);

    /* `sums` may be nullptr. */
    void (*apply_loss)(const Loss *loss, const Scores *scores, LossSums *sums);
    /* A step on the gradient share × sum. Clears the sum. */
    void (*take_step)(const Descent *descent, double share, double *sum);
    /* A step for each row in turn, on share × weight × its gradient. For one output. */
    void (*step_by_rows)(const Descent *descent, double share, LossFormula formula,
                         const DesignRows *rows, const Scores *scores);
    /* Adds amount × gain to what is due, and moves θ towards 0 by all that is unpaid. */
    void (*shrink)(const Descent *descent, const Shrinking *shrinking, double amount);
} Kernels;

/* The fastest set that the processor can run and the context allows. */
const Kernels *lr_kernels(const lrtrain_context *context);

#if defined(__GNUC__) && defined(__x86_64__)
#define HAVE_X86_KERNELS
extern const Kernels lr_avx2_kernels, lr_avx512_kernels;
#endif

#endif
