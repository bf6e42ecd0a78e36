/* The figures that --figure and --report draw of fitted models. */
#ifndef CLI_GALLERY_H
#define CLI_GALLERY_H

#include "cli/report.h"

/* In the order of figure_names. */
typedef enum {
    FIGURE_FIT,
    FIGURE_SURFACE,
    FIGURE_SCORES,
    FIGURE_TERMS,
    FIGURE_PATH,
    FIGURE_KINDS
} FigureKind;

/* gallery.c. Before training: refuses a figure that cannot apply, and has the runs keep what the
 * outputs need. */
bool plan_figures(Session *session, Runs *runs);
/* Fills each --figure's file, and adds every figure that applies to the page, unless it is nullptr.
 */
bool draw_figures(Session *session, const Runs *runs, const Page *page);
/* Of a file's scores under a saved model. */
void draw_evaluation(Session *session, const lrtrain_evaluation *evaluation, const Page *page);

/* Each of the rest leaves a failure to find memory in the arena. */
void fit_figure(lrtrain_context *context, const Runs *runs, Figure *figure, Arena *arena);
void terms_figure(const Runs *runs, Figure *figure, Arena *arena);
void path_figure(const lrtrain_result *result, Figure *figure, Arena *arena);
bool surface_figure(Session *session, const Runs *runs, Figure *figure);

/* One model's rows, for scores_figure.c. */
typedef struct {
    const lrtrain_score *score; /* nullptr after divergence */
    lrtrain_model_kind model;
    size_t classes;
} Scored;

/* With one for each group. */
void scores_figure(const Scored *scored, const Groups *groups, const char *rows, Figure *figure,
                   Arena *arena);
/* For two classes. */
void put_thresholds(const Page *page, const Scored *scored);

/* More dots than this add bytes, and nothing to see. */
constexpr int MOST_DOTS = 2000;
/* Scores are drawn from up to this many rows. */
constexpr int SAMPLED_ROWS = 1'000'000;

/* Picks this share of the indices. Steps of the golden ratio miss any period in the rows. */
static inline bool is_among_dots(size_t index, double share) {
    const double turns = (double)index * 0.6180339887498949;
    return turns - floor(turns) < share;
}

#endif
