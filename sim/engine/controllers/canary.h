/* Argo Rollouts' controller during an update: it takes the newest ReplicaSet through the steps of the plan,
 * and tells the balancer its weight. */
#pragma once

#include "sim/engine/controllers/replica_set.h"

/* For a workload with a plan and several ReplicaSets. Gives when to look again if no pod changes: now after a
 * step, the end of a wait, or TIME_NEVER. */
TimeMs canary_size_sets(Workload *workload);

/* Before another update begins, and when only one ReplicaSet is left: all pods share the requests again. */
void canary_end_split(Workload *workload);
