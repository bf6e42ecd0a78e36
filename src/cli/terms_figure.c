/* Each θ with its interval. */
#include "cli/gallery.h"

#include "base/bounds.h"

constexpr int MOST_TERMS = 30;
/* The runs share this much of a row's height. */
constexpr double ROW_SHARE = 0.7;

static double effect_of(const lrtrain_term *term) {
    return fabs(term->value * term->unit);
}

/* Neither a bias, nor of the class that the others are measured against. */
static bool is_drawn(const lrtrain_result *result, size_t index) {
    const size_t count = result->term_count / outputs_of(result);
    const bool has_baseline = outputs_of(result) > 1 &&
                              result->settings.model == LRTRAIN_LOGISTIC &&
                              result->settings.l2 <= 0 && result->settings.l1 <= 0;
    return !(result->settings.bias && index % count == 0) && !(has_baseline && index < count);
}

/* The largest effects, in the order of the terms. Returns how many there were to choose from. */
static size_t choose_terms(const lrtrain_result *result, const lrtrain_term **chosen,
                           size_t *count) {
    size_t all = 0;
    for (size_t t = 0; t < result->term_count; t++) {
        if (!is_drawn(result, t))
            continue;
        all++;
        chosen[(*count)++] = &result->terms[t];
        size_t least = 0;
        for (size_t i = 1; i < *count; i++)
            least = effect_of(chosen[i]) < effect_of(chosen[least]) ? i : least;
        if (*count > MOST_TERMS)
            memmove((void *)(chosen + least), (const void *)(chosen + least + 1),
                    (--*count - least) * sizeof(const lrtrain_term *));
    }
    return all;
}

void terms_figure(const Runs *runs, Figure *figure, Arena *arena) {
    const lrtrain_result *lead = runs->best ? runs->best : runs->results[0];
    const lrtrain_term *chosen[MOST_TERMS + 1];
    size_t count = 0, drawn = 1;
    const size_t all = choose_terms(lead, chosen, &count), groups = runs->groups.count;
    const char **names = NEW(arena, const char *, count);
    Series *series = NEW(arena, Series, 2 * groups + 1);
    add_legend(figure, &runs->groups, MARK_POINTS, 0, arena);
    if (arena->failed)
        return;
    for (size_t i = 0; i < count; i++)
        names[i] = label_of(chosen[i], arena);
    const Range rows = {(double)count - 0.5, -0.5};
    series[0] = guide_between((Range){0, 0}, rows, arena);
    bool has_intervals = false;
    for (size_t g = 0; g < groups; g++) {
        const lrtrain_result *result = first_of_group(runs, g);
        const double offset = ROW_SHARE * (((double)g + 0.5) / (double)groups - 0.5);
        Sketch bars = new_sketch(MARK_LINE, runs->groups.items[g].style, 3 * count, arena),
               points = new_sketch(MARK_POINTS, runs->groups.items[g].style, count, arena);
        for (size_t i = 0; result->model && i < count; i++) {
            const lrtrain_term *term = result->terms, *end = term + result->term_count;
            while (term < end && !is_same_term(term, chosen[i]))
                term++;
            if (term == end)
                continue;
            sketch_to(&points, term->value * term->unit, (double)i + offset);
            sketch_to(&bars, term->ci_low * term->unit, (double)i + offset);
            sketch_to(&bars, term->ci_high * term->unit, (double)i + offset);
            sketch_to(&bars, NAN, NAN);
            has_intervals |= !isnan(term->ci_low);
        }
        series[drawn++] = bars.series;
        series[drawn++] = points.series;
    }
    Panel *panel = &figure->panels[figure->panel_count++];
    *panel = (Panel){"θ × the term's standard deviation", "", series, drawn,
                     .row_names = {names, count}};
    frame_series(panel, 0);
    panel->y = rows;
    Phrase caption = {};
    lr_phrase_add(&caption, "%sA term that is 0 or 1 is not scaled, and the bias is left out.",
                  has_intervals          ? "Lines are 95% intervals. "
                  : lead->settings.stats ? ""
                                         : "--stats adds intervals. ");
    if (lead->no_stats)
        lr_phrase_add(&caption, " There are no intervals: %s.", lead->no_stats);
    if (count < all)
        lr_phrase_add(&caption, " These are the largest %zu of %zu.", count, all);
    figure->caption = lr_arena_string(arena, caption.text);
}
