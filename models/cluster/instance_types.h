/* Machines that a pool can name. Prices are AWS's for Linux on demand in us-east-1 on 2026-07-06, in dollars.
 * Allocatable amounts are Karpenter's estimates for AL2023, before DaemonSets
 * (karpenter-provider-aws 1.14.1).
 */
#pragma once

#include "models/cluster/node_pool.h"

typedef struct {
    NodeType node;
    const char *architecture; /* as in the label kubernetes.io/arch */
} InstanceType;

extern const InstanceType INSTANCE_TYPES[];
extern const size_t INSTANCE_TYPE_COUNT;
