/* The program in a pod: it starts, listens, warms up, and may die and be started again in place.
 *
 * The main container stands for the pod: when any container dies, all of them start again. */
#pragma once

#include "sim/engine/pods/pod.h"

extern const Hooks PROCESS_HOOKS;

/* The pod has just been bound. Its containers start once the image is there. */
void process_prepare(Pod *pod, TimeMs pulled_ms);

/* For the next `span_ms` its node gives it only this share, above 0, of the CPU that it wants. A start needs
 * a fixed amount of CPU, so it ends later. */
void process_share_startup(Pod *pod, double share, TimeMs span_ms);

/* Before time 0: it has been running since the pod's `started_ms`. */
void process_settle(Pod *pod);

/* It dies, or never starts, for good. The caller calls pod_update, or frees the pod. */
void process_end(Pod *pod);

/* Its node has died. It loses its work and its metrics, keeps its connections, and answers nothing, but is as
 * Ready as it was until process_notice_loss, which is due at `noticed_ms`. */
void process_lose(Pod *pod, TimeMs noticed_ms);
void process_notice_loss(Pod *pod);

/* Its node is back, and the kubelet starts it again. */
void process_recover(Pod *pod);
