/* A distribution of latencies in fixed memory. Buckets are geometric, so a quantile has the same small
 * relative error at any scale. Weights may be fractional. A zeroed struct is an empty histogram, and each
 * operation costs in proportion to the range of buckets in use. */
#pragma once

enum {
    HISTOGRAM_BUCKETS_PER_OCTAVE = 32,
    HISTOGRAM_LOWEST_OCTAVE = -20, /* about a microsecond */
    HISTOGRAM_OCTAVES = 46,        /* up to two years */
    HISTOGRAM_BUCKETS = HISTOGRAM_BUCKETS_PER_OCTAVE * HISTOGRAM_OCTAVES,
};

typedef struct {
    int first, end; /* only buckets in [first, end) hold weight */
    double weight;
    double buckets[HISTOGRAM_BUCKETS];
} Histogram;

void histogram_clear(Histogram *histogram);
void histogram_add(Histogram *histogram, double value_s, double weight);
void histogram_merge(Histogram *into, const Histogram *from);

/* The value below which `share` of the weight lies; NAN if the histogram is empty. */
double histogram_quantile_s(const Histogram *histogram, double share);
