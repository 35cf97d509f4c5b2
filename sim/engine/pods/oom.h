/* The kernel's OOM killer: it follows a running pod's memory, and kills a container that passes its limit.
 *
 * A leak alone is followed by arithmetic. Where requests need memory, each pod is checked once a second. */
#pragma once

#include "sim/engine/pods/pod.h"

/* Follows the memory of a pod that listens, from now on. */
void oom_watch(Pod *pod);

/* The process has ended. */
void oom_stop(Pod *pod);

/* True if a container was over its limit, and has been killed. */
bool oom_enforce_limits(Pod *pod);
