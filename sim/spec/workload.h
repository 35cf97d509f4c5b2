/* One workload to simulate: its pods, the program in them, and what steers it. Plain data. */
#pragma once

#include "models/autoscalers/hpa_spec.h"
#include "models/autoscalers/vpa_spec.h"
#include "models/cluster/deployment.h"
#include "models/cluster/node_pool.h"
#include "models/traffic/traffic.h"
#include "sim/spec/app.h"
#include "sim/spec/keda.h"
#include "sim/spec/knative.h"
#include "sim/spec/wake.h"

typedef enum {
    EXPECT_P50,
    EXPECT_P95,
    EXPECT_P99,
    EXPECT_FAILED,
    EXPECT_BACKLOG,
    EXPECT_SCALE_EVENTS,
    EXPECT_COST,
    EXPECT_KINDS,
} ExpectKind;

/* The keys of `expect`, by kind. */
extern const char *const EXPECT_NAMES[EXPECT_KINDS];

/* Upper bounds. */
typedef struct {
    bool has[EXPECT_KINDS];
    double limit[EXPECT_KINDS];
    TimeMs window_ms; /* latency and failures must hold in every such window; 0: over the whole run */
    bool
        needs_requests[EXPECT_KINDS]; /* written for this very workload, which cannot meet it by being idle */
} Expect;

/* Whether it bounds what callers meet, and so holds for each workload. The others bound totals. */
static inline bool expect_is_about_service(ExpectKind kind)
{
    return kind != EXPECT_COST && kind != EXPECT_SCALE_EVENTS;
}

/* Latency and the failed share, which exist only where requests come. */
static inline bool expect_is_about_requests(ExpectKind kind)
{
    return kind <= EXPECT_P99 || kind == EXPECT_FAILED;
}

size_t expect_bound_count(const Expect *expect);

/* What steers replicas. */
typedef enum {
    SCALER_NONE,
    SCALER_HPA,
    SCALER_KEDA,
    SCALER_WAKE,
    SCALER_KNATIVE,
    SCALER_SCRIPT,
} Scaler;

/* The replicas that a workload's first autoscaler allows. */
typedef struct {
    Scaler by;
    int32_t min, max;
} ScalingRange;

typedef struct {
    HpaSpec spec;
    Scaler owner;                /* what generated it; SCALER_HPA if the user wrote it */
    const MetricSource *sources; /* one for each metric; unused for the resource metrics */
    const char *origin;          /* "file:line" */
} AttachedHpa;

typedef enum {
    ROLLOUT_ROLLING,
    ROLLOUT_RECREATE,
    ROLLOUT_ONE_BY_ONE, /* a StatefulSet's: from the highest ordinal down, without a surge */
    ROLLOUT_NONE,       /* running pods stay as they are */
} RolloutKind;

typedef struct {
    const char *name; /* unique in the spec: "namespace/name" where two would clash */
    const char *kind; /* "Deployment" */
    const char *origin;
    size_t namespace_index;
    bool namespace_assumed; /* neither it nor its autoscaler names one */

    bool has_replicas; /* the manifest writes spec.replicas */
    int32_t replicas;
    bool ordered; /* a StatefulSet that starts and stops its pods one at a time */
    RolloutKind rollout;
    PodCount max_surge, max_unavailable;
    TimeMs min_ready_ms;
    uint64_t template_hash; /* of the written pod template: a change starts a rollout */

    PodTemplate written; /* with injected sidecars, before admission */
    PodTemplate pod;     /* after admission */
    const VpaSpec *vpa;  /* resizes its pods from there; or NULL */
    const char *refusal; /* why a LimitRange refuses every pod, or NULL */

    AppSpec app;
    ScalingRange range;
    const KnativeService *knative; /* NULL unless it is one */
    AttachedHpa *hpas;
    size_t hpa_count;
    KedaSpec *keda; /* or NULL */
    WakeSpec wake;  /* in force where `range.by` says so */
    HttpAddOn add_on;
    Expect expect;
} WorkloadSpec;

bool workload_is_autoscaled(const WorkloadSpec *workload);
bool workload_has_hpa(const WorkloadSpec *workload);
bool workload_scales_on_memory(const WorkloadSpec *workload);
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
