/* A VerticalPodAutoscaler's spec, with its defaults filled in. Plain data that owns nothing. */
#pragma once

#include "models/cluster/pod_template.h"

/* CPU and memory, the first two kinds. */
enum {
    VPA_RESOURCES = RESOURCE_MEMORY + 1
};

typedef enum {
    VPA_OFF,
    VPA_INITIAL,
    VPA_RECREATE,
    VPA_IN_PLACE_OR_RECREATE,
    VPA_IN_PLACE,
} VpaMode;

typedef struct {
    const char *container;        /* or "*" */
    bool controls[VPA_RESOURCES]; /* neither under `mode: Off` */
    bool requests_only;
    Resources min_allowed, max_allowed;
    double oom_bump_ratio;
    int64_t oom_least_bump_bytes;
    bool off; /* `mode: Off`, or an init container */
} VpaPolicy;

#define VPA_DEFAULT_POLICY                                                                                   \
    ((VpaPolicy){"*", {true, true}, false, RESOURCES_UNSET, RESOURCES_UNSET, 1.2, INT64_C(100) << 20, false})

/* Met by a container if the target of one of these resources lies on that side of the request. */
typedef struct {
    bool resources[VPA_RESOURCES];
    bool target_higher;
} VpaRequirement;

typedef struct VpaSpec {
    const char *name;
    VpaMode mode;
    int32_t min_replicas;
    TimeMs quick_oom_ms;
    const VpaPolicy *policies;
    size_t policy_count;
    const VpaRequirement *requirements;
    size_t requirement_count;
} VpaSpec;

/* The policy with the container's name, else "*", else the default. It controls nothing of an init container.
 */
VpaPolicy vpa_policy(const VpaSpec *spec, const Container *container);

/* Whether the container gets a recommendation, if only an empty one. */
bool vpa_covers(const VpaSpec *spec, const Container *container);

/* The amount within minAllowed and maxAllowed. */
int64_t vpa_allowed(const VpaPolicy *policy, ResourceKind kind, int64_t amount);
