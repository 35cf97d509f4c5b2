/* The HorizontalPodAutoscaler controller, one sync at a time.
 *
 * Given the same pods and metrics it gives the replicas and conditions that kube-controller-manager gives,
 * down to its integer truncations and floating-point slips. The spec may change between syncs; the history
 * stays, as it does across an edit. Each decision carries its arithmetic, so nothing need work it out again.
 */
#pragma once

#include <glib.h>

#include "models/autoscalers/hpa_spec.h"

typedef enum {
    POD_PHASE_PENDING,
    POD_PHASE_RUNNING,
    POD_PHASE_SUCCEEDED,
    POD_PHASE_FAILED,
} PodPhase;

typedef enum {
    POD_READY_ABSENT, /* no Ready condition */
    POD_READY_FALSE,
    POD_READY_TRUE,
} PodReady;

typedef struct {
    const PodTemplate *template;
    PodPhase phase;
    PodReady ready;
    bool deleting;
    TimeMs start_ms; /* status.startTime; TIME_NEVER if unset */
    TimeMs ready_changed_ms;
} HpaPod;

typedef struct {
    bool present;
    int64_t value_milli; /* of the pod, or of the container that the metric names */
    TimeMs timestamp_ms, window_ms;
} HpaSample;

/* What the metrics API answers for one metric. */
typedef struct {
    bool failed;
    const HpaSample *samples; /* per-pod sources: one for each pod, in the same order */
    int64_t value_milli;      /* Object and External (the sum of its series) */
    /* Samples of pods that the controller does not know: they still enter a mean, and the count of samples.
     */
    int32_t stray_count;
    int64_t stray_sum_milli;
} HpaReading;

typedef struct {
    TimeMs now_ms;
    int32_t replicas;        /* the target's spec.replicas */
    int32_t status_replicas; /* its status.replicas */
    const HpaPod *pods;
    size_t pod_count;
    const HpaReading *readings; /* one for each metric */
    bool selector_shared;       /* another HPA has registered a selector for the same pods */
} HpaInput;

typedef enum {
    HPA_FAILURE_NONE,
    HPA_FAILURE_NO_METRICS, /* the API failed, or had no sample of a pod that counts */
    HPA_FAILURE_NO_PODS,
    HPA_FAILURE_NO_REQUEST,
    HPA_FAILURE_BAD_TARGET,
} HpaFailure;

/* Why a metric proposes the count that there is instead of multiplying by its ratio. */
typedef enum {
    HPA_HOLD_NONE,
    HPA_HOLD_TOLERANCE,
    HPA_HOLD_UNCERTAIN_PODS, /* filling in for missing and unready pods undid the change */
} HpaHold;

/* One metric's arithmetic. */
typedef struct {
    HpaFailure failure;
    int32_t counted, unready, missing, ignored; /* pods */
    int64_t value_milli;                        /* as the status shows it: the mean, or the value */
    int32_t utilization_percent;                /* Utilization targets */
    int64_t request_milli;                      /* likewise: the mean request of the pods counted */
    TimeMs oldest_sample_ms, newest_sample_ms;  /* of the pods counted; per-pod sources */
    double ratio;                               /* to the target, over the pods counted */
    double corrected_ratio;                     /* after filling in; else equal to `ratio` */
    int32_t multiplier;                         /* the pods that the corrected ratio is multiplied by */
    HpaHold hold;
    int32_t replicas; /* never negative */
    bool overflowed;  /* the product does not fit 32 bits, which makes this release propose nothing */
} HpaProposal;

typedef enum {
    HPA_CONDITION_ABLE_TO_SCALE,
    HPA_CONDITION_SCALING_ACTIVE,
    HPA_CONDITION_SCALING_LIMITED,
    HPA_CONDITION_SCALED_TO_ZERO,
    HPA_CONDITION_TYPES,
} HpaConditionType;

typedef enum {
    HPA_REASON_NONE, /* the condition is absent */
    HPA_REASON_SUCCEEDED_GET_SCALE,
    HPA_REASON_READY_FOR_NEW_SCALE,
    HPA_REASON_SCALE_DOWN_STABILIZED,
    HPA_REASON_SCALE_UP_STABILIZED,
    HPA_REASON_SUCCEEDED_RESCALE,
    HPA_REASON_VALID_METRIC_FOUND,
    HPA_REASON_SCALING_DISABLED,
    HPA_REASON_AMBIGUOUS_SELECTOR,
    HPA_REASON_FAILED_GET_RESOURCE_METRIC,
    HPA_REASON_FAILED_GET_CONTAINER_RESOURCE_METRIC,
    HPA_REASON_FAILED_GET_PODS_METRIC,
    HPA_REASON_FAILED_GET_OBJECT_METRIC,
    HPA_REASON_FAILED_GET_EXTERNAL_METRIC,
    HPA_REASON_DESIRED_WITHIN_RANGE,
    HPA_REASON_SCALE_UP_LIMIT,
    HPA_REASON_SCALE_DOWN_LIMIT,
    HPA_REASON_TOO_MANY_REPLICAS,
    HPA_REASON_TOO_FEW_REPLICAS,
    HPA_REASON_SCALED_TO_ZERO,
    HPA_REASON_NOT_SCALED_TO_ZERO,
} HpaReason;

typedef struct {
    bool status;
    HpaReason reason;
} HpaCondition;

/* How far a sync got. */
typedef enum {
    HPA_OUTCOME_DISABLED,      /* at zero replicas, and not allowed to leave */
    HPA_OUTCOME_OUT_OF_BOUNDS, /* moved to the minimum or maximum without reading metrics */
    HPA_OUTCOME_AMBIGUOUS,
    HPA_OUTCOME_NO_METRICS, /* `proposals` says why */
    HPA_OUTCOME_DECIDED,
} HpaOutcome;

typedef struct {
    TimeMs at_ms;
    HpaOutcome outcome;
    int32_t before, after;        /* spec.replicas */
    const HpaProposal *proposals; /* one for each metric, if metrics were read; else NULL */
    /* These four hold for HPA_OUTCOME_DECIDED. */
    size_t winner; /* the metric with the largest proposal */
    int32_t proposed;
    int32_t stabilized;
    int32_t rate_limit; /* the furthest that this sync could go towards `stabilized` */
    /* The status after the sync. */
    int32_t desired_replicas;
    HpaCondition conditions[HPA_CONDITION_TYPES];
} HpaDecision;

typedef struct Hpa Hpa;

Hpa *hpa_new(void);
void hpa_free(Hpa *hpa);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hpa, hpa_free)

/* The decision is valid until the next sync. The caller writes `after` to the target. */
const HpaDecision *hpa_sync(Hpa *hpa, const HpaSpec *spec, const HpaFlags *flags,
                            const Kubernetes *kubernetes, const HpaInput *input);
