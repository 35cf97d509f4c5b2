/* What manifests cannot say about a workload: its load, and how the program in it behaves. These are the
 * scenario's `apps` keys, with their defaults filled in. Plain data. */
#pragma once

#include "models/traffic/memory.h"
#include "models/traffic/server_model.h"
#include "sim/spec/runtime.h"
#include "sim/spec/script.h"

typedef struct {
    double idle_cores;
    double cpu_per_request_s; /* sidecars; the main container's is in the server model */
    MemoryUse memory;
} ContainerUse;

typedef enum {
    START_SETTLED, /* the replicas that are right for the load of time 0 */
    START_COUNT,
    START_FRESH, /* the manifests are applied at time 0 */
} StartKind;

typedef enum {
    LOAD_NONE,
    LOAD_FROM_APPS,
    LOAD_FROM_SETTING,
    LOAD_FROM_OPTION,
    LOAD_MADE_UP,
} LoadSource;

/* A load that reaches a workload through calls. */
typedef struct {
    size_t workload; /* whose own it is */
    double visits;   /* requests here for each one there, without retries */
} UpstreamLoad;

typedef struct {
    ServerModel model;
    bool is_called;
    const UpstreamLoad *upstream;
    size_t upstream_count;
    double calls_below;     /* that a request of its own load leads to, at all depths */
    const Runtime *runtime; /* which gave the defaults */
    LoadSource load_source;
    const struct Load *written_load; /* what input/ makes the model's curve from; opaque elsewhere */
    const ContainerUse *containers;  /* one for each container of the pod, in its order */
    int32_t cores; /* 0: `node_cores`; or else the CPU limit rounded up, or APP_DEFAULT_CORES without one */
    int32_t node_cores; /* if it runs on all of its node's: those of the likeliest node; else 0 */
    TimeMs image_pull_ms, startup_ms;
    double startup_cores;
    TimeMs warmup_ms;
    double warmup_slowdown;
    bool shared_probes;
    OnSigterm on_sigterm;
    const Script *autoscaler; /* a policy of the user's, or NULL */
    StartKind start;
    int32_t start_replicas;
    TimeMs pod_age_ms;
    double trace_step_s; /* between the rows of the coarsest trace in the load; 0 without a trace */
} AppSpec;

enum {
    APP_DEFAULT_CORES = 4
};

typedef enum {
    SIGNAL_RPS,
    SIGNAL_INFLIGHT,
    SIGNAL_BACKLOG,
    SIGNAL_WORKER_UTILIZATION, /* a fraction */
    SIGNAL_LATENCY,            /* the mean, in seconds */
    SIGNAL_SCRIPT,
    SIGNAL_SCHEDULE, /* a KEDA cron trigger's, which is never collected */
    SIGNAL_FORMULA,  /* KEDA's composite metric, whose terms are collected */
} Signal;

/* How the pods' values make one for the workload. */
typedef enum {
    OVER_PODS_USUAL, /* the mean of a utilization or a latency, else the sum */
    OVER_PODS_MEAN,
    OVER_PODS_SUM,
} OverPods;

/* What a custom or external metric measures, and how it is collected. */
typedef struct {
    Signal signal;
    const Script *script;
    double scale;            /* the metric per unit of the signal, such as 1000 for a latency in ms */
    TimeMs scrape_period_ms; /* 0: read afresh whenever it is asked for */
    TimeMs window_ms;        /* of a rate or a latency */
    OverPods over_pods;
    bool counts_slots; /* a guessed utilization that has yet to be scaled by the workers */
    bool needs_pods;
    bool waiting_only; /* a backlog without the jobs that are being worked on */
    bool assumed;      /* the user did not say what it measures */
} MetricSource;
