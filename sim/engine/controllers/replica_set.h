/* A ReplicaSet's controller: it makes pods, through admission, and deletes them until it has its size. */
#pragma once

#include "sim/engine/workload.h"

typedef struct {
    PodOwner owner;
    int64_t size, sized_for;
} ReplicaSet;

/* Gives the pods that it still lacks because admission refused one. */
int32_t replica_set_sync(ReplicaSet *set);

/* Before time 0: makes as many of its pods as admission lets through, already running. */
void replica_set_settle(ReplicaSet *set);
