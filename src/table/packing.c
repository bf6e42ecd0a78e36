#include "table/table.h"

#include "base/decimal.h"

constexpr int MOST_DECIMALS = 9;

/* Enough decimals for the slot's values so far, and a few more if they are small. NaN if that
 * leaves too little room for larger ones. */
static double choose_multiplier(const char *records, size_t count, const Layout *layout,
                                size_t slot) {
    int decimals = 0;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = number_of(record_at(records, i, layout), slot, layout);
        if (isnan(x))
            continue;
        largest = fmax(largest, fabs(x));
        while (rint(x * lr_exact_power_of_ten[decimals]) / lr_exact_power_of_ten[decimals] != x)
            if (++decimals > MOST_DECIMALS)
                return NAN;
    }
    while (fmax(largest, 100) * lr_exact_power_of_ten[decimals + 1] < 2e6)
        decimals++;
    return largest * lr_exact_power_of_ten[decimals] < 5e8 ? lr_exact_power_of_ten[decimals]
                                                           : (double)NAN;
}

Layout lr_packed_layout(const char *records, size_t count, Layout layout, Arena *arena) {
    const size_t width = round_up(layout.numbers, VECTOR_WIDTH);
    const Packing chosen = {NEW(arena, double, width), NEW(arena, double, width),
                            NEW(arena, double, width)};
    Packing *packing = NEW(arena, Packing, 1);
    if (!packing)
        return layout;
    for (size_t slot = 0; slot < width; slot++) {
        const double multiplier =
            slot < layout.numbers ? choose_multiplier(records, count, &layout, slot) : (double)NAN;
        if (slot < layout.numbers && isnan(multiplier))
            return layout;
        chosen.multiplier[slot] = multiplier;
        chosen.inverse[slot] = 1 / multiplier;
        chosen.inverse_low[slot] = fma(-chosen.inverse[slot], multiplier, 1) / multiplier;
    }
    *packing = chosen;
    const size_t saved = layout.numbers * (sizeof(double) - sizeof(int32_t));
    return (Layout){layout.size - saved,        layout.numbers, layout.weight_slot,
                    layout.code_offset - saved, packing,        layout.has_group};
}

bool lr_pack_records(char *records, size_t count, const Layout *from, const Layout *to,
                     char *packed, const Kernels *kernels) {
    const Matrix numbers = {(double *)(void *)records, count, round_up(from->numbers, VECTOR_WIDTH),
                            from->size / sizeof(double)};
    if (!kernels->pack(&numbers, to->packing, packed, to->size))
        return false;
    for (size_t i = 0; to->size > to->code_offset && i < count; i++)
        memcpy(packed + i * to->size + to->code_offset,
               records + i * from->size + from->code_offset, to->size - to->code_offset);
    return true;
}
