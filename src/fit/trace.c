/* The record of where θ went. */
#include "fit/solver.h"

/* A path has every one of its first so many epochs, and then as many each time that they double. */
constexpr int PATH_DETAIL = 128;

static void add_entry(const Problem *problem, Solution *solution, const double *theta,
                      lrtrain_step step) {
    const Design *design = problem->objective.design;
    if (trace_is_full(solution))
        return;
    lr_buffer_add(&solution->steps, &step, sizeof step);
    double *raw = lr_buffer_room(&solution->thetas, theta_size(design) * sizeof *raw);
    if (!raw)
        return;
    for (size_t j = 0; j < theta_size(design); j += design->parameters)
        lr_theta_to_file_units(design, theta + j, raw + j);
    solution->thetas.size += theta_size(design) * sizeof *raw;
}

void lr_trace_step(const Problem *problem, Solution *solution, const double *theta,
                   const Block *row) {
    if (problem->settings.trace != LRTRAIN_TRACE_STEPS)
        return;
    lrtrain_step step = {epochs_done(solution) + 1, 0, NAN, NAN, NAN, nullptr};
    if (row)
        step.row = 1 + row_index(problem->objective.rows.table, *row->records);
    if (row && row->design->response->outputs == 1)
        step = (lrtrain_step){step.epoch, step.row, *row->z, *row->h, *row->y - *row->h, nullptr};
    add_entry(problem, solution, theta, step);
}

bool lr_trace_epoch(const Problem *problem, Solution *solution, bool is_last) {
    const lrtrain_settings *settings = &problem->settings;
    const size_t epoch = epochs_done(solution);
    const bool is_wanted =
        settings->trace == LRTRAIN_TRACE_STEPS
            ? !is_last && (!epoch || settings->batch_size < 0)
            : settings->trace && (is_last || epoch % (1 + epoch / PATH_DETAIL) == 0);
    if (is_wanted)
        add_entry(problem, solution, solution->at.theta,
                  (lrtrain_step){epoch, 0, NAN, NAN, NAN, nullptr});
    if (trace_is_full(solution))
        return BAD_USAGE(error_of(&problem->objective),
                         "the trace of theta passes its limit of %d MiB in epoch %zu; use fewer "
                         "--epochs, rows or features",
                         MOST_TRACE_MIB, epoch);
    return buffer_ok(&solution->steps, error_of(&problem->objective)) &&
           buffer_ok(&solution->thetas, error_of(&problem->objective));
}
