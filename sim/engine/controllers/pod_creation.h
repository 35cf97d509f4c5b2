/* How an owner creates a pod: through admission, which is webhooks, LimitRanges and quotas, to the scheduler.
 */
#pragma once

#include "sim/engine/pods/pod.h"

/* NULL if admission refuses it, which is announced. */
Pod *pod_create(PodOwner *owner);

/* Before time 0: a pod that has been Ready for the app's `pod_age` if it fits on a node, else a pending one.
 * NULL if admission refuses it. */
Pod *pod_create_settled(PodOwner *owner);
