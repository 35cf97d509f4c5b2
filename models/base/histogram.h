/* A distribution of latencies in fixed memory. Buckets are geometric, so a quantile has the same small
 * relative error at any scale. Weights may be fractional. A zeroed struct is an empty histogram, and each
 * operation costs in proportion to the range of buckets in use. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_BUCKETS_PER_OCTAVE = 32,
    HISTOGRAM_LOWEST_OCTAVE = -20, /* about a microsecond */
    HISTOGRAM_OCTAVES = 46,        /* up to two years */
    HISTOGRAM_BUCKETS = HISTOGRAM_BUCKETS_PER_OCTAVE * HISTOGRAM_OCTAVES,
};

typedef struct {
    int first, end; /* only buckets in [first, end) hold weight */
    double weight;
    double lowest_s, highest_s; /* no quantile lies outside, so a constant latency is reported exactly */
    double buckets[HISTOGRAM_BUCKETS];
} Histogram;

/* A value's bucket is its exponent and the top five bits of its mantissa. The outer buckets take what lies
 * beyond them. */
static inline int histogram_bucket(double value_s)
{
    const union {
        double value;
        int64_t bits;
    } view = {.value = value_s};
    const int64_t bucket = (view.bits >> 47) - INT64_C(32) * (1023 + HISTOGRAM_LOWEST_OCTAVE);
    return bucket < 0 ? 0 : bucket < HISTOGRAM_BUCKETS ? (int)bucket : HISTOGRAM_BUCKETS - 1;
}

/* Where a bucket begins. */
static inline double histogram_edge_s(int bucket)
{
    const union {
        int64_t bits;
        double value;
    } view = {.bits = (bucket + INT64_C(32) * (1023 + HISTOGRAM_LOWEST_OCTAVE)) << 47};
    return view.value;
}

void histogram_clear(Histogram *histogram);
/* Counts `weight` more between two values, which the caller must spread over their buckets. Returns the first
 * of those. */
double *histogram_extend(Histogram *histogram, double lowest_s, double highest_s, double weight);
void histogram_merge(Histogram *into, const Histogram *from);
void histogram_merge_share(Histogram *into, const Histogram *from, double share);

__attribute__((always_inline)) static inline void histogram_add(Histogram *histogram, double value_s,
                                                                double weight)
{
    if (value_s > histogram->lowest_s && value_s < histogram->highest_s) {
        histogram->weight += weight;
        histogram->buckets[histogram_bucket(value_s)] += weight;
    } else if (weight > 0) {
        *histogram_extend(histogram, value_s, value_s, weight) += weight;
    }
}

/* The value below which `share` of the weight lies; NAN if the histogram is empty. */
double histogram_quantile_s(const Histogram *histogram, double share);
