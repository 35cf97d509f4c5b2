/* Karpenter's settings, which have the same names in the scenario's `cluster` and in a NodePool. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Those that a NodePool has under `disruption`. */
#define KARPENTER_DISRUPTION_KEYS "consolidationPolicy", "consolidateAfter", "budgets"

/* Each reads the keys that the map has, and leaves the other rules as they are. */
void karpenter_read_disruption(Spec *spec, const Field *map, NodePool *pool); /* and the expiry */
void karpenter_read_expiry(const Field *map, NodePool *pool);
void karpenter_read_limits(Spec *spec, const Field *map, NodePool *pool); /* and the weight */
