/* Karpenter's settings, which have the same names in the scenario's `cluster` and in a NodePool. */
#pragma once

#include "models/cluster/instance_types.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Those that a NodePool has under `disruption`. */
#define KARPENTER_DISRUPTION_KEYS "consolidationPolicy", "consolidateAfter", "budgets"

/* Each reads the keys that the map has, and leaves the other rules as they are. */
void karpenter_read_disruption(Spec *spec, const Field *map, NodePool *pool); /* and the expiry */
void karpenter_read_expiry(const Field *map, NodePool *pool);
void karpenter_read_limits(Spec *spec, const Field *map, NodePool *pool); /* and the weight */

/* The value that a type's nodes have for a well-known label, for the caller to free; else NULL. */
char *karpenter_type_label(const InstanceType *type, const char *key);

/* Gives the pool the types in an array of InstanceType pointers, cheapest first, and adds the labels that
 * they share. Where pods select among them by a label, the pool keeps only those that match. */
void karpenter_set_types(Spec *spec, const Field *place, NodePool *pool, GPtrArray *types);
