/* The memory in a running pod, and what its limits leave. Nothing here changes a pod. */
#pragma once

#include "sim/engine/pods/pod.h"

static inline double memory_limit_bytes(const Resources *limits)
{
    return limits->of[RESOURCE_MEMORY] > 0 ? (double)limits->of[RESOURCE_MEMORY] : INFINITY;
}

/* Nothing for an init container, which has exited. */
MemoryUse pod_memory_use(const Pod *pod, size_t container);

/* The age at which its leaks alone take it past a limit; TIME_NEVER or more if they never do. */
TimeMs pod_memory_lifetime_ms(const Pod *pod);

/* The requests in flight that a new pod has memory for; may be INFINITY. */
double pod_memory_most_requests(const Pod *pod);

/* A container's working set at a time, when its runtime holds the memory of that many requests. */
double pod_memory_container_bytes(const Pod *pod, size_t container, double held_requests, TimeMs at_ms);

/* Now, and 0 unless it is running. */
double pod_memory_container_now_bytes(const Pod *pod, size_t container);
double pod_memory_bytes(const Pod *pod);

/* Of a running container, or of WHOLE_POD. */
MemoryParts pod_memory_parts(const Pod *pod, size_t container);

/* By container, over the ready pods that have the containers of the spec in force. For the caller to free. */
double *pod_memory_mean_bytes(const Workload *workload);
