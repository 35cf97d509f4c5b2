/* One workload's traffic: advance to a time, change a pod, read cumulative counters.
 *
 * There is one model, which follows each request. The engines differ only in how often they run it.
 *
 * Time only moves forward. Changes take effect at the time last advanced to. Reading changes nothing, and
 * nor does advancing to a whole second on the way to a later time, so observers cannot affect a run. At every
 * moment, requests = served + failed + unfinished. */
#pragma once

#include "models/traffic/flow/steady_table.h"
#include "models/traffic/totals.h"

typedef enum {
    TRAFFIC_FLOW,     /* looks steady seconds up, and simulates the others; of very many pods, a sample */
    TRAFFIC_REQUESTS, /* simulates every request */
} TrafficEngine;

enum {
    TRAFFIC_TABLE_REQUESTS = 1 << 18
};

typedef struct {
    uint64_t seed;
    const char *workload; /* keys the random streams */
    int64_t starts_at_unix_s;
    TimeMs history_ms; /* how far back traffic_pod_usage must reach */
    /* How many more requests the workloads of a run may keep in memory, or NULL for no limit. Once it is
     * below 0 it stays there, no more requests come, and the run is void. */
    int64_t *request_allowance;

    /* For flow alone. */
    SteadyTables *tables;
    int32_t table_requests;  /* that an entry may take to measure; at most TRAFFIC_TABLE_REQUESTS */
    TimeMs duration_ms;      /* of the run, which tells how much one stretch of it weighs */
    size_t neighbours;       /* other workloads, with whose long queues it shares the memory */
    bool scales_on_inflight; /* an autoscaler reads what is in flight or waits, and so follows its chance */
} TrafficSetup;

typedef uint32_t TrafficPod;

typedef struct Traffic Traffic;

/* The mean rate offered in the second that holds `at_ms`: with `load_scale` and this seed's noise, without
 * impulses. Of users, the rate that they would bring if they never had to queue. */
double traffic_offered_rps(const ServerModel *model, const TrafficSetup *setup, TimeMs at_ms);

/* The curve of `model` must outlive the traffic, or the next traffic_configure. */
Traffic *traffic_new(TrafficEngine engine, const ServerModel *model, const TrafficSetup *setup);
void traffic_free(Traffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traffic, traffic_free)

/* Joins those that call each other, before any has a pod. Their calls must form no cycle. From then on they
 * keep one time: advancing one advances all that it is joined to, and so does starting it. They must be freed
 * together. */
void traffic_connect(Traffic **all, size_t count);

/* Call once, when the pods of time 0 have been added. Those that are routed start with what they would hold
 * had that second's load always come, but an overloaded one with an empty queue. */
void traffic_start(Traffic *traffic);

/* Changes anything but the server's kind, whether it has users, and whom it calls. */
void traffic_configure(Traffic *traffic, const ServerModel *model);

void traffic_advance(Traffic *traffic, TimeMs to_ms);

TrafficPod traffic_add_pod(Traffic *traffic, const TrafficPodState *state);
void traffic_change_pod(Traffic *traffic, TrafficPod pod, const TrafficPodState *state);

/* A router sends that share of the requests to the canary pods, and the rest to the others, for as long as
 * both have a routed pod. NAN: there is no router. */
void traffic_split(Traffic *traffic, double canary_share);

/* Whether a pod that `takes_one` has pulled its message. */
bool traffic_pod_has_taken(const Traffic *traffic, TrafficPod pod);

/* True once a pod that is no longer routed has finished what it held. */
bool traffic_pod_is_drained(const Traffic *traffic, TrafficPod pod);

/* Unless it is drained, what it holds fails (a queue's messages go back). Its handle may be used again. */
void traffic_remove_pod(Traffic *traffic, TrafficPod pod);

/* Totals and loads are exact at a whole second; in between they may be as of the last one. */
TrafficTotals traffic_totals(const Traffic *traffic);
TrafficPodLoad traffic_pod_load(const Traffic *traffic, TrafficPod pod);

/* Of one entry of its `calls`, and of the connections to it. */
CallTotals traffic_call_totals(const Traffic *traffic, size_t entry);
ConnectionTotals traffic_connections(const Traffic *traffic);

/* The highest `wanted_cores` of any pod; 0 without pods. */
double traffic_most_wanted_cores(const Traffic *traffic);

/* As of a whole second within the last `history_ms`; zero before the pod was added. */
TrafficUsage traffic_pod_usage(const Traffic *traffic, TrafficPod pod, TimeMs at_ms);

/* Moves into `latencies` those of the requests served since the last call. */
void traffic_take_latencies(Traffic *traffic, Histogram *latencies);

/* Whether the last step was looked up. No probe fails then. */
bool traffic_is_steady(const Traffic *traffic);

/* The rest may change the run, so only models may call them, never observers. */

/* Nothing is looked up before then, as chance matters for a reason that the traffic cannot see. */
void traffic_simulate_until(Traffic *traffic, TimeMs until_ms);

/* Whether a probe that was sent at `sent_ms` has had its turn among the pod's requests by now. */
bool traffic_pod_has_answered(Traffic *traffic, TrafficPod pod, TimeMs sent_ms);

/* In a step that is looked up, one pod's metrics are expected values. These add the sampling noise that a
 * monitor would see in the difference of two readings, and in a gauge. */
TrafficUsage traffic_sample_usage(Traffic *traffic, TrafficUsage used);
TrafficPodLoad traffic_sample_pod_load(Traffic *traffic, TrafficPod pod);
