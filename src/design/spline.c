#include "design/spline.h"

#include <math.h>

constexpr int ORDER = 4;
constexpr int ENDS = 2;

/* The last knot at or below x that starts a piece. */
static size_t piece_of(const Spline *spline, double x) {
    size_t piece = 0;
    while (piece + 1 < spline->degrees && spline->knots[piece + 1] <= x)
        piece++;
    return piece;
}

/* The four B-splines that are not 0 on the piece, or a derivative of them, by Cox and de Boor:
 *
 *    Bⱼ,ₖ₊₁ = (x - tⱼ) / (tⱼ₊ₖ - tⱼ) Bⱼ,ₖ + (tⱼ₊ₖ₊₁ - x) / (tⱼ₊ₖ₊₁ - tⱼ₊₁) Bⱼ₊₁,ₖ
 *   B′ⱼ,ₖ₊₁ = k [Bⱼ,ₖ / (tⱼ₊ₖ - tⱼ) - Bⱼ₊₁,ₖ / (tⱼ₊ₖ₊₁ - tⱼ₊₁)] */
static void b_splines(const Spline *spline, size_t piece, double x, int derivative,
                      double b[ORDER]) {
    b[0] = 1;
    for (int k = 1; k < ORDER; k++) {
        for (int r = k; r >= 0; r--) {
            const double *t = spline->knots + piece - k + r;
            const double left = r > 0 ? b[r - 1] / (t[k] - t[0]) : 0,
                         right = r < k ? b[r] / (t[k + 1] - t[1]) : 0;
            b[r] = k >= ORDER - derivative ? k * (left - right)
                                           : (x - t[0]) * left + (t[k + 1] - x) * right;
        }
    }
}

/* x ← x - v (vᵀx) / v₀, which is a Householder reflection. */
static void reflect(const double *v, double *x, size_t size) {
    double product = 0;
    for (size_t i = 0; i < size; i++)
        product += v[i] * x[i];
    for (size_t i = 0; i < size; i++)
        x[i] -= v[i] * product / v[0];
}

/* The terms are the combinations of B-splines with no second derivative at either end. The first
 * B-spline is left to the bias, and QR factors of those two constraints give the rest. */
static void find_weights(const Spline *spline, double *room) {
    const size_t size = spline->degrees + ENDS, last = spline->degrees - 1;
    double *constraints[ENDS] = {room + 1, room + size + 2}, *unit = room + 2 * (size + 1);
    b_splines(spline, 0, spline->knots[0], 2, constraints[0] - 1);
    b_splines(spline, last, spline->knots[last + 1], 2, constraints[1] - 1 + last);
    for (size_t end = 0; end < ENDS; end++) {
        double *v = constraints[end] + end, norm = 0;
        for (size_t i = 0; i < size - end; i++)
            norm = hypot(norm, v[i]);
        norm = *v < 0 ? -norm : norm;
        for (size_t i = 0; i < size - end; i++)
            v[i] = v[i] / norm + (i == 0);
        if (end == 0)
            reflect(v, constraints[1], size);
    }
    for (size_t j = 0; j < size; j++) {
        for (size_t i = 0; i < size; i++)
            unit[i] = i == j;
        reflect(constraints[0], unit, size);
        reflect(constraints[1] + 1, unit + 1, size - 1);
        for (size_t term = 0; term < spline->degrees; term++)
            spline->weights[(j + 1) * spline->degrees + term] = unit[ENDS + term];
    }
}

bool lr_spline_from_knots(Spline *spline, const double *knots, size_t degrees, Arena *arena) {
    const size_t count = degrees + ORDER - 1;
    for (size_t i = 0; i < degrees; i++)
        if (!(i == 0 || i + 1 == degrees ? knots[i] < knots[i + 1] : knots[i] <= knots[i + 1]))
            return false;
    double *padded = NEW(arena, double, count + ORDER), *room = NEW(arena, double, 3 * count),
           *weights = NEW(arena, double, count *degrees);
    if (arena->failed)
        return true;
    for (size_t i = 0; i < count + ORDER; i++)
        padded[i] = knots[i < ORDER ? 0 : i < count ? i - (ORDER - 1) : degrees];
    *spline = (Spline){degrees, padded + ORDER - 1, weights};
    find_weights(spline, room);
    return true;
}

void lr_spline_at(const Spline *spline, double x, double *terms, size_t stride) {
    const double within = fmin(fmax(x, spline->knots[0]), spline->knots[spline->degrees]);
    const size_t piece = piece_of(spline, within);
    double values[ORDER], slopes[ORDER] = {};
    b_splines(spline, piece, within, 0, values);
    if (x != within)
        b_splines(spline, piece, within, 1, slopes);
    for (size_t term = 0; term < spline->degrees; term++) {
        double sum = 0;
        for (size_t r = 0; r < ORDER; r++)
            sum += (values[r] + (x - within) * slopes[r]) *
                   spline->weights[(piece + r) * spline->degrees + term];
        terms[term * stride] = sum;
    }
}
