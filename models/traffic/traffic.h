/* One workload's traffic, behind the interface that both engines share: advance to a time, change a pod, read
 * cumulative counters.
 *
 * Time only moves forward. Changes take effect at the time last advanced to. Reading changes nothing, and
 * nor does advancing to a whole second on the way to a later time, so observers cannot affect a run. At every
 * moment, requests = served + failed + unfinished. */
#pragma once

#include "models/base/histogram.h"
#include "models/traffic/service.h"

typedef enum {
    TRAFFIC_FLOW,     /* rates and backlogs, once a second */
    TRAFFIC_REQUESTS, /* every request */
} TrafficEngine;

/* Distributions of latency that the flow engine has worked out. Alike workloads of one run need the same
 * ones. */
typedef struct LatencyShapes LatencyShapes;
LatencyShapes *latency_shapes_new(void);
void latency_shapes_unref(LatencyShapes *shapes);

typedef struct {
    uint64_t seed;
    const char *workload; /* keys the random streams */
    int64_t starts_at_unix_s;
    TimeMs history_ms; /* how far back traffic_pod_usage must reach */
    /* How many more requests the workloads of a run may keep in memory, or NULL for no limit. Once it is
     * below 0 it stays there, no more requests come, and the run is void. */
    int64_t *request_room;
    LatencyShapes *latency_shapes; /* or NULL, to share none */
} TrafficSetup;

/* A pod as its requests find it. */
typedef struct {
    bool routed;      /* it is sent requests, or pulls messages */
    bool listening;   /* else what is sent to it fails */
    bool terminating; /* it has had SIGTERM */
    int32_t cores;    /* requests that can burn CPU at once */
    double cap_cores; /* CPU that they may use together; below `cores`, it slows them down */
    double slowdown;  /* multiplies the CPU that a request costs; 1 when warm */
} TrafficPodState;

bool traffic_pod_states_equal(const TrafficPodState *one, const TrafficPodState *other);

typedef uint32_t TrafficPod;

typedef enum {
    FAILURE_NO_READY_POD,
    FAILURE_NOT_LISTENING,
    FAILURE_NO_WAITING_PLACE,
    FAILURE_TIMED_OUT,
    FAILURE_POD_DIED,
    FAILURE_HELD_TOO_LONG,
    FAILURE_TERMINATING, /* refused by a pod that has had SIGTERM */
    FAILURE_KINDS,
} FailureKind;

/* Since time 0, over all pods that there have been. A request counts once, however often it is tried. */
typedef struct {
    double requests, served, failed;
    double failed_by[FAILURE_KINDS];
    double interrupted;   /* times that a job went back to its queue because its pod ended */
    double latency_sum_s; /* over those served */
    double cpu_s;
    double throttled_s;   /* time that requests lost on a core because `cap_cores` was below `cores` */
    double inflight_s;    /* the integral of `inflight` */
    double busy_worker_s; /* the integral of requests that hold a worker */
    double unfinished;    /* now */
    double inflight; /* now: those, and any that pods have held since before time 0, which count nowhere */
    double waiting;  /* now: those in flight that have not begun to burn CPU */
} TrafficTotals;

/* What one pod has done since it was added. */
typedef struct {
    double cpu_s;
    double completed;
} TrafficUsage;

/* One pod now. */
typedef struct {
    double inflight;     /* requests in it, waiting or not */
    double busy_workers; /* those of them that hold a worker */
    double delay_s;      /* how long a request that came now would wait for its turn */
    double wanted_cores; /* the CPU that it would use without `cap_cores` */
} TrafficPodLoad;

typedef struct Traffic Traffic;

/* The mean rate offered in the second that holds `at_ms`, as the engines see it: with `load_scale` and this
 * seed's noise, without impulses. */
double traffic_offered_rps(const Service *service, const TrafficSetup *setup, TimeMs at_ms);

/* `service` must outlive the traffic, or the next traffic_configure. */
Traffic *traffic_new(TrafficEngine engine, const Service *service, const TrafficSetup *setup);
void traffic_free(Traffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traffic, traffic_free)

/* Changes anything but the service's kind. */
void traffic_configure(Traffic *traffic, const Service *service);

void traffic_advance(Traffic *traffic, TimeMs to_ms);

/* Pods that are routed at time 0 start with what they would hold had that second's load always come. */
TrafficPod traffic_add_pod(Traffic *traffic, const TrafficPodState *state);
void traffic_change_pod(Traffic *traffic, TrafficPod pod, const TrafficPodState *state);

/* True once a pod that is no longer routed has finished what it held. */
bool traffic_pod_is_drained(const Traffic *traffic, TrafficPod pod);

/* Unless it is drained, what it holds fails (a queue's messages go back). Its handle may be used again. */
void traffic_remove_pod(Traffic *traffic, TrafficPod pod);

/* Totals and loads are exact at a whole second; in between they may be as of the last one. */
TrafficTotals traffic_totals(const Traffic *traffic);
TrafficPodLoad traffic_pod_load(const Traffic *traffic, TrafficPod pod);

/* The highest `wanted_cores` of any pod; 0 without pods. */
double traffic_most_wanted_cores(const Traffic *traffic);
/* As of a whole second within the last `history_ms`; zero before the pod was added. */
TrafficUsage traffic_pod_usage(const Traffic *traffic, TrafficPod pod, TimeMs at_ms);

/* Hints, with no effect on results, that the traffic will soon be advanced, or the pod read. */
void traffic_prefetch(const Traffic *traffic);
void traffic_prefetch_pod(const Traffic *traffic, TrafficPod pod);

/* Moves into `latencies` those of the requests served since the last call. */
void traffic_take_latencies(Traffic *traffic, Histogram *latencies);

/* The flow engine's counters are expected values. These add the counting noise that a monitor would see in
 * the difference of two readings, or in a gauge; the requests engine has it already and returns the input.
 * They draw from a stream of their own, so only models may call them, never observers. */
TrafficUsage traffic_blur_usage(Traffic *traffic, TrafficPod pod, TrafficUsage used, double span_s);
double traffic_blur_count(Traffic *traffic, double count);
double traffic_blur_gauge(Traffic *traffic, double inflight);
