/* θ and the cross-validated cost along a path of penalties. */
#include "cli/gallery.h"

#include "base/bounds.h"

/* Those that are largest where the path is cut get the colours, and up to this many others a grey
 * line. */
constexpr int MOST_GREY_TERMS = 100;

static Series line_of_term(const lrtrain_result *result, const double *x, size_t t, Mark mark,
                           size_t colour, Arena *arena) {
    Sketch line = new_sketch(mark, (Style){colour, 0}, result->path_count, arena);
    for (size_t i = 0; i < result->path_count; i++)
        sketch_to(&line, x[i], result->path[i].theta[t] * result->terms[t].unit);
    return line.series;
}

static void add_terms(const lrtrain_result *result, const double *x, Figure *figure, Series *series,
                      Arena *arena) {
    const size_t count = result->term_count / outputs_of(result);
    const double *chosen = result->path[result->path_best].theta,
                 *last = result->path[result->path_count - 1].theta;
    bool *is_drawn = NEW(arena, bool, result->term_count);
    for (size_t *drawn = &figure->panels->count; is_drawn && *drawn < BLACK + MOST_GREY_TERMS;
         ++*drawn) {
        size_t best = NOT_FOUND;
        double greatest = 0;
        for (size_t t = 0; t < result->term_count; t++) {
            const double size = fabs((*drawn < BLACK && chosen[t] != 0 ? chosen[t]
                                      : *drawn < BLACK                 ? 1e-9 * last[t]
                                                                       : last[t]) *
                                     result->terms[t].unit);
            if (!is_drawn[t] && !(result->settings.bias && t % count == 0) && size > greatest)
                best = t, greatest = size;
        }
        if (best == NOT_FOUND)
            break;
        is_drawn[best] = true;
        series[*drawn] =
            line_of_term(result, x, best, *drawn < BLACK ? MARK_LINE : MARK_GUIDE, *drawn, arena);
        if (*drawn < BLACK)
            add_key(figure, label_of(&result->terms[best], arena), MARK_LINE, *drawn);
    }
}

void path_figure(const lrtrain_result *result, Figure *figure, Arena *arena) {
    const size_t count = result->path_count;
    const char *label = has_lasso_path(result) ? "log₁₀ of --l1" : "log₁₀ of --l2";
    Series *terms = NEW(arena, Series, BLACK + MOST_GREY_TERMS + 2), *costs = NEW(arena, Series, 4);
    Sketch line = new_sketch(MARK_LINE, (Style){BLACK, 0}, count, arena),
           bars = new_sketch(MARK_GUIDE, (Style){}, 3 * count, arena);
    figure->legend = NEW(arena, Key, BLACK);
    if (arena->failed)
        return;
    for (const lrtrain_penalty *point = result->path; point < result->path + count; point++) {
        const double x = log10(has_lasso_path(result) ? point->l1 : point->l2);
        sketch_to(&line, x, point->cv_cost);
        sketch_to(&bars, x, point->cv_cost - point->cv_se);
        sketch_to(&bars, x, point->cv_cost + point->cv_se);
        sketch_to(&bars, x, NAN);
    }
    costs[0] = bars.series;
    costs[1] = line.series;
    figure->panels[0] = (Panel){label, "θ × standard deviation", terms, .count = 0};
    figure->panels[1] = (Panel){label, "cross-validated cost", costs, .count = 2};
    add_terms(result, line.x, figure, terms, arena);
    for (Panel *panel = figure->panels; panel < figure->panels + 2; panel++) {
        frame_series(panel, 0.05);
        for (size_t dash = 0; dash < 2; dash++) {
            const double x = line.x[dash ? result->path_sparest : result->path_best];
            Series *rule = &(panel == figure->panels ? terms : costs)[panel->count++];
            *rule = guide_between((Range){x, x}, panel->y, arena);
            rule->mark = MARK_LINE;
            rule->style = (Style){BLACK, dash ? 3 : 1};
        }
    }
    figure->panel_count = 2;
    figure->caption = "The dashed line is the penalty that was chosen, and the dotted one the "
                      "largest within one standard error of it. Bars are one standard error.";
}
