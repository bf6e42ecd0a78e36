#include "design/reply.h"

#include <string.h>

bool lr_reply_start(Reply *reply, ReplyShape shape, Buffer *room) {
    double *sums = lr_buffer_numbers(room, reply_size(shape));
    if (!sums)
        return false;
    double *least = sums + shape.sums, *high = least + 2 * shape.ranges;
    *reply = (Reply){shape,
                     sums,
                     least,
                     least + shape.ranges,
                     high,
                     high + shape.exact_sums,
                     {high + 2 * shape.exact_sums, shape.factor, shape.factor, shape.factor}};
    memset(sums, 0, reply_size(shape) * sizeof *sums);
    for (size_t i = 0; i < shape.ranges; i++) {
        reply->least[i] = INFINITY;
        reply->greatest[i] = -INFINITY;
    }
    return true;
}

/* A factor stands for its rows, so it is reflected in like any others. */
static void merge_factors(const Matrix *total, const Matrix *part, const Kernels *kernels) {
    const size_t size = total->count;
    if (kernels->dot(total->x, total->x, size * size) == 0) {
        memcpy(total->x, part->x, size * size * sizeof(double));
        return;
    }
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            row_of(part, i)[j] = row_of(part, j)[i];
            row_of(part, j)[i] = 0;
        }
    }
    lr_reflect_rows(total, part, kernels);
}

void lr_reply_merge(const Reply *total, const Reply *part, const Kernels *kernels) {
    const ReplyShape shape = total->shape;
    kernels->add_scaled(total->sums, 1, part->sums, shape.sums);
    for (size_t i = 0; i < shape.ranges; i++)
        widen_range(total, i, part->least[i], part->greatest[i]);
    for (size_t i = 0; i < shape.exact_sums; i++)
        twofold_add_at(total->high + i, total->low + i, (Twofold){part->high[i], part->low[i]});
    if (shape.factor)
        merge_factors(&total->factor, &part->factor, kernels);
}
