#include "models/traffic/flow/latency_sample.h"

#define LUMPED_SHARE 0.02 /* of the fastest requests, which would fill half of the buckets */
#define TILTED_SHARE 0.01 /* of the slowest requests, which a tilt of 1 doubles */

void latency_sample_add(LatencySample *sample, const Histogram *batch, double mean)
{
    histogram_merge(&sample->all, batch);
    moments_add(&sample->batch_means, mean);
    double slower = 0;
    for (int i = batch->end; i-- > 0;) {
        slower += batch->buckets[i];
        sample->squares[i] += slower * slower;
        sample->by_count[i] += slower * batch->weight;
    }
    sample->count_squares += batch->weight * batch->weight;
}

/* Of how many in n requests are as slow as that bucket or slower, over the root of n. `share` is their mean.
 */
static double tail_sd(const LatencySample *sample, int bucket, double share)
{
    const double squares = sample->squares[bucket] - 2 * share * sample->by_count[bucket] +
                           share * share * sample->count_squares;
    const double batches = sample->batch_means.count;
    return sqrt(fmax(squares, 0) / sample->all.weight * batches / (batches - 1));
}

/* A tilt moves each quantile by its own measured spread, as far as the buckets have the weight for it. */
static void describe_tilts(SteadyState *state, const LatencySample *sample)
{
    const int first = histogram_bucket(state->from_s);
    double slower = 0, tilt_sd = 0;
    for (int i = state->bucket_count; i-- > 1;) {
        slower += state->shares[i];
        state->tilts[i] = tail_sd(sample, first + i, slower);
        tilt_sd = slower >= TILTED_SHARE ? fmax(tilt_sd, state->tilts[i] / slower) : tilt_sd;
    }
    double faster = 1, moved = 0;
    for (int i = state->bucket_count; i-- > 0;) {
        faster -= state->shares[i];
        const double wanted = tilt_sd > 0 ? fmin(state->tilts[i] / tilt_sd, faster) : 0;
        state->tilts[i] = CLAMP(wanted - moved, -state->shares[i], state->shares[i]);
        moved += state->tilts[i];
    }
    const double mean_sd = state->means.latency_s * latency_sample_error(sample) * sqrt(sample->all.weight);
    state->tilt_s = tilt_sd > 0 ? mean_sd / tilt_sd : 0;
    state->means.tilt_variance = tilt_sd * tilt_sd;
}

static void describe_latencies(SteadyState *state, const Histogram *all)
{
    state->fastest_s = all->lowest_s;
    state->from_s = histogram_quantile_s(all, LUMPED_SHARE);
    state->p99_s = histogram_quantile_s(all, 0.99);
    state->slowest_s = all->highest_s;
    const int first = histogram_bucket(state->from_s);
    state->bucket_count = all->end - first;
    state->shares = g_new0(double, (size_t)state->bucket_count);
    state->tilts = g_new0(double, (size_t)state->bucket_count);
    for (int i = all->first; i < all->end; i++) {
        state->shares[MAX(i - first, 0)] += all->buckets[i] / all->weight;
    }
}

void latency_sample_describe(const LatencySample *sample, bool by_chance, SteadyState *state)
{
    describe_latencies(state, &sample->all);
    if (by_chance) {
        describe_tilts(state, sample);
    }
}
