/* A pod as its requests find it, and what follows from that by arithmetic alone. Whatever needs a pod's
 * capacity asks here. */
#pragma once

#include "models/traffic/server_model.h"

/* The kernel's CPU quota is granted anew in each period, and is checked at each tick (CONFIG_HZ=250). */
#define CPU_QUOTA_PERIOD_S 0.1
#define CPU_QUOTA_TICK_S 0.004

typedef struct {
    bool routed;        /* it is sent requests, or pulls messages */
    bool listening;     /* else what is sent to it fails */
    bool terminating;   /* it has had SIGTERM */
    bool canary;        /* while the traffic is split, it shares the canary's part */
    bool takes_one;     /* it pulls one message in its life */
    int32_t cores;      /* that its requests can use at once */
    double quota_cores; /* what a CPU limit leaves them on average; INFINITY without one */
    double tick_s;      /* how long they can overrun that quota */
    double node_cores;  /* what CPU contention leaves them, as an even slowdown; else INFINITY */
    double slowdown;    /* multiplies the CPU that a request costs; 1 when warm */

    /* What chance must not reach if the pod is to count as steady; INFINITY where there is no such limit. */
    double probe_timeout_s; /* a longer wait fails a probe */
    double most_inflight;   /* more requests run it out of memory */

    /* Of a terminating pod, as of this change. Pods that differ only in these are alike. */
    double sigterm_in_s; /* else 0 */
    double killed_in_s;  /* when the requests that it still holds are lost; else INFINITY */
} TrafficPodState;

/* Ready and warm, with nothing that limits it but its cores. */
TrafficPodState capacity_unlimited_pod(int32_t cores);

/* What callers find of a pod on a node that has died: it takes their requests, and none is ever answered. */
TrafficPodState capacity_silent_pod(void);

/* Whether it listens, and is no such pod. */
bool capacity_answers(const TrafficPodState *pod);

bool capacity_same_pod(const TrafficPodState *one, const TrafficPodState *other);

/* The most CPU that its requests can use on average, given workers enough. */
double capacity_cores(const TrafficPodState *pod);

/* Whether its workers can use CPU faster than the quota grants it. */
bool capacity_quota_binds(const ServerModel *model, const TrafficPodState *pod);

/* The most requests a second that it can serve. */
double capacity_rps(const ServerModel *model, const TrafficPodState *pod);

/* About how long it takes to burn that much CPU for a request that has the pod to itself. */
double capacity_burn_s(const TrafficPodState *pod, double warm_cpu_s);

/* About how long a request of mean cost takes when it has the pod to itself. */
double capacity_service_s(const ServerModel *model, const TrafficPodState *pod);

/* Kingman's term: the mean of the squared coefficients of variation of a pod's arrivals and service times. */
double capacity_variability(const ServerModel *model, double service_cv);

/* About how long so many such pods take to forget their queues, when they are offered that share of their
 * capacity. INFINITY from a share of 1 on. */
double capacity_settling_s(const ServerModel *model, const TrafficPodState *pod, double pods,
                           double utilization);

/* About how long a request waits for one of so many servers. Only for estimates: runs measure it. */
double capacity_mean_wait_s(double utilization, double servers, double service_s, double variability);

/* About how many times one call's time a request spends in that entry of its calls. */
double capacity_calls_in_turn(const CallModel *call);
