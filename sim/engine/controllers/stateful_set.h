/* The StatefulSet controller: one pod for each ordinal, replaced only once it is gone. Its revisions are the
 * workload's `sets`, of which the oldest is the current one and the newest the update. */
#pragma once

#include "sim/engine/controllers/replica_set.h"

/* Gives the pods that it still lacks because admission refused one. */
int32_t stateful_set_sync(Workload *workload);

/* Before time 0: makes as many of its pods as admission lets through, already running. */
void stateful_set_settle(Workload *workload);

/* Frees the ordinal of a pod that has ended. */
void stateful_set_forget(Workload *workload, const Pod *pod);
