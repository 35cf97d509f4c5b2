/* What a manifest says about a pod, as far as it bears on scaling. Plain data that owns nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "models/base/time.h"

typedef enum {
    RESOURCE_CPU,    /* millicores */
    RESOURCE_MEMORY, /* bytes */
    RESOURCE_GPU,    /* devices */
    RESOURCE_KINDS,
} ResourceKind;

/* Not the same as an explicit 0. */
#define RESOURCE_UNSET INT64_C(-1)

typedef struct {
    int64_t of[RESOURCE_KINDS];
} Resources;

#define RESOURCES_UNSET ((Resources){{RESOURCE_UNSET, RESOURCE_UNSET, RESOURCE_UNSET}})

typedef struct {
    const char *key;
    const char *value;
} Label;

/* NULL if none has the key. */
const char *labels_value(const Label *labels, size_t count, const char *key);

typedef enum {
    TAINT_ANY_EFFECT, /* only in a toleration */
    TAINT_NO_SCHEDULE,
    TAINT_PREFER_NO_SCHEDULE,
    TAINT_NO_EXECUTE,
} TaintEffect;

typedef struct {
    const char *key;
    const char *value; /* NULL: a pool's bare key, which any toleration of that key meets */
    TaintEffect effect;
} Taint;

#define TAINT_NOT_READY "node.kubernetes.io/not-ready"
#define TAINT_UNREACHABLE "node.kubernetes.io/unreachable"

typedef struct {
    const char *key; /* "" is every key */
    const char *value;
    bool any_value; /* the operator Exists */
    TaintEffect effect;
    TimeMs for_ms; /* tolerationSeconds, or TIME_NEVER */
} Toleration;

/* An amount of a resource that is not a ResourceKind, such as ephemeral-storage. */
typedef struct {
    const char *name;
    int64_t amount;
} NamedAmount;

/* In placement_rules.h. */
typedef struct PlacementRules PlacementRules;
typedef struct Requirements Requirements;

typedef struct {
    bool present;
    bool is_request; /* HTTP or gRPC, which the server itself must answer; not TCP or exec */
    TimeMs initial_delay_ms, period_ms, timeout_ms;
    int32_t success_threshold, failure_threshold;
} Probe;

typedef enum {
    CONTAINER_REGULAR,
    CONTAINER_SIDECAR, /* an init container with restartPolicy: Always */
    CONTAINER_INIT,
} ContainerRole;

typedef struct {
    const char *name;
    const char *image;
    const char *command; /* with its args, joined by spaces; NULL if neither is written */
    ContainerRole role;
    bool injected; /* added by the scenario, as a webhook would; not in the manifest */
    Resources requests, limits;
    bool request_from_limit_range[RESOURCE_KINDS]; /* set by admission */
    Probe startup, readiness, liveness;
    TimeMs pre_stop_ms;
} Container;

typedef struct {
    const Container *containers; /* init containers and sidecars keep their written order */
    size_t container_count;
    size_t main;                /* the regular container that serves the load */
    Resources requests, limits; /* spec.resources, for the pod as a whole */
    Resources overhead;
    TimeMs grace_ms;
    int32_t priority;
    bool never_preempts;
    const Label *labels;
    size_t label_count;
    const Label *node_selector;
    size_t node_selector_count;
    const Toleration *tolerations;
    size_t toleration_count;
    const PlacementRules *rules;    /* NULL: none */
    bool blocks_cluster_autoscaler; /* safe-to-evict: "false" */
    bool blocks_karpenter;          /* karpenter.sh/do-not-disrupt */
    bool safe_to_evict;             /* "true": the Cluster Autoscaler plans without regard to its budgets */
    const size_t *budgets;          /* the indices of the PodDisruptionBudgets that select it */
    size_t budget_count;
} PodTemplate;

static inline const Container *pod_template_main(const PodTemplate *pod)
{
    return &pod->containers[pod->main];
}

bool pod_template_tolerates(const PodTemplate *pod, const Taint *taint);

/* How long the pod stays on a node that gets this NoExecute taint: 0 if it does not tolerate it, TIME_NEVER
 * if it always does. Admission gives 300 s for not-ready and unreachable to a pod that says nothing. */
TimeMs pod_template_toleration_ms(const PodTemplate *pod, const char *taint_key);

/* The lower of the container's CPU limit and its pod's; INFINITY if neither has one. */
double pod_template_limit_cores(const PodTemplate *pod, size_t container);

/* What the scheduler and a quota count for the pod. Never unset: 0 where nothing is asked for. */
Resources pod_template_requests(const PodTemplate *pod);
Resources pod_template_limits(const PodTemplate *pod);

/* The same over the containers alone, without pod-level resources or overhead; unset where none has a value.
 */
Resources pod_template_container_requests(const PodTemplate *pod);
Resources pod_template_container_limits(const PodTemplate *pod);

/* As in a manifest: "cpu", "memory", "nvidia.com/gpu". */
const char *resource_name(ResourceKind kind);
