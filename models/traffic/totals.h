/* What is counted of a workload's traffic. Counts of requests are whole numbers. */
#pragma once

#include <stdint.h>

typedef enum {
    FAILURE_NO_READY_POD,
    FAILURE_NOT_LISTENING,
    FAILURE_NO_WAITING_PLACE,
    FAILURE_TIMED_OUT,
    FAILURE_POD_DIED,
    FAILURE_HELD_TOO_LONG,
    FAILURE_TERMINATING, /* refused by a pod that has had SIGTERM */
    FAILURE_CALL_FAILED, /* one of its own calls did */
    FAILURE_KINDS,
} FailureKind;

/* A router's weights, as they act now. Zeroed unless both sides have pods. */
typedef struct {
    double canary_share, canary_pods;
} TrafficSplit;

/* Since time 0, over all pods that there have been. A request counts once, however often it is tried. */
typedef struct {
    double requests, served, failed;
    double failed_by[FAILURE_KINDS];
    double failed_calls;  /* of those that failed: they were tries of another workload's calls */
    double too_slow;      /* of those that timed out: they would have, even with a pod to themselves */
    double interrupted;   /* times that a job went back to its queue because its pod ended */
    double latency_sum_s; /* over those served */
    double cpu_s;
    double inflight_s;    /* the integral of `inflight` */
    double busy_worker_s; /* the integral of requests that hold a worker */
    double throttled_s;   /* the part of `inflight_s` that was spent in a throttled pod */
    /* Periods of the CPU quota, as the kernel's nr_periods and nr_throttled. A quota that cannot bind has
     * none. */
    double periods, throttled_periods;
    double unfinished; /* now */
    double inflight;   /* now: in pods, a queue or a proxy, with a caller who waits */
    double waiting;    /* now: those in flight that have not begun to burn CPU */
    TrafficSplit split;
} TrafficTotals;

/* Of one entry of a workload's calls, since time 0. */
typedef struct {
    double calls, failed;             /* each counts once, however often it is tried */
    double tries, timed_out, refused; /* a refused one got no connection */
    double latency_s;                 /* the part of the workload's `inflight_s` that was spent in it */
    double worker_s;    /* likewise of `busy_worker_s`, which has the work of callers who have gone */
    double pool_wait_s; /* the sum over its tries */
} CallTotals;

/* The connections to a callee. */
typedef struct {
    int64_t open, lacking; /* now; the second are those that pools want and have not got */
    int64_t most_open, most_wanted;
} ConnectionTotals;

/* What one pod has done since it was added. */
typedef struct {
    double cpu_s;
    double completed;
    double expected; /* the part of `completed` that was looked up, and so lacks sampling noise */
} TrafficUsage;

static inline TrafficUsage traffic_usage_since(TrafficUsage now, TrafficUsage before)
{
    return (TrafficUsage){now.cpu_s - before.cpu_s, now.completed - before.completed,
                          now.expected - before.expected};
}

/* One pod now. */
typedef struct {
    double inflight;     /* requests in it, waiting or not */
    double busy_workers; /* those of them that hold a worker */
    double wanted_cores; /* the CPU that it would use if nothing but its cores limited it */
} TrafficPodLoad;
