/* Karpenter's settings, which have the same names in the scenario's `cluster` and in a NodePool. */
#pragma once

#include "models/cluster/instance_types.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

#define KARPENTER_DISRUPTION_KEYS "consolidationPolicy", "consolidateAfter", "budgets"
#define KARPENTER_POOL_KEYS KARPENTER_DISRUPTION_KEYS, "expireAfter", "limits", "weight"
#define KARPENTER_CLUSTER_KEYS                                                                               \
    KARPENTER_DISRUPTION_KEYS, "expireAfter", "batch-idle-duration", "batch_idle_duration",                  \
        "batch-max-duration", "batch_max_duration"

/* Each reads the keys that the map has, and leaves the other rules as they are. */
void karpenter_read_disruption(Spec *spec, const Field *map, NodePool *pool);
void karpenter_read_expiry(const Field *map, NodePool *pool);
void karpenter_read_limits(Spec *spec, const Field *map, NodePool *pool); /* and the weight */

/* The batch's settings in `cluster`. */
void karpenter_read_options(Spec *spec, const Field *cluster);

/* The value that a type's nodes have for a well-known label, for the caller to free; else NULL. */
char *karpenter_type_label(const InstanceType *type, const char *key);

/* Gives the pool the types in an array of InstanceType pointers, cheapest first, and adds the labels that
 * they share. Where pods select among them by a label, the pool keeps only those that match. */
void karpenter_set_types(Spec *spec, const Field *place, NodePool *pool, GPtrArray *types);
