#include "linalg/panel.h"

/* So few zeros are quicker to multiply by than to pass over, if the run then has so many cells. */
enum { LONGEST_GAP = 8, FEWEST_CELLS = 4 };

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

Pattern lr_pattern_of(const Matrix *matrix, const Kernels *kernels, Arena *arena) {
    Pattern pattern = {*matrix, kernels, .starts = NEW(arena, size_t, 2 * matrix->count + 1)};
    Buffer runs = {0};
    lr_mirror(matrix);
    for (size_t i = 0; pattern.starts && i < matrix->count; i++) {
        list_runs(row_of(matrix, i), 0, i, &runs);
        pattern.starts[2 * i + 1] = runs.size / sizeof(CellRun);
        list_runs(row_of(matrix, i), i + 1, matrix->count, &runs);
        pattern.starts[2 * i + 2] = runs.size / sizeof(CellRun);
    }
    arena->failed |= runs.failed;
    pattern.runs = runs.size ? lr_arena_copy(arena, runs.data, runs.size) : NULL;
    lr_buffer_free(&runs);
    return pattern;
}

typedef enum { BEFORE_DIAGONAL, AFTER_DIAGONAL } Side;

/* sum += Σ aᵢⱼ Xⱼ, over the j on one side of i, from `first` on. */
static void add_side(const Pattern *a, size_t i, Side side, size_t first, double *panel,
                     double *restrict sum) {
    for (size_t r = a->starts[2 * i + side]; r < a->starts[2 * i + side + 1]; r++) {
        const CellRun run = a->runs[r];
        const size_t start = larger(run.columns.start, first);
        double *x = panel + start * PANEL_WIDTH;
        if (start >= run.columns.end)
            continue;
        if (run.columns.end == run.columns.start + 1)
            for (size_t v = 0; v < PANEL_WIDTH; v++)
                sum[v] += run.value * x[v];
        else
            a->kernels->add_rows(&(Matrix){x, run.columns.end - start, PANEL_WIDTH, PANEL_WIDTH},
                                 row_of(&a->matrix, i) + start, sum);
    }
}

/* Xᵢ ← (Xᵢ - Σ rᵢⱼ Xⱼ) / rᵢᵢ */
static void substitute(const Pattern *factor, size_t i, Side side, size_t first, double *panel) {
    double *x = panel + i * PANEL_WIDTH, sum[PANEL_WIDTH] = {0};
    const double diagonal = row_of(&factor->matrix, i)[i];
    add_side(factor, i, side, first, panel, sum);
    for (size_t v = 0; v < PANEL_WIDTH; v++)
        x[v] = diagonal != 0 ? (x[v] - sum[v]) / diagonal : 0;
}

void lr_panel_solve_transposed(const Pattern *factor, double *panel) {
    const size_t count = factor->matrix.count;
    size_t zeros = 0; /* at the start, which stay so */
    while (zeros < count * PANEL_WIDTH && panel[zeros] == 0)
        zeros++;
    for (size_t i = zeros / PANEL_WIDTH; i < count; i++)
        substitute(factor, i, BEFORE_DIAGONAL, zeros / PANEL_WIDTH, panel);
}

void lr_panel_solve_upper(const Pattern *factor, double *panel) {
    for (size_t i = factor->matrix.count; i-- > 0;)
        substitute(factor, i, AFTER_DIAGONAL, 0, panel);
}

void lr_panel_multiply(const Pattern *symmetric, double *panel, double *product) {
    for (size_t i = 0; i < symmetric->matrix.count; i++, product += PANEL_WIDTH) {
        for (size_t v = 0; v < PANEL_WIDTH; v++)
            product[v] = row_of(&symmetric->matrix, i)[i] * panel[i * PANEL_WIDTH + v];
        add_side(symmetric, i, BEFORE_DIAGONAL, 0, panel, product);
        add_side(symmetric, i, AFTER_DIAGONAL, 0, panel, product);
    }
}

void lr_panel_forms(const Pattern *symmetric, double *panel, double forms[PANEL_WIDTH]) {
    memset(forms, 0, PANEL_WIDTH * sizeof *forms);
    for (size_t i = 0; i < symmetric->matrix.count; i++) {
        const double *x = panel + i * PANEL_WIDTH, diagonal = row_of(&symmetric->matrix, i)[i];
        double sum[PANEL_WIDTH] = {0};
        add_side(symmetric, i, AFTER_DIAGONAL, 0, panel, sum);
        for (size_t v = 0; v < PANEL_WIDTH; v++)
            forms[v] += x[v] * (diagonal * x[v] + 2 * sum[v]);
    }
}

void lr_panel_squares(const double *panel, size_t rows, double squares[PANEL_WIDTH]) {
    memset(squares, 0, PANEL_WIDTH * sizeof *squares);
    for (const double *x = panel; x < panel + rows * PANEL_WIDTH; x += PANEL_WIDTH)
        for (size_t v = 0; v < PANEL_WIDTH; v++)
            squares[v] += x[v] * x[v];
}
