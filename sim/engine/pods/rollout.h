/* The controller of a Deployment or StatefulSet: it shares spec.replicas among the workload's ReplicaSets,
 * and has each of them make or delete pods. */
#pragma once

#include "sim/engine/workload.h"

/* Adds an empty ReplicaSet for the spec in force, which the others then give way to. */
ReplicaSet *rollout_begin(Workload *workload);

/* Outside a rollout: gives all the replicas to the one ReplicaSet, which it returns. */
ReplicaSet *rollout_size_only_set(Workload *workload);

/* The replicas or the pods have changed: it takes another look before time moves on. */
void rollout_notify(Workload *workload);
