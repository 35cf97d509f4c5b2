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
    double cpu_hour, gib_hour, gpu_hour;
} Prices;

typedef struct {
    bool present; /* else pods always fit, and cost is their requests at `prices` */
    Prices prices;
    NodeAutoscalerKind autoscaler;
    ClusterAutoscalerOptions cluster_autoscaler;
    KarpenterOptions karpenter;
    NodePool *pools;
    size_t pool_count;
} ClusterSpec;
