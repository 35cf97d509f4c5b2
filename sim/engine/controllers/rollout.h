/* The controller of a Deployment, StatefulSet or Argo Rollout: it shares spec.replicas among the workload's
 * ReplicaSets, and has each of them make or delete pods. */
#pragma once

#include "sim/engine/workload.h"

extern const Hooks ROLLOUT_HOOKS;

/* Adds an empty ReplicaSet for the spec in force, which the others then give way to. */
void rollout_begin(Workload *workload);

/* Before time 0: creates the replicas, already running. */
void rollout_settle(Workload *workload);

/* workload->spec has changed. A new template begins a rollout. */
void rollout_reconfigure(Workload *workload);

/* The replicas or the pods have changed: it takes another look before time moves on. */
void rollout_notify(Workload *workload);
