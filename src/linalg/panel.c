#include "linalg/panel.h"

/* So few zeros are quicker to multiply by than to pass over, if the run then has so many cells. */
constexpr int LONGEST_GAP = 8;
constexpr int FEWEST_CELLS = 4;
/* A band is quicker to multiply whole if at least one cell in so many is not 0. */
constexpr int BLOCK_SHARE = 8;

static void list_runs(const double *row, size_t first, size_t end, Buffer *runs) {
    for (size_t start = first; start < end; start++) {
        if (row[start] == 0)
            continue;
        size_t last = start, cells = 1;
        for (size_t j = start + 1; j < end && j <= last + 1 + LONGEST_GAP; j++) {
            cells += row[j] != 0;
            last = row[j] != 0 ? j : last;
        }
        last = cells < FEWEST_CELLS ? start : last;
        const CellRun run = {{(uint32_t)start, (uint32_t)last + 1}, row[start]};
        lr_buffer_add(runs, &run, sizeof run);
        start = last;
    }
}

typedef enum { BEFORE_DIAGONAL, AFTER_DIAGONAL, SIDES } Side;

static size_t end_of_band(const Matrix *matrix, size_t band) {
    return smaller(band + BAND_ROWS, matrix->count);
}

static Span side_of(const Matrix *matrix, size_t band, Side side) {
    return side == BEFORE_DIAGONAL
               ? (Span){0, (uint32_t)band}
               : (Span){(uint32_t)end_of_band(matrix, band), (uint32_t)matrix->count};
}

/* From a side's first cell that is not 0 to its last, if enough are not; or else empty. */
static Span find_block(const Matrix *matrix, size_t band, Span side) {
    size_t start = side.end, end = side.start, cells = 0;
    for (size_t i = band; i < end_of_band(matrix, band); i++) {
        for (size_t j = side.start; j < side.end; j++) {
            if (row_of(matrix, i)[j] == 0)
                continue;
            cells++;
            start = smaller(start, j);
            end = larger(end, j + 1);
        }
    }
    return cells && BLOCK_SHARE * cells >= BAND_ROWS * (end - start)
               ? (Span){(uint32_t)start, (uint32_t)end}
               : (Span){0, 0};
}

static Span *block_of(const Pattern *pattern, size_t row, Side side) {
    return &pattern->blocks[row / BAND_ROWS * SIDES + side];
}

Pattern lr_pattern_of(const Matrix *matrix, const Kernels *kernels, Arena *arena) {
    Pattern pattern = {*matrix, kernels,
                       NEW(arena, Span, SIDES * divide_up(matrix->count, BAND_ROWS)),
                       .starts = NEW(arena, size_t, SIDES * matrix->count + 1)};
    Buffer runs = {};
    lr_mirror(matrix);
    for (size_t i = 0; !arena->failed && i < matrix->count; i++) {
        for (Side side = BEFORE_DIAGONAL; side < SIDES; side++) {
            const Span columns = side_of(matrix, i - i % BAND_ROWS, side);
            Span *block = block_of(&pattern, i, side);
            if (i % BAND_ROWS == 0)
                *block = find_block(matrix, i, columns);
            if (!block->end)
                list_runs(row_of(matrix, i), columns.start, columns.end, &runs);
            pattern.starts[SIDES * i + side + 1] = runs.size / sizeof(CellRun);
        }
    }
    arena->failed |= runs.failed;
    pattern.runs = runs.size ? lr_arena_copy(arena, runs.data, runs.size) : nullptr;
    lr_buffer_free(&runs);
    return pattern;
}

static void add_cell(double *restrict sum, double cell, const double *restrict x) {
    for (size_t v = 0; v < PANEL_WIDTH; v++)
        sum[v] += cell * x[v];
}

static Matrix rows_of(double *panel, size_t start, size_t end) {
    return (Matrix){panel + start * PANEL_WIDTH, end - start, PANEL_WIDTH, PANEL_WIDTH};
}

static void add_runs(const Pattern *a, size_t i, Side side, size_t first, double *panel,
                     double *sum) {
    for (size_t r = a->starts[SIDES * i + side]; r < a->starts[SIDES * i + side + 1]; r++) {
        const CellRun run = a->runs[r];
        const size_t start = larger(run.columns.start, first);
        if (start >= run.columns.end)
            continue;
        const Matrix x = rows_of(panel, start, run.columns.end);
        if (run.columns.end == run.columns.start + 1)
            add_cell(sum, run.value, x.x);
        else
            a->kernels->add_rows(&x, row_of(&a->matrix, i) + start, sum);
    }
}

