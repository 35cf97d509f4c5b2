/* The Cluster Autoscaler's scale-up: which one pool to grow for the pods that wait, and by how much.
 *
 * Pods that will fit on nodes which are already booting are set aside first, so none is counted twice. */
#pragma once

#include "models/base/random.h"
#include "models/cluster/cluster_autoscaler_options.h"
#include "models/cluster/cluster_snapshot.h"

/* Alike pods that the scheduler could not place. */
typedef struct {
    PodShape shape;
    int32_t count;
    TimeMs created_ms;
    int32_t unplaced; /* set by scale_up_plan: those that count, and have no booting node to go to */
} WaitingPods;

/* Past this age, the age of a pod makes no difference. */
TimeMs scale_up_settled_age_ms(const ClusterAutoscalerOptions *options, const PodTemplate *pod);

typedef enum {
    SCALE_UP_NOT_NEEDED,
    SCALE_UP_TOO_EARLY, /* the pods are so new that more may follow */
    SCALE_UP_NO_POOL_HELPS,
    SCALE_UP_GROW,
} ScaleUpOutcome;

typedef struct {
    ScaleUpOutcome outcome;
    bool pods_too_young; /* some were passed over for now */
    size_t pool;
    int32_t nodes, pods_helped;
    int32_t nodes_by_place[ZONES_MOST]; /* see pool_place */
} ScaleUp;

/* `waiting` is in the scheduler's order. */
ScaleUp scale_up_plan(const ClusterAutoscalerOptions *options, ClusterSnapshot *cluster, WaitingPods *waiting,
                      size_t waiting_count, Random *random, TimeMs now_ms);

/* How many more nodes the pool's maximum and max-nodes-total allow it. */
int32_t scale_up_headroom(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                          size_t pool);
