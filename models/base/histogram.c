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

/* Accounts for `weight` more between two values, before their buckets are filled. */
static void widen(Histogram *histogram, double lowest_s, double highest_s, double weight)
{
    if (histogram->end == 0 || lowest_s < histogram->lowest_s) {
        histogram->lowest_s = lowest_s;
        histogram->first = histogram_bucket(lowest_s);
    }
    if (histogram->end == 0 || highest_s > histogram->highest_s) {
        histogram->highest_s = highest_s;
        histogram->end = histogram_bucket(highest_s) + 1;
    }
    histogram->weight += weight;
}

/* Two at a time, which the compiler turns into vector instructions at -O2. */
static void add_scaled(double *restrict into, const double *restrict from, int count, double scale)
{
    int i = 0;
    for (; i + 1 < count; i += 2) {
        into[i] += scale * from[i];
        into[i + 1] += scale * from[i + 1];
    }
    if (i < count) {
        into[i] += scale * from[i];
    }
}

void histogram_add(Histogram *histogram, double value_s, double weight)
{
    assert(value_s >= 0 && weight >= 0);
    if (weight > 0) {
        widen(histogram, value_s, value_s, weight);
        histogram->buckets[histogram_bucket(value_s)] += weight;
    }
}

void histogram_add_shares(Histogram *histogram, double lowest_s, double highest_s, const double *shares,
                          double weight)
{
    assert(lowest_s >= 0 && highest_s >= lowest_s && weight >= 0);
    if (weight > 0) {
        widen(histogram, lowest_s, highest_s, weight);
        const int first = histogram_bucket(lowest_s);
        add_scaled(&histogram->buckets[first], shares, histogram_bucket(highest_s) + 1 - first, weight);
    }
}

void histogram_merge(Histogram *into, const Histogram *from)
{
    assert(into != from);
    if (from->weight > 0) {
        widen(into, from->lowest_s, from->highest_s, from->weight);
        add_scaled(&into->buckets[from->first], &from->buckets[from->first], from->end - from->first, 1);
    }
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