/* For each row i of the band, its sum += Σ aᵢⱼ Xⱼ, over the j of one side from `first` on. */
static void add_side(const Pattern *a, size_t band, Side side, size_t first, double *panel,
                     BandSums sums) {
    const Span block = *block_of(a, band, side);
    const size_t start = larger(block.start, first);
    if (start < block.end) {
        const Matrix x = rows_of(panel, start, block.end);
        a->kernels->add_rows_by_band(&x, row_of(&a->matrix, band) + start, a->matrix.stride, *sums);
    }
    for (size_t i = band; i < end_of_band(&a->matrix, band); i++)
        add_runs(a, i, side, first, panel, sums[i - band]);
}

/* Likewise for one row, over some j within its band. */
static void add_cells(const Pattern *a, size_t i, size_t start, size_t end, const double *panel,
                      double *sum) {
    for (size_t j = start; j < end; j++)
        if (row_of(&a->matrix, i)[j] != 0)
            add_cell(sum, row_of(&a->matrix, i)[j], panel + j * PANEL_WIDTH);
}

/* Xᵢ ← (Xᵢ - Σ rᵢⱼ Xⱼ) / rᵢᵢ */
static void substitute(const Pattern *factor, size_t i, const double *sum, double *panel) {
    double *x = panel + i * PANEL_WIDTH;
    const double diagonal = row_of(&factor->matrix, i)[i];
    for (size_t v = 0; v < PANEL_WIDTH; v++)
        x[v] = diagonal != 0 ? (x[v] - sum[v]) / diagonal : 0;
}

void lr_panel_solve_transposed(const Pattern *factor, double *panel) {
    const size_t count = factor->matrix.count;
    size_t zeros = 0; /* at the start, which stay so */
    while (zeros < count * PANEL_WIDTH && panel[zeros] == 0)
        zeros++;
    const size_t first = zeros / PANEL_WIDTH;
    for (size_t band = first - first % BAND_ROWS; band < count; band += BAND_ROWS) {
        BandSums sums = {{}};
        add_side(factor, band, BEFORE_DIAGONAL, first, panel, sums);
        for (size_t i = band; i < end_of_band(&factor->matrix, band); i++) {
            add_cells(factor, i, band, i, panel, sums[i - band]);
            substitute(factor, i, sums[i - band], panel);
        }
    }
}

void lr_panel_solve_upper(const Pattern *factor, double *panel) {
    for (size_t band = round_up(factor->matrix.count, BAND_ROWS); band > 0;) {
        band -= BAND_ROWS;
        const size_t end = end_of_band(&factor->matrix, band);
        BandSums sums = {{}};
        add_side(factor, band, AFTER_DIAGONAL, 0, panel, sums);
        for (size_t i = end; i-- > band;) {
            add_cells(factor, i, i + 1, end, panel, sums[i - band]);
            substitute(factor, i, sums[i - band], panel);
        }
    }
}

void lr_panel_multiply(const Pattern *symmetric, double *panel, double *product) {
    for (size_t band = 0; band < symmetric->matrix.count; band += BAND_ROWS) {
        const size_t end = end_of_band(&symmetric->matrix, band);
        BandSums sums = {{}};
        add_side(symmetric, band, BEFORE_DIAGONAL, 0, panel, sums);
        add_side(symmetric, band, AFTER_DIAGONAL, 0, panel, sums);
        for (size_t i = band; i < end; i++)
            add_cells(symmetric, i, band, end, panel, sums[i - band]);
        memcpy(product + band * PANEL_WIDTH, sums, (end - band) * sizeof *sums);
    }
}

void lr_panel_forms(const Pattern *symmetric, double *panel, double forms[PANEL_WIDTH]) {
    memset(forms, 0, PANEL_WIDTH * sizeof *forms);
    for (size_t band = 0; band < symmetric->matrix.count; band += BAND_ROWS) {
        const size_t end = end_of_band(&symmetric->matrix, band);
        BandSums sums = {{}};
        add_side(symmetric, band, AFTER_DIAGONAL, 0, panel, sums);
        for (size_t i = band; i < end; i++) {
            const double *x = panel + i * PANEL_WIDTH, diagonal = row_of(&symmetric->matrix, i)[i];
            add_cells(symmetric, i, i + 1, end, panel, sums[i - band]);
            for (size_t v = 0; v < PANEL_WIDTH; v++)
                forms[v] += x[v] * (diagonal * x[v] + 2 * sums[i - band][v]);
        }
    }
}

void lr_panel_squares(const double *panel, size_t rows, double squares[PANEL_WIDTH]) {
    memset(squares, 0, PANEL_WIDTH * sizeof *squares);
    for (const double *x = panel; x < panel + rows * PANEL_WIDTH; x += PANEL_WIDTH)
        for (size_t v = 0; v < PANEL_WIDTH; v++)
            squares[v] += x[v] * x[v];
}
