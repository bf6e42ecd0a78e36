/* The contours of each loss, with the paths of the runs that descend it. */
#include "cli/gallery.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "train/surface.h"

static const char *explain(const Surface *surface, const Runs *runs, Arena *arena) {
    const lrtrain_result *first = runs->results[0];
    Phrase text = {};
    lr_phrase_add(&text, "Darker is higher. Each path runs from a ring to a dot, with θ %s.",
                  scaling_phrase(&first->settings));
    if (!surface->terms[0])
        lr_phrase_add(&text,
                      " This is a slice of %zu dimensions. The paths are projected on it, and it "
                      "holds %.0f%% of their squared distance from the best fit.",
                      first->term_count, floor(100 * surface->share_shown + 1e-6));
    if (surface->rows < first->training.rows)
        lr_phrase_add(&text, " The cost is that of about %zu sampled rows.", surface->rows);
    for (size_t i = 0; !surface->is_penalised && i < runs->count; i++)
        if (runs->results[i]->settings.l2 > 0 || runs->results[i]->settings.l1 > 0)
            return lr_arena_format(arena, "%s The penalties differ, and are left out.", text.text);
    return lr_arena_string(arena, text.text);
}

static void add_panel(const Surface *surface, const Runs *runs, lrtrain_loss loss, Figure *figure,
                      Arena *arena) {
    const double *heights = loss == LRTRAIN_CROSS_ENTROPY ? surface->cross_entropy
                            : loss == LRTRAIN_MSE         ? surface->mse
                                                          : surface->error_rate;
    Series *series = NEW(arena, Series, runs->groups.count + 1);
    size_t count = 0;
    /* Only a convex cost is sure to have its minimum there. */
    const bool has_star =
        surface->has_optimum &&
        loss == (runs->results[0]->settings.model == LRTRAIN_LINEAR ? LRTRAIN_MSE
                                                                    : LRTRAIN_CROSS_ENTROPY);
    if (series && has_star)
        series[count++] = (Series){MARK_STAR, .x = &surface->optimum[0], &surface->optimum[1], 1};
    for (size_t g = 0; series && g < runs->groups.count; g++)
        if (first_of_group(runs, g)->settings.loss == loss)
            series[count++] =
                (Series){MARK_TRAIL, runs->groups.items[g].style, surface->trails[g].x,
                         surface->trails[g].y, .count = surface->trails[g].count};
    if (count == has_star)
        return;
    if (has_star)
        add_key(figure, "minimum", MARK_STAR, 0);
    Range range = range_of(heights, (size_t)SURFACE_SIDE * SURFACE_SIDE);
    range.low = has_star ? fmin(range.low, surface->least) : range.low;
    figure->panels[figure->panel_count++] =
        (Panel){surface->terms[0] ? lr_arena_format(arena, "θ of %s", surface->terms[0])
                                  : "from the start to the best fit",
                surface->terms[0] ? lr_arena_format(arena, "θ of %s", surface->terms[1])
                                  : "where the paths stray most",
                series,
                count,
                lr_arena_format(arena, "%s%s, from %s to %s",
                                loss == LRTRAIN_CROSS_ENTROPY ? "cross-entropy"
                                : loss == LRTRAIN_MSE         ? "½ MSE"
                                                              : "error rate",
                                surface->is_penalised ? " + penalty" : "",
                                lr_rounded_numeral(range.low, 3).text,
                                lr_rounded_numeral(range.high, 3).text),
                {surface->left, surface->left + surface->width},
                {surface->bottom, surface->bottom + surface->width},
                .relief = {heights, SURFACE_SIDE}};
}

bool surface_figure(Session *session, const Runs *runs, Figure *figure) {
    static const lrtrain_loss losses[] = {LRTRAIN_CROSS_ENTROPY, LRTRAIN_MSE, LRTRAIN_LOSS_AUTO};
    Arena *arena = &session->arena;
    Surface *surface = NEW(arena, Surface, 1);
    const lrtrain_result **shown = NEW(arena, const lrtrain_result *, runs->groups.count);
    for (size_t g = 0; shown && g < runs->groups.count; g++)
        shown[g] = first_of_group(runs, g);
    if (!arena_ok(arena, &session->context.error) ||
        !lr_surface(&session->context, runs->table, shown, runs->groups.count, surface, arena))
        return false;
    add_legend(figure, &runs->groups, MARK_LINE, 1, arena);
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        add_panel(surface, runs, losses[i], figure, arena);
    figure->caption = explain(surface, runs, arena);
    return true;
}
