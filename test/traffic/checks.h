/* What the tests of the traffic model share: small loads, and comparisons of a value with what it should be.
 */
#pragma once

#include <criterion/criterion.h>

#include "test/support/traffic_bench.h"

/* A right model misses by so many standard errors in under one of 10,000 draws. */
#define SIGMAS 4.5

/* An estimate that is vaguer than this share would agree with a wrong model too. */
#define VAGUEST 0.05

#define WITHIN(value, wanted, margin) expect_within(#value, __LINE__, value, wanted, margin)
#define EXACTLY(value, wanted) WITHIN(value, wanted, 1e-9 * fmax(fabs((double)(wanted)), 1))
#define BY_CHANCE(value, wanted, error) WITHIN(value, wanted, (error)*SIGMAS)
#define AGREES(estimate, wanted) expect_agrees(#estimate, __LINE__, estimate, wanted)

/* To the width of a histogram's bucket. */
#define QUANTILE_IS(value, wanted) WITHIN(value, wanted, (double)(wanted) / HISTOGRAM_BUCKETS_PER_OCTAVE)

static inline Curve *rate_until(double rps, double end_s)
{
    return curve_pieces((const CurvePiece[]){{0, rps, 0}, {end_s, 0, 0}}, 2);
}

static inline Curve *two_bursts(TimeMs first_ms, double first, TimeMs second_ms, double second)
{
    g_autoptr(Curve) one = curve_burst(first_ms, first);
    g_autoptr(Curve) other = curve_burst(second_ms, second);
    return curve_sum((const Curve *[]){one, other}, 2);
}

static inline TrafficPod add_pod_at(Traffic *traffic, double at_s)
{
    const TrafficPodState pod = capacity_unlimited_pod(1);
    traffic_advance(traffic, time_from_s(at_s));
    return traffic_add_pod(traffic, &pod);
}

static inline double completed_in(Traffic *traffic, TrafficPod pod, double from_s, double to_s)
{
    const double before = bench_usage_at(traffic, pod, from_s).completed;
    return bench_usage_at(traffic, pod, to_s).completed - before;
}

static inline void expect_within(const char *what, int line, double value, double wanted, double margin)
{
    cr_expect(fabs(value - wanted) <= margin, "line %d: %s is %.9g, not within %.3g of %.9g", line, what,
              value, margin, wanted);
}

static inline void expect_agrees(const char *what, int line, Estimate estimate, double wanted)
{
    expect_within(what, line, estimate.mean, wanted, SIGMAS * estimate.error);
    cr_expect(estimate.error <= VAGUEST * wanted, "line %d: the run is too short to tell %s", line, what);
}

/* Makes two tests of the body that follows, which finds its engine in `engine`. */
#define ON_BOTH_ENGINES(name)                                                                                \
    static void name(TrafficEngine engine);                                                                  \
    Test(requests, name)                                                                                     \
    {                                                                                                        \
        name(TRAFFIC_REQUESTS);                                                                              \
    }                                                                                                        \
    Test(flow, name)                                                                                         \
    {                                                                                                        \
        name(TRAFFIC_FLOW);                                                                                  \
    }                                                                                                        \
    static void name(TrafficEngine engine)

/* Criterion's assertions are slow even when they pass. */
#define HOLDS(seed, condition)                                                                               \
    if (!(condition)) {                                                                                      \
        cr_assert_fail("seed %d: %s", (int)(seed), #condition);                                              \
    }

#define PICK(random, ...)                                                                                    \
    ((const double[]){__VA_ARGS__}[random_below(random, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))])
