/* CPU contention: a node whose pods want more CPU than it has divides it by their requests.
 *
 * Requests never add up to more than a node has, so only nodes with a pod over its request are checked. */
#pragma once

#include "sim/engine/world.h"

#define CONTENTION_PERIOD_MS SECOND_MS

typedef struct CpuContention CpuContention;

CpuContention *cpu_contention_new(World *world);
void cpu_contention_free(CpuContention *contention);

/* A pod has changed. */
void cpu_contention_notice_pod(CpuContention *contention, const Pod *pod);

/* False if its pods never use CPU. */
bool cpu_contention_is_possible(const WorkloadSpec *spec);

/* Once in each period: divides the CPU of the nodes of these workloads, an array of size_t indexes. */
void cpu_contention_pass(CpuContention *contention, const GArray *workloads);
