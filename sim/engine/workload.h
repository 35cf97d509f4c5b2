/* A workload during a run: its replicas, its pods, its traffic and its counters. */
#pragma once

#include "sim/engine/pods/pod.h"

/* Integrals since time 0, as of `at_ms`. */
typedef struct {
    TimeMs at_ms;
    double fixed_cpu_s, cpu_request_s;
    double pod_s, ready_s, replica_s, pending_s, refused_s, contended_s;
    double cost;
} WorkloadCounters;

/* A workload's traffic, as a monitor without delay would see it. */
typedef struct {
    double pods; /* that share it */
    double offered_rps, served_rps;
    double cores; /* that requests burn in the main containers */
    double inflight, busy_workers, backlog;
    double latency_s;
} Signals;

struct Workload {
    World *world;
    size_t index;
    const WorkloadSpec *spec; /* the version in force */
    Random random;
    Traffic *traffic;
    TrafficSetup traffic_setup;
    Signals before_run; /* what the pods of time 0 are taken to have been doing */

    int32_t replicas;
    bool resized;        /* since the sets were last sized */
    GPtrArray *sets;     /* of ReplicaSet, oldest first; never empty */
    GPtrArray *ordinals; /* a StatefulSet's pods by ordinal, with NULL where there is none */
    uint32_t revisions, pods_made;
    int32_t refused, failed_syncs;
    Timer reconcile_timer, retry_timer, step_timer;

    GPtrArray *pods;  /* of Pod, in no order */
    GArray *hpa_pods; /* of HpaPod, in the same order */
    PodStats stats;
    WorkloadCounters counters;
    double sidecar_cpu_s, sidecar_served; /* per-request CPU of sidecars, up to that many served */

    Timer scrape_timer, memory_timer, probe_timer;
    TimeMs scraped_ms;
    GPtrArray *collectors; /* of Collector; those who made them own them */
    GPtrArray *watches;    /* of Watch; likewise */
    void **autoscalers;    /* their states, by row of the table in autoscaler.c */
};

/* An owner for pods of the spec in force, with a revision of its own. */
PodOwner workload_new_owner(Workload *workload, const PodOwnerKind *kind);

/* As traffic_offered_rps now, with the calls that other loads would bring if every caller kept up. */
double workload_offered_rps(const Workload *workload);

/* Brings its traffic up to now. */
void workload_advance(Workload *workload);

/* The one function that changes spec.replicas. `by` and `applied` are as in an Event. */
void workload_scale(Workload *workload, int32_t replicas, const Autoscaler *by, bool applied);

/* The counters as of now. Reading them changes nothing. */
WorkloadCounters workload_counters(const Workload *workload);

/* Call before changing anything that the counters integrate. */
static inline void workload_update_counters(Workload *workload)
{
    if (workload->counters.at_ms != workload->world->clock.now_ms) {
        workload->counters = workload_counters(workload);
    }
}

/* Of every container but the main ones, since time 0, given the requests served since then. */
double workload_sidecar_cpu_s(const Workload *workload, double served);

static inline TimeMs workload_now_ms(const Workload *workload)
{
    return workload->world->clock.now_ms;
}

static inline Pod *workload_pod(const Workload *workload, guint place)
{
    return g_ptr_array_index(workload->pods, place);
}
