/* What a pod does under a steady load, as measured by a run of the request-level model. It is a pure function
 * of its key and its utilization. */
#pragma once

#include "models/base/histogram.h"
#include "models/traffic/capacity.h"

/* A load is steady only if the queues forget their past within this time. */
#define STEADY_SETTLING_S 15.0

/* All that a steady state depends on. Timeouts, retries and the places to wait are not in it, as a state is
 * used only where chance stays clear of them. */
typedef struct {
    ServerModel model;
    TrafficPodState pod;
    int32_t pods;          /* that are run together, where the balancer or a backlog couples them */
    int32_t most_requests; /* in the run */
} SteadyKey;

/* For a workload of so many such pods. */
SteadyKey steady_key(const ServerModel *model, const TrafficPodState *pod, double pods,
                     int32_t most_requests);
bool steady_key_equal(const SteadyKey *one, const SteadyKey *other);
uint64_t steady_key_hash(const SteadyKey *key);

/* For each request. Times the rate of requests, each is a mean or a variance over time (Little's law). */
typedef struct {
    double latency_s, waiting_s, busy_worker_s, throttled_s;
    double periods, throttled_periods;
    double inflight_variance, waiting_variance; /* of all pods together, at an instant */
    double pod_variance;                        /* of what is in flight in one pod, likewise */
    double second_variance;                     /* of what is in flight, as a mean over a second */
    double second_covariance;                   /* between that and the next second's */
    double tilt_variance;                       /* see SteadyState */
} SteadyMeans;

/* A `tilt` from -1 to 1 moves weight from the faster to the slower requests. Over n requests its variance is
 * tilt_variance / n, and each quantile up to the 99th then varies as it did between the batches of the run.
 */
typedef struct {
    SteadyMeans means;
    double tilt_s; /* what a tilt of 1 adds to the mean latency */
    double fastest_s, p99_s, slowest_s;
    double longest_wait_s;
    double most_held, most_waiting; /* in one pod */

    double from_s;          /* the fastest few requests are all taken to be this fast */
    int bucket_count;       /* of a histogram, from that of `from_s` to that of `slowest_s` */
    double *shares, *tilts; /* by bucket; they sum to 1 and to 0 */
} SteadyState;

/* NULL if the pod does not settle at that share of its capacity. */
SteadyState *steady_state_measure(const SteadyKey *key, double utilization, uint64_t seed);
void steady_state_free(SteadyState *state);

/* Adds the latencies of so many requests, whose tilts sum to `tilted`. */
void steady_state_add_latencies(const SteadyState *state, double requests, double tilted, Histogram *into);

/* The same, with each latency `scale` times as long. */
void steady_state_add_scaled(const SteadyState *state, double scale, double requests, double tilted,
                             Histogram *into);
