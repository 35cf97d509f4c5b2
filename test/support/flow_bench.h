/* A service on a fixed number of pods, run through an engine or by a simpler method that checks them. */
#pragma once

#include "models/traffic/traffic.h"

/* The defaults of a scenario: Poisson arrivals, 10 ms of exponential CPU, random balancing, 30 s of patience.
 */
Service bench_service(const Curve *load);
Dist bench_fixed(double mean_s);
Dist bench_exponential(double mean_s);

/* Routed, warm, and capped at its cores. */
TrafficPodState bench_pod(int32_t cores);

/* The pods' handles count from 0. */
Traffic *bench_traffic_on(TrafficEngine engine, const Service *service, int pods, TrafficPodState state);
Traffic *bench_traffic(const Service *service, int pods, TrafficPodState state); /* on the flow engine */

typedef struct {
    double failed_share;
    double mean_s, p50_s, p95_s, p99_s;
} BenchFigures;

/* Advances, and takes all latencies. */
BenchFigures bench_figures(Traffic *traffic, double until_s);
BenchFigures bench_flow(const Service *service, int pods, int32_t cores, double duration_s);

/* An independent answer: follows each of the Poisson arrivals through pods that start empty. It knows nothing
 * of retries, bursts or connections, and its least-request balancing needs one core and no I/O. */
BenchFigures bench_requests(const Service *service, int pods, int32_t cores, double duration_s, int runs);
