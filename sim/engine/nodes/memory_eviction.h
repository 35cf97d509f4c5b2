/* The kubelet's node-pressure eviction: a node whose pods use more memory than it has evicts one of them.
 *
 * Requests never add up to more than a node has, so only nodes with a pod over its request are checked. */
#pragma once

#include "sim/engine/world.h"

#define EVICTION_PERIOD_MS (10 * SECOND_MS)

/* False if its pods never use more memory than they request. */
bool memory_eviction_is_possible(const WorkloadSpec *spec);

/* Once in each period: checks the nodes of these workloads, an array of size_t indexes. */
void memory_eviction_pass(const World *world, const GArray *workloads);
