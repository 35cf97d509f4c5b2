/* What the VPA (1.7.1, default flags) does with a recommendation: the size that its admission gives a pod,
 * and which running pods its updater replaces or resizes. */
#pragma once

#include "models/autoscalers/vpa_recommender.h"
#include "models/cluster/admission.h"

typedef struct {
    const VpaSpec *spec;
    const VpaRecommendation *recommendations;
    size_t recommendation_count;
    const LimitRangeItem *limit_ranges;
    size_t limit_range_count;
} VpaStatus;

/* Writes the target, and a limit in proportion, into a container that has a recommendation. */
void vpa_size_container(const VpaStatus *status, Container *container);

#define VPA_LONG_LIVED_MS (12 * HOUR_MS)
#define VPA_WORTHWHILE_DIFF 0.1

typedef enum {
    VPA_WITHIN_BOUNDS,
    VPA_OUTSIDE_BOUNDS,
    VPA_QUICK_OOM,
    VPA_LONG_LIVED, /* and off the target by a worthwhile diff */
} VpaReason;

/* A request, and the bound that it lies beyond. */
typedef struct {
    const char *container; /* NULL if there is none */
    ResourceKind kind;
    int64_t request, bound;
} VpaBreach;

typedef struct {
    VpaReason reason;
    VpaBreach breach; /* the first */
    bool due;         /* there is a reason, and the evictionRequirements are met */
    bool grows;       /* some request is to be raised */
    double diff;      /* the relative change, summed over resources */
} VpaUpdatePriority;

/* `quick_oom`: the last run of a covered container was ended for memory within the spec's `quick_oom_ms`. */
VpaUpdatePriority vpa_judge_pod(const VpaStatus *status, const PodTemplate *pod, TimeMs age_ms,
                                bool quick_oom);

/* The pods of one owner, during one run of the updater. */
typedef struct {
    int64_t configured;
    int64_t live, running; /* not terminating; and of those, not Pending */
    int64_t disturbed;     /* evicted in this run, or asked in it to resize */
} VpaGroup;

typedef enum {
    VPA_MAY_DISTURB,
    VPA_TOO_FEW_REPLICAS,
    VPA_TOLERANCE_USED, /* as many pods are down as the eviction tolerance allows */
} VpaPermission;

VpaPermission vpa_permission(const VpaSpec *spec, const VpaGroup *group, bool pending);

typedef enum {
    VPA_ACTION_NONE,    /* the pod is not due, or there is no permission */
    VPA_ACTION_PENDING, /* it cannot be resized yet */
    VPA_ACTION_EVICTED,
    VPA_ACTION_BUDGET, /* a PodDisruptionBudget refuses the eviction */
    VPA_ACTION_RESIZED,
    VPA_ACTION_WAITS,  /* for the kubelet to resize it */
    VPA_ACTION_FAILED, /* the resize was refused, or given up */
} VpaAction;

/* What one run of the updater made of a pod. */
typedef struct {
    VpaUpdatePriority priority;
    VpaPermission permission;
    VpaAction action;
    const char *obstacle; /* to a resize; or NULL */
} VpaVerdict;

/* A pod that has a node and is not terminating. The updater sees no others. */
typedef struct {
    void *pod;       /* the caller's */
    uint32_t number; /* of two with one priority, the lower goes first */
    const PodTemplate *template;
    TimeMs age_ms;
    bool pending, quick_oom;
    bool resizing; /* since an earlier run */
    VpaVerdict verdict;
} VpaCandidate;

/* The updater's requests to the cluster. */
typedef struct {
    VpaAction (*evict)(VpaCandidate *candidate); /* EVICTED or BUDGET */
    VpaAction (*resize)(
        VpaCandidate *candidate); /* RESIZED, WAITS or FAILED; only in the modes that resize */
} VpaClient;

/* One run over the pods of an owner that wants `configured`. Sorts them by priority and fills in the
 * verdicts. */
void vpa_update_group(const VpaStatus *status, int64_t configured, VpaCandidate *pods, size_t count,
                      const VpaClient *client);

/* The API server refuses a resize that changes the pod's quality of service. */
bool vpa_keeps_quality_of_service(const PodTemplate *from, const PodTemplate *to);
