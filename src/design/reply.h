/* What a pass finds in some rows. Replies of one shape merge into the reply of all their rows,
 * with no knowledge of what was asked, so it does not matter where each was made. */
#ifndef DESIGN_REPLY_H
#define DESIGN_REPLY_H

#include "linalg/triangle.h"

typedef struct {
    size_t sums;
    size_t ranges;     /* a least and a greatest each */
    size_t exact_sums; /* a high and a low each */
    size_t factor;     /* the side of a triangle R, with RᵀR the sum */
} ReplyShape;

typedef struct {
    ReplyShape shape;
    double *sums, *least, *greatest, *high, *low;
    Matrix factor;
} Reply;

/* In doubles. */
static inline size_t reply_size(ReplyShape shape) {
    return shape.sums + 2 * shape.ranges + 2 * shape.exact_sums + shape.factor * shape.factor;
}

/* Lays out the reply of no rows in the buffer. False if memory runs out. */
bool lr_reply_start(Reply *reply, ReplyShape shape, Buffer *room);
/* May destroy `part`. */
void lr_reply_merge(const Reply *total, const Reply *part, const Kernels *kernels);

/* A sum of ones, which a reply from elsewhere need not be. */
static inline size_t count_in(double sum) {
    return sum > 0 && sum < (double)(SIZE_MAX / 2) ? (size_t)sum : 0;
}

static inline void widen_range(const Reply *reply, size_t index, double least, double greatest) {
    reply->least[index] = least < reply->least[index] ? least : reply->least[index];
    reply->greatest[index] = greatest > reply->greatest[index] ? greatest : reply->greatest[index];
}

#endif
