/* The program in a pod: it starts, listens, warms up, and may die and be started again in place.
 *
 * The main container stands for the pod: when any container dies, all of them start again. */
#pragma once

#include "sim/engine/pods/pod.h"

/* The pod has just been bound. Its containers start once the image is there. */
void process_prepare(Pod *pod);

/* For the next `span_ms` its node gives it only this share, above 0, of the CPU that it wants. A start needs
 * a fixed amount of CPU, so it ends later. */
void process_share_startup(Pod *pod, double share, TimeMs span_ms);

/* Before time 0: it has been running since the pod's `started_ms`. */
void process_settle(Pod *pod);

/* It dies and loses what it holds. Unless the pod is terminating, the kubelet restarts it after a back-off.
 */
void process_crash(Pod *pod, Event kill);

/* It dies, or never starts, for good. The caller calls pod_update, or frees the pod. */
void process_end(Pod *pod);
