/* Which run is best. */
#include "cli/runs.h"

const char *const ranking_names[RANKINGS] = {"cross_entropy", "mse", "error_rate"};

static double merit(const lrtrain_result *result, Ranking ranking) {
    const lrtrain_metrics *metrics = judged_metrics(result);
    return (const double[]){metrics->cross_entropy, metrics->mse, 1 - metrics->accuracy}[ranking];
}

bool all_have(const Runs *runs, Ranking ranking) {
    for (size_t i = 0; i < runs->count; i++)
        if (isnan(merit(runs->results[i], ranking)))
            return false;
    return true;
}

Tally group_merit(const Runs *runs, const Group *group, Ranking ranking) {
    Tally tally = {};
    for (size_t i = group->first; i < group->first + group->count; i++)
        tally_add(&tally, merit(runs->results[i], ranking));
    return tally;
}

static bool has_a_model(const Runs *runs, const Group *group) {
    for (size_t i = group->first; i < group->first + group->count; i++)
        if (runs->results[i]->model)
            return true;
    return false;
}

const Group *best_group(const Runs *runs, Ranking ranking, size_t *ties) {
    const Group *best = nullptr;
    double least = INFINITY;
    *ties = 0;
    for (size_t g = 0; g < runs->groups.count; g++) {
        const Group *group = &runs->groups.items[g];
        const double mean = group_merit(runs, group, ranking).mean;
        if (!has_a_model(runs, group))
            continue;
        *ties += mean == least;
        if (!best || mean < least)
            best = group, least = mean, *ties = 0;
    }
    return best;
}

void rank_runs(Runs *runs) {
    const lrtrain_result *first = runs->results[0];
    size_t ties;
    runs->ranking = all_have(runs, BY_CROSS_ENTROPY) ? BY_CROSS_ENTROPY
                    : all_have(runs, BY_ERROR_RATE)  ? BY_ERROR_RATE
                                                     : BY_MSE;
    runs->measured_on = first->cv.rows ? "cv" : first->holdout.rows ? "holdout" : "training";
    const Group *group = best_group(runs, runs->ranking, &ties);
    for (size_t i = 0; group && i < group->count; i++) {
        const lrtrain_result *result = runs->results[group->first + i];
        if (result->model &&
            (!runs->best || merit(result, runs->ranking) < merit(runs->best, runs->ranking))) {
            runs->best = result;
            runs->best_name = runs->names[group->first + i];
        }
    }
}
