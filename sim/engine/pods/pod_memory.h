/* The memory in a running pod, and the kernel's answer when it passes a limit.
 *
 * A leak alone is followed by arithmetic. Where requests need memory, each pod is looked at once a second. */
#pragma once

#include "sim/engine/pods/pod.h"

/* Follows the memory of a pod that listens, from now on. */
void pod_memory_watch(Pod *pod);

/* The process has ended. */
void pod_memory_release(Pod *pod);

/* True if a container was over its limit, and has been killed. */
bool pod_memory_enforce_limits(Pod *pod);

/* The requests in flight that a new pod has memory for; may be INFINITY. */
double pod_memory_most_requests(const Pod *pod);

/* How long a pod of time 0 has been leaking: its age, or less if it would have been killed on the way. */
TimeMs pod_memory_settled_age_ms(const Pod *pod);

/* A container's working set at a time, when its runtime holds the memory of that many requests. */
double pod_memory_container_bytes(const Pod *pod, size_t container, double held_requests, TimeMs at_ms);

/* Now, and 0 unless it is running. */
double pod_memory_container_now_bytes(const Pod *pod, size_t container);
double pod_memory_bytes(const Pod *pod);

/* Of a running container, or of WHOLE_POD. */
MemoryParts pod_memory_parts(const Pod *pod, size_t container);
