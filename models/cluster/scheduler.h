/* kube-scheduler's default profile: which ready node a pod goes to.
 *
 * Among the feasible nodes it prefers those that are least allocated, balanced between CPU and memory, and
 * hold few pods of the same ReplicaSet. So it spreads pods, unless they prefer otherwise. */
#pragma once

#include "models/base/random.h"
#include "models/cluster/filter.h"

typedef struct {
    int kubernetes_minor;
    Random random;    /* breaks ties */
    size_t next_slot; /* in a large cluster, each search goes on where the last one stopped */
} Scheduler;

/* NULL if the pod fits nowhere. */
NodeInfo *scheduler_choose(Scheduler *scheduler, const ClusterSnapshot *cluster, const PodShape *pod);

NodeInfo *scheduler_choose_with(Scheduler *scheduler, const ClusterSnapshot *cluster, const PodShape *pod,
                                Outlook outlook);

/* How many feasible nodes it compares before it stops looking. */
int32_t scheduler_sample_size(int32_t nodes);

/* How many nodes reject a pod, by reason. One node may lack several resources. */
typedef struct {
    int32_t nodes; /* all that have booted */
    int32_t leaving, full_of_pods;
    int32_t hindered[OBSTACLE_KINDS];
    const char *extra; /* the resource of OBSTACLE_EXTRA_RESOURCE */
    int32_t lacking[RESOURCE_KINDS];
} FitErrors;

FitErrors scheduler_fit_errors(const ClusterSnapshot *cluster, const PodShape *pod);
