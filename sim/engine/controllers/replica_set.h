/* A ReplicaSet's controller: it makes pods, through admission, and deletes them until it has its size. */
#pragma once

#include "sim/engine/workload.h"

/* How far an Argo Rollout has taken its newest ReplicaSet. */
typedef struct {
    size_t step;
    TimeMs since_ms; /* of that step, or of the promotion */
    int32_t weight;  /* that the router gives it */
    bool promoted;
} CanaryProgress;

typedef struct {
    PodOwner owner;
    int64_t size, sized_for;
    bool deferred; /* its template came during a pause, so it does not exist yet */
    CanaryProgress canary;
} ReplicaSet;

static inline ReplicaSet *replica_set_at(const Workload *workload, guint index)
{
    return g_ptr_array_index(workload->sets, index);
}

static inline ReplicaSet *replica_set_newest(const Workload *workload)
{
    return replica_set_at(workload, workload->sets->len - 1);
}

/* Gives the pods that it still lacks because admission refused one. */
int32_t replica_set_sync(ReplicaSet *set);

/* Before time 0: makes as many of its pods as admission lets through, already running. */
void replica_set_settle(ReplicaSet *set);
