/* Both costs along a line through the optimum. */
#include "cli/curves.h"

bool landscape_figure(Session *session, const lrtrain_table *table,
                      const lrtrain_settings *settings, Figure *figure) {
    constexpr int POINTS = 181;
    const bool has_start = settings->init_count || settings->init_model;
    const double first = has_start ? -1 : -4, last = has_start ? 2 : 5;
    Arena *arena = &session->arena;
    Curve line;
    lrtrain_measures *measures = NEW(arena, lrtrain_measures, POINTS);
    Series *series = NEW(arena, Series, 2);
    if (!allocate_curve(&line, POINTS, arena))
        return out_of_memory(&session->context.error);
    for (size_t i = 0; i < POINTS; i++)
        line.epochs[i] = first + (last - first) * (double)i / (POINTS - 1);
    if (!lrtrain_landscape(&session->context, table, settings, line.epochs, POINTS, measures))
        return false;
    for (size_t i = 0; i < POINTS; i++) {
        line.measures[CROSS_ENTROPY][i] = measures[i].cross_entropy;
        line.measures[MSE][i] = measures[i].mse / 2;
    }
    *figure = (Figure){.title = title_of(session, "The cost along a line through the optimum:",
                                         lrtrain_table_describe(table)->name)};
    for (Measure measure = CROSS_ENTROPY; measure <= MSE; measure++) {
        Series *own = &series[measure - CROSS_ENTROPY];
        *own = (Series){.x = line.epochs,
                        .y = line.measures[measure],
                        .count = POINTS,
                        .style.colour = measure - CROSS_ENTROPY};
        if (!isnan(*own->y))
            figure->panels[figure->panel_count++] = (Panel){
                "θ along the line (0 = start, 1 = best fit)",
                measure == MSE ? "cost J: half the mean squared error" : "cost J: cross-entropy",
                own, .count = 1};
    }
    return arena_ok(arena, &session->context.error);
}
