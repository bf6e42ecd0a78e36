#include "fit/margins.h"

static void measure_margins(const Request *request, const Block *block, const Reply *reply,
                            double *) {
    const size_t outputs = request->design->response->outputs;
    lr_block_score(block, request->vector);
    for (size_t i = 0; i < block->count; i++) {
        const size_t own = outputs > 1 ? (size_t)block->y[i] : outputs;
        for (size_t k = 0; k < outputs; k++) {
            const double z = block->z[k * block->stride + i];
            const double margin = outputs > 1         ? block->z[own * block->stride + i] - z
                                  : block->y[i] > 0.5 ? z
                                                      : -z;
            if (k != own)
                widen_range(reply, 0, margin, margin);
        }
    }
}

static Needs needs_of_margins(const Request *request, const Rows *rows) {
    const size_t outputs = request->design->response->outputs;
    return (Needs){.reply.ranges = 1,
                   .vector = theta_size(request->design),
                   .is_absurd = outputs > 1 && outputs != rows->response->class_count};
}

const Question lr_margins_question = {"margins", measure_margins, needs_of_margins, SEES_PRODUCTS};

bool lr_margins(const Objective *objective, const double *direction, Margins *margins) {
    const Request request = {&lr_margins_question, .design = objective->design,
                             .vector = direction};
    const Reply *reply = lr_pass(objective->executor, &objective->rows, &request);
    if (reply)
        *margins = (Margins){*reply->least, *reply->greatest};
    return reply != nullptr;
}

/* No less than the size of any margin, from the columns' ranges alone. */
static double margin_bound(const Design *design, const double *direction) {
    double bound = 0;
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++)
        for (size_t j = term->parameter; j < theta_size(design); j += design->parameters)
            bound += greatest_size(term) * fabs(direction[j]);
    return bound;
}

bool lr_margin_change(const Objective *objective, const double *direction, double enough,
                      double *change) {
    Margins margins;
    *change = margin_bound(objective->design, direction);
    if (*change <= enough)
        return true;
    if (!lr_margins(objective, direction, &margins))
        return false;
    *change = fmax(margins.greatest, -margins.least);
    return true;
}
