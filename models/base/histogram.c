#include "models/base/histogram.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static_assert(HISTOGRAM_BUCKETS_PER_OCTAVE == 32, "histogram_bucket takes five bits of the mantissa");

void histogram_clear(Histogram *histogram)
{
    memset(&histogram->buckets[histogram->first], 0,
           (size_t)(histogram->end - histogram->first) * sizeof(double));
    histogram->first = histogram->end = 0;
    histogram->weight = histogram->lowest_s = histogram->highest_s = 0;
}

double *histogram_extend(Histogram *histogram, double lowest_s, double highest_s, double weight)
{
    assert(lowest_s >= 0 && highest_s >= lowest_s && weight > 0);
    if (histogram->end == 0 || lowest_s < histogram->lowest_s) {
        histogram->lowest_s = lowest_s;
        histogram->first = histogram_bucket(lowest_s);
    }
    if (histogram->end == 0 || highest_s > histogram->highest_s) {
        histogram->highest_s = highest_s;
        histogram->end = histogram_bucket(highest_s) + 1;
    }
    histogram->weight += weight;
    return &histogram->buckets[histogram_bucket(lowest_s)];
}

void histogram_merge_share(Histogram *into, const Histogram *from, double share)
{
    assert(into != from);
    if (share * from->weight > 0) {
        double *restrict buckets =
            histogram_extend(into, from->lowest_s, from->highest_s, share * from->weight);
        for (int i = 0; i < from->end - from->first; i++) {
            buckets[i] += share * from->buckets[from->first + i];
        }
    }
}

void histogram_merge(Histogram *into, const Histogram *from)
{
    histogram_merge_share(into, from, 1);
}

double histogram_quantile_s(const Histogram *histogram, double share)
{
    if (histogram->weight <= 0) {
        return NAN;
    }
    /* From the top, since the quantiles that are asked for most are high ones. */
    double above = (1 - share) * histogram->weight;
    for (int i = histogram->end - 1; i >= histogram->first; i--) {
        const double weight = histogram->buckets[i];
        if (weight > above) {
            const double from_s = i == histogram->first ? histogram->lowest_s : histogram_edge_s(i);
            const double to_s = i == histogram->end - 1 ? histogram->highest_s : histogram_edge_s(i + 1);
            return to_s - (to_s - from_s) * above / weight;
        }
        above -= weight;
    }
    return histogram->lowest_s;
}
