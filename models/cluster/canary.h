/* How Argo Rollouts shares a Rollout's replicas and requests between its stable and its canary ReplicaSet.
 * The rules are those of utils/replicaset/canary.go and rollout/trafficrouting.go. */
#pragma once

#include "models/base/time.h"
#include "models/cluster/deployment.h"

enum {
    CANARY_UNSET = -1
};

/* What is in force during one step. Weights are out of the plan's `max_weight`. */
typedef struct {
    int32_t weight;                       /* of the latest setWeight */
    int32_t scale_replicas, scale_weight; /* of the latest setCanaryScale; or CANARY_UNSET */
    bool pauses;                          /* else it lasts until the pods are there */
    TimeMs pause_ms;                      /* TIME_NEVER: until someone promotes it */
} CanaryStep;

/* A blue-green update is a plan too, whose weight goes from nothing to all at once. */
typedef struct {
    const CanaryStep *steps; /* the last has the full weight, and ends with the promotion */
    size_t step_count;
    int32_t max_weight;
    bool routed; /* a router applies the weight; else only the numbers of pods do */
    bool dynamic_stable;
    int32_t min_pods;           /* minPodsPerReplicaSet */
    TimeMs scale_down_delay_ms; /* for which the stable pods outlive the promotion */
} CanaryPlan;

typedef struct {
    int64_t canary, stable;
} CanarySizes;

/* What a step aims for. `routed_weight` is what the router sends to the canary now. */
CanarySizes canary_aim(const CanaryPlan *plan, size_t step, int32_t routed_weight,
                       const RolloutBounds *bounds);

/* Without a router: one move towards the aim, within maxSurge and maxUnavailable. `others` is the size of the
 * ReplicaSets of abandoned updates. */
CanarySizes canary_approach(CanarySizes aim, SetSize canary, SetSize stable, int64_t others,
                            const RolloutBounds *bounds);
