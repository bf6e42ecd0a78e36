#include "design/ranked.h"

#include "base/bits.h"

#include <math.h>
#include <string.h>

/* Whole numbers in the same order as the scores. */
static uint64_t key_of(double z) {
    uint64_t bits;
    z += 0.0;
    memcpy(&bits, &z, sizeof bits);
    return bits ^ ((0 - (bits >> 63)) | (uint64_t)1 << 63);
}

static void insertion_sort(Ranked *rows, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const Ranked row = rows[i];
        size_t place = i;
        for (; place && row.z < rows[place - 1].z; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

/* Deals the rows into buckets that divide their range, and sorts each. It is stable. */
void lr_sort_ranked(Ranked *rows, Ranked *room, size_t count) {
    constexpr int BITS = 8;
    constexpr int BUCKETS = 1 << BITS;
    if (count <= 48) {
        insertion_sort(rows, count);
        return;
    }
    uint64_t least = UINT64_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = key_of(rows[i].z);
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
    }
    if (least == greatest)
        return;
    const int range_bits = 64 - leading_zeros(greatest - least),
              shift = range_bits > BITS ? range_bits - BITS : 0;
    size_t ends[BUCKETS + 1] = {};
    for (size_t i = 0; i < count; i++)
        ends[((key_of(rows[i].z) - least) >> shift) + 1]++;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        ends[bucket + 1] += ends[bucket];
    for (size_t i = 0; i < count; i++)
        room[ends[(key_of(rows[i].z) - least) >> shift]++] = rows[i];
    memcpy(rows, room, count * sizeof *rows);
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++])
        lr_sort_ranked(rows + start, room, ends[bucket] - start);
}

double lr_area_under_curve(Ranked *rows, Ranked *room, size_t count) {
    lr_sort_ranked(rows, room, count);
    double area = 0, positives = 0, negatives = 0;
    for (size_t first = 0, end; first < count; first = end) {
        double tied_positives = 0, tied_negatives = 0;
        for (end = first; end < count && (end == first || rows[end].z == rows[first].z); end++) {
            tied_positives += (fabs(rows[end].weight) + rows[end].weight) / 2;
            tied_negatives += (fabs(rows[end].weight) - rows[end].weight) / 2;
        }
        area += tied_positives * (negatives + tied_negatives / 2);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    return area / (positives * negatives);
}
