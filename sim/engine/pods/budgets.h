/* The eviction API: the way to remove a pod that obeys PodDisruptionBudgets. */
#pragma once

#include "sim/engine/pods/pod.h"

/* status.disruptionsAllowed of one of the spec's budgets, now. A pod's template lists those that select it.
 */
int32_t budgets_allowed(const World *world, size_t budget);

/* Whether an eviction would succeed now. A pod that several budgets select is always refused. */
bool budgets_let_go(const Pod *pod);

/* Evicts the pod, as pod_delete does, unless a budget refuses. True too if it was terminating already. */
bool budgets_evict(Pod *pod, PodDeletion deletion);

/* Announces that the pod's budget keeps its node, which a node autoscaler would otherwise remove. */
void budgets_announce_kept(const Pod *pod);
