/* One workload to simulate: its pods, the program in them, and what scales it. Plain data. */
#pragma once

#include "models/autoscalers/hpa_spec.h"
#include "models/autoscalers/vpa_spec.h"
#include "models/cluster/canary.h"
#include "models/cluster/node_pool.h"
#include "models/traffic/traffic.h"
#include "sim/spec/autoscaler.h"
#include "sim/spec/autoscalers/keda.h"
#include "sim/spec/autoscalers/knative.h"
#include "sim/spec/autoscalers/scaled_job.h"
#include "sim/spec/autoscalers/wake.h"
#include "sim/spec/stat.h"

/* Upper bounds. */
typedef struct {
    bool has[BOUNDED_STATS];
    double limit[BOUNDED_STATS];
    TimeMs window_ms; /* latency and failures must hold in every such window; 0: over the whole run */
    bool needs_requests[BOUNDED_STATS]; /* written for this very workload, which cannot meet it by being idle
                                         */
} Expect;

/* Whether it bounds what callers meet. */
static inline bool expect_is_about_service(StatKind kind)
{
    return kind <= STAT_BACKLOG;
}

/* Whether, at the top level, it holds for each workload. The others bound totals. */
static inline bool expect_is_per_workload(StatKind kind)
{
    return expect_is_about_service(kind) || kind == STAT_REPLICAS;
}

/* Latency and the failed share, which exist only where requests come. */
static inline bool expect_is_about_requests(StatKind kind)
{
    return kind <= STAT_P99 || kind == STAT_FAILED;
}

size_t expect_bound_count(const Expect *expect);

/* The replicas that a workload's first autoscaler allows. */
typedef struct {
    const Autoscaler *by; /* NULL if nothing autoscales it */
    int32_t min, max;
} ScalingRange;

typedef struct {
    HpaSpec spec;
    const Autoscaler *owner;     /* what generated it; the HPA itself if the user wrote it */
    const MetricSource *sources; /* one for each metric; unused for the resource metrics */
    const char *origin;          /* "file:line" */
} AttachedHpa;

static inline bool hpa_is_generated(const AttachedHpa *hpa)
{
    return hpa->owner != &HPA_AUTOSCALER;
}

typedef enum {
    ROLLOUT_ROLLING,
    ROLLOUT_RECREATE,
    ROLLOUT_ONE_BY_ONE, /* a StatefulSet's: from the highest ordinal down, without a surge */
    ROLLOUT_NONE,       /* running pods stay as they are */
} RolloutKind;

/* A field that is not modelled, and that matters only in a run with a rollout. As in an Unmodelled. */
typedef struct RolloutGap {
    const char *what, *consequence;
    const struct RolloutGap *next;
} RolloutGap;

struct WorkloadSpec {
    const char *name; /* unique in the spec: "namespace/name" where two would clash */
    const char *kind; /* "Deployment" */
    const char *origin;
    size_t namespace_index;
    bool namespace_assumed; /* neither it nor its autoscaler names one */

    bool has_replicas; /* the manifest writes spec.replicas */
    int32_t replicas;
    bool stateful;     /* a StatefulSet */
    bool ordered;      /* one that starts and stops its pods one at a time */
    int32_t partition; /* its ordinals below this keep their template */
    bool paused;       /* a new template gets no pods */
    RolloutKind rollout;
    const CanaryPlan *canary; /* an Argo Rollout's steps; or NULL */
    const RolloutGap *rollout_gaps;
    PodCount max_surge, max_unavailable;
    TimeMs min_ready_ms;
    uint64_t template_hash; /* of the written pod template: a change starts a rollout */

    PodTemplate written; /* with injected sidecars, before admission */
    PodTemplate pod;     /* after admission */
    const VpaSpec *vpa;  /* resizes its pods from there; or NULL */
    const char *refusal; /* why a LimitRange refuses every pod, or NULL */

    AppSpec app;
    ScalingRange range;
    const KnativeService *knative;   /* NULL unless it is one */
    const ScaledJobSpec *scaled_job; /* likewise */
    AttachedHpa *hpas;
    size_t hpa_count;
    KedaSpec *keda; /* or NULL */
    WakeSpec wake;  /* in force where `range.by` says so */
    HttpAddOn add_on;
    Expect expect;
};

/* The HPA that findings and explanations look at: its first. NULL if it has none. */
static inline const AttachedHpa *workload_hpa(const WorkloadSpec *workload)
{
    return workload->hpa_count > 0 ? workload->hpas : NULL;
}

bool workload_is_autoscaled(const WorkloadSpec *workload);
bool workload_has_hpa(const WorkloadSpec *workload);
bool workload_scales_on_memory(const WorkloadSpec *workload);
bool workload_is_internal(const WorkloadSpec *workload); /* it is called, and has no load of its own */
bool workload_has_traffic(const WorkloadSpec *workload); /* of its own, or through calls */
bool workload_is_queue(const WorkloadSpec *workload);
bool workload_scales_to_zero(const WorkloadSpec *workload); /* its autoscaler may take it to zero */

/* A warm, ready pod of this shape, as its requests find it when it has its node to itself. */
TrafficPodState workload_pod_state(const AppSpec *app, const PodTemplate *pod);

/* The same on a known node, or with NULL on the likeliest. */
TrafficPodState workload_pod_state_on(const AppSpec *app, const PodTemplate *pod, const NodeType *node);

/* The container whose CPU limit makes that state's quota; the main one if there is no limit. */
size_t workload_limiting_container(const AppSpec *app, const PodTemplate *pod);

/* From its container's start until it listens. A CPU limit under `startup_cpu` stretches it. */
TimeMs workload_startup_ms(const AppSpec *app, const PodTemplate *pod);

/* How long the longest preStop hook of any container holds a deleted pod. */
TimeMs workload_pre_stop_ms(const PodTemplate *pod);
