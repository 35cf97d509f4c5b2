/* A service on pods that no controller touches, and estimates of its figures with their standard errors. */
#pragma once

#include "models/traffic/traffic.h"

/* Poisson arrivals, 10 ms of exponential CPU, random balancing, and callers who wait for ever. */
ServerModel bench_model(const Curve *load);

/* Nothing in these is left to chance. A job takes a whole pod. */
ServerModel bench_exact_model(const Curve *load, double cpu_s);
ServerModel bench_exact_jobs(const Curve *load, double cpu_s);

Dist bench_fixed(double mean_s);
Dist bench_exponential(double mean_s);

/* Without tables. */
TrafficSetup bench_setup(uint64_t seed);

/* Started, with tables of its own unless the setup has some. The pods' handles count from 0. */
Traffic *bench_traffic_with(TrafficSetup setup, TrafficEngine engine, const ServerModel *model, int pods,
                            TrafficPodState state);

/* On seed 1, with pods that nothing limits but their cores. */
Traffic *bench_traffic(TrafficEngine engine, const ServerModel *model, int pods, int32_t cores);

/* These advance the traffic. A quantile is of the latencies that have not been taken yet. */
TrafficTotals bench_totals_at(Traffic *traffic, double at_s);
TrafficUsage bench_usage_at(Traffic *traffic, TrafficPod pod, double at_s);
double bench_quantile_at(Traffic *traffic, double share, double at_s);

typedef struct {
    double mean, error; /* its standard error */
} Estimate;

typedef enum {
    BENCH_SERVED_RPS,
    BENCH_FAILED_SHARE,
    BENCH_CORES,
    BENCH_INFLIGHT,
    BENCH_MEAN_S,
    BENCH_P50_S,
    BENCH_P95_S,
    BENCH_THROTTLED_SHARE, /* of the periods */
    BENCH_STATS,
} BenchStat;

typedef struct {
    Estimate of[BENCH_STATS];
    double looked_up; /* the share of the seconds */
} BenchEstimates;

/* What one table entry may be off by, as a relative standard error. Its run aims for 1.5% on the mean, and
 * ends before that where latency varies much. */
#define BENCH_TABLE_ERROR 0.02

/* Runs a steady load from time 0, by the method of batch means. A 40th of the duration must be much longer
 * than the queues' memory. The errors include that of the tables. */
BenchEstimates bench_estimate(Traffic *traffic, double duration_s);
