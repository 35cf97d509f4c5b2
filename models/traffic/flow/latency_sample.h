/* Latencies that were simulated, by the method of batch means: batches much longer than the settling time are
 * nearly independent, so their spread says how far the mean can be trusted, and how much real stretches of
 * time differ. */
#pragma once

#include "models/traffic/flow/steady_state.h"

typedef struct {
    double count, sum, squares;
} Moments;

static inline void moments_add(Moments *moments, double value)
{
    *moments = (Moments){moments->count + 1, moments->sum + value, moments->squares + value * value};
}

static inline double moments_mean(const Moments *moments)
{
    return moments->sum / moments->count;
}

static inline double moments_variance(const Moments *moments)
{
    return fmax(moments->squares - moments->sum * moments_mean(moments), 0) / (moments->count - 1);
}

/* Zeroed: empty. */
typedef struct {
    Histogram all;
    Moments batch_means;
    /* Sums over the batches, for the variance of how many requests were as slow as each bucket or slower. */
    double squares[HISTOGRAM_BUCKETS], by_count[HISTOGRAM_BUCKETS], count_squares;
} LatencySample;

void latency_sample_add(LatencySample *sample, const Histogram *batch, double mean);

/* The standard error of the mean, as a share of it. It takes two batches. */
static inline double latency_sample_error(const LatencySample *sample)
{
    const Moments *means = &sample->batch_means;
    return sqrt(moments_variance(means) / means->count) / moments_mean(means);
}

/* Fills in the state's distribution and, `by_chance`, its tilts. Its mean latency must be set. */
void latency_sample_describe(const LatencySample *sample, bool by_chance, SteadyState *state);
