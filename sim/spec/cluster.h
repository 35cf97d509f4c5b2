/* The nodes under the workloads and what they cost: the scenario's `cluster` and `prices`. Plain data. */
#pragma once

#include "models/cluster/cluster_autoscaler_options.h"
#include "models/cluster/node_pool.h"

typedef enum {
    NODE_AUTOSCALER_NONE,
    NODE_AUTOSCALER_CLUSTER_AUTOSCALER,
    NODE_AUTOSCALER_KARPENTER,
} NodeAutoscalerKind;

typedef struct {
    const char *name;
    int32_t value;
    bool global_default, never_preempts;
} PriorityClass;

/* Runs know its pods only as the `daemons` of each node type. */
typedef struct {
    const char *label; /* "DaemonSet/name" */
    PodTemplate pod;   /* as admitted */
} DaemonSet;

typedef struct {
    double cpu_hour, gib_hour, gpu_hour;
} Prices;

typedef struct {
    bool present; /* else pods always fit, and cost is their requests at `prices` */
    Prices prices;
    double spot_share; /* of the on-demand price */
    NodeAutoscalerKind autoscaler;
    ClusterAutoscalerOptions cluster_autoscaler;
    KarpenterOptions karpenter;
    NodePool *pools;
    size_t pool_count;
    const char *const *zones; /* of all pools, each once */
    size_t zone_count;
} ClusterSpec;
