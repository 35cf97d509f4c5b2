/* A HorizontalPodAutoscaler after defaulting and validation, and the flags of the controller that runs it.
 * Plain data. Metric values and targets are in thousandths, as in the controller (memory: millibytes). */
#pragma once

#include "models/base/kubernetes.h"
#include "models/cluster/pod_template.h"

typedef enum {
    HPA_SOURCE_RESOURCE,
    HPA_SOURCE_CONTAINER_RESOURCE,
    HPA_SOURCE_PODS,
    HPA_SOURCE_OBJECT,
    HPA_SOURCE_EXTERNAL,
} HpaSource;

/* The key that holds each source in a manifest, and then NULL. */
extern const char *const HPA_SOURCE_KEYS[];

/* The branch that the controller takes, which is not always the `type` that is written. */
typedef enum {
    HPA_TARGET_UTILIZATION,
    HPA_TARGET_AVERAGE_VALUE,
    HPA_TARGET_VALUE,
    HPA_TARGET_UNUSABLE, /* the API server accepts it, and every sync fails on it */
} HpaTargetType;

typedef struct {
    HpaSource source;
    const char *name;        /* of the resource or the metric */
    ResourceKind resource;   /* the two resource sources; RESOURCE_KINDS if metrics-server has no such */
    const char *container;   /* ContainerResource */
    const char *object_kind; /* Object */
    const char *object_name;
    const char *selector; /* of a custom or external metric, as "queue=jobs"; NULL if it has none */
    HpaTargetType target_type;
    int64_t target; /* a whole percentage for a utilization, else thousandths */
} HpaMetric;

/* Whether metrics-server serves it. The others are custom or external metrics. */
static inline bool hpa_metric_is_resource(const HpaMetric *metric)
{
    return metric->source == HPA_SOURCE_RESOURCE || metric->source == HPA_SOURCE_CONTAINER_RESOURCE;
}

static inline bool hpa_metric_is_cpu(const HpaMetric *metric)
{
    return hpa_metric_is_resource(metric) && metric->resource == RESOURCE_CPU;
}

static inline bool hpa_metric_is_memory(const HpaMetric *metric)
{
    return hpa_metric_is_resource(metric) && metric->resource == RESOURCE_MEMORY;
}

typedef enum {
    HPA_POLICY_PODS,
    HPA_POLICY_PERCENT,
} HpaPolicyType;

typedef struct {
    HpaPolicyType type;
    int32_t value;
    TimeMs period_ms;
} HpaPolicy;

typedef enum {
    HPA_SELECT_MAX,
    HPA_SELECT_MIN,
    HPA_SELECT_DISABLED,
} HpaSelect;

typedef struct {
    bool has_window; /* else the controller's flag applies */
    TimeMs window_ms;
    bool has_tolerance; /* likewise */
    double tolerance;
    HpaSelect select;
    const HpaPolicy *policies;
    size_t policy_count;
} HpaRules;

typedef struct {
    const char *name;
    int32_t min_replicas, max_replicas;
    const HpaMetric *metrics;
    size_t metric_count;
    bool has_behavior; /* without it the controller takes another path, and `up` and `down` are unused */
    HpaRules up, down;
    bool tolerance_dropped; /* one was written, and this release and its gates drop it */
} HpaSpec;

typedef struct {
    TimeMs sync_period_ms;
    double tolerance;
    TimeMs downscale_stabilization_ms;
    TimeMs cpu_initialization_period_ms;
    TimeMs initial_readiness_delay_ms;
} HpaFlags;

HpaFlags hpa_default_flags(void);

/* The band and the windows in force, whichever of the HPA and the flags they come from. */
double hpa_tolerance_up(const HpaSpec *spec, const HpaFlags *flags);
double hpa_tolerance_down(const HpaSpec *spec, const HpaFlags *flags);
TimeMs hpa_window_up_ms(const HpaSpec *spec);
TimeMs hpa_window_down_ms(const HpaSpec *spec, const HpaFlags *flags);

/* Whether it has an Object or External metric, the only kinds that can be read without pods. */
bool hpa_reads_without_pods(const HpaSpec *spec);

/* The request, in thousandths, that a utilization metric divides by for such a pod; RESOURCE_UNSET if the
 * metric fails for want of one. */
int64_t hpa_pod_request_milli(const HpaMetric *metric, const PodTemplate *pod, const Kubernetes *kubernetes);
