/* The controller that pods belong to, such as a ReplicaSet. It embeds a PodOwner, which must stay in place
 * until its last pod has ended or the run is over. No pod is replaced unless its owner creates another. */
#pragma once

#include "sim/engine/pods/pod_stats.h"
#include "sim/engine/world.h"

/* Either may be NULL. They run in the middle of a change to a pod, so an owner that wants to create or delete
 * pods sets a timer for that. */
typedef struct {
    /* The number of its existing, active, ready or available pods is changing. */
    void (*counts_changed)(PodOwner *owner);
    /* The pod has left its node, its quota and `stats`, and is freed next. Its terminal phase is Succeeded if
     * it ended by itself, and Failed if it was deleted. */
    void (*pod_ended)(PodOwner *owner, const Pod *pod, PodPhase phase);
} PodOwnerKind;

struct PodOwner {
    const PodOwnerKind *kind;
    Workload *workload;
    const WorkloadSpec *spec; /* the template and app of its pods */
    uint32_t revision;        /* unique within the workload */
    bool outdated;            /* a rollout is to replace its pods */
    bool is_canary;           /* a router gives its pods a weight of their own */
    PodStats stats;           /* of its pods */
};
